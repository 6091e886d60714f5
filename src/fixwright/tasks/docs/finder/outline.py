"""What a Python file defines, imports and documents."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from fixwright.tasks.docs.guard.pieces import UnreadableError
from fixwright.tasks.docs.guard.python import FUNCTIONS, dotted_name, parse

_STRING = "|".join(
    [
        *(rf"{q * 3}(?:[^{q}\\]++|\\.|{q}(?!{q * 2}))*+(?:{q * 3})?" for q in "\"'"),
        *(rf"{q}(?:[^{q}\\\n]++|\\.)*+{q}?" for q in "\"'"),
    ]
)
_QUOTED = rf"{_STRING}|#[^\n]*+"
_LINE = rf"(?:[^\n\"'#\\]++|{_QUOTED}|\\.)*+\n"
_PARENTHESES = r"(?!)"
for _ in range(4):
    _PARENTHESES = rf"\((?:[^()\"'#]++|{_QUOTED}|{_PARENTHESES})*+\)"
_BLANK_LINE = r"[ \t]*+(?:#[^\n]*+)?\n"
_FUNCTION_OR_LINE = re.compile(
    rf"(?P<head>(?P<indent>[ \t]*+)(?:async )?def \w++{_PARENTHESES}[^:\n#]*+:{_BLANK_LINE}(?:{_BLANK_LINE})*+"
    rf"(?P<inner>(?P=indent)[ \t]++))(?P<docstring>[rRuU]?(?:{_STRING})(?={_BLANK_LINE}))?"
    rf"(?P<body>{_LINE}(?:{_BLANK_LINE}|(?=(?P=inner)){_LINE})*+)"
    rf"|{_LINE}(?:(?![ \t]*+(?:async )?def ){_LINE})*+",
    re.DOTALL,
)
_STRING_OR_COMMENT = re.compile(_QUOTED, re.DOTALL)
_NOT_A_LIBRARY = re.compile(
    r"(^|/)(t|(\w+_)?tests?|([\w-]+-)?tests?[_-][\w-]+|testing|e2e|docs?(_src)?|examples?|samples?|demos?|(\w+_)?bench(marks?)?|migrations"
    r"|tutorials?|notebooks|alembic|extern(als?)?|\.[^/]+)/"
    r"|(^|/)(test_[^/]*|[^/]*_tests?|tests?|conftest|setup|noxfile|fabfile|versioneer)\.py\Z"
)
_MAKES_NAMES = ("sys.modules[", "__path__", "def __getattr__", "lazy_loader", "lazy_import", "setattr(")


@dataclass(slots=True)
class Definition:
    """A function or a class."""

    name: str  # with its classes, as in `Cart.total`
    line: int
    docstring: str | None
    decorators: tuple[str, ...]
    parameters: tuple[str, ...] = ()  # with their stars
    bases: tuple[str, ...] = ()
    scope: "Scope | None" = None  # a class's body

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]


@dataclass(slots=True)
class Scope:
    """The names that a module's or a class's body binds."""

    definitions: dict[str, list[Definition]] = field(default_factory=dict)
    imports: dict[str, str] = field(default_factory=dict)  # each name's source, with leading dots if relative
    stars: list[str] = field(default_factory=list)
    variables: set[str] = field(default_factory=set)
    exports: list[str] | None = None  # `__all__`


@dataclass(slots=True)
class Module:
    """One Python file. It is `ours` unless it is generated or vendored, and `open` if it may bind unseen names."""

    path: str
    scope: Scope
    ours: bool
    open: bool
    sets_docstrings: bool = False

    @property
    def in_library(self) -> bool:
        return in_library(self.path)

    def walk(self) -> Iterator[Definition]:
        """Every definition outside function bodies."""
        scopes = [self.scope]
        while scopes:
            for definitions in scopes.pop().definitions.values():
                yield from definitions
                scopes += [item.scope for item in definitions if item.scope]


def in_library(path: str) -> bool:
    """Whether other code is meant to import this, unlike a test or an example. Java's packages do not count."""
    return not _NOT_A_LIBRARY.search(path.partition("src/main/")[0])


def outline(path: str, text: str, ours: bool) -> Module:
    """Outline a file. One that does not parse defines nothing that we know of."""
    text = text + "\n\n"
    for source in (_FUNCTION_OR_LINE.sub(_without_body, text), text):
        try:
            scope = _read(parse(source).body, Scope(), "")
            unseen = "globals()" in text or any(sign in source for sign in _MAKES_NAMES)
            return Module(path, scope, ours, unseen, ".__doc__ = " in text)
        except (UnreadableError, RecursionError):
            continue
    return Module(path, Scope(), ours=False, open=True)


def without_prose(text: str) -> str:
    """Python source less its comments and its triple-quoted strings."""
    return _STRING_OR_COMMENT.sub(lambda found: " " if found[0].startswith(("#", '"""', "'''")) else found[0], text)


def _without_body(match: re.Match[str]) -> str:
    """Function bodies tell us nothing, and parsing them would double the time. Line numbers are kept."""
    if not match["head"]:
        return match[0]
    return match["head"] + (match["docstring"] or "0") + "\n" * match["body"].count("\n")


def _read(body: list[ast.stmt], scope: Scope, prefix: str) -> Scope:
    for node in body:
        if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
            scope.definitions.setdefault(node.name, []).append(_define(node, prefix))
        elif isinstance(node, ast.Import | ast.ImportFrom):
            _import(node, scope)
        elif isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign):
            _assign(node, scope)
        elif type(node).__name__ == "TypeAlias":  # Python 3.11 has no such class
            scope.variables.add(dotted_name(next(ast.iter_child_nodes(node))))
        elif not _is_main_block(node):
            _read(_inner_statements(node), scope, prefix)
    return scope


def _is_main_block(node: ast.stmt) -> bool:
    return isinstance(node, ast.If) and dotted_name(getattr(node.test, "left", node.test)) == "__name__"


def _inner_statements(node: ast.stmt) -> list[ast.stmt]:
    """Those in each branch of an `if`, a `try` or the like."""
    parts = (node, *getattr(node, "handlers", ()), *getattr(node, "cases", ()))
    return [inner for part in parts for block in ("body", "orelse", "finalbody") for inner in getattr(part, block, ())]


def _import(node: ast.Import | ast.ImportFrom, scope: Scope) -> None:
    if isinstance(node, ast.Import):
        for alias in node.names:
            top = alias.name.partition(".")[0]
            scope.imports[alias.asname or top] = alias.name if alias.asname else top
        return
    source = "." * node.level + (f"{node.module}." if node.module else "")
    for alias in node.names:
        scope.imports[alias.asname or alias.name] = source + alias.name
        if alias.name == "*":
            scope.stars.append(source)


def _assign(node: ast.Assign | ast.AnnAssign | ast.AugAssign, scope: Scope) -> None:
    targets = node.targets if isinstance(node, ast.Assign) else [node.target]
    names = {dotted_name(item) for target in targets for item in getattr(target, "elts", [target])}
    scope.variables |= names
    if "__all__" in names and isinstance(node.value, ast.List | ast.Tuple):
        listed = [str(item.value) for item in node.value.elts if isinstance(item, ast.Constant)]
        scope.exports = [*(scope.exports or []), *listed]


def _define(node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef, prefix: str) -> Definition:
    decorators = tuple(map(dotted_name, node.decorator_list))
    found = Definition(prefix + node.name, node.lineno, ast.get_docstring(node, clean=False), decorators)
    if isinstance(node, ast.ClassDef):
        found.bases = tuple(map(dotted_name, node.bases))
        found.scope = _read(node.body, Scope(), f"{found.name}.")
    else:
        takes = node.args
        starred = [stars + item.arg for stars, item in (("*", takes.vararg), ("**", takes.kwarg)) if item]
        found.parameters = (*(item.arg for item in takes.posonlyargs + takes.args + takes.kwonlyargs), *starred)
    return found
