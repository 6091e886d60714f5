"""Runs repository code and the model's commands where they can reach no credential and change nothing for others."""

from fixwright.sandbox.sandbox import Sandbox, Visit
from fixwright.sandbox.shell import Shell

__all__ = ["Sandbox", "Shell", "Visit"]
