"""Markdown as a reader of the page sees it."""

import re
from collections import Counter
from dataclasses import dataclass
from html import unescape

from fixwright.text.invisible import visible
from fixwright.text.plain import without_controls

LONGEST = 70_000  # GitHub accepts 65,536 characters; anything beyond is not read
# GitHub drops the `<T>` of `List<T>` as an unknown tag. It is kept, but too little of it to hide a request in.
LONGEST_TYPE, TYPE_LETTERS = 20, 40
_BLOCKS = {"p", "div", "li", "dt", "dd", "tr", "blockquote", "pre", "details", "summary", "hr"}
_BLOCKS |= {f"h{level}" for level in range(1, 7)}
_STRUCK = {"del", "s", "strike"}
_BORROWED = {"blockquote", "pre", "code", "kbd", "samp", "tt", "q", "table", *_STRUCK}
_UNSEEN = {"template", "noscript", "svg", "math", "video", "audio"}
_VOID = {"br", "hr", "img", "input", "source", "wbr"}
_MARKS = {"img": "[image]", "td": " | ", "th": " | ", "sup": "^"}
# GitHub shows these tags as text: "Disallowed Raw HTML" in its Markdown specification.
_DISALLOWED = re.compile(
    r"(?i)<(?=/?(?:title|textarea|style|xmp|iframe|noembed|noframes|script|plaintext)(?:[\s>]|/>))"
)
_HIDING_STYLE = re.compile(r"(?i)display\s*:\s*none|visibility\s*:\s*hidden")
_FOOTNOTE = re.compile(r"(?s)<p>(\[\^[^\]\s]{1,100}\]):.*?(?:</p>|\Z)")
# A comment, a declaration, a tag or text. As in a browser, one that never ends takes the rest. The standard
# library's parser needs a minute for 65,536 characters of such tags.
_TOKEN = re.compile(
    r"""(?s)<!--(?:-?>|.*?(?:--!?>|\Z))|<[!?][^>]*+>?|<(?P<end>/?)(?P<tag>[A-Za-z][^\s/>]*+)"""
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


def read(markdown: str) -> Page:
    html = _rendered(markdown[:LONGEST])
    last_ends = {_spelling(found[1]): found.start() for found in re.finditer(r"</([A-Za-z][A-Za-z0-9]*+)", html)}
    reader = _Reader()
    for token in _TOKEN.finditer(html):
        name = token["tag"]
        if token["text"]:
            reader.text(unescape(token["text"]))
        elif token["end"]:
            reader.end(name.lower())
        elif name:
            is_closed = last_ends.get(_spelling(name), 0) >= token.end()
            if is_closed or token["attributes"] or not reader.take_as_text(name):
                reader.start(name.lower(), _attributes(token["attributes"]), is_closed)
    reader.end_line()
    return Page(tuple(reader.lines), tuple(reader.images))


def _rendered(markdown: str) -> str:
    from markdown_it import MarkdownIt

    # Emphasis is off so that `__init__.py` in a pasted traceback keeps its underscores.
    html: str = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable("emphasis").render(markdown)
    html = re.sub(r"&#\d{10,}", "", html)  # `unescape` fails on an endless number
    cited = Counter(re.findall(r"(\[\^[^\]\s]{1,100}\])(?!:)", html))  # a footnote that nothing cites is not shown
    html = _FOOTNOTE.sub(lambda note: note[0] if cited[note[1]] else "", html)
    return _DISALLOWED.sub("&lt;", html)


def _spelling(name: str) -> str:
    """The `<P>` of `List<P>` is not closed by a `</p>`, but what hides text does so in any case."""
    return name.lower() if name.lower() in _UNSEEN else name


def _attributes(text: str) -> dict[str, str]:
    return {name.lower(): unescape("".join(value)) for name, *value in _ATTRIBUTE.findall(text)}


def _hides(tag: str, attributes: dict[str, str]) -> bool:
    if tag in _UNSEEN or tag == "rp" or "hidden" in attributes:
        return True
    return bool(_HIDING_STYLE.search(attributes.get("style", "")))


def _number(text: str, otherwise: int) -> int:
    return int(text) if re.fullmatch(r"\d{1,9}", text) else otherwise


class _Reader:
    def __init__(self) -> None:
        self.lines: list[Line] = []
        self.images: list[str] = []
        self._open: Counter[str] = Counter()
        self._hidden = False
        self._hidden_while: tuple[set[str], int] = (set(), 0)  # at least so many of these tags are open
        self._line, self._own, self._begun = "", True, False
        self._bullet = ""  # waits for its item's first line
        self._numbers: list[int | None] = []  # of the next item in each open list; None for bullets
        self._link = ("", 0)
        self._type_letters = TYPE_LETTERS

    def take_as_text(self, name: str) -> bool:
        """Write a tag that has no attributes and no end, if its author was naming an element or a type."""
        if name.lower() not in _UNSEEN:
            if not self._is_type_argument(name):
                return False
            self._type_letters -= len(name)
        self._write(f"<{name}>")
        return True

    def _is_type_argument(self, name: str) -> bool:
        if name in _BLOCKS or name in _MARKS or name.lower() in ("br", "hr", "wbr", "rp"):
            return False
        fits = len(name) <= min(LONGEST_TYPE, self._type_letters)
        return fits and name.isalnum() and self._line[-1:].isalnum()

    def start(self, tag: str, attributes: dict[str, str], is_closed: bool) -> None:
        if tag not in _VOID:
            self._open[tag] += 1
            if not self._hidden and _hides(tag, attributes):
                # An element that is never closed ends with the block around it.
                tags = {tag} if is_closed or tag in ("rp", *_BLOCKS) else _BLOCKS
                self._hidden, self._hidden_while = True, (tags, self._depth(tags))
        if tag in _BLOCKS or tag == "br":
            self.end_line()
        if tag == "img" and not self._hidden:
            self.images.append(attributes.get("src", ""))
        if tag == "a":
            self._link = (attributes.get("href", ""), len(self._line))
        self._count_items(tag, attributes)
        self._mark(tag, _MARKS.get(tag, ""))

    def _count_items(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "ul":
            self._numbers.append(None)
        elif tag == "ol":
            self._numbers.append(_number(attributes.get("start", ""), 1))
        elif tag == "li" and not self._hidden:
            indent = "  " * len(self._numbers[1:10])
            number = self._numbers[-1] if self._numbers else None
            if number is None:
                self._bullet = f"{indent}- "
            else:
                number = _number(attributes.get("value", ""), number)
                self._bullet, self._numbers[-1] = f"{indent}{number}. ", number + 1

    def end(self, tag: str) -> None:
        self._mark(tag, self._address() if tag == "a" else "")
        if tag in _BLOCKS:
            self.end_line()
        if tag == "li":
            self._bullet = ""
        if tag in ("ul", "ol"):
            del self._numbers[-1:]
        self._open[tag] = max(0, self._open[tag] - 1)
        tags, depth = self._hidden_while
        if self._hidden and self._depth(tags) < depth:
            self._hidden = False

    def _depth(self, tags: set[str]) -> int:
        return sum(self._open[tag] for tag in tags)

    def _address(self) -> str:
        """What follows a link's label, unless the label is the address or cannot be seen."""
        address, start = self._link
        label = visible(self._line[start : start + 400]).strip()
        if label in ("", "[image]", address) or not re.fullmatch(r"https?://\S{1,300}", address):
            return ""
        return f" ({address})"

    def _mark(self, tag: str, mark: str) -> None:
        if tag == "pre":
            self.end_line()
            self._write("```")
            self.end_line()
        elif tag == "code" and not self._open["pre"]:
            self._write("`")
        elif tag in _STRUCK:
            self._write("~~")
        else:
            self._write(mark)

    def text(self, data: str) -> None:
        first, *rest = without_controls(data).split("\n")
        self._write(first)
        for line in rest:
            self.end_line(keep_blank=self._open["pre"] > 0)
            self._write(line)

    def _write(self, text: str) -> None:
        if self._hidden:
            return
        if not self._begun and visible(text).strip():
            self._begun = True
            self._own = not any(self._open[tag] for tag in _BORROWED)
        self._line += text

    def end_line(self, keep_blank: bool = False) -> None:
        if self._begun or (keep_blank and not self._hidden):
            quote = "> " if self._open["blockquote"] else ""
            self.lines.append(Line(quote + self._bullet + visible(self._line).rstrip(), self._own))
            self._bullet = ""
        self._line, self._own, self._begun = "", False, False
