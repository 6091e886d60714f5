"""The docs guard: a change may touch prose files, docstrings and comments, and nothing else."""

from fixwright.tasks.docs.guard.edits import beyond_docs
from fixwright.tasks.docs.guard.names import documentable

__all__ = ["beyond_docs", "documentable"]
