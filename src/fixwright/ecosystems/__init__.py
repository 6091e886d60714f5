"""What we know of each language and its tools."""
