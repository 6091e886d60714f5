"""Judging one file's change."""

import re
from collections.abc import Hashable
from itertools import zip_longest
from pathlib import PurePosixPath

from fixwright.tasks.docs.guard import python, tokens
from fixwright.tasks.docs.guard.files import has_generated_header, is_prose, left_alone
from fixwright.tasks.docs.guard.languages import Language, Layout, language_of
from fixwright.tasks.docs.guard.pieces import UnreadableError
from fixwright.values.change import EXECUTABLE, REGULAR, FileChange

_SHEBANG = re.compile(rb"\A#!(?!\[)[^\n]*")  # the kernel reads it byte for byte
_PINNED_PACKAGE = re.compile(rb"\A(?:#[^\n]*+|\s)*+(?:-[rce] |[\w.\[\],-]++ ?[=<>~]= ?\d)")


def beyond_docs(change: FileChange) -> str | None:
    """Why the change is more than prose, docstrings and comments, in one sentence for the model. None if it is not."""
    why = _wrong_file(change) or _wrong_edit(change)
    return why and f"{change.path} {why}."


def _wrong_file(change: FileChange) -> str | None:
    sides = [(change.before, change.old_mode), (change.after, change.new_mode)]
    contents = [content for content, _ in sides if content is not None]
    modes = {mode for content, mode in sides if content is not None}
    if modes - {REGULAR, EXECUTABLE}:
        return "is a link or a submodule, which a docs task leaves alone: edit regular files only"
    if len(modes) > 1 or (change.before is None and EXECUTABLE in modes):
        return "would change its mode, which a docs task may not do: change its text only"
    if why := left_alone(change.path):
        return f"{why}, which a docs task leaves alone: put what you have to say in the README or the docs"
    if any(has_generated_header(content[:4000].decode("utf-8-sig", "replace")) for content in contents):
        return "says that it is generated, so a docs task leaves it alone: edit what it is made from"
    if is_prose(change.path) and any(b"\0" in content for content in contents):
        return "holds binary data, not prose: leave it as it is"
    if change.path.endswith(".txt") and any(map(_PINNED_PACKAGE.match, contents)):
        return "lists dependencies, not prose: leave it as it is"
    return None


def _wrong_edit(change: FileChange) -> str | None:
    language = language_of(PurePosixPath(change.path).name)
    if language is None:
        if is_prose(change.path):
            return None
        return "is neither prose nor in a language whose comments can be told from its code: leave it as it is"
    if not is_prose(change.path) and (change.before is None or change.after is None):
        return "is a source file, which a docs task may not create or delete: edit the comments of existing files only"
    before, after = change.before or b"", change.after or b""
    if language.layout is Layout.EXACT and b"\r\n" in after and b"\n" in before and b"\r\n" not in before:
        return "would gain CRLF line endings, which can change its meaning: end lines with LF"
    try:
        old = _code(before, language)
    except UnreadableError as error:
        return f"does not parse ({error}), so no edit to it can be shown to be safe: leave it as it is"
    try:
        new = _code(after, language)
    except UnreadableError as error:
        return f"would no longer parse ({error}): check the quotes, delimiters and indentation of what you wrote"
    for (was, _), (now, line) in zip_longest(old, new, fillvalue=(None, 0)):
        if was != now:
            return (
                f"would change in its code{f' near line {line}' if line else ''}, but a docs task may change only "
                "prose, docstrings and comments: keep every statement, string and tool directive (a shebang, noqa, "
                "@ts-ignore and the like) as and where it is, and mention any fault that you saw in your summary"
            )
    return None


def _code(source: bytes, language: Language) -> list[tuple[Hashable, int]]:
    read = python.code_of if language.reader == "python" else tokens.code_of
    return [*((line, 1) for line in _SHEBANG.findall(source)), *read(source, language)]
