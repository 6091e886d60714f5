"""Tells whether two excerpts show the same failure."""

import hashlib
import re

from fixwright.text.logs.choose import clues
from fixwright.text.logs.clean import ERROR, cleaned
from fixwright.text.logs.cues import GENERIC, HINT, QUIET, TROUBLE, VERDICT
from fixwright.text.logs.sift import Section, sift

# What differs between two runs of one failure, in the order of removal.
_INCIDENTAL = (
    re.escape(ERROR),
    r"(?<=^FAILED )\[[\d.]+s\] ",
    r"(?<=^not ok )\d+",
    r"\.test\w*(?=\)$)",  # unittest repeats the test's name from Python 3.11 on
    r"(?:\b[A-Z]:)?/(?:tmp|var/folders|private/var|Users/[^/\s]+/AppData)/[^\s'\":]*",  # temporary files
    r"(?:\b[A-Z]:)?(?<![\w.])/(?:[\w.@+-]+/)+",  # the folders of an absolute path
    r"\b0x[0-9a-fA-F]+|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,}\b",
    r"\d{4}-\d\d-\d\d|T?\d\d:\d\d:\d\d(?:[.,]\d+)?Z?",
    r"\(?\b\d+(?:\.\d+)? ?(?:[nµum]?s|sec(?:ond)?s?|min(?:ute)?s?)\b\)?",
    r"(?<![\w.])v?\d+(?:\.\d+){2,}[\w.+-]*(?::\d+)?|(?i:(?:python|pypy|py|node|go|java|ruby|version)[ -]?v?\d[\d.]*)",
    r"(?<=\S):\[?\d+(?:[:,]\d+)*\]?|\(\d+,\d+\)|\bline \d+|^\s*\d+:\d+",  # lines, columns and ports
    r"\(\d{3,}\)|==\d+==|\[gw\d+\]|(?i:\b(?:pid|port|seed|goroutine)[ =:]+\d+)|\[ *\d+%\]",
)
_SUMMARY = re.compile(r"^((?:FAILED|ERROR) \S+\.py\S*) - .*")  # pytest cuts the message to the terminal's width
_GAP = re.compile(r"\[\.\.\. [\d,]+ lines? \.\.\.\]")


def fingerprint(excerpt: str) -> str:
    """A short hash of what failed and how, which is the same in another matrix leg or on a later commit."""
    sections = sift(cleaned([excerpt.encode(errors="replace")]))
    failed = [section for section in sections if section.failed] or sections
    essence = {_plain(line) for section in failed for line in _telling(section)}
    return hashlib.sha256("\n".join(sorted(essence)).encode()).hexdigest()[:12]


def _telling(section: Section) -> list[str]:
    """The tools' verdicts with the errors that belong to them; else the last errors, hints or plain lines."""
    lines, found = section.lines, clues(section)
    telling = {number: cue.weight for number, cue in found.items() if cue.telling}
    details = {number for number, weight in telling.items() if weight > HINT and found[number].tool != GENERIC}
    chosen: set[int] = set()
    for number, cue in found.items():
        if cue.weight == VERDICT:
            chosen.update(number + offset for offset in cue.subject)
            chosen.update(details.intersection(range(number - min(cue.before, 3), number + cue.after + 1)))
    if verdicts := [lines[at] for at in chosen if lines.get(at) and not _GAP.match(lines[at])]:
        return verdicts
    for wanted in (TROUBLE, HINT):
        if numbers := [number for number, weight in telling.items() if weight >= wanted]:
            return [lines[number] for number in numbers if number > numbers[-1] - 5]
    rest = [line for at, line in lines.items() if line and at not in found and not _GAP.match(line)]
    return [section.title, *[line for line in rest if not QUIET.match(line)][-3:]]


def _plain(line: str) -> str:
    line = re.sub(r"\\+", "/", line[:500])
    for pattern in _INCIDENTAL:
        line = re.sub(pattern, "", line)
    return " ".join(_SUMMARY.sub(r"\1", line).split())
