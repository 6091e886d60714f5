"""Syntax errors that an edit introduced."""

import ast
import json
import warnings
from collections.abc import Callable
from pathlib import PurePosixPath

LARGEST = 1_000_000


def _python(content: bytes) -> None:
    with warnings.catch_warnings(action="ignore"):
        ast.parse(content, "the file")


def _toml(content: bytes) -> None:
    import tomllib

    tomllib.loads(content.decode("utf-8-sig"))


def _yaml(content: bytes) -> None:
    import yaml

    try:
        list(yaml.parse(content, getattr(yaml, "CSafeLoader", yaml.SafeLoader)))
    except yaml.YAMLError as error:
        raise ValueError(error) from None


_PARSERS: dict[str, Callable[[bytes], object]] = {
    ".py": _python,
    ".pyi": _python,
    ".json": json.loads,
    ".toml": _toml,
    ".yml": _yaml,
    ".yaml": _yaml,
}


def introduced_error(path: str, before: bytes | None, after: bytes) -> str | None:
    parser = _PARSERS.get(PurePosixPath(path).suffix.lower())
    if not parser or len(after) > LARGEST:
        return None
    error = _error(parser, after)
    return error if error and (before is None or not _error(parser, before)) else None


def _error(parser: Callable[[bytes], object], content: bytes) -> str | None:
    try:
        parser(content)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return " ".join(str(error).split())[:300]
    return None
