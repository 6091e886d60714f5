"""The first prompt."""
