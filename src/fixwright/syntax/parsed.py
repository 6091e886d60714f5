"""One file's syntax tree, and the views of it that guards need. Every offset counts bytes."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from fixwright.syntax.grammar import Grammar, compile_query, load

if TYPE_CHECKING:
    from tree_sitter import Node

Span = tuple[int, int]
_DEEPEST = 500  # levels of the tree in which a match may start: a query's time grows with the square of the depth


class Token(NamedTuple):
    kind: str
    text: bytes
    start: int
    line: int  # from 1


class Parsed:
    """Parsing never fails: what the grammar cannot read is listed in `errors`, and the rest is still there."""

    def __init__(self, grammar: Grammar, content: bytes) -> None:
        import tree_sitter

        self.grammar = grammar
        self.content = content
        self.root = tree_sitter.Parser(load(grammar)).parse(content).root_node

    @property
    def is_clean(self) -> bool:
        return not self.root.has_error

    @cached_property
    def errors(self) -> list[Span]:
        """What the grammar could not read, in order. An empty span is a place where it missed a token."""
        found, pending = [], [self.root] if self.root.has_error else []
        while pending:
            node = pending.pop()
            faulty = [child for child in node.children if child.has_error]
            if node.is_error or not faulty:
                found.append(node.byte_range)
            else:
                pending += faulty
        return sorted(found)

    @cached_property
    def comments(self) -> list[Span]:
        return [node.byte_range for node in self._literals if node.type in self.grammar.comments]

    @cached_property
    def strings(self) -> list[Span]:
        """With their quotes. What is interpolated into a string is part of it."""
        return [node.byte_range for node in self._literals if node.type in self.grammar.strings]

    @cached_property
    def _literals(self) -> list[Node]:
        kinds = (*self.grammar.comments, *self.grammar.strings)
        return [node for node in self._leaves() if node.is_named and node.type in kinds]

    def tokens(self) -> Iterator[Token]:
        """Every token but the comments, in order. A string is one token."""
        for node in self._leaves():
            start, end = node.byte_range
            if start < end and node.type not in self.grammar.comments:
                yield Token(node.type, self.content[start:end], start, node.start_point[0] + 1)

    def _leaves(self) -> Iterator[Node]:
        whole = {*self.grammar.comments, *self.grammar.strings}
        cursor = self.root.walk()
        while node := cursor.node:
            if node.type not in whole and cursor.goto_first_child():
                continue
            yield node
            while not cursor.goto_next_sibling():
                if not cursor.goto_parent():
                    return

    def matches(self, query: str) -> Iterator[dict[str, Node]]:
        """For each match of a tree-sitter query, the first node of each capture."""
        import tree_sitter

        cursor = tree_sitter.QueryCursor(compile_query(self.grammar, query))
        cursor.set_max_start_depth(_DEEPEST)
        for _, captures in cursor.matches(self.root):
            yield {name: nodes[0] for name, nodes in captures.items()}

    def text(self, node: Node) -> str:
        return self.content[node.start_byte : node.end_byte].decode(errors="replace")
