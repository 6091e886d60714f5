"""The code that a task points at, so that the model need not spend turns on finding it."""

from collections.abc import Sequence

from fixwright.ecosystems.base import ReadFile

from .excerpts import excerpts
from .ranking import ranked_spots
from .search import Grep

LONGEST_TEXT = 100_000


def pointed_code(text: str, paths: Sequence[str], read: ReadFile, grep: Grep, limit: int = 12_000) -> str:
    """Numbered excerpts, the likeliest first, within `limit` characters; "" when the text points at nothing.

    `text` has its most important part first. `paths` are the tracked paths, `read` gives a regular file's bytes or
    None, and `grep` gives the output of `git grep -I` with the arguments passed to it.
    """
    return excerpts(ranked_spots(text[:LONGEST_TEXT], paths, grep), read, limit)
