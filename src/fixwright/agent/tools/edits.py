"""Edits that change only the bytes they name.

The model sees a file with plain line ends, no BOM, and U+FFFD for each byte that is not UTF-8. An edit is matched
against that view and then mapped back, so all of those survive. So do typographic spaces, quotes and dashes, for
which the model often types their plain twins.
"""

import difflib
import itertools
import re
from dataclasses import dataclass

from fixwright.text.plain import encodable
from fixwright.values.errors import Refusal

BOM = b"\xef\xbb\xbf"
_TWINS = {
    " ": "\u00a0\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u205f\u3000",
    "'": "\u2018\u2019\u201a\u201b\u02bc\u2032",
    '"': "\u201c\u201d\u201e\u201f\u2033",
    "-": "\u2010\u2011\u2012\u2013\u2014\u2212",
}
_PLAIN = {ord(twin): plain for plain, twins in _TWINS.items() for twin in twins}


@dataclass(frozen=True)
class Edited:
    content: bytes
    first: int  # the lines that the new text takes up
    last: int


def _split(content: bytes) -> tuple[bytes, str]:
    mark = BOM if content.startswith(BOM) else b""
    return mark, content[len(mark) :].decode(errors="surrogateescape")


def _seen(text: str) -> str:
    return (text if text.isascii() else encodable(text)).replace("\r\n", "\n")


def _lines(text: str) -> list[str]:
    """Only a line feed ends a line, as for git and compilers."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def lines_of(content: bytes) -> list[str]:
    text = _seen(_split(content)[1])
    return text.removesuffix("\n").split("\n") if text else []


def replace(content: bytes, old: str, new: str) -> Edited:
    if not old:
        raise Refusal("`old_str` is empty. Use `insert` to add text, or `create` to write a whole file.")
    mark, text = _split(content)
    literal = "\r" in old and old in text
    view, old = (text, old) if literal else (_seen(text), _seen(old))
    if old in view:
        at = _only_match(view, old)
    else:
        at = _only_match(view.translate(_PLAIN), old.translate(_PLAIN))
        new = _with_twins(view[at : at + len(old)], old, new)
    if literal:
        return _splice(mark, text, at, at + len(old), new)
    start, end = _position(text, view, at), _position(text, view, at + len(old))
    return _splice(mark, text, start, end, _in_style(text[start:end], new, _line_end(text, start)))


def insert(content: bytes, after_line: int, new: str) -> Edited:
    mark, text = _split(content)
    lines = _lines(text)
    if not 0 <= after_line <= len(lines):
        raise Refusal(f"`insert_line` must be from 0 to {len(lines)}, the file's number of lines.")
    at = sum(map(len, lines[:after_line]))
    if text and at == len(text) and not text.endswith("\n"):
        new = "\n" + new
    elif not new.endswith("\n"):
        new += "\n"
    return _splice(mark, text, at, at, _in_style("", new, _line_end(text, max(0, at - 1))))


def rewrite(content: bytes, new: str) -> Edited:
    mark, text = _split(content)
    new = new.removeprefix("\ufeff") if mark else new
    return _splice(mark, text, 0, len(text), _in_style(text, new, _line_end(text, 0)))


def _splice(mark: bytes, text: str, start: int, end: int, new: str) -> Edited:
    first = text.count("\n", 0, start) + 1
    content = mark + (text[:start] + new + text[end:]).encode(errors="surrogateescape")
    return Edited(content, first, first + new.removesuffix("\n").count("\n"))


def _position(text: str, view: str, at: int) -> int:
    """Where a position of the view is in the text."""
    if len(text) == len(view):
        return at
    *above, _ = text.split("\n", view.count("\n", 0, at))
    return at + sum(line.endswith("\r") for line in above)


def _line_end(text: str, near: int) -> str:
    at = text.find("\n", near)
    at = at if at >= 0 else text.rfind("\n")
    return "\r\n" if at > 0 and text[at - 1] == "\r" else "\n"


def _in_style(old: str, new: str, line_end: str) -> str:
    """`new`, with the line ends and the unreadable bytes of the `old` that it replaces."""
    if "\r\n" in new or (line_end == "\n" and _seen(old) == old):
        return new
    before, after, result = _lines(old), _lines(new), []
    for kind, i1, i2, j1, j2 in difflib.SequenceMatcher(None, list(map(_seen, before)), after).get_opcodes():
        if kind == "equal":
            result += before[i1:i2]
            continue
        block = ""
        for offset, line in enumerate(after[j1:j2]):
            model = before[max(0, min(i1 + offset, i2 - 1))] if before else ""
            block += line.replace("\n", _line_end(model, 0) if "\n" in model else line_end)
        result.append(_with_bytes("".join(before[i1:i2]), block))
    return "".join(result)


def _with_twins(found: str, old: str, new: str) -> str:
    """`new`, with the file's own characters wherever it repeats `old`, which is `found` as the model typed it."""
    before, after = (re.findall(r"\w+|\W", text) for text in (old, new))
    starts = [0, *itertools.accumulate(map(len, before))]
    matcher = difflib.SequenceMatcher(None, before, after, autojunk=len(after) > 2000)
    return "".join(
        found[starts[i1] : starts[i2]] if kind == "equal" else "".join(after[j1:j2])
        for kind, i1, i2, j1, j2 in matcher.get_opcodes()
    )


def _with_bytes(old: str, new: str) -> str:
    hidden = re.findall("[\udc80-\udcff\ufffd]", old)
    if "\ufffd" not in new or set(hidden) <= {"\ufffd"}:
        return new
    if new.count("\ufffd") != len(hidden):
        raise Refusal("These lines hold bytes that are not UTF-8. Choose an `old_str` that leaves them out.")
    remaining = iter(hidden)
    return re.sub("\ufffd", lambda _: next(remaining), new)


def _only_match(view: str, old: str) -> int:
    found: list[int] = []
    at = view.find(old)
    while at >= 0 and len(found) <= 20:
        found.append(at)
        at = view.find(old, at + 1)
    if not found:
        raise Refusal(f"`old_str` was not found.\nIt must match exactly, whitespace included.{_nearest(view, old)}")
    if len(found) > 1:
        lines = ", ".join(str(view.count("\n", 0, at) + 1) for at in found[:20])
        if len(found) > 20:
            lines += ", and more"
        raise Refusal(f"`old_str` matches at lines {lines}.\nInclude more of the text around the one that you mean.")
    return found[0]


def _nearest(view: str, old: str) -> str:
    lines, wanted = view.split("\n"), old.strip("\n").split("\n")
    offset, anchor = max(enumerate(line.strip()[:200] for line in wanted), key=lambda pair: len(pair[1]))
    words = sorted(set(re.findall(r"\w+", anchor)), key=len)[-4:]
    likely = lines if len(lines) <= 2000 else sorted(lines, key=lambda line: -sum(w in line for w in words))[:300]
    close = difflib.get_close_matches(anchor, {line.strip()[:200] for line in likely}, 1, 0.4)
    if not close:
        return ""
    first = max(0, next(n for n, line in enumerate(lines) if line.strip()[:200] == close[0]) - offset)
    return " The nearest text is:\n" + numbered(lines, first + 1, first + min(len(wanted), 30), 300)


def numbered(lines: list[str], first: int, last: int, width: int) -> str:
    first = max(1, first)
    shown = (line if len(line) <= width else f"{line[:width]}[… line clipped]" for line in lines[first - 1 : last])
    return "\n".join(f"{number}\t{line}" for number, line in enumerate(shown, first))
