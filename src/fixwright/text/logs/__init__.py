"""Finds the cause of a failure in a log of any size."""

from collections.abc import Iterable

from fixwright.text.logs.choose import choose
from fixwright.text.logs.clean import cleaned
from fixwright.text.logs.identity import fingerprint
from fixwright.text.logs.sift import sift

__all__ = ["excerpt", "fingerprint"]


def excerpt(chunks: Iterable[bytes], limit: int = 16_000) -> str:
    """The lines of a job log, or of a check's output, that explain its failure, in at most `limit` bytes of UTF-8.

    Time is linear in the log's size, memory is bounded, and where the chunks break makes no difference.
    """
    return choose(sift(cleaned(chunks)), limit)
