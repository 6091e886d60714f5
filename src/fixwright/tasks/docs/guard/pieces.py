"""Cutting a source file into code, white space and comments."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any, NamedTuple

from fixwright.tasks.docs.guard.grammars import CODE, COMMENT, NESTED, SPACE, TEXT, States


class Piece(NamedTuple):
    """A stretch of a file. In order, a file's pieces make up all of it."""

    kind: str
    text: str


class UnreadableError(Exception):
    """The file is not valid in its language."""


def by_grammar(text: str, states: States) -> Iterator[Piece]:
    """Cut by a state table."""
    from pygments.lexer import RegexLexer
    from pygments.token import Token

    kinds = {getattr(Token, kind): kind for kind in (CODE, SPACE, COMMENT, NESTED, TEXT)}
    tokens = {
        state: [(rule[0], getattr(Token, rule[1]), *rule[2:]) for rule in rules] for state, rules in states.items()
    }
    lexer = type("Lexer", (RegexLexer,), {"tokens": tokens, "flags": re.DOTALL | re.MULTILINE})()
    # A comment that is still open at the end of the file cannot take in the NUL, which then has no kind.
    found = list(lexer.get_tokens_unprocessed(text + "\0"))
    if any(token not in kinds for _, token, _ in found):
        raise UnreadableError("a comment is not closed")
    for kind, run in groupby(found, lambda item: kinds[item[1]]):
        parts = [part for start, _, value in run if (part := value[: len(text) - start])]
        yield from [Piece(COMMENT, "".join(parts))] if kind == NESTED else (Piece(kind, part) for part in parts)


def around(text: str, spans: Iterable[tuple[int, int, str]]) -> Iterator[Piece]:
    """Cut at the spans that a real parser found. What lies between them is white space and `#` comments."""
    done = 0
    for start, end, kind in [*spans, (len(text), len(text), SPACE)]:
        for space, comment, other in re.findall(r"(\s+)|(#[^\n]*)|(\S+)", text[done:start]):
            yield Piece(SPACE if space else COMMENT if comment else CODE, space or comment or other)
        if end > max(start, done):
            yield Piece(kind, text[max(start, done) : end])
        done = max(done, start, end)


def of_yaml(text: str) -> Iterator[Piece]:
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
