"""What a Markdown or reST page refers to, and the anchors that it offers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

# A link's target, a Sphinx document, a span of code, a name that must be importable, or a line of a code block.
Form = Literal["link", "document", "code", "name", "line"]

_HTML_LINK = re.compile(r"""<(?:a|img|source)\s[^<>]{0,300}?\b(?:href|src)=["']([^"'<>]*+)["']""")
_HTML_ANCHOR = re.compile(r"""\b(?:id|name)=["']?([\w.:-]++)|\{:? ?#([\w.:-]++)|^\(([\w.:-]++)\)=""", re.MULTILINE)
_EXPANDS = re.compile(r"^ *+(?::::|--8<--|\[\[autodoc|\{[%!]|\{\{|`{3}\{|import )", re.MULTILINE)
_FRONT_MATTER = re.compile(r"\A---\n.*?\n---$", re.DOTALL | re.MULTILINE)
_PYTHON_ROLES = r"(?:py:)?(?:class|func|meth|mod|attr|exc|data|obj)"
_DIRECTIVE = re.compile(r" *+\.\. (?:\|[^|]*+\| )?([\w:-]+?):: *+(.*)")
_RST_INLINE = re.compile(r"``([^`]++)``|(?<![\w:]):([\w:]{1,20}):`([^`]++)`|`[^`<]*+<([^`<>]++)>`_")
_DIRECTIVE_FORMS: dict[str, Form] = {
    **dict.fromkeys(("image", "figure", "include", "literalinclude"), "link"),
    **dict.fromkeys(("automodule", "autoclass", "autofunction", "autoexception", "automethod", "autodata"), "name"),
}


class Mention(NamedTuple):
    """One thing that a page refers to, and the passage around it."""

    form: Form
    text: str
    line: int
    passage: str


@dataclass
class Page:
    """`anchors` is None when the page has headings that we cannot see."""

    mentions: list[Mention] = field(default_factory=list)
    anchors: set[str] | None = None


def slug(heading: str) -> str:
    """What all the ways of making an anchor from a heading have in common."""
    return re.sub(r"[\W_]+", "", heading.lower())


def read_page(path: str, text: str) -> Page:
    """Parse a page by its file's ending."""
    return Page(list(_restructured(text))) if path.lower().endswith(".rst") else _markdown(text)


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("table")


def _markdown(text: str) -> Page:
    mentions: list[Mention] = []
    anchors = {slug("".join(groups)) for groups in _HTML_ANCHOR.findall(text)}
    anchors |= {slug(heading) for heading in re.findall(r"(?m)(?:^[ \t]++#++ |<h\d>)([^\n<]++)", text)}
    text = _FRONT_MATTER.sub(lambda match: "\n" * match[0].count("\n"), text, 1)
    tokens, lines = _parser().parse(text), text.split("\n")
    for index, token in enumerate(tokens):
        start, end = token.map or (0, 0)
        found: list[tuple[Form, str]] = []
        if token.type == "fence":
            intro = "\n".join(lines[max(start - 3, 0) : start])
            mentions += [Mention("line", row, n, intro) for n, row in enumerate(token.content.split("\n"), start + 2)]
        elif token.type == "html_block" and not token.content.lstrip().startswith("<!--"):
            found += [("link", target) for target in _HTML_LINK.findall(token.content)]
        for child in token.children or ():
            if child.type in ("link_open", "image"):
                found.append(("link", str(child.attrs.get("href") or child.attrs.get("src") or "")))
            elif child.type == "code_inline":
                found.append(("code", child.content))
            elif child.type == "html_inline" and not child.content.startswith("<!--"):
                found += [("link", target) for target in _HTML_LINK.findall(child.content)]
        if token.type == "inline":
            found += [("name", name) for name in re.findall(r"(?m)^::: ?(\w++\.[\w.]++)$", token.content)]
            if tokens[index - 1].type == "heading_open":
                words = "".join(child.content for child in token.children or () if child.type != "html_inline")
                given = re.findall(r"\[\[([^\[\]]++)\]\]", token.content)  # Hugging Face's way to name a heading
                anchors |= set(map(slug, [words, token.content, words.partition("[[")[0], *given]))
        rows, passage = lines[start:end][:200], "\n".join(lines[start:end])[:2000]
        for form, target in dict.fromkeys(found):
            line = next((n for n, row in enumerate(rows, start + 1) if target in row), start + 1)
            mentions.append(Mention(form, target, line, passage))
    return Page(mentions, anchors if anchors and not _EXPANDS.search(text) else None)


def _restructured(text: str) -> Iterator[Mention]:
    lines, module = text.split("\n"), ""
    block, margin, intro = "", 0, ""  # the indented block that we are in, if its lines are not ordinary text
    for number, line in enumerate(lines, 1):
        content, indent = line.strip(), len(line) - len(line.lstrip())
        if not content:
            continue
        if block and indent > margin:
            if block == "code":
                yield Mention("line", line, number, intro)
            elif block == "toctree" and content[0] != ":" and content != "self":
                yield Mention("link", _target(content), number, "")
            continue
        block, margin, passage = "", indent, "\n".join(lines[max(number - 3, 0) : number + 1])[:2000]
        if directive := _DIRECTIVE.fullmatch(line):
            name, argument = directive[1], directive[2].strip()
            if name.removeprefix("py:") in ("module", "currentmodule", "automodule"):
                module = argument
            if form := _DIRECTIVE_FORMS.get(name):
                argument = argument.partition("(")[0] if form == "name" else argument
                local = form == "name" and module and "." not in argument and name != "automodule" and not indent
                yield Mention(form, f"{module}.{argument}" if local else argument, number, "")
            elif name in ("code", "code-block", "sourcecode", "doctest", "testcode", "parsed-literal"):
                block, intro = "code", passage
            elif name in ("toctree", "raw", "deprecated", "versionchanged", "versionremoved"):
                block = name
        elif link := re.fullmatch(r"\.\. _[^:]++: (\S*[^_\s])", content):
            yield Mention("link", link[1], number, "")
        elif re.match(r"\.\.( [^\[]|\Z)", content):
            block = "" if content.startswith(".. _") else "comment"
        elif content.startswith(">>> "):
            yield Mention("line", line, number, passage)
        else:
            yield from (Mention(form, target, number, passage) for form, target in _inline(line))
            if content.endswith("::"):
                block, intro = "code", passage


def _inline(line: str) -> Iterator[tuple[Form, str]]:
    for code, role, content, address in _RST_INLINE.findall(line):
        if code or role == "file":
            yield "code", code or content
        elif address and not address.endswith("_"):
            yield "link", address
        elif role in ("doc", "download"):
            yield "document" if role == "doc" else "link", _target(content)
        elif re.fullmatch(_PYTHON_ROLES, role):
            yield "name", _target(content).lstrip("~").partition("(")[0]


def _target(content: str) -> str:
    """The `target` of `title <target>`."""
    return content.rpartition("<")[2].removesuffix(">")
