"""A source file's tokens without its comments, and as much of the space between them as has meaning."""

import re
from collections.abc import Hashable, Iterator

from fixwright.tasks.docs.guard.directives import directives
from fixwright.tasks.docs.guard.grammars import CODE, COMMENT, SPACE, TEXT
from fixwright.tasks.docs.guard.languages import Language, Layout
from fixwright.tasks.docs.guard.pieces import Piece, by_grammar, of_yaml

_OPERATORS, _DELIMITERS = frozenset("+-*/%=<>!&|^~?:."), frozenset("()[]{},;\n")


def code_of(source: bytes, language: Language) -> list[tuple[Hashable, int]]:
    """All that a docs change must keep as it is, each with its line."""
    text = source.decode("utf-8-sig", "surrogateescape").replace("\r\n", "\n") + "\n\n"
    pieces = list(by_grammar(text, language.reader) if isinstance(language.reader, dict) else of_yaml(text))
    return [*_tokens(text, pieces, language), *directives(pieces, language.directives)]


def _tokens(text: str, pieces: list[Piece], language: Language) -> Iterator[tuple[Hashable, int]]:
    preamble, block = re.compile(language.preamble), re.compile(language.block)
    previous, line, offset = "", 1, 0
    gap: list[Piece] = []
    for piece in [*pieces, Piece(CODE, "")]:
        if piece.kind == CODE:
            comments = [text for kind, text in gap if kind == COMMENT]
            if comments and (preamble.match(text, offset) or any(map(block.match, comments))):
                yield "".join(text for _, text in gap), line
            apart = _separator(previous, gap, piece.text, language.layout) if gap and previous and piece.text else ""
            indent = _indent(gap) if not previous and language.layout is Layout.EXACT else ""
            yield (apart or indent, piece.text), line
            previous, gap = piece.text, []
        elif piece.kind != TEXT:
            gap.append(piece)
        line, offset = line + piece.text.count("\n"), offset + len(piece.text)


def _indent(gap: list[Piece]) -> str:
    """The white space on the gap's last line, up to any comment."""
    return "".join(text if kind == SPACE else "\0" for kind, text in gap).rpartition("\n")[2].partition("\0")[0]


def _separator(left: str, gap: list[Piece], right: str, layout: Layout) -> str:
    """What the comments and white space between two tokens amount to."""
    breaks = any("\n" in text for _, text in gap)
    if layout is Layout.EXACT:
        return "\n" * breaks + _indent(gap) or "/**/"
    if layout is Layout.LINES and breaks and left not in ("{", "(", "[", ",", ";"):
        return "\n"
    if breaks and right[0] == "#" and right != "#" and left[-1] != "\n":
        return "\n"  # a preprocessor line must start its line
    if left[-1] in _DELIMITERS or right[0] in _DELIMITERS:
        return ""
    return " " if (left[-1] in _OPERATORS) == (right[0] in _OPERATORS) else ""
