"""Names that a page uses as this project's own, and that the code lacks.

A name in a page may be anyone's. It is ours if the code declared it at the last refresh, or if it is written as a
member of one of our types or packages. It seems ours if the names in the same position on that page are, if it begins
like a family of our types, or if the README calls it a function. The model is told which.
"""

import builtins
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property

from fixwright.ecosystems.documenting import DOC_RULES
from fixwright.tasks.docs.finder.declarations import TYPES
from fixwright.tasks.docs.finder.findings import DocFault
from fixwright.tasks.docs.finder.imports import Imports, Located, Unresolved
from fixwright.tasks.docs.finder.name_uses import NameUse, assignments_in, defined_in, uses_in
from fixwright.tasks.docs.finder.pages import COMPOUND, PLACEHOLDER, Mention, Sample
from fixwright.tasks.docs.finder.repository import Repository
from fixwright.tasks.docs.finder.samples import ImportChecker

_NOT_AN_ATTRIBUTE = re.compile(
    r"py[ci]?|[cm]?[jt]sx?|go|rs|java|class|json|toml|ya?ml|xml|ini|cfg|conf|txt|md|rst|html|log|sh|exe|org|com|io|dev"
)
_KIND = r"(?:function|class|method|helper|decorator)\b"
_DECLARATION = r"\.\. (?:py:)?(?:class|function|method|attribute|data|exception|module):: ([\w.]++)"
_STANDARD = {"self", *dir(builtins), *(name for rules in DOC_RULES for name in rules.standard_names.split())}
_FEWEST_NEIGHBOURS, _OURS_FOR_EACH_ABSENT = 2, 5
_FAMILY = 4  # so many types that begin with one word make it ours


class NameChecker:
    def __init__(self, repository: Repository, imports: Imports, packages: ImportChecker) -> None:
        self._repository, self._imports, self._packages = repository, imports, packages

    def import_faults(self, dotted: str, mention: Mention) -> Iterator[DocFault]:
        """For a name that the page says Python can import."""
        if not all(map(str.isidentifier, dotted.split("."))) or dotted.partition(".")[0] in sys.stdlib_module_names:
            return
        if self._is_excused(dotted, mention):
            return
        if self._is_absent_from_library(dotted):
            yield _surely_gone(dotted, 6)
        elif self._is_absent_unless_made(dotted):
            yield _perhaps_gone(dotted)

    def _is_absent_unless_made(self, dotted: str) -> bool:
        """For a package that makes names as it runs: whether no code has the word, and no file the name."""
        package, _, name = dotted.rpartition(".")
        if package.partition(".")[0] not in self._offered or self._repository.uses(name):
            return False
        holder = self._imports.resolve(package)
        return isinstance(holder, tuple) and not holder[1] and self._imports.resolve(dotted) is Unresolved.UNKNOWN

    def faults(self, page: str, sample: Sample) -> Iterator[tuple[Mention, DocFault]]:
        """For the names in a page's spans of code, headings and samples."""
        uses = [use for mention in (*self._repository.page(page).mentions, *sample.lines) for use in uses_in(mention)]
        theirs, aliases = self._brought_in(sample)
        our_positions = self._our_positions(uses, theirs) | self._our_objects(uses, sample, aliases)
        for use in uses:
            name, dotted = use.path[-1], ".".join(use.path)
            if not self._is_absent(use.path) or self._is_excused(dotted, use.mention):
                continue
            if name in self._repository.former_names or (name not in theirs and self._is_ours(use, aliases, theirs)):
                yield use.mention, _surely_gone(dotted, 5)
            elif (
                name not in theirs
                and dotted not in aliases
                and self._seems_ours(page, use, use.position in our_positions)
            ):
                yield use.mention, _perhaps_gone(dotted)

    def _brought_in(self, sample: Sample) -> tuple[set[str], set[str]]:
        """The names that the samples define or take from other projects, and those that they give to our packages."""
        theirs, aliases = defined_in(sample), set()
        for rules, statement in sample.imports():
            bound = statement.groupdict()
            if self._packages.is_ours(bound["source"], rules):
                aliases.add(bound.get("alias") or bound["source"])
            else:
                theirs.update(re.findall(r"[\w$]++", statement[0]))
        return theirs, aliases

    def _our_positions(self, uses: list[NameUse], theirs: set[str]) -> set[str]:
        """The positions in which the code declares several names, and lacks few."""
        ours, absent = defaultdict(set), defaultdict(set)
        for use in uses:
            name = use.path[-1]
            if name in self._repository.declared:
                ours[use.position].add(name)
            elif name not in theirs and self._is_absent(use.path):
                absent[use.position].add(name)
        enough = {place: max(_FEWEST_NEIGHBOURS, _OURS_FOR_EACH_ABSENT * (len(absent[place]) - 1)) for place in ours}
        return {place for place, names in ours.items() if place and len(names) >= enough[place]}

    def _our_objects(self, uses: list[NameUse], sample: Sample, aliases: set[str]) -> set[str]:
        """The positions after variables that are made by our types or packages, or that are named after such a type."""
        makers = {*aliases, *self._imports.importable}
        variables = {name for name, maker in assignments_in(sample) if maker in makers or maker in self._types}
        variables.update(use.path[0] for use in uses if use.path[0][0].upper() + use.path[0][1:] in self._types)
        return {f"member of {name}" for name in variables}

    def _is_absent(self, path: tuple[str, ...]) -> bool:
        if path[1:] and _NOT_AN_ATTRIBUTE.fullmatch(path[-1]):
            return False
        return not all(map(self._repository.uses, re.findall(r"\w+", path[-1])))

    def _is_ours(self, use: NameUse, aliases: set[str], theirs: set[str]) -> bool:
        """Whether it is written as a member of one of our types or packages."""
        first, *rest = use.path
        if not rest:
            return False
        if first in self._classes:
            return all(self._imports.member(owner, rest) is Unresolved.ABSENT for owner in self._classes[first])
        if first in self._imports.importable:
            return self._is_absent_from_library(".".join(use.path))
        return len(rest) == 1 and (first in aliases or (first in self._owners and first not in theirs))

    def _seems_ours(self, page: str, use: NameUse, has_company: bool) -> bool:
        first, name = use.path[0], use.path[-1]
        # A setting goes by its setter's name, and prose puts names in the plural.
        spellings = (f"set{name[0].upper()}{name[1:]}", name.removesuffix("s"))
        if first in _STANDARD or use.path[2:] or any(map(self._repository.uses, filter(COMPOUND.search, spellings))):
            return False
        if use.path[1:]:
            is_distinct = use.is_called or "_" in name or bool(COMPOUND.search(name) and use.mention.form != "sample")
            return is_distinct and (has_company or first in self._offered) and first not in self._classes
        if use.mention.is_imagined or name.startswith("$"):
            return False
        if COMPOUND.search(name) and (self._is_like_our_types(use) or (has_company and _is_in_our_context(page, use))):
            return True
        return _is_said_to_be_ours(page, name, use.mention) and _is_in_our_context(page, use)

    def _is_like_our_types(self, use: NameUse) -> bool:
        """Whether it begins as a family of them does, ends in the name of one, or has a member that we declare."""
        name = use.path[0]
        has_our_member = use.member in self._repository.declared and name[0].isupper()
        ending = "".join(re.findall(r"[A-Z][a-z\d]++", name)[-2:])
        if name[0].isupper() and ending in self._types and COMPOUND.search(ending):
            return True
        return has_our_member or self._type_families[_first_word(name)] >= _FAMILY

    def _is_excused(self, dotted: str, mention: Mention) -> bool:
        return mention.is_past or bool(PLACEHOLDER.search(dotted)) or dotted.rpartition(".")[2] in self._described

    def _is_absent_from_library(self, dotted: str) -> bool:
        return dotted.partition(".")[0] in self._offered and self._imports.resolve(dotted) is Unresolved.ABSENT

    @cached_property
    def _offered(self) -> set[str]:
        """The repository's Python packages, less those of its examples."""
        aside = re.compile(r"(^|/)(examples?|tests?|t|docs?\w*|samples?)(/|\Z)")
        return {name for name, places in self._imports.importable.items() if not all(map(aside.search, places))}

    @cached_property
    def _type_families(self) -> Counter[str]:
        """How many of our types begin with each word."""
        return Counter(_first_word(name) for name in self._types if name[:1].isupper())

    @cached_property
    def _types(self) -> set[str]:
        return {*self._owners, *(name for name in self._classes if name in self._repository.declared)}

    @cached_property
    def _owners(self) -> set[str]:
        """The public types and the packages of the parsed files."""
        found = set()
        for source in self._repository.sources.values():
            if self._repository.is_own_library(source.path):
                found.add(source.package)
                found.update(item.short_name for item in source.declarations if item.is_public and item.kind in TYPES)
        return found

    @cached_property
    def _classes(self) -> dict[str, list[Located]]:
        found: dict[str, list[Located]] = defaultdict(list)
        for module in self._repository.modules.values():
            for name, definitions in module.scope.definitions.items():
                if definitions[-1].scope:
                    found[name].append((module, definitions[-1]))
        return found

    @cached_property
    def _described(self) -> set[str]:
        """Names that the docs describe by hand, which a cross-reference may point at."""
        return {name.rpartition(".")[2] for name in self._repository.in_pages(_DECLARATION)}


def _surely_gone(dotted: str, score: int) -> DocFault:
    return score, dotted, f"`{dotted}` does not exist in the code"


def _perhaps_gone(dotted: str) -> DocFault:
    return 3, dotted, f"`{dotted}` is not in the code; leave it if it is another project's"


def _is_in_our_context(page: str, use: NameUse) -> bool:
    """Samples call the reader's functions too, and a passage with a link may be about another project."""
    if use.position == "sample ":
        return _is_readme(page)
    return use.mention.form != "code" or "](http" not in use.mention.before + use.mention.after


def _is_readme(page: str) -> bool:
    return page.lower().startswith("readme")


def _first_word(name: str) -> str:
    return re.split(r"(?<=[a-z\d])(?=[A-Z])", name)[0]


def _is_said_to_be_ours(page: str, name: str, mention: Mention) -> bool:
    """Whether the README speaks of a bare name as this project's function or class."""
    if mention.form != "code" or mention.text.partition("(")[0] != name or not _is_readme(page):
        return False
    is_labelled = re.search(rf"{_KIND} `+\Z", mention.before) or re.match(rf"`+ {_KIND}", mention.after)
    return mention.text.endswith(")") or bool(is_labelled)
