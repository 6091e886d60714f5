"""Ways to list a manifest's dependencies, for `Manifest.declared`. Order, spacing and comments make no difference."""

import re
from collections.abc import Callable, Iterator
from typing import Any

HASH_COMMENTS = r"(?<!\S)#[^\n]*+"

_STRING = r""""(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?"""
_DEPENDENCY_KEY = (
    r"(?:\w+-)*dependencies|(?:dev|peer|optional|bundled?)Dependencies|dependency-groups|requires?|require-dev|deps"
    r"|(?:dev-)?packages|overrides|resolutions|patch|sources|catalogs?|libraries|versions"
)
_SETTINGS = r"scripts|\w*[cC]onfig"


def toml_entries(text: str, skip: str = "(?!)") -> Iterator[str]:
    """All that stands under a key such as `dependencies`, except in tables whose dotted name starts with `skip`."""
    import tomllib

    return _entries(tomllib.loads(text), re.compile(f"{_SETTINGS}|{skip}"))


def json_entries(text: str, skip: str = "(?!)") -> Iterator[str]:
    """The same for JSON."""
    import json

    return _entries(json.loads(text or "{}"), re.compile(f"{_SETTINGS}|{skip}"))


def lines_starting(pattern: str, comments: str = HASH_COMMENTS) -> Callable[[str], list[str]]:
    """For a manifest with one dependency on each line that starts with this pattern."""

    def declared(text: str) -> list[str]:
        code = re.sub(f"({_STRING})|{comments}", r"\1", text)
        lines = (" ".join(line.split()) for line in code.split("\n"))
        return [line for line in lines if line and re.match(pattern, line)]

    return declared


def _entries(value: Any, skip: re.Pattern[str], key: str = "", declared: bool = False) -> Iterator[str]:
    if isinstance(value, dict):
        for name, inner in value.items():
            inner_key = f"{key}.{name}".lstrip(".")
            if declared or not skip.match(inner_key):
                yield from _entries(inner, skip, inner_key, declared or bool(re.fullmatch(_DEPENDENCY_KEY, name)))
    elif isinstance(value, list):
        for inner in value:
            yield from _entries(inner, skip, key, declared)
    elif declared:
        yield f"{key}={value}"
