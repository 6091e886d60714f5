"""Public Python names that have no docstring."""

import math
import re
from collections.abc import Iterator

from fixwright.tasks.docs.finder.findings import Finding, Scored
from fixwright.tasks.docs.finder.imports import Imports
from fixwright.tasks.docs.finder.outline import Definition, Module, Scope
from fixwright.tasks.docs.finder.repository import Repository

_CHORES = ("scripts", "script", "tools", "bin", "ci", "dev", "hack", "misc", "utils")  # unless they are packages
_PRIVATE_PATH = re.compile(r"(^|/)(_(?!_init__\.py)|internal/)")
# Decorators that mark a definition as needing no docstring of its own, or that give it one.
_EXEMPT = re.compile(
    r"(^|\.)(overload|overrides?|setter|deleter|getter|register|wraps)\Z|(?i:doc(?!k|ument_)|appender)"
)


def missing_docstrings(repository: Repository, imports: Imports, modules: list[Module]) -> Iterator[Scored]:
    """Names that a package exports or the docs mention come first, then those that the most files use."""
    exported, mentioned = _exported(imports), repository.mentioned
    for module in modules:
        for name, is_exported in _public_names(imports, module, exported):
            for found in _undocumented(imports, module, module.scope, name, None):
                at_top = found.name == name
                score = 4 * is_exported + 2 * at_top + 2 * (found.short_name in mentioned)
                users = min(repository.uses(found.short_name), repository.uses(name))
                what = "function" if at_top else "method"
                message = f"the public {'class' if found.scope else what} `{found.name}` has no docstring"
                yield score + math.log1p(users), Finding(module.path, found.line, "missing", found.name, message)


def _public_names(imports: Imports, module: Module, exported: set[int]) -> Iterator[tuple[str, bool]]:
    """Each comes with whether a package exports it."""
    top = module.path.partition("/")[0]
    if not module.in_library or (top in _CHORES and top not in imports.importable):
        return
    for name, definitions in module.scope.definitions.items():
        is_exported = any(id(definition) in exported for definition in definitions)
        is_hidden = _PRIVATE_PATH.search(module.path) or name not in (module.scope.exports or [name])
        if is_exported or not is_hidden:
            yield name, is_exported


def _exported(imports: Imports) -> set[int]:
    """The definitions that a public package's `__init__.py`, or a public module's `__all__`, offers."""
    offered = set()
    for module in imports.modules.values():
        if _PRIVATE_PATH.search(module.path) or not module.in_library:
            continue
        names = module.scope.exports or (module.scope.imports if module.path.endswith("__init__.py") else ())
        for name in filter(str.isidentifier, names):
            found = imports.resolve(name, module)
            if isinstance(found, tuple):
                offered.add(id(found[1]))
    return offered


def _undocumented(
    imports: Imports, module: Module, scope: Scope, name: str, owner: Definition | None
) -> Iterator[Definition]:
    if name.startswith("_") or (owner and name in ("Meta", "Config")):
        return
    definition = next((item for item in scope.definitions[name] if not any(map(_EXEMPT.search, item.decorators))), None)
    if not definition:
        return
    is_documented = _has_docstring(scope, definition) or _is_given_docstring(imports, module, scope, definition)
    if not is_documented and not (owner and _inherits_docstring(imports, module, owner, name)):
        yield definition
    if definition.scope:
        for member in definition.scope.definitions:
            yield from _undocumented(imports, module, definition.scope, member, definition)


def _has_docstring(scope: Scope, definition: Definition) -> bool:
    """That of any definition of the name counts, and so does a class's constructor's."""
    constructors = definition.scope.definitions.get("__init__", []) if definition.scope else []
    return any((item.docstring or "").strip() for item in scope.definitions[definition.short_name] + constructors)


def _is_given_docstring(imports: Imports, module: Module, scope: Scope, definition: Definition) -> bool:
    """By an assignment, or by a decorator."""
    if f"{definition.short_name}.__doc__" in scope.variables or f"{definition.name}.__doc__" in module.scope.variables:
        return True
    if definition.scope and "__doc__" in definition.scope.variables:
        return True
    decorators = (imports.resolve(decorator, module) for decorator in definition.decorators)
    return any(isinstance(found, tuple) and found[0].sets_docstrings for found in decorators)


def _inherits_docstring(imports: Imports, module: Module, owner: Definition, name: str) -> bool:
    """Whether an ancestor documents this method, or may: we cannot look into another project's classes."""
    return any(
        not ancestor or not ancestor.scope or any(item.docstring for item in ancestor.scope.definitions.get(name, ()))
        for _, ancestor in imports.lineage((module, owner))
    )
