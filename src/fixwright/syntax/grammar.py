"""The description of a tree-sitter grammar, which is loaded when it is first used."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import tree_sitter


@dataclass(frozen=True)
class Grammar:
    """Kinds of node are named as the grammar's `node-types.json` names them."""

    name: str
    module: str  # the package that holds it
    suffixes: tuple[str, ...]
    comments: tuple[str, ...]  # the kinds of node that are comments
    strings: tuple[str, ...]  # the kinds that are literal text: strings, characters, patterns, text in markup
    function: str = "language"  # what the package calls this grammar


@cache
def load(grammar: Grammar) -> tree_sitter.Language:
    import tree_sitter

    return tree_sitter.Language(getattr(import_module(grammar.module), grammar.function)())


@cache
def compile_query(grammar: Grammar, query: str) -> tree_sitter.Query:
    import tree_sitter

    return tree_sitter.Query(load(grammar), query)
