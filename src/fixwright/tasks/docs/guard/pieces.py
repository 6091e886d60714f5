"""Cutting a source file into code, white space and comments."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any, NamedTuple

from fixwright.ecosystems.base.lexers import CODE, COMMENT, NESTED, SPACE, TEXT, States
from fixwright.syntax import Grammar, Parsed

_BETWEEN_TOKENS = re.compile(rf"(?P<{SPACE}>\s+)|(?P<{COMMENT}>#[^\n]*)|(?P<{CODE}>\S+)")


class SourcePiece(NamedTuple):
    """A stretch of a file. In order, a file's pieces make up all of it."""

    kind: str
    text: str


class UnreadableError(Exception):
    """The file is not valid in its language."""


def by_grammar(text: str, grammar: Grammar) -> Iterator[SourcePiece]:
    """Cut at the leaves of the syntax tree."""
    source = text.encode(errors="surrogateescape")
    parsed = Parsed(grammar, text.encode(errors="replace"))  # a byte that is not UTF-8 becomes one `?`
    if not parsed.is_clean:
        line = source.count(b"\n", 0, parsed.errors[0][0]) + 1
        raise UnreadableError(f"the {grammar.name} grammar stops at line {line}")
    spans = [(token.start, token.start + len(token.text), CODE) for token in parsed.tokens()]
    for start, end in parsed.comments:
        spans.append((start, start + len(source[start:end].rstrip(b"\n")), COMMENT))
    done = 0
    for start, end, kind in [*sorted(spans), (len(source), len(source), SPACE)]:
        if gap := source[done:start].decode(errors="surrogateescape"):
            yield SourcePiece(CODE if gap.strip(" \t\n\f") else SPACE, gap)
        if start < end:
            yield SourcePiece(kind, source[start:end].decode(errors="surrogateescape"))
        done = end


def by_lexer(text: str, states: States) -> Iterator[SourcePiece]:
    """Cut by a state table."""
    from pygments.lexer import RegexLexer
    from pygments.token import Token

    kinds = {getattr(Token, kind): kind for kind in (CODE, SPACE, COMMENT, NESTED, TEXT)}
    tokens = {}
    for state, rules in states.items():
        tokens[state] = [(pattern, getattr(Token, kind), *moves) for pattern, kind, *moves in rules]
    lexer = type("Lexer", (RegexLexer,), {"tokens": tokens, "flags": re.DOTALL | re.MULTILINE})()
    # A comment that is still open at the end of the file cannot take in the NUL, which then has no kind.
    found = list(lexer.get_tokens_unprocessed(text + "\0"))
    if any(token not in kinds for _, token, _ in found):
        raise UnreadableError("a comment is not closed")
    for kind, run in groupby(found, lambda item: kinds[item[1]]):
        parts = [value[: len(text) - start] for start, _, value in run]
        if kind == NESTED:
            yield SourcePiece(COMMENT, "".join(parts))
        else:
            yield from (SourcePiece(kind, part) for part in parts if part)


def around(text: str, spans: Iterable[tuple[int, int, str]]) -> Iterator[SourcePiece]:
    """Cut at the spans that a real parser found. What lies between them is white space and `#` comments."""
    done = 0
    for start, end, kind in [*spans, (len(text), len(text), SPACE)]:
        for found in _BETWEEN_TOKENS.finditer(text[done:start]):
            yield SourcePiece(str(found.lastgroup), found[0])
        if end > max(start, done):
            yield SourcePiece(kind, text[max(start, done) : end])
        done = max(done, start, end)


def of_yaml(text: str) -> Iterator[SourcePiece]:
    """Cut YAML with its own scanner, since a `#` line inside a block of text is part of the text."""
    import yaml

    spans = []
    token: Any
    try:
        for token in yaml.scan(text, yaml.SafeLoader):
            start, end = token.start_mark.index, token.end_mark.index
            if getattr(token, "style", None) in ("|", ">") and not token.value.endswith("\n\n"):
                end = start + len(text[start:end].rstrip("\n"))
            spans.append((start, end, CODE))
    except yaml.YAMLError as error:
        raise UnreadableError(" ".join(str(error).split())[:120]) from error
    return around(text, spans)
