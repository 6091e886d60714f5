"""Tests that lie inside a source file, such as Rust's test modules and Python's doctests, and how to swap them."""

import re
from collections import Counter
from dataclasses import replace

from fixwright.syntax import Span
from fixwright.values.change import FileChange
from fixwright.verify.testcases import inline_tests
from fixwright.verify.testsource import Source, squeezed, versions

_EXAMPLE = re.compile(r"^[ \t]*>>> .*(?:\n(?![ \t]*$).*)*", re.MULTILINE)
_DOCSTRING = re.compile(r'\s*+(" *+")[ \t]*+$', re.MULTILINE)


def with_old_code(change: FileChange) -> FileChange | None:
    """The file as it was, with its tests as they are now. None if they are the same."""
    if change.before is None or change.after is None:
        return None
    old, new = versions(change)
    text = _graft(old, new)
    return None if text == old.text else replace(change, after=_encoded(text, change.before), new_mode=change.old_mode)


def with_old_tests(change: FileChange) -> FileChange:
    """The file as it is now, with its tests as they were."""
    if change.after is None:
        return change
    old, new = versions(change)
    text = _graft(new, old)
    return change if text == new.text else replace(change, after=_encoded(text, change.after))


def examples(text: str) -> list[str]:
    """The doctests in some text."""
    return [squeezed(example).rstrip("\"' ") for example in _EXAMPLE.findall(text)]


def _encoded(text: str, like: bytes) -> bytes:
    return text.replace("\n", "\r\n").encode() if b"\r\n" in like else text.encode()


def _graft(code: Source, tests: Source) -> str:
    """The text of one version, with the tests of another."""
    edits = _item_edits(code, tests) + _docstring_edits(code, tests)
    text = code.text
    for (start, end), new in sorted(edits, reverse=True):
        text = text[:start] + new + text[end:]
    return text


def _item_edits(code: Source, tests: Source) -> list[tuple[Span, str]]:
    own, wanted = _items(code), {key: tests.text[slice(*span)] for key, span in _items(tests).items()}
    edits = [(span, wanted.pop(key, "")) for key, span in own.items()]
    at_top_level = [text for text in wanted.values() if f"\n{text}" in f"\n{tests.text}"]
    return [*edits, ((len(code.text), len(code.text)), "".join(f"\n{text}\n" for text in at_top_level))]


def _items(source: Source) -> dict[tuple[str, int], Span]:
    """Each item that exists only for tests, by what stands before its body."""
    return _numbered([(squeezed(source.code[slice(*span)].partition("{")[0]), span) for span in inline_tests(source)])


def _docstring_edits(code: Source, tests: Source) -> list[tuple[Span, str]]:
    if examples(code.text) == examples(tests.text):
        return []
    wanted = {key: tests.text[slice(*span)] for key, span in _docstrings(tests).items()}
    edits = []
    for key, (start, end) in _docstrings(code).items():
        docstring = wanted.get(key, "")
        margin = code.text[code.line_span(start)[0] : start]
        if examples(docstring) == examples(code.text[start:end]):
            continue
        if start < end:
            edits.append(((start, end), docstring or '""'))
        else:
            edits.append(((start, end), f"{docstring}; " if margin.strip() else f"{docstring}\n{margin}"))
    return edits


def _docstrings(source: Source) -> dict[tuple[str, int], Span]:
    """By the dotted name of its owner, where each docstring is or would be."""
    if not source.language or not source.language.docstring_query or not source.parsed:
        return {}
    found: list[tuple[str, Span]] = []
    owners: list[tuple[str, int]] = []
    for match in source.parsed.matches(source.language.docstring_query):
        start, end = match["body"].byte_range
        owners = [owner for owner in owners if start < owner[1]]
        owners.append((source.parsed.text(match["name"]) if "name" in match else "", end))
        docstring = _DOCSTRING.match(source.code, start)
        found.append((".".join(name for name, _ in owners), docstring.span(1) if docstring else (start, start)))
    return _numbered(found)


def _numbered(named: list[tuple[str, Span]]) -> dict[tuple[str, int], Span]:
    seen: Counter[str] = Counter()
    found = {}
    for name, span in named:
        seen[name] += 1
        found[name, seen[name]] = span
    return found
