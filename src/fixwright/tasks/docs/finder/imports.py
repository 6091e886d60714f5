"""Following a dotted name through a repository's Python modules and classes, without running them."""

import posixpath
import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import cached_property
from pathlib import PurePosixPath

from fixwright.tasks.docs.finder.outline import Definition, Module
from fixwright.tasks.docs.finder.repository import Repository

# Bases from outside the repository that give a class no public methods of note.
_PLAIN_BASES = re.compile(r"(\w+\.)?(object|ABC|Generic|Protocol|NamedTuple|TypedDict|\w*(Enum|Exception|Error))")


class Unresolved(Enum):
    """The ends of a search that finds no definition."""

    ABSENT = auto()
    UNKNOWN = auto()  # it exists, or it may: a variable, another project's name, a name made at run time


Located = tuple[Module, Definition | None]


class Imports:
    def __init__(self, repository: Repository) -> None:
        self._repository, self.modules = repository, repository.modules

    @cached_property
    def importable(self) -> dict[str, list[str]]:
        """The top-level names of the repository's Python packages and modules, and where each lies."""
        places: dict[str, set[str]] = {}
        for path in self.modules:
            packages = [up for up in PurePosixPath(path).parents[:-1] if f"{up}/__init__.py" in self._repository.files]
            place = str(packages[-1]) if packages else path.removesuffix(".py")
            if packages or posixpath.dirname(place) in ("", "src", "lib"):
                places.setdefault(posixpath.basename(place), set()).add(place)
        return {name: sorted(found) for name, found in places.items()}

    def resolve(self, dotted: str, start: Module | None = None, depth: int = 0) -> Located | Unresolved:
        """Follow a name as Python would: from the top, or from inside the module `start`."""
        name = dotted.lstrip(".")
        parts, dots = name.split(".") if name else [], len(dotted) - len(name)
        if depth > 12:
            return Unresolved.UNKNOWN
        if start and dots:
            return self._descend(posixpath.normpath(start.path + "/.." * dots), parts, depth)
        if start:
            return self._in_module(start, parts, depth)
        places = self.importable.get(parts[0], []) if parts else []
        return self._descend(places[0], parts[1:], depth) if len(places) == 1 else Unresolved.UNKNOWN

    def _descend(self, place: str, parts: list[str], depth: int) -> Located | Unresolved:
        """Look for `parts` in the package or module that lies at `place`."""
        module = self.modules.get(posixpath.normpath(f"{place}/__init__.py")) or self.modules.get(f"{place}.py")
        if not parts:
            return (module, None) if module else Unresolved.UNKNOWN
        below, found = posixpath.normpath(f"{place}/{parts[0]}"), Unresolved.ABSENT
        if below in self._repository.folders or f"{below}.py" in self.modules:
            inside = self._descend(below, parts[1:], depth)
            if inside is not Unresolved.ABSENT or not module or parts[0] not in module.scope.imports:
                return inside
        elif below in self._repository.opaque or any(
            below + ending in self._repository.files for ending in (".py", ".pyi", ".pyx", ".c")
        ):
            found = Unresolved.UNKNOWN
        bound = self._in_module(module, parts, depth + 1) if module else Unresolved.UNKNOWN
        return found if bound is Unresolved.ABSENT else bound

    def _in_module(self, module: Module, parts: list[str], depth: int) -> Located | Unresolved:
        scope, (first, *rest) = module.scope, parts
        if first in scope.definitions:
            return self.member((module, scope.definitions[first][-1]), rest)
        if first in scope.variables:
            return Unresolved.UNKNOWN
        for source in [scope.imports[first]] if first in scope.imports else [star + first for star in scope.stars]:
            found = self.resolve(".".join([source, *rest]), module if source[0] == "." else None, depth + 3)
            if found is not Unresolved.ABSENT:
                return found
            if first in scope.imports and not rest:  # perhaps a module that the build makes
                return Unresolved.UNKNOWN
        unseen = module.open or first.startswith("__") or first in (scope.exports or ())
        return Unresolved.UNKNOWN if unseen else Unresolved.ABSENT

    def member(self, owner: Located, parts: list[str]) -> Located | Unresolved:
        """Look in a class and its ancestors. Methods can set attributes, so only a word that no code has is absent."""
        if not parts:
            return owner
        for module, ancestor in self.lineage(owner):
            if not ancestor or not ancestor.scope or "__getattr__" in ancestor.scope.definitions:
                return Unresolved.UNKNOWN
            if parts[0] in ancestor.scope.definitions:
                return self.member((module, ancestor.scope.definitions[parts[0]][-1]), parts[1:])
        return Unresolved.UNKNOWN if self._repository.uses(parts[0]) or parts[0].startswith("__") else Unresolved.ABSENT

    def lineage(self, start: Located) -> Iterator[Located]:
        """A class and its ancestors. One that the repository does not define comes without a definition."""
        queue, seen = [start], set[int]()
        for module, definition in queue:
            if id(definition) not in seen:
                seen.add(id(definition))
                yield module, definition
                for base in definition.bases if definition else ():
                    found = self.resolve(base, module)
                    if isinstance(found, tuple) and found[1] is not definition:
                        queue.append(found)
                    elif not _PLAIN_BASES.fullmatch(base):
                        queue.append((module, None))
