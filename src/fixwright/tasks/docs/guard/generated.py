"""Text that a program wrote, and would write over: whole files, and marked regions of them."""

import posixpath
import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

_FIRST_CODE = re.compile(r"(?:const |var |let )?\w++ = |(?:def|class|func|function) \w++ ?[(:{]")
_HEADER = re.compile(
    r"^[^\w\n]{0,12}(?:(?:warning|note|notice|attention|important)\W{1,4})?(?:"
    r"(?<=@)generated\b|auto-?generated\W{0,3}$|do not (?:edit|modify)\b.{0,80}generated|do not edit\W{0,9}$"
    r"|(?:do not|don't) (?:edit|modify) this (?:file|page|document|readme)\b"
    r"|(?:this (?:\w+ ){0,2}(?:file|code|module|page|document|readme) (?:is|was|has been)|code|file|\S+\.md is) "
    r"(?:auto(?:matically)?[- ]?|machine[- ])?generated\b"
    r"|(?:auto(?:matically)?[- ]?|machine[- ])generated (?:by|from|with|using)\b"
    r"|(?-i:(?=[AG]))(?:auto[- ]?)?generated (?:by|from|file|code)\b"
    r"|.{0,120}generated.{0,120}do not (?:edit|modify))",
    re.I | re.M,
)
_FOOTER = re.compile(
    r"^\W{0,12}(?:auto[- ]?generated (?:by|from)|this \w+ was generated|sourceMappingURL=)", re.I | re.M
)

# A comment alone on its line, or an HTML comment anywhere. In a page, `#` begins a heading instead.
_COMMENT = re.compile(
    r"<!--(?:(?!<!--).){0,400}?(?:-->|$)"
    r"|^[ \t]*+(?:\{?/\*|//|\.\. |\[(?://|comment)\]:|#++(?= ?[^ A-Z]| ?[A-Z]{3})).{0,400}",
    re.M,
)
_OPENERS, _CLOSERS = {"begin", "start", "region"}, {"end", "stop", "endregion"}
_SAYS_GENERATED = re.compile(r"generat|auto-?(?:gen|doc)|\bauto\b|\bgen-|(?:do not|don't) (?:edit|modify|remove)", re.I)
_GENERATORS = re.compile(
    r"(?<![a-z])(?:(?:doc|md)?toc|tf_docs|terraform|all-contributors|sponsors|cargo-(?:sync-)?(?:rdme|readme)"
    r"|action-docs|projen|sync)(?![a-z])|_section:|-list:",
    re.I,
)
# Tools whose opening mark has no word such as "begin", each with its closing mark.
_PAIRS = {
    r"\[\[\[cog\b": r"\[\[\[end\]\]\]",
    r"<!-- ?automd:": r"<!-- ?/automd",
    r"<!-- ?(?:toc|usage|commands) ?-->": r"<!-- ?(?:/toc|tocstop|usagestop|commandsstop) ?-->",
    r"<!-- ?action-docs-": r"<!-- ?action-docs-",
    r"<!-- ?snippet: ": r"<!-- ?endSnippet",
}
_TEMPLATE = re.compile(
    r"\.(?:j2|jinja2?|(?:go)?tmpl|tpl|template|in|erb|ejs|hbs|mustache|liquid|tera)\Z"
    r"|(?i:\.(?:tmpl|tpl|template|in|src)|(?<=readme)[_-]template)(?=\.(?:md|rst)\Z)"
)


class Region(NamedTuple):
    """Text between two marks, with the marks."""

    first: int  # lines
    last: int
    text: str
    mark: str  # the opening one
    is_generated: bool  # by the look of the marks alone


def says_it_is_generated(text: str) -> bool:
    """Whether the first or the last lines say that a program wrote the whole file."""
    ends = (text[:4000], text[-400:])
    if not (_HEADER.search(ends[0]) or _FOOTER.search(ends[1])):
        return False
    for region in generated_regions(text):
        text = text.replace(region.text, "")
    header = takewhile(lambda line: not _FIRST_CODE.match(line), text[:4000].splitlines()[:30])
    footer = text[-400:].strip().splitlines()[-2:]
    return bool(_HEADER.search("\n".join(header)) or _FOOTER.search("\n".join(footer)))


def generated_regions(text: str) -> list[Region]:
    return [region for region in marked_regions(text) if region.is_generated]


def marked_regions(text: str) -> Iterator[Region]:
    """What lies between a comment that begins something and the one that ends it."""
    comments = list(_COMMENT.finditer(text))
    closers = [comment for comment in comments if _closes(comment[0])]
    for index, opener in enumerate(comments):
        closer = _closer_of(opener, closers)
        if closer:
            notes = [near[0] for near in comments[max(index - 1, 0) : index + 2] if _adjoin(text, near, opener)]
            is_generated = bool(_SAYS_GENERATED.search(" ".join(notes)) or _GENERATORS.search(opener[0]))
            yield _region(text, opener, closer, is_generated)
    yield from _paired_regions(text)


def _closer_of(opener: re.Match[str], closers: list[re.Match[str]]) -> re.Match[str] | None:
    """The next closing mark with a word of the same name, or with no name."""
    if _closes(opener[0]) or not _leading_words(opener[0]) & _OPENERS:
        return None
    for closer in closers:
        name = _words(closer[0]) - _CLOSERS
        if closer.start() > opener.start() and (not name or name & _words(opener[0])):
            return closer
    return None


def _paired_regions(text: str) -> Iterator[Region]:
    for opening, closing in _PAIRS.items():
        marks = re.finditer(f"({opening})|{closing}", text)
        for opener in marks:
            closer = next(marks, None) if opener[1] else None
            if closer:
                yield _region(text, opener, closer, is_generated=True)


def _region(text: str, opener: re.Match[str], closer: re.Match[str], is_generated: bool) -> Region:
    first, inside = text.count("\n", 0, opener.start()) + 1, text[opener.start() : closer.end()]
    return Region(first, first + inside.count("\n"), inside, opener[0].strip(), is_generated)


def _words(comment: str) -> set[str]:
    return set(re.findall(r"[a-z]+", comment.lower()))


def _leading_words(comment: str) -> set[str]:
    """The words of a comment's first two terms and its last, where a mark says that it begins or ends something."""
    terms = re.findall(r"\w[\w:-]*", comment)
    return _words(" ".join(terms[:2] + terms[-1:]))


def _closes(comment: str) -> bool:
    return bool(_leading_words(comment) & _CLOSERS)


def _adjoin(text: str, one: re.Match[str], other: re.Match[str]) -> bool:
    return not text[min(one.end(), other.end()) : max(one.start(), other.start())].strip()


def made_from(name: str) -> list[str]:
    """If this is a template's name, the names of the files that it may be made into."""
    stem, ending = posixpath.splitext(name)
    if ending.lower() in (".rmd", ".qmd") or name in ("README.yaml", "README.yml"):
        return [f"{stem}.md"]
    made = _TEMPLATE.sub("", name)
    if made == name:
        return []
    return [made] if "." in made else [made, f"{made}.md", f"{made}.rst"]
