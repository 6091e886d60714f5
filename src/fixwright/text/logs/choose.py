"""The careful pass: scores the lines that were kept, and takes the best that fit."""

import math
import re
from collections import Counter
from collections.abc import Iterator

from fixwright.text.logs.clean import CLEAN_UP, SET_UP, STEP
from fixwright.text.logs.cues import FOREIGN, HINT, LOCATION, QUIET, TROUBLE, VERDICT, Cue, cue_of, worry
from fixwright.text.logs.sift import Section

_ROUTINE = tuple(STEP + title for title in (SET_UP, CLEAN_UP, "Run actions/"))
_DIGITS = re.compile(r"\d+")
_WORTH = {VERDICT: 100, TROUBLE: 80, HINT: 55}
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
    return _render(_fit(_scores(sections), lines, limit)).encode()[: max(limit, 0)].decode(errors="ignore")


def clues(section: Section) -> dict[int, Cue]:
    known = {line: cue_of(line) for line in set(section.lines.values()) if not line.startswith(STEP)}
    return {number: cue for number, line in section.lines.items() if (cue := known.get(line))}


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
    for weight, worth in _WORTH.items():
        for number, rank in _ranked(section, [at for at, cue in found.items() if cue.weight == weight], _ALIKE[weight]):
            cue, score = found[number], worth - 4 * math.log2(1 + rank)
            yield number, score if cue.telling else score - 3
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
        shape = _DIGITS.sub("0", section.lines[number][:300])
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
    for number in reversed(section.lines):
        line = section.lines[number]
        shape = _DIGITS.sub("0", line[:300])
        shapes[shape] += 1
        if taken < 3 or (shapes[shape] <= (3 if line else 20) and not QUIET.match(line)):
            taken += 1
            yield number, 82 - 6 * math.log2(taken)
        if taken == _TAIL:
            return


def _fit(scores: dict[int, float], lines: dict[int, str], limit: int) -> dict[int, str]:
    chosen: dict[int, str] = {}
    room, width = limit - _GAP, min(max(limit // 8, 120), 1000)
    for number in sorted(scores, key=lambda at: (-scores[at], at)):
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
