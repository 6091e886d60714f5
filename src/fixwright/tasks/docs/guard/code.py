"""All of a source file that a docs change must keep: its tokens, the spacing that has meaning, and its directives."""

import re
from collections.abc import Hashable, Iterator

from fixwright.ecosystems.base.doc_rules import DocRules, Spacing
from fixwright.ecosystems.base.lexers import CODE, COMMENT, SPACE, TEXT
from fixwright.ecosystems.languages import grammar_of
from fixwright.tasks.docs.guard import python
from fixwright.tasks.docs.guard.directives import directives
from fixwright.tasks.docs.guard.pieces import SourcePiece, by_grammar, by_lexer, of_yaml

_SHEBANG = re.compile(rb"\A#!(?!\[)[^\n]*")  # the kernel reads it byte for byte
_OPERATORS, _DELIMITERS = frozenset("+-*/%=<>!&|^~?:."), frozenset("()[]{},;\n")


def code_of(path: str, source: bytes, rules: DocRules) -> list[tuple[Hashable, int]]:
    """Each item comes with its line. Raises `UnreadableError`."""
    kept: list[tuple[Hashable, int]] = [(line, 1) for line in _SHEBANG.findall(source)]
    if rules.reader == "python":
        return kept + python.code_of(source, rules)
    text = source.decode("utf-8-sig", "surrogateescape").replace("\r\n", "\n") + "\n\n"
    if isinstance(rules.reader, dict):
        pieces = list(by_lexer(text, rules.reader))
    elif grammar := grammar_of(path):
        pieces = list(by_grammar(text, grammar))
    else:
        pieces = list(of_yaml(text))
    return [*kept, *_tokens(text, pieces, rules), *directives(pieces, rules)]


def passages_of(source: bytes, rules: DocRules) -> list[str]:
    """The stretches whose comments a program reads or shows."""
    text = source.decode("utf-8-sig", "surrogateescape").replace("\r\n", "\n")
    if not re.search(rules.passages_if, text):
        return []
    return [found[0] for found in re.finditer(rules.passages, text, re.MULTILINE)]


def _tokens(text: str, pieces: list[SourcePiece], rules: DocRules) -> Iterator[tuple[Hashable, int]]:
    preamble, block = re.compile(rules.preamble), re.compile(rules.block)
    previous, line, offset = "", 1, 0
    gap: list[SourcePiece] = []
    for piece in [*pieces, SourcePiece(CODE, "")]:
        if piece.kind == CODE:
            comments = [text for kind, text in gap if kind == COMMENT]
            if comments and (preamble.match(text, offset) or any(map(block.match, comments))):
                yield "".join(text for _, text in gap), line
            yield (_separator(previous, gap, piece.text, rules.spacing), piece.text), line
            previous, gap = piece.text, []
        elif piece.kind != TEXT:
            gap.append(piece)
        line, offset = line + piece.text.count("\n"), offset + len(piece.text)


def _separator(left: str, gap: list[SourcePiece], right: str, spacing: Spacing) -> str:
    """What the comments and white space between two tokens amount to."""
    if not gap or (left and not right):
        return ""
    if spacing is Spacing.EXACT:
        return _exactly(left, gap)
    if not left:
        return ""
    if _breaks_line(gap) and _line_break_counts(left, right, spacing):
        return "\n"
    if left[-1] in _DELIMITERS or right[0] in _DELIMITERS:
        return ""
    would_join = (left[-1] in _OPERATORS) == (right[0] in _OPERATORS)
    return " " if would_join else ""


def _exactly(left: str, gap: list[SourcePiece]) -> str:
    """The white space on the gap's last line, up to any comment, and whether that line is a new one."""
    last_line = "".join(text if kind == SPACE else "\0" for kind, text in gap).rpartition("\n")[2]
    indent = last_line.partition("\0")[0]
    if not left:
        return indent
    if _breaks_line(gap):
        return f"\n{indent}"
    return indent or "/**/"


def _breaks_line(gap: list[SourcePiece]) -> bool:
    return any("\n" in text for _, text in gap)


def _line_break_counts(left: str, right: str, spacing: Spacing) -> bool:
    if spacing is Spacing.LINES and left not in ("{", "(", "[", ",", ";"):
        return True
    return right[0] == "#" and right != "#" and left[-1] != "\n"  # a preprocessor line must start its line
