"""Comments that a compiler, a linter or another tool reads, and so are code."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import accumulate

from fixwright.ecosystems.base.doc_rules import DocRules
from fixwright.ecosystems.base.lexers import CODE, COMMENT, SPACE, TEXT
from fixwright.ecosystems.general.docs import ANY_LANGUAGE, AT_THE_TOP
from fixwright.tasks.docs.guard.pieces import SourcePiece

_MARK = r"(?:\A\W{1,8}|[#;] ?|// ?)"


def directives(pieces: Sequence[SourcePiece], rules: DocRules) -> Iterator[tuple[Hashable, int]]:
    """Each comment that is code, with all that decides what it acts on, and its line."""
    on_a_line, in_place = _patterns(rules)
    lines = list(accumulate((piece.text.count("\n") for piece in pieces), initial=1))
    code_on = _tokens_on_each_line(pieces, lines)

    tokens, after_docstring = 0, False
    for index, (kind, text) in enumerate(pieces):
        if kind == SPACE:
            continue
        if kind != COMMENT:
            tokens += kind == CODE
            after_docstring = kind == TEXT
            continue
        line = lines[index]
        before = pieces[index - 1].text if index else "\n"
        place = (text, tokens, code_on[line], before.endswith("\n"))
        if _acts_at_the_top(text, line):
            yield (place, "coding" in text or line), line
        elif on_a_line.search(text):
            stands_alone = not code_on[line] and (not after_docstring or "\n" in before)
            yield (place, stands_alone and code_on[lines[index + 1] + 1]), line
        elif in_place.search(text):
            # A type comment for a function or a module must come before its docstring.
            yield (place, after_docstring and "type:" in text), line


def is_directive(comment: str, rules: DocRules) -> bool:
    return any(pattern.search(comment) for pattern in _patterns(rules))


def _patterns(rules: DocRules) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Comments that act on a line, and those that act from their place in the code."""
    on_a_line = re.compile(f"{_MARK}(?:{ANY_LANGUAGE.line_directives}|{rules.line_directives})")
    first_words = f"{_MARK}(?:{ANY_LANGUAGE.directives}|{rules.directives})"
    return on_a_line, re.compile(f"{first_words}|{ANY_LANGUAGE.code_comments}|{rules.code_comments}", re.MULTILINE)


def _tokens_on_each_line(pieces: Sequence[SourcePiece], lines: list[int]) -> Counter[int]:
    return Counter(line for (kind, text), line in zip(pieces, lines, strict=False) if kind == CODE and text.strip())


def _acts_at_the_top(comment: str, line: int) -> bool:
    return any(line <= limit and re.match(pattern, comment) for pattern, limit in AT_THE_TOP.items())
