"""Finding a command in a comment."""

import re
from dataclasses import dataclass

_AFTER = r"(?:\s*[:,]|[.!?;*_]*(?=\s|$))[\s\-–—]*[*_`'\"“‘]*(?P<task>[^\W_]+(?:[-_][^\W_]+)*)?[*_`'\"”’]*[\s:,.!?;]*?"
_COMMIT = re.compile(r"(?i)^\s*`?(?:--|[–—])commit`?[.,:]?(?=\s|$)|\s(?:--|[–—])commit\.?$")


@dataclass(frozen=True)
class CommentCommand:
    task: str
    instructions: str
    directly: bool


def find_command(comment: str, trigger: str) -> CommentCommand | None:
    """The first line that begins with the trigger, in the author's own words. The rest is the instructions."""
    if trigger.casefold() not in comment.casefold():
        return None
    from fixwright.text.reading import read

    lines = read(comment).lines
    pattern = re.compile(rf"(?i)\s*[*_]*{re.escape(trigger)}{_AFTER}")
    for at, line in enumerate(lines):
        if line.own and (found := pattern.match(line.text)):
            rest, directly = _COMMIT.subn("", line.text[found.end() :])
            rest = re.sub(r"^(?:[\s:,;!?–—]|[.-]+(?=\s|$))+", "", rest)
            texts = [rest if n == at else other.text for n, other in enumerate(lines)]
            return CommentCommand((found["task"] or "help").lower(), "\n".join(texts).strip(), bool(directly))
    return None
