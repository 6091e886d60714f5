"""Finding a command in a comment."""

import re
from dataclasses import dataclass

# The trigger ends where a word would. Chinese and Japanese need no space for that.
_AFTER_TRIGGER = r"(?:\s*[:,：，、]|[.!?;*_]*(?=\s|$|[^\x00-\x7f]))"
_LEAD_IN = re.compile(r"^(?:[\s:,;!?–—]|[.-]+(?=\s|$))+")
# `docs/index.md` and `test's` are not the words `docs` and `test`.
_FIRST_WORD = re.compile(
    r"""(?i)[*_`'"“‘]*([a-z0-9]+(?:[-_][a-z0-9]+)*)[*_`'"”’]*(?=[:,]|[.!?;]*(?:\s|$)|(?<![’'])[^\x00-\u024f’])"""
)
_COMMIT = re.compile(r"(?i)^\s*`?(?:--|[–—])commit`?[.,:]?(?=\s|$)|\s(?:--|[–—])commit\.?$")
_ALONE = re.compile(r"(?i)\W*(?:(?:please|now)\W*)*")


@dataclass(frozen=True)
class CommentCommand:
    """Whether its first word names a task is known only once the config file has been read."""

    word: str  # the first, in lower case; blank if the request begins with something else
    instructions: str  # the comment without the trigger and that word
    request: str  # the comment without the trigger
    alone: bool  # nothing but the word follows the trigger on its line
    directly: bool  # `--commit`

    @property
    def is_stop(self) -> bool:
        return self.word == "stop" and self.alone


def find_command(comment: str, trigger: str) -> CommentCommand | None:
    """The first line that begins with the trigger, in the author's own words."""
    if trigger.casefold() not in comment.casefold():
        return None
    from fixwright.text.reading import read

    lines = read(comment).lines
    pattern = re.compile(rf"(?i)\s*[*_]*{re.escape(trigger)}{_AFTER_TRIGGER}")
    for at, line in enumerate(lines):
        found = pattern.match(line.text) if line.own else None
        if found:
            before, after = ([other.text for other in some] for some in (lines[:at], lines[at + 1 :]))
            return _command(before, line.text[found.end() :], after)
    return None


def _command(before: list[str], rest: str, after: list[str]) -> CommentCommand:
    def whole(line: str) -> str:
        return "\n".join([*before, line, *after]).strip()

    request, flags = _COMMIT.subn("", rest)
    request = _LEAD_IN.sub("", request)
    if not request and not flags and not "".join(after).strip():
        return CommentCommand("help", whole(""), whole(""), alone=True, directly=False)
    first = _FIRST_WORD.match(request)
    if not first:
        return CommentCommand("", whole(request), whole(request), alone=False, directly=bool(flags))
    instructions, more_flags = _COMMIT.subn("", request[first.end() :])
    alone = bool(_ALONE.fullmatch(instructions))
    request = request[: first.end()] + instructions
    return CommentCommand(
        first[1].lower(), whole(_LEAD_IN.sub("", instructions)), whole(request), alone, bool(flags or more_flags)
    )
