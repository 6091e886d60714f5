"""Turns ranked spots into numbered excerpts that fit a budget."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby, islice

from fixwright.ecosystems.base import ReadFile

from .languages import defined_by

MOST_SPOTS = 30
MOST_LINES, MOST_OF_A_DEFINITION = 80, 40
AROUND = 10  # lines on each side of a single line
SMALL_FILE = 1_200  # characters; a file this small is shown whole
WIDEST = 240


@dataclass(frozen=True)
class Spot:
    path: str
    first: int  # 0 for the file as a whole
    last: int
    is_definition: bool = False


def excerpts(spots: Iterable[Spot], read: ReadFile, limit: int) -> str:
    """The spots in order, each in full or else cut down to its core, as far as `limit` characters go."""

    @cache
    def lines_of(path: str) -> list[str]:
        data = read(path)
        if not data or b"\0" in data:
            return []
        return data.decode("utf-8-sig", errors="replace").removesuffix("\n").split("\n")

    shown: dict[str, set[int]] = {}
    texts: dict[str, str] = {}
    for spot in islice(spots, MOST_SPOTS):
        lines = lines_of(spot.path)
        room = limit - sum(len(text) + 2 for path, text in texts.items() if path != spot.path)
        for span in _spans(spot, lines):
            numbers = shown.get(spot.path, set()) | set(range(max(1, span.start), min(len(lines) + 1, span.stop)))
            text = _render(spot.path, lines, numbers)
            if text and len(text) <= room:
                shown[spot.path], texts[spot.path] = numbers, text
                break
    return "\n\n".join(texts.values())


def _spans(spot: Spot, lines: Sequence[str]) -> Iterator[range]:
    """The line numbers to show for a spot, the most generous choice first."""
    if len(lines) <= MOST_LINES and sum(map(len, lines)) <= SMALL_FILE:
        yield range(1, len(lines) + 1)
    if spot.first > len(lines):  # a line of some other version of the file
        return
    if not spot.first:
        yield range(1, MOST_LINES // 2 + 1)
    elif spot.is_definition:
        yield range(spot.first - 1, _end_of_block(lines, spot.first) + 1)
    else:
        margin = max(4, AROUND - (spot.last - spot.first) // 2)
        yield range(_start_of_block(lines, spot.first, margin), min(spot.last + margin, spot.first + MOST_LINES) + 1)
    yield range(spot.first - 2, spot.first + 7)


def _start_of_block(lines: Sequence[str], first: int, margin: int) -> int:
    """The line that opens the enclosing definition if that is near, or else `margin` lines up."""
    for number in range(first, max(0, first - 2 * AROUND), -1):
        if defined_by(lines[number - 1][:WIDEST]) and _indent(lines[number - 1]) < _indent(lines[first - 1]):
            return number
    return first - margin


def _end_of_block(lines: Sequence[str], first: int) -> int:
    """The last line of the definition that starts at `first`, judged by indentation."""
    depth, end = _indent(lines[first - 1]), first
    for number, line in enumerate(lines[first : first + MOST_OF_A_DEFINITION - 1], first + 1):
        code = line.strip()
        if not code:
            continue
        if _indent(line) <= depth and not code.startswith(("{", ")", "]", "#if", "#e", "where")):
            return number if code.startswith("}") or code == "end" else end
        end = number
    return end


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _render(path: str, lines: Sequence[str], numbers: set[int]) -> str:
    parts = []
    for _, group in groupby(enumerate(sorted(numbers)), lambda entry: entry[1] - entry[0]):
        run = [number for _, number in group]
        body = "\n".join(f"{number}\t{_clipped(lines[number - 1])}" for number in run)
        parts.append(f"{path}:{run[0]}-{run[-1]}\n{body}")
    return "\n\n".join(parts)


def _clipped(line: str) -> str:
    return line.removesuffix("\r") if len(line) <= WIDEST else f"{line[:WIDEST]}[...]"
