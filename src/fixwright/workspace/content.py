"""A file's bytes: one encoding throughout, and the line ends that git would store."""

import codecs
import difflib
import os
import re
from collections import Counter

from fixwright.values.change import FileChange
from fixwright.workspace.attributes import FileAttributes

USE_ASCII = "Write only ASCII there, with the format's own escapes, or say in your summary what a person should add."
_DECLARED = re.compile(rb"""(?:[^\n]*\n)?[ \t]*(?:#|<\?xml)[^\n]{0,200}?coding[:=][ \t]*["']?([-\w.]+)""")
_TWO_BYTES = re.compile(rb"[\x81-\xfe][@-~]")  # in Shift JIS, GBK and Big5, the second can look like ASCII
_BEYOND_ASCII = re.compile("[^\x00-\x7f\udc80-\udcff]")


def with_stored_line_ends(before: bytes, after: bytes, attributes: FileAttributes) -> bytes:
    """As `git add` would store `after`, except that a file which is stored with CRLF keeps it."""
    if attributes.text == "unset" or not (attributes.text or attributes.eol) or b"\r\n" in before:
        return after
    plain = after.replace(b"\r\n", b"\n")
    looks_binary = b"\0" in plain or b"\r" in plain
    return after if attributes.text == "auto" and looks_binary else plain


def with_line_ends_of(old: bytes, new: bytes) -> bytes:
    """`new` with the line ends of `old`, which has some CRLF. A changed line ends as the one in its place did."""
    if old.count(b"\r\n") == old.count(b"\n"):
        return re.sub(rb"\r?\n", b"\r\n", new)
    before, after = (re.findall(rb"[^\n]*\n|[^\n]+", content) for content in (old, new))
    plain = [line.replace(b"\r\n", b"\n") for line in before]
    lines = []
    for _, start, _, first, end in difflib.SequenceMatcher(None, plain, after).get_opcodes():
        for place, line in enumerate(after[first:end], start):
            crlf = before[min(place, len(before) - 1)].endswith(b"\r\n")
            lines.append(re.sub(rb"\r?\n", b"\r\n", line) if crlf else line)
    return b"".join(lines)


def is_utf8(content: bytes) -> bool:
    try:
        content.decode()
    except UnicodeDecodeError:
        return False
    return True


def added_characters(before: bytes, after: bytes) -> list[str]:
    """The characters beyond ASCII, written as UTF-8, that `after` has more of."""
    old, new = (Counter(_BEYOND_ASCII.findall(side.decode(errors="surrogateescape"))) for side in (before, after))
    return list(new - old)


def alters_foreign_text(before: bytes, after: bytes) -> bool:
    """Whether an edit to a file that is not UTF-8 adds UTF-8, or begins inside what may be a two-byte character."""
    if is_utf8(before) or before == after:
        return False
    at = len(os.path.commonprefix([before, after]))  # noqa: RUF071 (these are not paths)
    return bool(added_characters(before, after) or (at and _TWO_BYTES.match(before, at - 1)))


def encoding_objection(change: FileChange, attributes: FileAttributes) -> str | None:
    """Why the file would not be readable in one encoding. No encoding is guessed."""
    before, after = change.before or b"", change.after or b""
    if after.isascii():
        return None
    if attributes.encoding not in ("", "set", "unset"):
        return _misfit(change, attributes.encoding)
    if b"\0" in before or b"\0" in after or not _mixes(before, after):
        return None
    return f"{change.path} would mix UTF-8 with another encoding. {USE_ASCII}"


def _mixes(before: bytes, after: bytes) -> bool:
    if not is_utf8(after):
        return bool(before) and bool(added_characters(b"" if is_utf8(before) else before, after))
    if _declares_another_encoding(after):
        return bool(added_characters(before, after))
    # A whole file may be converted, but not by a program that gave up on some of its bytes.
    return not is_utf8(before) and "\ufffd" in added_characters(before, after)


def _declares_another_encoding(content: bytes) -> bool:
    """In an XML declaration, or a comment such as Python's and Ruby's."""
    declared = _DECLARED.match(content)
    try:
        return bool(declared and not codecs.lookup(declared[1].decode()).name.startswith("utf-8"))
    except LookupError:
        return False


def _misfit(change: FileChange, encoding: str) -> str | None:
    """git stores such a file as UTF-8, and converts it at each checkout."""
    if not is_utf8(change.after or b""):
        return f"{change.path} is stored as UTF-8, and git makes it {encoding} at checkout. Write it as UTF-8."
    for character in added_characters(change.before or b"", change.after or b""):
        try:
            character.encode(encoding.upper().removesuffix("-BOM"))
        except (UnicodeError, LookupError):
            return f"{change.path} is checked out as {encoding}, which may not have {character}. {USE_ASCII}"
    return None
