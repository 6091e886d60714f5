"""Public Python names that have no docstring."""

import math
import re
from collections.abc import Iterator

from fixwright.tasks.docs.finder.findings import Finding, Scored
from fixwright.tasks.docs.finder.outline import Definition, Module, Scope
from fixwright.tasks.docs.finder.repository import Repository

_CHORES = ("scripts", "script", "tools", "bin", "ci", "dev", "hack", "utils")  # unless they are packages
_PRIVATE_PATH = re.compile(r"(^|/)(_(?!_init__\.py)|internal/)")
# Decorators that mark a definition as needing no docstring of its own, or that give it one.
_EXEMPT = re.compile(
    r"(^|\.)(overload|overrides?|setter|deleter|getter|register|wraps)\Z|(?i:doc(?!k|ument_)|appender)"
)


def missing_docstrings(repository: Repository, modules: list[Module]) -> Iterator[Scored]:
    """Names that a package exports or the docs mention come first, then those that the most files use."""
    exported = _exported(repository)
    mentioned = {word for text in repository.pages.values() for word in re.findall(r"`[\w.~]*?(\w++)[(`]", text)}
    for module in modules:
        top = module.path.partition("/")[0]
        if not module.in_library or (top in _CHORES and top not in repository.importable):
            continue
        for name, definitions in module.scope.definitions.items():
            listed = any(id(definition) in exported for definition in definitions)
            hidden = _PRIVATE_PATH.search(module.path) or name not in (module.scope.exports or [name])
            if hidden and not listed:
                continue
            for found in _undocumented(repository, module, module.scope, name, None):
                score = 4 * listed + 2 * (found.name == name) + 2 * (found.short_name in mentioned)
                users = min(repository.uses(found.short_name), repository.uses(name))
                what = "class" if found.scope else "function" if found.name == name else "method"
                message = f"the public {what} `{found.name}` has no docstring"
                yield score + math.log1p(users), Finding(module.path, found.line, "missing", found.name, message)


def _exported(repository: Repository) -> set[int]:
    """The definitions that a public package's `__init__.py`, or a public module's `__all__`, offers."""
    offered = set()
    for module in repository.modules.values():
        if _PRIVATE_PATH.search(module.path) or not module.in_library:
            continue
        names = module.scope.exports or (module.scope.imports if module.path.endswith("__init__.py") else ())
        for name in filter(str.isidentifier, names):
            if isinstance(found := repository.resolve(name, module), tuple):
                offered.add(id(found[1]))
    return offered


def _undocumented(
    repository: Repository, module: Module, scope: Scope, name: str, owner: Definition | None
) -> Iterator[Definition]:
    if name.startswith("_") or (owner and name in ("Meta", "Config")):
        return
    versions = scope.definitions[name]
    plain = [item for item in versions if not any(map(_EXEMPT.search, item.decorators))]
    if not plain:
        return
    definition = plain[0]
    assigned = {f"{name}.__doc__", f"{definition.name}.__doc__"} & scope.variables or (
        f"{definition.name}.__doc__" in module.scope.variables
        or (definition.scope and "__doc__" in definition.scope.variables)
    )
    constructors = definition.scope.definitions.get("__init__", []) if definition.scope else []
    documented = assigned or any(item.docstring and item.docstring.strip() for item in versions + constructors)
    decorators = (repository.resolve(decorator, module) for decorator in definition.decorators)
    documented = documented or any(isinstance(found, tuple) and found[0].sets_docstrings for found in decorators)
    if not documented and not (owner and _inherits_docstring(repository, module, owner, name)):
        yield definition
    if definition.scope:
        for member in definition.scope.definitions:
            yield from _undocumented(repository, module, definition.scope, member, definition)


def _inherits_docstring(repository: Repository, module: Module, owner: Definition, name: str) -> bool:
    """Whether an ancestor documents this method, or may: we cannot look into another project's classes."""
    return any(
        not ancestor or not ancestor.scope or any(item.docstring for item in ancestor.scope.definitions.get(name, ()))
        for _, ancestor in repository.lineage((module, owner))
    )
