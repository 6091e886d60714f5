"""Markdown as a reader of the page sees it."""

import re
from dataclasses import dataclass
from html import unescape

from fixwright.text.plain import printable

LONGEST = 70_000  # GitHub accepts 65,536 characters; anything beyond is not read
_INVISIBLE = re.compile(
    "[\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff"
    "\uffa0\ufff0-\ufffb\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)
_BLOCKS = {"p", "div", "li", "tr", "blockquote", "pre", "details", "summary", "hr", *(f"h{n}" for n in range(1, 7))}
_BORROWED = {"blockquote", "pre", "code", "kbd", "samp", "tt", "q", "del", "s", "strike", "table"}
_UNSEEN = {"script", "style", "template", "noscript", "rp", "svg", "math", "video", "audio"}
_VOID = {"br", "hr", "img", "input", "source", "wbr"}
# A comment, a declaration, a tag or text. As in a browser, one that never ends takes the rest. The standard
# library's parser needs a minute for 65,536 characters of such tags.
_TOKEN = re.compile(
    r"""(?s)<!--.*?(?:-->|\Z)|<[!?][^>]*+>?|<(?P<end>/?)(?P<tag>[A-Za-z][^\s/>]*+)"""
    r"""(?P<attributes>(?:=\s*+"[^"]*+"|=\s*+'[^']*+'|[^>])*+)>?|(?P<text>.[^<]*+)"""
)
_ATTRIBUTE = re.compile(r"""([^\s=/]++)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|(\S*+)))?""")


@dataclass(frozen=True)
class Line:
    text: str
    own: bool  # it begins in the author's own words: not in a quote or in code


@dataclass(frozen=True)
class Page:
    lines: tuple[Line, ...]
    images: tuple[str, ...]

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines).strip()


def visible(text: str) -> str:
    return _INVISIBLE.sub("", printable(text))


def read(markdown: str) -> Page:
    from markdown_it import MarkdownIt

    # Emphasis is off so that `__init__.py` in a pasted traceback keeps its underscores.
    html = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable("emphasis").render(markdown[:LONGEST])
    reader = _Reader()
    for token in _TOKEN.finditer(re.sub(r"&#\d{10,}", "", html)):  # `unescape` fails on an endless number
        if token["text"]:
            reader.text(unescape(token["text"]))
        elif token["end"]:
            reader.end(token["tag"].lower())
        elif token["tag"]:
            pairs = _ATTRIBUTE.findall(token["attributes"])
            reader.start(token["tag"].lower(), {name.lower(): unescape("".join(value)) for name, *value in pairs})
    reader.end_line()
    return Page(tuple(reader.lines), tuple(reader.images))


class _Reader:
    def __init__(self) -> None:
        self.lines: list[Line] = []
        self.images: list[str] = []
        self._open: dict[str, int] = {}
        self._hidden_by = ""
        self._line, self._own = "", True
        self._link = ("", 0)

    def start(self, tag: str, found: dict[str, str]) -> None:
        if tag not in _VOID:
            if not self._hidden_by and (tag in _UNSEEN or "hidden" in found or "none" in found.get("style", "")):
                self._hidden_by, self._open[tag] = tag, 0
            self._open[tag] = self._open.get(tag, 0) + 1
        if tag in _BLOCKS or tag == "br":
            self.end_line()
        if tag == "img" and not self._hidden_by:
            self.images.append(found.get("src", ""))
        if tag == "a":
            self._link = (found.get("href", ""), len(self._line))
        self._mark(tag, {"li": "- ", "img": "[image]", "td": " | ", "th": " | "}.get(tag, ""))

    def end(self, tag: str) -> None:
        address, start = self._link
        label = self._line[start : start + 400].strip()
        shown = tag == "a" and label not in ("", "[image]", address) and re.fullmatch(r"https?://\S{1,300}", address)
        self._mark(tag, f" ({visible(address)})" if shown else "")
        if tag in _BLOCKS:
            self.end_line()
        self._open[tag] = max(0, self._open.get(tag, 0) - 1)
        if tag == self._hidden_by and not self._open[tag]:
            self._hidden_by = ""

    def _mark(self, tag: str, mark: str) -> None:
        if tag == "pre":
            self.end_line()
            self._write("```")
            self.end_line()
        else:
            self._write("`" if tag == "code" and not self._open.get("pre") else mark)

    def text(self, data: str) -> None:
        first, *rest = visible(data).split("\n")
        self._write(first)
        for line in rest:
            self.end_line(keep_blank=bool(self._open.get("pre")))
            self._write(line)

    def _write(self, text: str) -> None:
        if not self._hidden_by:
            if text.strip() and (not self._line or self._line.isspace()):
                self._own = not any(self._open.get(tag) for tag in _BORROWED)
            self._line += text

    def end_line(self, keep_blank: bool = False) -> None:
        if self._line.strip() or keep_blank:
            self.lines.append(Line("> " * bool(self._open.get("blockquote")) + self._line.rstrip(), self._own))
        self._line, self._own = "", False
