"""Tells whether two excerpts show the same failure."""

import hashlib
import re

from fixwright.text.logs.choose import cues_in
from fixwright.text.logs.clean import ERROR
from fixwright.text.logs.cues import GENERIC, HINT, TROUBLE, VERDICT, Cue
from fixwright.text.logs.patterns import LogPatterns
from fixwright.text.logs.sift import Section

# What differs between two runs of one failure, in the order of removal.
_INCIDENTAL = (
    re.escape(ERROR),
    r"(?<=^FAILED )\[[\d.]+s\] ",
    r"(?<=^not ok )\d+",
    r"(?:\b[A-Z]:)?/(?:tmp|var/folders|private/var|Users/[^/\s]+/AppData)/[^\s'\":]*",  # temporary files
    r"(?:\b[A-Z]:)?(?<![\w.])/(?:[\w.@+-]+/)+",  # the folders of an absolute path
    r"\b0x[0-9a-fA-F]+|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,}\b",
    r"\d{4}-\d\d-\d\d|T?\d\d:\d\d:\d\d(?:[.,]\d+)?Z?",
    r"\(?\b\d+(?:\.\d+)? ?(?:[nµum]?s|sec(?:ond)?s?|min(?:ute)?s?)\b\)?",
    r"(?<![\w.])v?\d+(?:\.\d+){2,}[\w.+-]*(?::\d+)?|(?i:<VERSION_PREFIX>[ -]?v?\d[\d.]*)",
    r"(?<=\S):\[?\d+(?:[:,]\d+)*\]?|\(\d+,\d+\)|\bline \d+|^\s*\d+:\d+",  # lines, columns and ports
    r"\(\d{3,}\)|==\d+==|(?i:\b(?:pid|port|seed)[ =:]+\d+)|\[ *\d+%\]",
)
_GAP = re.compile(r"\[\.\.\. [\d,]+ lines? \.\.\.\]")


def failure_hash(sections: list[Section], patterns: LogPatterns) -> str:
    failed = [section for section in sections if section.failed] or sections
    essence = {_plain(line, patterns) for section in failed for line in _telling_lines(section, patterns)}
    return hashlib.sha256("\n".join(sorted(essence)).encode()).hexdigest()[:12]


def _telling_lines(section: Section, patterns: LogPatterns) -> list[str]:
    """The tools' verdicts with the errors that belong to them; else the last errors, hints or plain lines."""
    cues = cues_in(section, patterns)
    lines = {number: line for number, line in section.lines.items() if line and not _GAP.match(line)}
    verdicts = [lines[number] for number in _verdicts(cues) if number in lines]
    if verdicts:
        return verdicts
    last_errors = _last(cues, TROUBLE) or _last(cues, HINT)
    if last_errors:
        return [section.lines[number] for number in last_errors]
    rest = [line for number, line in lines.items() if number not in cues and not patterns.quiet.match(line)]
    return [section.title, *rest[-3:]]


def _verdicts(cues: dict[int, Cue]) -> set[int]:
    details = {number for number, cue in cues.items() if cue.telling and cue.weight > HINT and cue.tool != GENERIC}
    chosen: set[int] = set()
    for number, cue in cues.items():
        if cue.weight == VERDICT:
            chosen.update(number + offset for offset in cue.subject)
            chosen.update(details.intersection(range(number - min(cue.before, 3), number + cue.after + 1)))
    return chosen


def _last(cues: dict[int, Cue], weight: int) -> list[int]:
    """The last telling cue of this weight or more, and those just above it."""
    numbers = [number for number, cue in cues.items() if cue.telling and cue.weight >= weight]
    return [number for number in numbers if number > numbers[-1] - 5]


def _plain(line: str, patterns: LogPatterns) -> str:
    line = re.sub(r"\\+", "/", line[:500])
    for pattern in _INCIDENTAL:
        line = re.sub(pattern.replace("<VERSION_PREFIX>", patterns.version_prefix), "", line)
    for pattern, replacement, only_if in patterns.incidental:
        if re.search(only_if, line):
            line = re.sub(pattern, replacement, line)
    return " ".join(line.split())
