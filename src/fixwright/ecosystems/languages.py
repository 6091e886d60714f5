"""Which language a file is in, and whether it is a test."""

import posixpath
import re
from collections.abc import Callable
from functools import cache

from fixwright.ecosystems import known
from fixwright.ecosystems.base.language import Language
from fixwright.syntax import Grammar, Parsed

LANGUAGES = tuple(reversed(known().languages))  # the general ones last, so that a module of its own wins


def in_any_language(pattern: Callable[[Language], str]) -> str:
    """One pattern that matches what that of any language does."""
    return "(?:" + "|".join(filter(None, map(pattern, LANGUAGES))) + ")"


def grammar_of(path: str) -> Grammar | None:
    suffix = _suffix(path)
    return next((grammar for each in LANGUAGES for grammar in each.grammars if suffix in grammar.suffixes), None)


def language_of(path: str) -> Language | None:
    suffix, grammar = _suffix(path), grammar_of(path)
    return next((each for each in LANGUAGES if grammar in each.grammars or suffix in each.suffixes), None)


def parse(path: str, content: bytes) -> Parsed | None:
    """None where no grammar reads such a file."""
    grammar = grammar_of(path)
    return Parsed(grammar, content) if grammar else None


def is_test(path: str) -> bool:
    """Whether the file is test code, a test helper, a fixture or a snapshot."""
    if path.startswith(".github/workflows/") or "/src/main/" in f"/{path}":
        return False
    return bool(_test_paths().search(f"/{path}"))


@cache
def _test_paths() -> re.Pattern[str]:
    return re.compile(in_any_language(lambda language: language.test_paths))


def _suffix(path: str) -> str:
    return posixpath.splitext(path)[1].lower()
