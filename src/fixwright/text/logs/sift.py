"""The fast pass: reduces a log of any size to a few megabytes, with no work in Python for each line.

The log is cut into pieces. A piece ranks by the weightiest cue among lines whose shape is new to its step, so a flood
of one error does not crowd out a single other one. A log of ordinary size is kept entire.
"""

import heapq
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from fixwright.text.logs.clean import ERROR, STEP
from fixwright.text.logs.cues import HINT, TROUBLE, VERDICT
from fixwright.text.logs.patterns import STRONG_WORDS, LogPatterns

_PIECE = 8192
_TAIL = 8  # pieces
_ROOM = 2_500_000  # bytes, with a charge for each line
_ZEROS = bytes.maketrans(b"123456789", b"000000000")
_STEP, _ERROR = f"\n{STEP}".encode(), f"\n{ERROR}".encode()
_ESSENTIAL = VERDICT + 1


@dataclass
class Section:
    """One step of a job, or all of a plain output."""

    title: str = ""
    failed: bool = False
    lines: dict[int, str] = field(default_factory=dict)  # by their number in the log


class _LogPiece(NamedTuple):
    number: int  # of its first line
    text: bytes
    size: int
    section: Section


class _BestPieces:
    """The highest-ranking pieces that fit; of equals, the earliest."""

    def __init__(self) -> None:
        self.heap: list[tuple[float, int, _LogPiece]] = []
        self.size = 0

    def add(self, rank: float, piece: _LogPiece) -> None:
        heapq.heappush(self.heap, (rank, -piece.number, piece))
        self.size += piece.size
        while self.size > _ROOM:
            self.size -= heapq.heappop(self.heap)[2].size


class _StepSifter:
    """Ranks the pieces of one step as they come."""

    def __init__(self, patterns: LogPatterns) -> None:
        self.patterns = patterns
        self.section = Section()
        self.best = _BestPieces()
        self.recent: deque[tuple[float, _LogPiece]] = deque()
        self.shapes: set[bytes] = set()
        self.remembered = 0
        self.previous: float = _ESSENTIAL

    def add(self, number: int, text: bytes) -> int:
        """Takes the next piece, and says how many lines it has."""
        if text.startswith(_STEP):
            self.section.title = text[1:200].partition(b"\n")[0].decode(errors="replace")
        self.section.failed |= _ERROR in text
        shapes = text.translate(_ZEROS).split(b"\n")
        weight = self._weigh(set(shapes) - self.shapes)
        if self.recent:  # a cause can reach into the pieces on either side
            rank, piece = self.recent.pop()
            self.recent.append((max(rank, weight - 0.25), piece))
        piece = _LogPiece(number, text, len(text) + 64 * len(shapes), self.section)
        self.recent.append((max(weight, self.previous - 0.25), piece))
        self.previous = weight
        if len(self.recent) > _TAIL:
            self.best.add(*self.recent.popleft())
        return len(shapes) - 1

    def _weigh(self, new: set[bytes]) -> int:
        if not new:
            return 0
        text = (b"\n" + b"\n".join(new)).decode(errors="replace")
        self.remembered += len(text) + 64 * len(new)
        if self.remembered > _ROOM:
            self.shapes.clear()
            self.remembered = 0
        self.shapes |= new
        found = self.patterns.finder(TROUBLE).search(text)
        if found:
            return VERDICT if self.patterns.finder(VERDICT).search(text, found.start()) else TROUBLE
        lower = text.lower()
        return HINT if any(word in lower for word in STRONG_WORDS) else 0

    def close(self, kept: _BestPieces) -> None:
        bonus = _ESSENTIAL if self.section.failed else 0
        for rank, _, piece in self.best.heap:
            kept.add(rank + bonus, piece)
        for rank, piece in self.recent:
            kept.add(_ESSENTIAL + bonus if self.section.failed or not self.section.title else rank + 0.5, piece)


def sift(blocks: Iterable[bytes], patterns: LogPatterns) -> list[Section]:
    kept, step, number = _BestPieces(), _StepSifter(patterns), 0
    for text in _pieces(blocks):
        if text.startswith(_STEP):
            step.close(kept)
            step = _StepSifter(patterns)
        number += step.add(number, text)
    step.close(kept)

    sections: list[Section] = []
    for *_, piece in sorted(kept.heap, key=lambda entry: -entry[1]):
        if not sections or sections[-1] is not piece.section:
            sections.append(piece.section)
        lines = piece.text.decode(errors="replace").split("\n")[1:]
        piece.section.lines.update(enumerate(map(str.rstrip, lines), piece.number))
    return sections


def _pieces(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Runs of whole lines. A step always starts a new one."""
    for block in blocks:
        start = 0
        while start < len(block):
            end = block.find(_STEP, start + 1, start + _PIECE + len(_STEP))
            if end < 0:
                end = block.find(b"\n", start + _PIECE)
            if end < 0:
                end = len(block)
            yield block[start:end]
            start = end
