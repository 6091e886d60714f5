"""What a file's name tells: whether it is prose, and whether a docs task leaves it alone."""

import re

from fixwright.ecosystems.documenting import doc_rules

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
    "is a prompt or a template that a program reads": (
        r"(^|/)(src/main/resources|_templates|(issue|pull_request|merge_request)_templates?)/.*\.(md|rst|txt)\Z"
        r"|(^|/)(issue|pull_request)_template\.md\Z|\{\{.*\}\}"
        r"|\A(?!(.*/)?(docs?|documentation|website|content)/)(.*/)?(prompts?|templates)/(.*/)?(?!readme)[^/]+\.(md|rst)\Z"
    ),
    "is data that a program reads": (
        r"(^|/)(test[-_]?data|_{0,2}(fixtures|snapshots)_{0,2}|goldens?)/"
        r"|(^|/)(tests?|data|templates|prompts|resources|assets|static|public|requirements|constraints)"
        r"/([^/]+/){0,8}(?!readme)[^/]+\.txt\Z"
        r"|(requirements?|constraints)[^/]{0,80}\.txt\Z|(^|[/_.-])(reqs|deps)([_.-]\w{1,20})?\.txt\Z"
        r"|(^|/)(cmake\w*|conanfile|meson_options|robots|runtime|apt|packages|version|entry_points|top_level|ads"
        r"|\w{0,20}supp(ressions)?|security|compile_flags|publicapi\.\w+|\w{0,40}(word|allow|deny|block|white|black)list)\.txt\Z"
    ),
}


def is_prose(path: str) -> bool:
    """Whether the file's kind is a prose format."""
    return bool(_PROSE.search(path))


def left_alone(path: str) -> str | None:
    """Why no docs task edits a file of this name, as words that follow the name."""
    return next((why for why, names in _LEFT_ALONE.items() if re.search(names, path, re.I)), None)


def documentable(path: str) -> bool:
    """Whether, by its name alone, a docs task could edit this file."""
    return (is_prose(path) or doc_rules(path) is not None) and not left_alone(path)
