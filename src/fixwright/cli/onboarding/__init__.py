"""What `init` and `doctor` know of a repository, and what `init` writes for it."""
