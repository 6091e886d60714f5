"""Git, and the gateway to the private tree's files."""
