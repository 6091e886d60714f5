"""Other people's text inside our Markdown: it mentions nobody, closes nothing, loads nothing and breaks nothing."""

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from fixwright.text.plain import printable

if TYPE_CHECKING:
    from markdown_it.tree import SyntaxTreeNode

GAP = "\u200b"  # a backslash or an entity does not disarm a mention; this does
# `\b` would miss a word that follows Chinese or Japanese text, which has no spaces.
_CLOSING = re.compile(
    r"(?i)(?<![a-z0-9])(clo|fi|res)(?=(?:se[sd]?|x(?:e[sd])?|olve[sd]?)[\s:]{0,9}(?:[\w./-]{0,200}#\d|gh-\d|http))"
)
_REFERENCE = re.compile(r"(?i)(@(?=\w)|#(?=\d)|(?<![a-z0-9])(?:gh(?=-\d)|www(?=\.))|:(?=//))")
_ORDERS = re.compile(r"(?im)(\[(?=(?:skip|no|ci|actions)[ -](?:ci|skip|actions)\])|^[\w-]+-(?=by:|checks:))")
_MARKUP = re.compile(r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_START = re.compile(r"^(\d{1,9}(?=[.)])|(?=[-+=#:/]))")
_AFTER_ADDRESS = (
    r"\s<>`\u3001-\u3004\u3008-\u301f\uff01-\uff0f\uff1a-\uff1f"  # CJK punctuation needs no space before it
)
_ADDRESS = re.compile(rf"(https?://[^{_AFTER_ADDRESS}]*[^{_AFTER_ADDRESS}.,;:!?)])")
_LANGUAGES = ("diff", "python", "js", "ts", "go", "rust")


def _unclosing(text: str) -> str:
    """Even in code: a squash merge may copy the body into a commit message, where code is not special."""
    return _CLOSING.sub(rf"\1{GAP}", printable(text))


def disarmed(text: str) -> str:
    """Plain text for a title or a commit message."""
    return _ORDERS.sub(rf"\1{GAP}", _REFERENCE.sub(rf"\1{GAP}", _unclosing(text)))


def escaped(text: str) -> str:
    """One line of Markdown that shows exactly this text."""
    line = _MARKUP.sub(r"\\\g<0>", disarmed(text).replace("\n", " "))
    return _BLOCK_START.sub(r"\1\\", line)


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _literal(text: str) -> str:
    """HTML for text that Markdown will still look through."""
    return re.sub(r"[\\`*_\[\]<>|~&$\n]", lambda found: f"&#{ord(found[0])};", _unclosing(text))


def code(text: str) -> str:
    """Inline code, also for a table's cell."""
    text = _unclosing(text).replace("\n", " ⏎ ").strip()
    if re.search(r"[`|]|<!--", text):
        return f"<code>{_literal(text)}</code>"
    return f"`{text}`" if text else ""


def cell_block(text: str) -> str:
    """Several lines of code, on one line of Markdown."""
    return f"<pre>{_literal(text)}</pre>"


def fenced(text: str, language: str = "text") -> str:
    text = _unclosing(text).strip("\n").replace("<!--", f"<{GAP}!--")  # so that it cannot imitate our markers
    fence = _ticks(text, 3)
    return f"{fence}{language}\n{text}\n{fence}"


def verbatim(text: str, language: str) -> str:
    """A block that is to be applied or run, so not one character is altered. Nothing inside a fence acts."""
    fence = _ticks(text, 3)
    end = "\n" if text and not text.endswith("\n") else ""
    return f"{fence}{language}\n{text}{end}{fence}"


def collapsed(title: str, markdown: str) -> str:
    """`title` is our own text."""
    return f"<details><summary>{title}</summary>\n\n{markdown}\n\n</details>"


def link(label: str, url: str) -> str:
    if not re.fullmatch(r"https?://[^\s<>\\]+", url):
        return escaped(label)
    return f"[{escaped(label)}](<{url.replace('|', '%7C').replace('`', '%60')}>)"


def sentence(text: str) -> str:
    """One of our own messages, whose backticks mark code and whose other parts may be anybody's."""
    parts = re.split(r"`([^`]*)`", " ".join(printable(text).split()))
    return _joined(piece for n, part in enumerate(parts) for piece in ([code(part)] if n % 2 else _words(part)))


def prose(markdown: str) -> str:
    """The model's Markdown, with its paragraphs, lists and code, and nothing that acts."""
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

    parser = MarkdownIt("commonmark", {"html": False}).disable("reference")
    return _blocks(SyntaxTreeNode(parser.parse(printable(markdown))))


def _blocks(parent: "SyntaxTreeNode") -> str:
    written, previous = [], ""
    for node in _unquoted(parent):
        text = _block(node, follows_list=previous == "ordered_list")
        if text:
            written.append(text)
            previous = node.type
    return "\n\n".join(written)


def _unquoted(parent: "SyntaxTreeNode") -> Iterator["SyntaxTreeNode"]:
    """A quote could pass for our own verdict, so its blocks stand in its place."""
    for node in parent.children:
        if node.type == "blockquote":
            yield from _unquoted(node)
        else:
            yield node


def _block(node: "SyntaxTreeNode", follows_list: bool = False) -> str:
    if node.type in ("fence", "code_block"):
        language = node.info.strip()
        return fenced(node.content, language if language in _LANGUAGES else "text")
    if node.type == "ordered_list":
        return _numbered(node, follows_list)
    if node.type == "bullet_list":
        return "\n".join(_item("- ", item) for item in node.children)
    if node.type == "inline":
        return "\n".join(line.strip() for line in _inline(node).split("\n") if line.strip())
    return _blocks(node)  # a heading could pass for our own verdict, so it becomes a paragraph


def _item(mark: str, item: "SyntaxTreeNode") -> str:
    return mark + _blocks(item).replace("\n", "\n" + " " * len(mark))


def _numbered(node: "SyntaxTreeNode", follows_list: bool) -> str:
    """A browser counts on from a list's first number, and joins adjacent lists. Other numbers are written as text."""
    numbers = [int(item.info) for item in node.children]
    counted = list(range(numbers[0], numbers[0] + len(numbers)))
    if set(numbers) == {1}:  # Markdown's way of asking for 1, 2, 3
        numbers = counted
    items = zip(numbers, node.children, strict=True)
    if numbers == counted and not follows_list:
        return "\n".join(_item(f"{number}. ", item) for number, item in items)
    return "\n\n".join(_item_as_text(number, item) for number, item in items)


def _item_as_text(number: int, item: "SyntaxTreeNode") -> str:
    begins_with_words = item.children and item.children[0].type == "paragraph" and _block(item.children[0])
    gap = " " if begins_with_words else "\n\n"
    return f"{number}\\.{gap}{_blocks(item)}".rstrip()


def _inline(parent: "SyntaxTreeNode") -> str:
    return _joined(piece for node in parent.children for piece in _pieces(node))


def _joined(pieces: Iterable[str]) -> str:
    """Pieces that are each inert, joined so that no two of them make something that is not."""
    line = ""
    for piece in pieces:
        if line[-1:] + piece[:1] == "``" or (line[-1:] in ("@", "#") and piece[:1].isalnum()):
            line += GAP
        line += piece
    return line


def _words(text: str) -> list[str]:
    """An address becomes code: it can be copied, and does not load or link."""
    return [code(part) if n % 2 else _spaced(part) for n, part in enumerate(_ADDRESS.split(_unclosing(text)))]


def _pieces(node: "SyntaxTreeNode") -> list[str]:
    if node.type == "code_inline":
        return [code(node.content)]
    if node.type in ("softbreak", "hardbreak"):
        return ["\n"]
    if node.type == "text":
        return _words(node.content)
    inner = _inline(node)
    if node.type == "link" and node.markup != "autolink":
        return [inner, " (", code(str(node.attrs["href"])), ")"]
    if node.type in ("strong", "em") and inner[:1].isalnum() and inner[-1].isalnum():
        return [f"**{inner}**" if node.markup != "__" else f"\\_\\_{inner}\\_\\_"]
    return [inner]


def _spaced(text: str) -> str:
    """Escaped text whose leading space stays outside the escape of its first mark."""
    body = text.lstrip()
    return escaped(body) if body == text else " " + escaped(body)
