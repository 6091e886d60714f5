"""The careful pass: scores the lines that were kept, and takes the best that fit."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import dropwhile

from fixwright.text.logs.clean import CLEAN_UP, ERROR, SET_UP, STEP
from fixwright.text.logs.cues import HINT, TOTALS, TROUBLE, VERDICT, Cue
from fixwright.text.logs.patterns import LOCATION, LogPatterns, worry
from fixwright.text.logs.sift import Section
from fixwright.text.plain import count

_ROUTINE = tuple(STEP + title for title in (SET_UP, CLEAN_UP, "Run actions/"))
_COUNT = re.compile(r"[1-9]\d*+")
_WORTH = {VERDICT: 100, TROUBLE: 80, HINT: 68}
_ELSEWHERE = 35  # what a line loses by being in a step that passed
_MOST = 200  # cues of one weight in one step
_ALIKE = {VERDICT: 30, TROUBLE: 3, HINT: 2}  # cues that differ only in their numbers
_TAIL = 120  # lines
_GAP = len("[... 1,000,000 lines ...]\n")


def choose(sections: list[Section], limit: int, patterns: LogPatterns) -> str:
    sections = [each for each in sections if each.failed or not each.title.startswith(_ROUTINE)] or sections
    lines = {number: line for section in sections for number, line in section.lines.items()}
    entire = all(len(each.lines) == max(each.lines) - min(each.lines) + 1 for each in sections)
    if entire and sum(map(len, lines.values())) <= limit:
        whole = "\n".join(lines.values()).strip("\n")
        if len(whole.encode()) <= limit:
            return whole
    best_first = _varied(_scores(sections, patterns), lines)
    text = _render(_fit(best_first, lines, limit))
    return text.encode()[: max(limit, 0)].decode(errors="ignore")


def cues_in(section: Section, patterns: LogPatterns) -> dict[int, Cue]:
    """By the number of their line."""
    shapes = {number: _shape(line) for number, line in section.lines.items() if not line.startswith(STEP)}
    by_shape = {shape: patterns.cue_of(shape) for shape in set(shapes.values())}
    return {number: cue for number, shape in shapes.items() if (cue := by_shape[shape])}


def _shape(line: str) -> str:
    return _COUNT.sub("1", line)


def _has_verdict(cues: dict[int, Cue]) -> bool:
    return any(cue.weight == VERDICT for cue in cues.values())


def _scores(sections: list[Section], patterns: LogPatterns) -> dict[int, float]:
    failed = [section for section in sections if section.failed]
    scores: dict[int, float] = {}
    explained = False
    for section in failed or sections:
        cues = cues_in(section, patterns)
        explained |= _has_verdict(cues)
        _offer(scores, section, [*_around_cues(section, cues, patterns), *_tail(section, patterns)])
    if failed and not explained:  # the step may only report what another one found
        for section in sections:
            if not section.failed:
                _offer_from_passed_step(scores, section, patterns)
    return scores


def _offer_from_passed_step(scores: dict[int, float], section: Section, patterns: LogPatterns) -> None:
    cues = {number: cue for number, cue in cues_in(section, patterns).items() if cue.weight > HINT}
    if _has_verdict(cues):
        _offer(scores, section, [(at, score - _ELSEWHERE) for at, score in _around_cues(section, cues, patterns)])


def _offer(scores: dict[int, float], section: Section, offers: list[tuple[int, float]]) -> None:
    if section.title:
        offers.append((min(section.lines), max((score for _, score in offers), default=0) - 4))
    for number, score in offers:
        scores[number] = max(score, scores.get(number, score))


def _around_cues(section: Section, cues: dict[int, Cue], patterns: LogPatterns) -> Iterator[tuple[int, float]]:
    """Each cue and its neighbours, with their scores."""
    for numbers in _rivals(cues):
        weight = cues[numbers[0]].weight
        for number, rank in _ranked(section, numbers, _ALIKE[weight]):
            cue, score = cues[number], _WORTH[weight] - 4 * math.log2(1 + rank)
            if cue.tool == TOTALS and rank == 0:
                yield number, _WORTH[VERDICT] - 8
            if not cue.telling:
                score -= 5
            yield number, score
            if cue.subject and number + cue.subject[0] in section.lines:
                yield number + cue.subject[0], score
            above, below = range(number - 1, number - cue.before - 1, -1), range(number + 1, number + cue.after + 1)
            yield from _neighbours(section, above, score, cues, patterns)
            yield from _neighbours(section, below, score, cues, patterns)


def _rivals(cues: dict[int, Cue]) -> list[list[int]]:
    """The groups of lines that compete for room. Every tool gets its say, however much another one prints."""
    groups: dict[Cue | int, list[int]] = {}
    for number, cue in cues.items():
        key = cue if cue.weight == VERDICT or not cue.telling else cue.weight
        groups.setdefault(key, []).append(number)
    return list(groups.values())


def _neighbours(
    section: Section, outwards: range, score: float, cues: dict[int, Cue], patterns: LogPatterns
) -> Iterator[tuple[int, float]]:
    """The lines on one side of a cue. Other cues, and places in the repository, explain it and so score best."""
    explaining = 0
    for distance, at in enumerate(outwards, 1):
        line = section.lines.get(at)
        if line is None:
            return
        own = not patterns.library_frame.search(line)
        if (own and LOCATION.search(line)) or (at in cues and cues[at].weight > HINT):
            explaining += 1
            yield at, score - min(explaining, 12) - distance / 10
        elif not patterns.quiet.match(line) or line.lstrip().startswith("+"):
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


def _tail(section: Section, patterns: LogPatterns) -> Iterator[tuple[int, float]]:
    """The step's last lines, where a tool that has no cue most likely said why it stopped."""
    shapes: Counter[str] = Counter()
    taken = 0
    end = max((at for at, line in section.lines.items() if line.startswith(ERROR)), default=max(section.lines))
    for number, line in dropwhile(lambda item: item[0] > end, reversed(section.lines.items())):
        shape = _shape(line)
        shapes[shape] += 1
        if taken < 3 or (shapes[shape] <= (3 if line else 20) and not patterns.quiet.match(line)):
            taken += 1
            yield number, 95 if taken == 1 else 84 - 6 * math.log2(taken)
        if taken == _TAIL:
            return


def _varied(scores: dict[int, float], lines: dict[int, str]) -> list[int]:
    """The lines from best to worst, each repeat of a long one counting for less."""
    seen: Counter[str] = Counter()
    for number in sorted(scores, key=lambda at: (-scores[at], at)):
        line = lines[number].strip()
        if len(line) > 40:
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
        if number > expected:
            out.append(f"[... {count(number - expected, 'line')} ...]")
        out.append(chosen[number])
        expected = number + 1
    return "\n".join(out).strip("\n")
