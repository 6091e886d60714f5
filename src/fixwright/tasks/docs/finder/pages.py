"""What a Markdown or reST page refers to, and the anchors that it offers."""

import re
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import accumulate
from typing import TYPE_CHECKING, Literal, NamedTuple

from fixwright.ecosystems.base.doc_rules import DocRules
from fixwright.ecosystems.documenting import DOC_RULES

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

# A link's target, a Sphinx document, a span of code, a name that must be importable, a heading, a line of a code block,
# or such a line in a language that we read, less its comment.
MentionForm = Literal["link", "document", "code", "name", "heading", "line", "sample"]

_HTML_LINK = re.compile(r"""<(?:a|img|source)\s[^<>]{0,300}?\b(?:href|src)=["']([^"'<>]*+)["']""")
_HTML_ANCHOR = re.compile(r"""\b(?:id|name)=["']?([\w.:+$-]++)|\{:? ?#([\w.:-]++)|^\(([\w.:-]++)\)=""", re.MULTILINE)
_EXPANDS = re.compile(r"^ *+(?::::|--8<--|\[\[autodoc|\{[%!]|\{\{|`{3}\{|import )", re.MULTILINE)
_FRONT_MATTER = re.compile(r"\A---\n.*?\n---$", re.DOTALL | re.MULTILINE)
_PYTHON_ROLES = r"(?:py:)?(?:class|func|meth|mod|attr|exc|data|obj)"
_DIRECTIVE = re.compile(r" *+\.\. (?:\|[^|]*+\| )?([\w:-]+?):: *+(.*)")
_RST_INLINE = re.compile(r"``([^`]++)``|(?<![\w:]):([\w:]{1,20}):`([^`]++)`|`[^`<]*+<([^`<>]++)>`_")
_DIRECTIVE_FORMS: dict[str, MentionForm] = {
    **dict.fromkeys(("image", "figure", "include", "literalinclude"), "link"),
    **dict.fromkeys(("automodule", "autoclass", "autofunction", "autoexception", "automethod", "autodata"), "name"),
}
_CODE_DIRECTIVES = ("code", "code-block", "sourcecode", "doctest", "testcode", "parsed-literal")
_OTHER_BLOCKS = ("toctree", "raw", "deprecated", "versionchanged", "versionremoved")
_PAST = re.compile(
    r"remov(?:ed|al)|deprecat|renamed|replace(?:d|ment|s)|former|originally|previous(?:ly| version)|no longer|used to"
    r"|\bmoved\b|\b(old|legacy|was (?:called|named))\b|instead of|equivalent",
    re.I,
)
_IMAGINED = re.compile(
    r"\b(creat\w+|add(?! up)|new|e\.g|for (example|instance)|such as|like|say|suppose|imagine|your|generat\w+|sav\w+"
    r"|writ\w+|named|called|if you)\b",
    re.I,
)
PLACEHOLDER = re.compile(r"(?<![a-z])(foo|bar|baz|my|your|some|xx+|xyz|path/to|name\b|new[_-])|[a-z]?X{2}", re.I)
COMPOUND = re.compile(r"[a-z\d][A-Z]|[a-z\d]_[a-z]|[A-Z]{2}[a-z]{2}")  # in a name that cannot be a plain word
_FENCES = {"", *(fence for rules in DOC_RULES for fence in rules.fences.split())}
_IMPORTS = {pattern: rules for rules in DOC_RULES for pattern in rules.imports}
_REMARK = re.compile(r"(?:^|\s)(?://|# |/\*).*|^\s*+\*(?: .*|/)")


class Mention(NamedTuple):
    """One thing that a page refers to, and the passage around it."""

    form: MentionForm
    text: str
    line: int
    passage: str
    language: str = ""  # that of a line's code block, if it says

    @property
    def before(self) -> str:
        """The words that lead up to it. For a line of a code block, that is the block's introduction."""
        return self.passage.partition(self.text)[0][-150:]

    @property
    def after(self) -> str:
        return self.passage.partition(self.text)[2][:100]

    @property
    def is_past(self) -> bool:
        return bool(_PAST.search(self.before) or _PAST.search(self.after))

    @property
    def is_imagined(self) -> bool:
        """Whether it belongs to an example, or to the reader's own project."""
        return bool(_IMAGINED.search(self.before))


class Sample:
    """All the source code that a page shows, as one text."""

    def __init__(self, mentions: list[Mention]) -> None:
        shown = [item for item in mentions if item.form == "line" and item.language in _FENCES and len(item.text) < 300]
        self.lines = [item._replace(form="sample", text=_REMARK.sub("", item.text)) for item in shown]
        self.text = "\n".join(line.text for line in self.lines)
        self._starts = list(accumulate((len(line.text) + 1 for line in self.lines), initial=0))

    def mention_at(self, offset: int) -> Mention:
        return self.lines[bisect(self._starts, offset) - 1]

    def imports(self) -> Iterator[tuple[DocRules, re.Match[str]]]:
        """Each import statement, with the rules of its language."""
        for pattern, rules in _IMPORTS.items():
            for statement in re.finditer(pattern, self.text):
                yield rules, statement


@dataclass
class PageOutline:
    """`anchors` is None when the page has headings that we cannot see."""

    mentions: list[Mention] = field(default_factory=list)
    anchors: set[str] | None = None


def slug(heading: str) -> str:
    """What all the ways of making an anchor from a heading have in common."""
    return re.sub(r"[\W_]+", "", heading.lower())


def read_page(path: str, text: str) -> PageOutline:
    """Parse a page by its file's ending."""
    return PageOutline(list(_restructured(text))) if path.lower().endswith(".rst") else _markdown(text)


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("table")


def _markdown(text: str) -> PageOutline:
    mentions: list[Mention] = []
    anchors = {slug("".join(groups)) for groups in _HTML_ANCHOR.findall(text)}
    anchors |= {slug(heading) for heading in re.findall(r"(?m)(?:^[ \t]++#++ |<h\d>)([^\n<]++)", text)}
    text = _FRONT_MATTER.sub(lambda match: "\n" * match[0].count("\n"), text, 1)
    tokens, lines = _parser().parse(text), text.split("\n")
    for index, token in enumerate(tokens):
        mentions += _mentions(token, lines)
        if token.type == "heading_open":
            anchors |= _heading_anchors(tokens[index + 1])
            mentions.append(_heading(tokens[index + 1], lines))
    return PageOutline(mentions, anchors if anchors and not _EXPANDS.search(text) else None)


def _heading(heading: "Token", lines: list[str]) -> Mention:
    start = heading.map[0] if heading.map else 0
    return Mention("heading", re.sub(r"[`\\]", "", heading.content), start + 1, "\n".join(lines[start : start + 3]))


def _heading_anchors(heading: "Token") -> set[str]:
    words = "".join(child.content for child in heading.children or () if child.type != "html_inline")
    given = re.findall(r"\[\[([^\[\]]++)\]\]", heading.content)  # Hugging Face's way to name a heading
    return set(map(slug, [words, heading.content, words.partition("[[")[0], *given]))


def _mentions(block: "Token", lines: list[str]) -> Iterator[Mention]:
    start, end = block.map or (0, 0)
    if block.type == "fence" and block.info.strip() == "{eval-rst}":
        yield from (item._replace(line=item.line + start + 1) for item in _restructured(block.content))
    elif block.type == "fence":
        intro = "\n".join(lines[max(start - 3, 0) : start])
        language = re.split(r"[^\w-]", block.info.strip().lower())[0]
        for number, row in enumerate(block.content.split("\n"), start + 2):
            yield Mention("line", row, number, intro, language)
    found = [item for token in (*(block.children or ()), block) for item in _targets(token)]
    rows, passage = lines[start:end][:200], "\n".join(lines[start:end])[:2000]
    for form, target in dict.fromkeys(found):
        line = next((number for number, row in enumerate(rows, start + 1) if target in row), start + 1)
        yield Mention(form, target, line, passage)


def _targets(token: "Token") -> list[tuple[MentionForm, str]]:
    if token.type in ("link_open", "image"):
        return [("link", str(token.attrs.get("href") or token.attrs.get("src") or ""))]
    if token.type == "code_inline":
        return [("code", token.content)]
    if token.type in ("html_block", "html_inline") and not token.content.lstrip().startswith("<!--"):
        return [("link", target) for target in _HTML_LINK.findall(token.content)]
    if token.type == "inline":
        return [("name", name) for name in re.findall(r"(?m)^::: ?(\w++\.[\w.]++)$", token.content)]
    return []


def _restructured(text: str) -> Iterator[Mention]:
    lines, module = text.split("\n"), ""
    block, margin, passage = "", 0, ""  # the indented block that we are in, if its lines are not ordinary text
    for number, line in enumerate(lines, 1):
        content, indent = line.strip(), len(line) - len(line.lstrip())
        if not content:
            continue
        if block and indent > margin:
            yield from _in_block(block, line, number, passage)
            continue
        block, margin, passage = _block_opened(line), indent, "\n".join(lines[max(number - 3, 0) : number + 1])[:2000]
        directive = _DIRECTIVE.fullmatch(line)
        if not directive:
            yield from _in_text(line, number, passage)
            continue
        name, argument = directive[1], directive[2].strip()
        if name.removeprefix("py:") in ("module", "currentmodule", "automodule"):
            module = argument
        if name in _DIRECTIVE_FORMS:
            yield _of_directive(name, argument, "" if indent else module, number)


def _block_opened(line: str) -> str:
    """The kind of the indented block that follows this line. Blank for ordinary text; code comes with its language."""
    if directive := _DIRECTIVE.fullmatch(line):
        if directive[1] in _CODE_DIRECTIVES:
            return f"code {directive[2].strip().lower()}"
        return directive[1] if directive[1] in _OTHER_BLOCKS else ""
    if re.match(r"\.\.( [^\[_]|\Z)", line.strip()):
        return "comment"
    return "code" if line.rstrip().endswith("::") else ""


def _in_block(block: str, line: str, number: int, intro: str) -> Iterator[Mention]:
    content = line.strip()
    kind, _, language = block.partition(" ")
    if kind == "code":
        yield Mention("line", line, number, intro, language)
    elif block == "toctree" and content[0] != ":" and content != "self":
        yield Mention("link", _target(content), number, "")


def _of_directive(name: str, argument: str, module: str, number: int) -> Mention:
    form = _DIRECTIVE_FORMS[name]
    if form == "name":
        argument = argument.partition("(")[0]
        if module and "." not in argument and name != "automodule":
            argument = f"{module}.{argument}"
    return Mention(form, argument, number, "")


def _in_text(line: str, number: int, passage: str) -> Iterator[Mention]:
    content = line.strip()
    if link := re.fullmatch(r"\.\. _[^:]++: (\S*[^_\s])", content):
        yield Mention("link", link[1], number, "")
    elif content.startswith(">>> "):
        yield Mention("line", line, number, passage)
    elif not re.match(r"\.\.( [^\[]|\Z)", content):
        yield from (Mention(form, target, number, passage) for form, target in _inline(line))


def _inline(line: str) -> Iterator[tuple[MentionForm, str]]:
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
