"""GitHub's API, and the workflow runner."""
