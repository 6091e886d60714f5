"""The careful pass: scores the lines that were kept, and takes the best that fit."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import dropwhile

from fixwright.text.logs.clean import CLEAN_UP, ERROR, SET_UP, STEP
from fixwright.text.logs.cues import FOREIGN, HINT, LOCATION, QUIET, TOTALS, TROUBLE, VERDICT, Cue, cue_of, worry
from fixwright.text.logs.sift import Section

_ROUTINE = tuple(STEP + title for title in (SET_UP, CLEAN_UP, "Run actions/"))
_COUNT = re.compile(r"[1-9]\d*+")
_WORTH = {VERDICT: 100, TROUBLE: 80, HINT: 68}
_ELSEWHERE = 35  # what a line loses by being in a step that passed
_MOST = 200  # cues of one weight in one step
_ALIKE = {VERDICT: 30, TROUBLE: 3, HINT: 2}  # cues that differ only in their numbers
_TAIL = 120  # lines
_GAP = len("[... 1,000,000 lines ...]\n")


def choose(sections: list[Section], limit: int) -> str:
    sections = [each for each in sections if each.failed or not each.title.startswith(_ROUTINE)] or sections
    lines = {number: line for section in sections for number, line in section.lines.items()}
    entire = all(len(each.lines) == max(each.lines) - min(each.lines) + 1 for each in sections)
    if entire and sum(map(len, lines.values())) <= limit:
        whole = "\n".join(lines.values()).strip("\n")
        if len(whole.encode()) <= limit:
            return whole
    return (
        _render(_fit(_varied(_scores(sections), lines), lines, limit)).encode()[: max(limit, 0)].decode(errors="ignore")
    )


def clues(section: Section) -> dict[int, Cue]:
    shapes = {number: _shape(line) for number, line in section.lines.items() if not line.startswith(STEP)}
    known = {shape: cue_of(shape) for shape in set(shapes.values())}
    return {number: cue for number, shape in shapes.items() if (cue := known[shape])}


def _shape(line: str) -> str:
    return _COUNT.sub("1", line)


def _scores(sections: list[Section]) -> dict[int, float]:
    failed = [section for section in sections if section.failed] or sections
    scores: dict[int, float] = {}
    explained = False
    for section in failed:
        found = clues(section)
        explained |= any(cue.weight == VERDICT for cue in found.values())
        _offer(scores, section, [*_around_clues(section, found), *_tail(section)])
    if not explained:  # the step may only report what another one found
        for section in sections:
            if not section.failed and failed is not sections:
                found = {number: cue for number, cue in clues(section).items() if cue.weight > HINT}
                if any(cue.weight == VERDICT for cue in found.values()):
                    _offer(scores, section, [(at, score - _ELSEWHERE) for at, score in _around_clues(section, found)])
    return scores


def _offer(scores: dict[int, float], section: Section, offers: list[tuple[int, float]]) -> None:
    if section.title:
        offers.append((min(section.lines), max((score for _, score in offers), default=0) - 4))
    for number, score in offers:
        scores[number] = max(score, scores.get(number, score))


def _around_clues(section: Section, found: dict[int, Cue]) -> Iterator[tuple[int, float]]:
    """Each cue, then what explains it (other cues, and places in the repository), then its other neighbours."""
    rivals: dict[Cue | int, list[int]] = {}
    for number, cue in found.items():  # every tool gets its say, however much another one prints
        rivals.setdefault(cue if cue.weight == VERDICT or not cue.telling else cue.weight, []).append(number)
    for numbers in rivals.values():
        weight = found[numbers[0]].weight
        for number, rank in _ranked(section, numbers, _ALIKE[weight]):
            cue, score = found[number], _WORTH[weight] - 4 * math.log2(1 + rank)
            if cue.tool == TOTALS and not rank:
                yield number, _WORTH[VERDICT] - 8
            score -= 0 if cue.telling else 5
            yield number, score
            yield from ((number + by, score) for by in cue.subject[:1] if number + by in section.lines)
            for direction, reach in ((-1, cue.before), (1, cue.after)):
                keys = 0
                for distance in range(1, reach + 1):
                    at = number + direction * distance
                    if (line := section.lines.get(at)) is None:
                        break
                    own = not FOREIGN.search(line)
                    if (own and LOCATION.search(line)) or (at in found and found[at].weight > HINT):
                        keys += 1
                        yield at, score - min(keys, 12) - distance / 10
                    elif not QUIET.match(line) or line.lstrip().startswith("+"):
                        yield at, score - (6 if own else 22) - 4 * math.log2(distance)


def _ranked(section: Section, numbers: list[int], alike: int) -> Iterator[tuple[int, int]]:
    """Ranks cues from both ends inwards, and repeats after everything else.

    A compiler's first error is the cause of the rest; a script's last one is what stopped it.
    """
    shapes: Counter[str] = Counter()
    fresh, repeats = [], []
    for turn in range(len(numbers)):
        number = numbers[turn // 2] if turn % 2 else numbers[-1 - turn // 2]
        shape = _shape(section.lines[number])
        shapes[shape] += 1
        if shapes[shape] == 1:
            fresh.append(number)
        elif shapes[shape] <= alike:
            repeats.append(number)
    return ((number, rank) for rank, number in enumerate([*fresh, *repeats][:_MOST]))


def _tail(section: Section) -> Iterator[tuple[int, float]]:
    """The step's last lines, where a tool that the table does not know most likely said why it stopped."""
    shapes: Counter[str] = Counter()
    taken = 0
    end = max((at for at, line in section.lines.items() if line.startswith(ERROR)), default=max(section.lines))
    for number, line in dropwhile(lambda item: item[0] > end, reversed(section.lines.items())):
        shape = _shape(line)
        shapes[shape] += 1
        if taken < 3 or (shapes[shape] <= (3 if line else 20) and not QUIET.match(line)):
            taken += 1
            yield number, 95 if taken == 1 else 84 - 6 * math.log2(taken)
        if taken == _TAIL:
            return


def _varied(scores: dict[int, float], lines: dict[int, str]) -> list[int]:
    """The lines from best to worst, each repeat of a long one counting for less."""
    seen: Counter[str] = Counter()
    for number in sorted(scores, key=lambda at: (-scores[at], at)):
        if len(line := lines[number].strip()) > 40:
            scores[number] -= 10 * min(seen[line], 3)
            seen[line] += 1
    return sorted(scores, key=lambda at: (-scores[at], at))


def _fit(numbers: list[int], lines: dict[int, str], limit: int) -> dict[int, str]:
    chosen: dict[int, str] = {}
    room, width = limit - _GAP, min(max(limit // 8, 120), 1000)
    for number in numbers:
        line = _clip(lines[number], width)
        neighbours = (number - 1 in chosen) + (number + 1 in chosen)
        cost = len(line.encode()) + 1 + _GAP * (1 - neighbours)
        if (cost <= room and (line or neighbours)) or not chosen:
            chosen[number] = line
            room -= cost
    if chosen and max(chosen) < max(lines):
        chosen[max(lines) + 1] = ""
    return chosen


def _clip(line: str, width: int) -> str:
    """A long line's start and end, and its first worrying word if that lies between them."""
    if len(line) <= width:
        return line
    part = width // 4
    at = worry(line)
    if 3 * part < at < len(line) - part:
        return f"{line[:part]} [...] {line[at - part // 2 : at + part * 3 // 2]} [...] {line[-part:]}"
    return f"{line[: 3 * part]} [...] {line[-part:]}"


def _render(chosen: dict[int, str]) -> str:
    out, expected = [], 0
    for number in sorted(chosen):
        if gap := number - expected:
            out.append(f"[... {gap:,} line{'s' * (gap > 1)} ...]")
        out.append(chosen[number])
        expected = number + 1
    return "\n".join(out).strip("\n")
