"""The docs task: find what is stale, and change nothing but documentation."""
