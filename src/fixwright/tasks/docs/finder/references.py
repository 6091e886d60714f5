"""What the README and the docs refer to that does not exist."""

import re
from collections.abc import Iterator

from fixwright.tasks.docs.finder.findings import DocFault, Finding, Scored
from fixwright.tasks.docs.finder.imports import Imports
from fixwright.tasks.docs.finder.links import LinkChecker
from fixwright.tasks.docs.finder.names import NameChecker
from fixwright.tasks.docs.finder.pages import Mention, Sample
from fixwright.tasks.docs.finder.repository import Repository
from fixwright.tasks.docs.finder.samples import ImportChecker, ScriptChecker
from fixwright.tasks.docs.guard.generated import says_it_is_generated
from fixwright.tasks.docs.guard.names import documentable

# Pages and passages that speak of the past, of plans or of the reader's own project may name what is not here.
_NOT_ABOUT_NOW = re.compile(
    r"migrat|compatib|upgrad|deprecat|histor|release|breaking|roadmap|proposal|template|ep-?\d|(^|/)v?\d+\.\d+[^/]*\Z"
    r"|(^|/)(blog|_?posts|news|adrs?|rfcs?|decisions|archived?|previous-versions|plans?|versioned_docs|tests?)/",
    re.I,
)
_COMMAND = re.compile(r"\s*+(?:\$ )?(?:(?:python3?|bash|sh|node|source|pytest|pip install -r) |(?=\./))(\S++)")
_IMPORT = re.compile(r"\s*+(?:>>> )?(?:from ([\w.]++) import \(?([\w, ]++)|import (\w++\.[\w.]++)\s*(?:$|as |#))")


def dead_references(repository: Repository, imports: Imports, pages: list[str]) -> Iterator[Scored]:
    """The README comes first, and a dead link before a dead name."""
    checker = _PageChecker(repository, imports)
    for page in pages:
        if not documentable(page) or page.lower() == "release.md" or says_it_is_generated(repository.pages[page]):
            continue
        bonus = 3 if page.lower().startswith("readme") else 0
        for mention, (score, name, message) in checker.faults(page):
            yield score + bonus, Finding(page, mention.line, "reference", name, message[:200])


class _PageChecker:
    def __init__(self, repository: Repository, imports: Imports) -> None:
        self._repository, self._links, self._scripts = repository, LinkChecker(repository), ScriptChecker(repository)
        self._packages = ImportChecker(repository)
        self._names = NameChecker(repository, imports, self._packages)

    def faults(self, page: str) -> Iterator[tuple[Mention, DocFault]]:
        mentions, is_about_now = self._repository.page(page).mentions, not _NOT_ABOUT_NOW.search(page)
        for mention in mentions:
            if mention.form in ("link", "document"):
                yield from ((mention, fault) for fault in self._links.link_faults(page, mention))
            elif is_about_now and mention.form != "heading" and len(mention.text) <= 300:
                yield from ((mention, fault) for fault in self._code_faults(page, mention))
        if is_about_now:
            sample = Sample(mentions)
            yield from self._packages.faults(page, sample)
            yield from self._names.faults(page, sample)

    def _code_faults(self, page: str, mention: Mention) -> Iterator[DocFault]:
        text = mention.text
        if mention.form == "name":
            yield from self._names.import_faults(text, mention)
        elif statement := _IMPORT.match(text):
            for name in (statement[2] or "").split(","):
                dotted = statement[3] or ".".join([statement[1], *name.split()[:1]])
                yield from self._names.import_faults(dotted, mention)
        elif command := _COMMAND.match(text):
            yield from self._links.path_faults(page, command[1], mention)
        else:
            yield from self._scripts.faults(page, mention)
            if mention.form == "code":
                yield from self._links.path_faults(page, text, mention)
