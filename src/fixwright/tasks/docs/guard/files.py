"""Which files are prose, and which a docs task leaves alone."""

import re
from itertools import takewhile
from pathlib import PurePosixPath

from fixwright.tasks.docs.guard.languages import language_of

_PROSE = re.compile(r"\.(md|markdown|mdx|rst|rest|adoc|asciidoc|txt)\Z|(^|/)(readme|contributing)\Z", re.I)
_PROSE_END = r"([-_.][\w.-]{0,40})?(\.(md|markdown|mdx|rst|rest|adoc|asciidoc|txt))\Z"


def _named(names: str) -> str:
    """Prose files with one of these names, so that `history.py` is not taken for a changelog."""
    return rf"(^|/)({names})(\Z|{_PROSE_END})"


_LEFT_ALONE = {
    "is a changelog": (
        _named(r"change[-_]?logs?|release[-_]?notes|what'?s[-_]?new")
        + r"|(^|/)(changes|history|news|releases)([-_.]v?\d[\w.-]{0,20})?(\.(mdx?|rst|txt|adoc))?\Z"
        + r"|(^|/)(\.changesets?|change(log)?s?(\.d)?|news(fragments|\.d)|release[-_]?notes|releases|whatsnew)"
        + r"/([^/]+/)?[^/]+\.(mdx?|rst|txt)\Z"
    ),
    "is a licence or a legal notice": (
        _named(r"((mit|un|apache|third[-_]party)[-_]?)?licen[cs]es?|copying|copyright|patents")
        + r"|(^|/)((third[-_]?party[-_]?)?notices?|authors)(\.(md|rst|txt))?\Z|(^|/)licen[cs]es/[^/]+\.(md|txt)\Z"
    ),
    "holds instructions for coding agents": (
        r"(^|/)(agents?|claude|gemini|skill|copilot-instructions)(\.local|\.override)?\.md\Z"
        r"|\.(instructions|prompt|agent|chatmode)\.md\Z|(^|/)\.github/(agents|instructions|prompts|skills)/"
        r"|(^|/)\.(claude|agents|codex|gemini|cursor|windsurf|clinerules|roo|kiro|junie|continue)/"
    ),
    "is generated": (
        r"(\.min|\.bundle|\.pb|\.pb\.gw|_pb2?|_pb2_grpc|[._-]generated|[._]gen|\.g|\.freezed|\.designer|-lock)\.\w+\Z"
        r"|(^|/)(zz_generated[^/]*\Z|(_{0,2}generated_{0,2}|dist|_build|\.yarn)/)|\.egg-info/"
    ),
    "is another project's code": r"(^|/)(_?vendor(ed)?|node_modules|(third|3rd)[-_]?party|site-packages)/",
    "is data that a program reads": (
        r"(^|/)(test[-_]?data|_{0,2}(fixtures|snapshots)_{0,2}|goldens?)/"
        r"|(^|/)(tests?|data|templates|prompts|resources|assets|static|public|requirements|constraints)"
        r"/([^/]+/){0,8}(?!readme)[^/]+\.txt\Z"
        r"|(requirements?|constraints)[^/]{0,80}\.txt\Z|(^|[/_.-])(reqs|deps)([_.-]\w{1,20})?\.txt\Z"
        r"|(^|/)(cmake\w*|conanfile|meson_options|robots|runtime|apt|packages|version|entry_points|top_level|ads"
        r"|\w{0,20}supp(ressions)?|security|compile_flags|publicapi\.\w+|\w{0,40}(word|allow|deny|block|white|black)list)\.txt\Z"
    ),
}
_FIRST_CODE = re.compile(r"(?:const |var |let )?\w++ = |(?:def|class|func|function) \w++ ?[(:{]")
_GENERATED_HEADER = re.compile(
    r"^[^\w\n]{0,12}(?:(?:warning|note|notice|attention|important)\W{1,4})?(?:"
    r"(?<=@)generated\b|auto-?generated\W{0,3}$|do not (?:edit|modify)\b.{0,80}generated|do not edit\W{0,9}$"
    r"|(?:this (?:\w+ ){0,2}(?:file|code|module|page|document) (?:is|was|has been)|code|file) "
    r"(?:auto(?:matically)?[- ]?|machine[- ])?generated\b"
    r"|(?:auto(?:matically)?[- ]?|machine[- ])generated (?:by|from|with|using)\b"
    r"|(?-i:(?=[AG]))(?:auto[- ]?)?generated (?:by|from|file|code)\b"
    r"|.{0,120}generated.{0,120}do not (?:edit|modify))",
    re.I | re.M,
)


def is_prose(path: str) -> bool:
    """Whether the file's kind is a prose format."""
    return bool(_PROSE.search(path))


def left_alone(path: str) -> str | None:
    """Why no docs task edits a file of this name, as words that follow the name."""
    return next((why for why, names in _LEFT_ALONE.items() if re.search(names, path, re.I)), None)


def documentable(path: str) -> bool:
    """Whether, by its name alone, a docs task could edit this file."""
    return (is_prose(path) or language_of(PurePosixPath(path).name) is not None) and not left_alone(path)


def has_generated_header(text: str) -> bool:
    """Whether the first lines say that a program wrote this file."""
    header = takewhile(lambda line: not _FIRST_CODE.match(line), text[:4000].splitlines()[:30])
    return bool(_GENERATED_HEADER.search("\n".join(header)))
