"""Pure guards on paths and diffs."""
