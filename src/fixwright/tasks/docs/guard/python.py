"""Python's syntax tree without its docstrings."""

import ast
import io
import tokenize
import warnings
from collections.abc import Hashable, Iterator
from importlib.util import decode_source
from itertools import accumulate, pairwise

from fixwright.ecosystems.base.doc_rules import DocRules
from fixwright.ecosystems.base.lexers import CODE, TEXT
from fixwright.tasks.docs.guard.directives import directives
from fixwright.tasks.docs.guard.pieces import SourcePiece, UnreadableError, around

_FILENAME = "<repository>"
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def parse(text: str | bytes) -> ast.Module:
    """Parse a repository's file without printing the compiler's warnings about it."""
    warnings.filterwarnings("ignore", module=_FILENAME)  # catch_warnings is not safe among threads
    try:
        return ast.parse(text, _FILENAME)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise UnreadableError(str(error).replace(f"{_FILENAME}, ", "") or "it is nested too deeply") from error


def code_of(source: bytes, rules: DocRules) -> list[tuple[Hashable, int]]:
    """The nodes of the tree less docstrings, then the comments that are code, each with its line."""
    try:
        text = decode_source(source)
        tree = parse(text)
        docstrings = _remove_docstrings(tree)
        comments = list(directives(list(_pieces(text, docstrings)), rules))
    except (SyntaxError, ValueError, LookupError, tokenize.TokenError) as error:
        raise UnreadableError(str(error)) from error
    return [*_nodes(tree), *comments]


def _remove_docstrings(tree: ast.Module) -> list[ast.stmt]:
    """Take out the string that opens a body, and the one after a module's or a class's attribute."""
    removed: list[ast.stmt] = []
    for node in ast.walk(tree):
        if not isinstance(node, (ast.Module, ast.ClassDef, *FUNCTIONS)):
            continue
        places = node.body[:1]
        if not isinstance(node, FUNCTIONS):
            places += [below for above, below in pairwise(node.body) if isinstance(above, ast.Assign | ast.AnnAssign)]
        found = set(filter(_is_string, places))
        node.body = [statement for statement in node.body if statement not in found]
        removed += found
    return removed


def dotted_name(node: ast.AST) -> str:
    """The name that an expression starts from: `a.b` for `a.b[c]` and `a.b(c)`."""
    if isinstance(node, ast.Name):
        return node.id
    if isinstance(node, ast.Attribute):
        return f"{dotted_name(node.value)}.{node.attr}"
    if isinstance(node, ast.Subscript):
        return dotted_name(node.value)
    if isinstance(node, ast.Call):
        return dotted_name(node.func)
    return "?"


def _is_string(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)


def _nodes(tree: ast.Module) -> Iterator[tuple[Hashable, int]]:
    """The tree in source order. Unlike `ast.dump`, this keeps lines and takes any depth."""
    stack: list[tuple[object, int]] = [(tree, 1)]
    while stack:
        node, line = stack.pop()
        if isinstance(node, ast.AST):
            line = int(getattr(node, "lineno", line))
            yield type(node).__name__, line
            stack += [(getattr(node, field, None), line) for field in reversed(node._fields)]
        elif isinstance(node, list):
            stack += [(item, line) for item in ("end of list", *reversed(node))]
        else:
            yield (type(node), node), line


def _pieces(text: str, docstrings: list[ast.stmt]) -> Iterator[SourcePiece]:
    starts = [0, 0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    rows = {row for node in docstrings for row in range(node.lineno, (node.end_lineno or 0) + 1)}
    spans = [
        (
            starts[token.start[0]] + token.start[1],
            starts[token.end[0]] + token.end[1],
            TEXT if token.type == tokenize.STRING and token.start[0] in rows else CODE,
        )
        for token in tokenize.generate_tokens(io.StringIO(text).readline)
        if token.string.strip() and token.type != tokenize.COMMENT
    ]
    return around(text, spans)
