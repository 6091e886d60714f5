"""Finding the cause of a failure in a log: `text/logs`, handed the patterns of every ecosystem."""

from collections.abc import Iterable
from functools import cache

from fixwright.ecosystems import known
from fixwright.ecosystems.base import any_of
from fixwright.text.logs.choose import choose
from fixwright.text.logs.clean import cleaned
from fixwright.text.logs.identity import failure_hash
from fixwright.text.logs.patterns import LogPatterns
from fixwright.text.logs.sift import sift


def excerpt(chunks: Iterable[bytes], limit: int = 16_000) -> str:
    """The lines of a job log, or of a check's output, that explain its failure, in at most `limit` bytes of UTF-8.

    Time is linear in the log's size, memory is bounded, and where the chunks break makes no difference.
    """
    return choose(sift(cleaned(chunks), _patterns()), limit, _patterns())


def fingerprint(excerpt: str) -> str:
    """A short hash of what failed and how, which is the same in another matrix leg or on a later commit."""
    return failure_hash(sift(cleaned([excerpt.encode(errors="replace")]), _patterns()), _patterns())


@cache
def _patterns() -> LogPatterns:
    return LogPatterns(
        cues=known().cues,
        quiet=any_of(known().quiet_lines),
        library_frame=any_of(known().library_frames),
        version_prefix=any_of(known().version_prefixes.split()),
        incidental=known().incidental,
    )
