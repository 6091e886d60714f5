"""Fixwright turns a comment, a failing check, a workflow step or a schedule into a pull request."""

__version__ = "0.1.0"
