"""The three ways in which work is interrupted."""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


class Failure(Exception):
    """The run cannot go on. The message gives the cause and the remedy."""


class Refusal(Exception):
    """One command was not carried out. The message tells the model what to do instead; the record keeps line one."""


class Cancelled(BaseException):
    """SIGINT or SIGTERM arrived."""


def despite_cancellation(step: Callable[[], T]) -> T:
    """Do a step of the delivery that is safe to repeat. `Cancelled` is raised only once, so the second try ends."""
    try:
        return step()
    except Cancelled:
        return step()
