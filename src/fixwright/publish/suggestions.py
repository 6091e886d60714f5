"""A change as `suggestion` blocks: all of it, exactly, or none."""

import logging
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from fixwright.text.writing import verbatim
from fixwright.values.change import SYMLINK, FileChange
from fixwright.values.request import Json

log = logging.getLogger(__name__)
MOST, LONGEST, MOST_LINES = 30, 60_000, 20_000  # GitHub takes a review with many more comments for abuse


class Replacement(NamedTuple):
    """Lines `start` up to `end` of the old file, counted from 0, and what takes their place."""

    start: int
    end: int
    lines: list[str]


def suggestions(changes: Sequence[FileChange], hunks: Mapping[str, Sequence[range]]) -> list[Json]:
    """A review's comments. There are none unless committing them all gives exactly this change."""
    comments = []
    for change in changes:
        replacements = _replacements(change, hunks.get(change.path, ()))
        if not replacements:
            log.debug("The change to %s cannot be suggested, so only the patch is given", change.path)
            return []
        comments += [_comment(change.path, replacement) for replacement in replacements]
    fits = len(comments) <= MOST and all(len(comment["body"]) < LONGEST for comment in comments)
    return comments if fits else []


def as_text(content: bytes | None) -> str | None:
    """None for what Markdown would not carry byte for byte."""
    if content is None or b"\r" in content or b"\0" in content:
        return None
    try:
        return content.decode()
    except UnicodeDecodeError:
        return None


def _replacements(change: FileChange, hunks: Sequence[range]) -> list[Replacement]:
    before, after = as_text(change.before), as_text(change.after)
    if not (before and after and hunks) or change.old_mode != change.new_mode or change.new_mode == SYMLINK:
        return []
    old, new = before.split("\n"), after.split("\n")
    if old.pop() != new.pop() or len(old) > MOST_LINES:  # a suggestion has no way to say how a file ends
        return []
    found: list[Replacement] = []
    for kind, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if kind == "equal":
            continue
        placed = _placed(Replacement(start, end, new[new_start:new_end]), old, hunks)
        if not placed:
            return []
        found.append(_joined(found.pop(), placed) if found and found[-1].end > placed.start else placed)
    return found


def _placed(edit: Replacement, old: list[str], hunks: Sequence[range]) -> Replacement | None:
    """Within one hunk. An insertion needs a line to stand on, and blank lines alone could be read as a deletion."""
    start, end, lines = edit
    choices = [edit]
    if start == end or (lines and not "".join(lines).strip()):
        choices = [Replacement(start - 1, end, [old[start - 1], *lines])] if start else []
        if end < len(old):
            choices.append(Replacement(start, end + 1, [*lines, old[end]]))
        choices = [choice for choice in choices if "".join(choice.lines).strip()]
    return next((each for each in choices if any(each.start in hunk and each.end - 1 in hunk for hunk in hunks)), None)


def _joined(first: Replacement, second: Replacement) -> Replacement:
    """Two that stand on the same unchanged line, which GitHub would not commit together."""
    return Replacement(first.start, second.end, [*first.lines, *second.lines[1:]])


def _comment(path: str, replacement: Replacement) -> Json:
    start, end, lines = replacement
    body = verbatim("".join(f"{line}\n" for line in lines), "suggestion")
    comment = {"path": path, "side": "RIGHT", "line": end, "body": body}
    return {**comment, "start_line": start + 1, "start_side": "RIGHT"} if end - start > 1 else comment
