"""Python docstrings that are behaviour: a command's help, a tool's description, or text that the code itself reads."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from fixwright.ecosystems.python.docs import SHOWN_BY_BASE, SHOWN_BY_CALL, SHOWN_BY_DECORATOR, SHOWN_BY_IMPORT
from fixwright.tasks.docs.guard.python import FUNCTIONS, dotted_name, parse
from fixwright.values.change import FileChange

MODULE = "<module>"
SIGNS_OF_READING = (
    "__doc__",
    "getdoc",
    "tools=",
    "tools =",
    "TOOLS =",
    "_tool(",
    "Tool(",
    "from_function(",
    "json_schema(",
)
Documented = ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef


@dataclass
class DocstringReads:
    """What some code does with docstrings. Names are without their modules and classes."""

    names: set[str] = field(default_factory=set)  # whose docstrings it reads
    readers: set[str] = field(default_factory=set)  # functions that read an argument's, and classes that read their own


def changed_shown_docstring(change: FileChange, elsewhere: DocstringReads) -> str | None:
    """For a change that keeps the code: which docstring that the program uses it changes, as words after the path."""
    if not change.path.endswith((".py", ".pyw")):
        return None
    old, new = parse(change.before or b""), parse(change.after or b"")
    used = shown(change.path, old, elsewhere)
    for was, now in zip(_documented(old), _documented(new), strict=True):
        if was in used and ast.get_docstring(was) != ast.get_docstring(now):
            return (
                f"would change the docstring of `{_name(was)}`, which the program uses as help, a description or data"
            )
    return None


def shown(path: str, tree: ast.Module, elsewhere: DocstringReads) -> set[Documented]:
    """The definitions in a file whose docstrings the program uses."""
    own = reads_in(tree)
    readers = own.readers | elsewhere.readers
    names = own.names | elsewhere.names | (set(_handed_over(tree, readers)) - _variables(tree))
    if PurePosixPath(path.removesuffix("/__init__.py")).stem in elsewhere.names:
        names.add(MODULE)
    name_patterns = list(map(re.escape, names))
    wrapper_patterns = [SHOWN_BY_DECORATOR, SHOWN_BY_BASE, *(rf"(?:.*\.)?{re.escape(name)}" for name in readers)]
    imported = set(_imported_modules(tree))
    for libraries, (decorator, name) in SHOWN_BY_IMPORT.items():
        if imported & set(libraries.split()):
            wrapper_patterns.append(decorator)
            name_patterns.append(name)
    is_named, wraps = re.compile("|".join(name_patterns)).fullmatch, re.compile("|".join(wrapper_patterns)).fullmatch
    return {node for node in _documented(tree) if is_named(_name(node)) or any(map(wraps, _wrappers(node)))}


def _documented(tree: ast.Module) -> list[Documented]:
    return [node for node in ast.walk(tree) if isinstance(node, Documented)]


def _name(node: Documented) -> str:
    return getattr(node, "name", MODULE)


def _wrappers(node: Documented) -> list[str]:
    """Its decorators and its bases."""
    return [dotted_name(item) for item in (*getattr(node, "decorator_list", ()), *getattr(node, "bases", ()))]


def reads_in(tree: ast.Module) -> DocstringReads:
    reads = DocstringReads(set(_subjects(tree)))
    if reads.names:
        for node in _documented(tree):
            if isinstance(node, ast.ClassDef) and {"self", "cls", "__class__", "type"} & set(_subjects(node)):
                reads.names.add(node.name)
                reads.readers.add(node.name)
            elif isinstance(node, FUNCTIONS) and _reads_an_argument(node):
                reads.readers.add(node.name)
        if reads.names & _loop_variables(tree):  # it loops over functions, so any that it lists may be among them
            reads.names.update(_listed(tree))
    reads.names.update(_handed_over(tree, reads.readers))
    reads.names -= _variables(tree)
    return reads


def _loop_variables(tree: ast.Module) -> set[str]:
    loops = (node for node in ast.walk(tree) if isinstance(node, ast.For | ast.comprehension))
    return {name for loop in loops for name in _variables(loop.target)}


def _variables(code: ast.AST) -> set[str]:
    """Parameters and assigned names, which stand for some other definition than their namesake."""
    found = set()
    for node in ast.walk(code):
        if isinstance(node, ast.arg):
            found.add(node.arg)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            found.add(node.id)
    return found - {node.name for node in getattr(code, "body", ()) if isinstance(node, (*FUNCTIONS, ast.ClassDef))}


def imported_names(tree: ast.Module) -> set[str]:
    """The names that a file can have taken from another."""
    aliases = {node.name.rpartition(".")[2] for node in ast.walk(tree) if isinstance(node, ast.alias)}
    attributes = (node for node in ast.walk(tree) if isinstance(node, ast.Attribute))
    return aliases | {node.attr for node in attributes if _last(node.value) in aliases}


def _reads_an_argument(function: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    parameters = {node.arg for node in ast.walk(function) if isinstance(node, ast.arg)} - {"self", "cls"}
    return not function.name.startswith("__") and not parameters.isdisjoint(_subjects(function))


def _subjects(code: ast.AST) -> Iterator[str]:
    """Whose docstrings this code reads. Copying one into another is only documentation."""
    pending = [code]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Assign | ast.AugAssign) and _sets_docstring(node):
            continue
        pending += ast.iter_child_nodes(node)
        if isinstance(node, ast.Name) and node.id == "__doc__":
            yield MODULE
        elif isinstance(node, ast.Attribute) and node.attr in ("__doc__", "model_json_schema"):
            yield _last(node.value)
        elif isinstance(node, ast.Call) and _last(node.func) == "getdoc":
            yield from map(_last, node.args)


def _sets_docstring(node: ast.Assign | ast.AugAssign) -> bool:
    targets = node.targets if isinstance(node, ast.Assign) else [node.target]
    return "__doc__" in map(_last, targets)


def _handed_over(tree: ast.Module, readers: set[str]) -> Iterator[str]:
    """Names that are given as tools, or to a function that reads their docstrings."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and (_last(node) in readers or re.fullmatch(SHOWN_BY_CALL, dotted_name(node))):
            yield from _listed(ast.List([*node.args, *(keyword.value for keyword in node.keywords)]))
        elif isinstance(node, ast.keyword | ast.Assign) and _is_named_tools(node):
            yield from _listed(node.value)


def _is_named_tools(node: ast.keyword | ast.Assign) -> bool:
    name = node.arg if isinstance(node, ast.keyword) else _last(node.targets[0])
    return name in ("tools", "TOOLS")


def _listed(code: ast.AST) -> Iterator[str]:
    """The names that stand, uncalled, in lists, tuples, sets and dictionaries."""
    for node in ast.walk(code):
        items = node.values if isinstance(node, ast.Dict) else getattr(node, "elts", ())
        yield from (_last(item) for item in items if isinstance(item, ast.Name | ast.Attribute))


def _imported_modules(tree: ast.Module) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            yield (node.module or "").partition(".")[0]
        elif isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)


def _last(node: ast.AST) -> str:
    return dotted_name(node).rpartition(".")[2]
