"""What the README and the docs refer to that does not exist. Python's names are checked here."""

import builtins
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from fixwright.tasks.docs.finder.findings import Fault, Finding, Scored
from fixwright.tasks.docs.finder.imports import Imports, Located, Unresolved
from fixwright.tasks.docs.finder.links import LinkChecker
from fixwright.tasks.docs.finder.pages import PLACEHOLDER, Mention
from fixwright.tasks.docs.finder.repository import Repository
from fixwright.tasks.docs.guard.generated import says_it_is_generated
from fixwright.tasks.docs.guard.names import documentable

# Pages and passages that speak of the past, of plans or of the reader's own project may name what is not here.
_NOT_ABOUT_NOW = re.compile(
    r"migrat|upgrad|deprecat|histor|release|breaking|roadmap|proposal|template|ep-?\d|(^|/)v?\d+\.\d+[^/]*\Z"
    r"|(^|/)(blog|_?posts|news|adrs?|rfcs?|decisions|archived?|plans?|versioned_docs|tests?)/",
    re.I,
)
_KIND = r"(?:function|class|method|helper|decorator)\b"
_COMMAND = re.compile(r"\s*+(?:\$ )?(?:(?:python3?|bash|sh|node|source|pytest|pip install -r) |(?=\./))(\S++)")
_IMPORT = re.compile(r"\s*+(?:>>> )?(?:from ([\w.]++) import \(?([\w, ]++)|import (\w++\.[\w.]++)\s*(?:$|as |#))")
_NAME = re.compile(r"([A-Za-z_]\w*+(?:\.[A-Za-z_]\w*+)*+)(\([^()]*\))?")
_NOT_AN_ATTRIBUTE = re.compile(r"py[ci]?|[jt]s|json|toml|ya?ml|ini|cfg|conf|txt|md|rst|html|log|sh|exe|org|com|io|dev")
_DECLARATION = r"\.\. (?:py:)?(?:class|function|method|attribute|data|exception|module):: ([\w.]++)"


def dead_references(repository: Repository, imports: Imports, pages: list[str]) -> Iterator[Scored]:
    """The README comes first, and a dead link before a dead name."""
    links, names = LinkChecker(repository), _NameChecker(repository, imports)
    for page in pages:
        if not documentable(page) or page.lower() == "release.md" or says_it_is_generated(repository.pages[page]):
            continue
        bonus = 3 if page.lower().startswith("readme") else 0
        for mention in repository.page(page).mentions:
            for score, name, message in _faults(page, mention, links, names):
                yield score + bonus, Finding(page, mention.line, "reference", name, message[:200])


def _faults(page: str, mention: Mention, links: LinkChecker, names: "_NameChecker") -> Iterator[Fault]:
    form, text = mention.form, mention.text
    if form in ("link", "document"):
        yield from links.link_faults(page, mention)
    elif len(text) > 300 or _NOT_ABOUT_NOW.search(page):
        return
    elif form == "name":
        yield from names.import_faults(text, mention)
    elif statement := _IMPORT.match(text):
        for name in (statement[2] or "").split(","):
            yield from names.import_faults(statement[3] or ".".join([statement[1], *name.split()[:1]]), mention)
    elif command := _COMMAND.match(text):
        yield from links.path_faults(page, command[1], mention)
    elif form == "code":
        yield from links.path_faults(page, text, mention)
        yield from names.code_faults(page, mention)


class _NameChecker:
    def __init__(self, repository: Repository, imports: Imports) -> None:
        self._repository, self._imports = repository, imports

    def import_faults(self, dotted: str, mention: Mention) -> Iterator[Fault]:
        """For a name that the page says is importable."""
        if not _NAME.fullmatch(dotted) or dotted.partition(".")[0] in sys.stdlib_module_names:
            return
        if not self._is_excused(dotted, mention) and self._is_absent_from_library(dotted):
            yield 6, dotted, f"`{dotted}` does not exist in the code"

    def code_faults(self, page: str, mention: Mention) -> Iterator[Fault]:
        """A span of code may be anyone's, so it counts only if it looks like ours and no code has its last word."""
        match = _NAME.fullmatch(mention.text)
        if not match or self._is_excused(match[1], mention):
            return
        dotted, last = match[1], match[1].rpartition(".")[2]
        if self._repository.uses(last) or _NOT_AN_ATTRIBUTE.fullmatch(last):
            return
        is_gone = self._is_absent_member(dotted) if "." in dotted else self._is_said_to_be_ours(page, dotted, mention)
        if is_gone:
            yield 5, dotted, f"`{dotted}` does not exist in the code"

    def _is_excused(self, dotted: str, mention: Mention) -> bool:
        return mention.is_past or bool(PLACEHOLDER.search(dotted)) or dotted.rpartition(".")[2] in self._declared

    def _is_absent_member(self, dotted: str) -> bool:
        first, *rest = dotted.split(".")
        if first in self._classes:
            return all(self._imports.member(owner, rest) is Unresolved.ABSENT for owner in self._classes[first])
        return self._is_absent_from_library(dotted)

    def _is_absent_from_library(self, dotted: str) -> bool:
        """The name must start in a package that the repository offers, and not in one of its examples."""
        places = self._imports.importable.get(dotted.partition(".")[0], ())
        offered = any(not re.search(r"(^|/)(examples?|tests?|t|docs?\w*|samples?)(/|\Z)", place) for place in places)
        return offered and self._imports.resolve(dotted) is Unresolved.ABSENT

    def _is_said_to_be_ours(self, page: str, name: str, mention: Mention) -> bool:
        """Whether the README speaks of a bare name as this project's function or class."""
        if not page.lower().startswith("readme") or hasattr(builtins, name) or mention.is_imagined:
            return False
        if re.search(rf"(?:def |function |import |\.){name}\b", self._repository.pages[page]):
            return False  # the page's own samples bring it in
        is_labelled = re.search(rf"{_KIND} `+\Z", mention.before) or re.match(rf"`+ {_KIND}", mention.after)
        return mention.text.endswith(")") or bool(is_labelled)

    @cached_property
    def _classes(self) -> dict[str, list[Located]]:
        found: dict[str, list[Located]] = defaultdict(list)
        for module in self._repository.modules.values():
            for name, definitions in module.scope.definitions.items():
                if definitions[-1].scope:
                    found[name].append((module, definitions[-1]))
        return found

    @cached_property
    def _declared(self) -> set[str]:
        """Names that the docs describe by hand, which a cross-reference may point at."""
        return {name.rpartition(".")[2] for name in self._repository.in_pages(_DECLARATION)}
