"""The docs guard: a change may touch prose files, docstrings and comments, and nothing else."""

from fixwright.tasks.docs.guard.files import documentable, has_generated_header
from fixwright.tasks.docs.guard.guard import beyond_docs

__all__ = ["beyond_docs", "documentable", "has_generated_header"]
