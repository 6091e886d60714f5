"""Recognises lines, by the patterns that it is handed and by those that hold for any program."""

import re
from collections.abc import Sequence
from functools import cache

from fixwright.text.logs.clean import ERROR
from fixwright.text.logs.cues import FILE, GENERIC, HINT, TROUBLE, VERDICT, Cue

STRONG_WORDS = ("error", "fail", "fatal", "exception", "panic", "not ")
LOCATION = re.compile(r'\.[A-Za-z]\w{0,5}(?::\[?\d|\(\d++,\d|", line \d)|^\s*+[\w./-]*/[\w.-]++$')

_TROUBLE = r"ERROR\b|FATAL\b|FAILED\b|\[(?:ERROR|FATAL)\]|[Ee]rror[:\[]|[Ff]atal:"
_LAST_CUES = (
    Cue("the runner", TROUBLE, 3, 0, r"Process completed with exit code|The process '.*' failed", telling=False),
    Cue(GENERIC, TROUBLE, 4, 8, rf"{_TROUBLE}|[✗✘❌×]"),
    Cue(GENERIC, TROUBLE, 4, 8, rf"{FILE}: (?:{_TROUBLE})"),
    Cue("shells", TROUBLE, 4, 2, rf"{FILE}: .{{0,200}}(?:not found|No such file|Permission denied|Killed|dumped\))"),
    Cue("crashes", TROUBLE, 12, 12, r"Segmentation fault|Aborted|Killed|terminate called|!!!++ \w"),
)
_ANNOTATION = Cue("the runner", TROUBLE, 5, 8, re.escape(ERROR))
_HINT = Cue(GENERIC, HINT, 3, 4, "")
_WORD = re.compile(
    "error|fail|fatal|exception|panic|assert|denied|refused|not found|no such|cannot|could not|couldn't|unable to"
    "|timed out|invalid|expected|mismatch|missing|abort"
)
_HARMLESS = re.compile(r"\b(?:0|no) (?:errors?|fail\w*+)|(?:errors|failures|failed)[:=] ?0\b|[-_/]w?errors?\b|xfail")
# The runner's own mark, or the label by which a program that runs several others says whose line this is.
_PREFIX = rf"{re.escape(ERROR)}|#\d++ [\d.]++ |[\w@/.-]++(?: ++\| |:[a-z][\w:-]*: | [a-z:]++(?<=:) )|\[[a-z\d-]++\] "


class LogPatterns:
    def __init__(
        self,
        cues: Sequence[Cue],
        quiet: str,
        library_frame: str,
        version_prefix: str,
        incidental: Sequence[tuple[str, str, str]],
    ) -> None:
        self._cues = sorted([*cues, *_LAST_CUES], key=lambda cue: -cue.weight)
        self._any_cue = {weight: _any_of(self._cues, weight) for weight in (TROUBLE, VERDICT)}
        self.quiet = re.compile(rf"\s*+(?:{quiet})")  # starts a line of progress or success, whatever words it holds
        self.library_frame = re.compile(library_frame)  # in a line about code that is not the repository's
        self.version_prefix = version_prefix
        self.incidental = incidental  # a pattern, its replacement, and what else must be in the line

    def finder(self, weight: int) -> re.Pattern[str]:
        """Finds a newline followed by any cue of this weight or more."""
        return _after_newline(self._any_cue[weight])

    def cue_of(self, line: str) -> Cue | None:
        text = "\n" + line
        if self.finder(TROUBLE).match(text):
            return next(cue for cue in self._cues if _after_newline(cue.pattern).match(text))
        if line.startswith(ERROR):
            return _ANNOTATION
        if worry(line) >= 0 and not self.quiet.match(line):
            return _HINT
        return None


def worry(line: str) -> int:
    """Where the line's first worrying word is, or -1."""
    lower = line.lower()
    if not _WORD.search(lower):
        return -1
    found = _WORD.search(_HARMLESS.sub(lambda harmless: " " * len(harmless[0]), lower))
    return found.start() if found else -1


def _any_of(cues: Sequence[Cue], weight: int) -> str:
    patterns = [cue.pattern for cue in cues if cue.weight >= weight]
    after_file = [pattern.removeprefix(FILE) for pattern in patterns if pattern.startswith(FILE)]
    others = [pattern for pattern in patterns if not pattern.startswith(FILE)]
    if after_file:
        others.append(f"{FILE}(?:{'|'.join(after_file)})")
    return "|".join(others) or "(?!)"


@cache
def _after_newline(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\n[ \t]*+(?:|(?:{_PREFIX})[ \t]*+)(?:{pattern})", re.MULTILINE | re.ASCII)
