"""Resolve an issue, a failure or a prompt. Anything may change."""

from fixwright.tasks.base import Task

TASK = Task("fix", help="Resolves the issue, the feedback or the failing checks.")
