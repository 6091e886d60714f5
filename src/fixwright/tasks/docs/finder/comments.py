"""Doc comments that are wrong or missing, in the languages that `declarations.py` reads."""

import logging
import math
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from fixwright.tasks.docs.finder.declarations import TYPES, Declaration, SourceFile
from fixwright.tasks.docs.finder.findings import Finding, Scored
from fixwright.tasks.docs.finder.outline import in_library
from fixwright.tasks.docs.finder.pages import COMPOUND
from fixwright.tasks.docs.finder.repository import Repository
from fixwright.tasks.docs.finder.signatures import displaced, parameter_faults
from fixwright.tasks.docs.guard.directives import is_directive

log = logging.getLogger(__name__)

# A project does not write doc comments in a language if it has this many public names, and so small a share has one.
ENOUGH_NAMES, LEAST_SHARE = 20, 0.2
_VERBS = "is returns reports creates sets implements represents allows builds adds holds contains wraps provides"
_NOT_A_SUBJECT = re.compile(
    r"This|It|That|There|Here|What|Which|Function|Method|Helper|Note|NOTE|TODO|BUG|[a-z]++|\d.*|.*_.*"
)


class CommentChecker:
    """Judges each declaration by all the repository's parsed files."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._sources = [source for source in repository.sources.values() if source.ours]
        self._verbs = set(_VERBS.split())  # the words that follow the name in comments that begin as they should
        self._documented: set[tuple[str, str]] = set()  # a folder's overloads and variants share a comment
        self._documented_methods: set[str] = set()
        self._private_modules: set[str] = set()
        self._public_owners: set[str] = set()
        self._exported: set[str] = set()
        for source in repository.sources.values():
            self._take_in(source)
        for source in sorted(repository.sources.values(), key=lambda source: source.path.count("/")):
            if not self._is_private_module(source):
                self._exported.update(source.exported)
        self._public = {source.path: self._public_names(source) for source in self._sources}
        self.uncommented = self._uncommented_languages()

    def _take_in(self, source: SourceFile) -> None:
        folder, stem = posixpath.dirname(source.path), posixpath.splitext(source.path)[0]
        for item in source.declarations:
            if item.is_documented:
                self._documented.add((folder, item.name))
            if item.is_documented and item.kind == "method":
                self._documented_methods.add(item.short_name)
            if item.is_public and item.kind in (*TYPES, "function", "variable"):
                self._public_owners.add(item.short_name)
            if item.kind == "module" and (item.is_exempt or not item.is_public):
                self._private_modules |= {posixpath.join(place, item.short_name) for place in (folder, stem)}
            opening = re.match(source.rules.opening_name, item.comment)
            if opening and opening[1] == item.short_name and opening[2].endswith("s"):
                self._verbs.add(opening[2])

    def _public_names(self, source: SourceFile) -> list[Declaration]:
        """Those that should have a comment."""
        if not in_library(source.path) or re.search(source.rules.private_paths, source.path):
            return []
        found = [item for item in source.declarations if self._needs_comment(item)]
        if self._is_private_module(source):
            return [item for item in found if (item.owner or item.short_name) in self._exported]
        return found

    def _is_private_module(self, source: SourceFile) -> bool:
        """Whether the file's names can be reached only where another file exports them."""
        parts = posixpath.splitext(source.path)[0].split("/")
        modules = {"/".join(parts[:depth]): name for depth, name in enumerate(parts, 1)}
        return any(path in self._private_modules and name not in self._exported for path, name in modules.items())

    def _needs_comment(self, item: Declaration) -> bool:
        if not item.is_public or item.is_exempt or item.kind in ("module", "scope", "constructor"):
            return False
        if item.is_heir and not item.is_documented and item.short_name in self._documented_methods:
            return False
        return item.owner in self._public_owners if item.owner else item.kind != "method"

    def _uncommented_languages(self) -> list[str]:
        commented: dict[str, list[bool]] = defaultdict(list)
        for source in self._sources:
            commented[source.rules.language] += [item.is_documented for item in self._public[source.path]]
        found = []
        for language, names in sorted(commented.items()):
            if len(names) >= ENOUGH_NAMES and sum(names) < LEAST_SHARE * len(names):
                log.debug("No %s comments are added: %d of %d public names have one.", language, sum(names), len(names))
                found.append(language)
        return found

    def missing(self, sources: Iterable[SourceFile]) -> Iterator[Scored]:
        """Names that the docs mention come first, then those that the most files use."""
        for source in sources:
            if source.rules.language in self.uncommented:
                continue
            for item in self._public[source.path]:
                if (posixpath.dirname(source.path), item.name) in self._documented:
                    continue
                score = 2 * (not item.owner) + 2 * (item.short_name in self._repository.mentioned)
                users = min(map(self._repository.uses, item.name.split(".")))
                message = f"the public {item.kind} `{item.name}` has no doc comment"
                yield score + math.log1p(users), Finding(source.path, item.line, "missing", item.name, message)

    def stale(self, source: SourceFile) -> Iterator[Scored]:
        """Comments that name another declaration, or other parameters."""
        declared = Counter(item.name for item in source.declarations)
        commented = Counter(item.name for item in source.declarations if item.comment)
        for item in source.declarations:
            if not item.comment or re.search(source.rules.about_another, item.comment):
                continue
            serves_overloads = source.rules.overloads_share and declared[item.name] > commented[item.name]
            faults = list(self._faults(source, item, serves_overloads))
            first_comment = item.comment.partition("\n//")[0]
            if faults and not is_directive(first_comment, source.rules):  # the guard keeps those as they are
                yield from faults

    def _faults(self, source: SourceFile, item: Declaration, serves_overloads: bool) -> Iterator[Scored]:
        public = item.is_public and not item.is_exempt and in_library(source.path)
        if subject := self._other_subject(source, item):
            message = f"the comment of `{item.name}` begins with another name, `{subject}`"
            yield 6 + 2 * public, Finding(source.path, item.line, "signature", item.name, message)
        listed = list(dict.fromkeys(re.findall(source.rules.parameter_tag, item.comment)))
        if listed and item.parameters is not None:
            gone, left_out = _mismatch(item, listed, serves_overloads)
            if gone or public:
                yield from parameter_faults(source.path, item.line, item.name, gone, left_out, public)

    def _other_subject(self, source: SourceFile, item: Declaration) -> str | None:
        opening = re.match(source.rules.opening_name, item.comment)
        if not opening or item.short_name in (*opening.groups(), "_", "init", "main"):
            return None
        if item.kind == "constant" and item.is_exempt:
            return None  # the comment may head a run of them
        word, following = opening.groups()
        if word.lower() == item.short_name.lower():
            return word if item.is_public else None
        if _NOT_A_SUBJECT.fullmatch(word) or word == item.owner:
            return None
        is_a_lost_name = COMPOUND.search(word) and not self._repository.in_code(word)
        return word if following.lower() in self._verbs or is_a_lost_name else None


def _mismatch(item: Declaration, listed: list[str], serves_overloads: bool) -> tuple[list[str], list[str]]:
    """The parameters that are documented but gone, and those that the comment leaves out."""
    parameters = item.parameters or ()
    taken, words = {name.strip("_") for name in parameters}, set(re.findall(r"[\w$]++", item.comment))
    gone = [name for name in listed if name.strip("_") not in taken]
    unlisted = [name for name in parameters if name not in (*listed, "", "args") and name[0] != "_"]
    if item.takes_more or serves_overloads:
        gone = displaced(gone, listed, parameters, unlisted)
        unlisted = unlisted if gone else []
    return gone, [name for name in unlisted if name not in words]
