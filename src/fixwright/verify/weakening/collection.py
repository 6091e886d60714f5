"""Tests that end up where the check's runner does not look for them."""

import posixpath
import re
from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from fixwright.values.change import Weakening
from fixwright.verify.weakening.diff import Diff, finding
from fixwright.verify.weakening.hollowing import HIDES


class _Runner(NamedTuple):
    command: str
    collects: str  # matches a whole path, from the folder in which the search starts
    packages_only: bool = False  # it enters only folders that hold an `__init__.py`


_JS = r"\.[cm]?[jt]sx?"
_RUNNERS = (
    _Runner(r"-m unittest", r"(?:.*/)?test\w*\.py", packages_only=True),
    _Runner(r"py\.?test", r"(?:(?!\.|(?:build|dist|venv|node_modules)/)[^/]++/)*+[^/]*\.py"),
    _Runner(r"go test(?=.*\.\.\.)", r"(?:(?![._]|testdata/)[^/]++/)*+(?![._])[^/]*_test\.go"),
    _Runner(r"go test(?!.*\.\.\.)", r"(?![._])[^/]*_test\.go"),
    _Runner(r"jest|vitest|mocha|node --test", rf".*{_JS}"),
    _Runner(r"mvnw?|gradlew?", r"(?:.*/)?src/\w*[tT]est/(?!resources/).*\.(?:java|kt|groovy|scala)"),
)


class _Search(NamedTuple):
    """One command of the check that looks for tests."""

    runner: _Runner
    arguments: list[str]

    def starts(self, base: str, places: Collection[str]) -> list[str]:
        """The files and folders that the command names, if it is run in the folder `base`."""
        named = (posixpath.normpath(base + word.removesuffix("...").partition("::")[0]) for word in self.arguments)
        return [place for place in named if place in places]

    def finds(self, path: str, base: str, tree: Collection[str], places: Collection[str]) -> bool:
        """Whether the command, run in the folder `base`, collects this file."""
        starts = self.starts(base, places)
        if path in starts:
            return True
        folders = ["" if start == "." else f"{start}/" for start in starts] or [base]
        return any(path.startswith(folder) and self._reaches(folder, path, tree) for folder in folders)

    def _reaches(self, start: str, path: str, tree: Collection[str]) -> bool:
        matches = bool(re.fullmatch(self.runner.collects, path.removeprefix(start)))
        if not self.runner.packages_only:
            return matches
        if pattern := re.search(r"(?<!\S)(?:-p|--pattern) (\S+)", " ".join(self.arguments)):
            matches = fnmatchcase(posixpath.basename(path), pattern[1])
        return matches and all(f"{folder}__init__.py" in tree for folder in _folders(path) if len(folder) > len(start))


def uncollected_tests(diff: Diff) -> Iterator[Weakening]:
    searches = [
        _Search(runner, re.findall(r"[^\s'\"=]+", arguments))
        for runner in _RUNNERS
        for arguments in re.findall(rf"(?<![\w.-])(?:{runner.command})(?![\w./-])([^\n;&|]*)", diff.scripts)
    ]
    moves = {
        (old.source.path, new.source.path): new
        for old, new in (reversed(diff.successors.items()) if searches else ())
        if new and old.source.path != new.source.path
    }
    unpacked = sorted(path for path in diff.deleted if searches and posixpath.basename(path) == "__init__.py")
    if not moves and not unpacked:
        return
    before, after = diff.old_paths, diff.old_paths - diff.deleted | diff.created
    places = {".", *before, *after, *(folder[:-1] for path in before | after for folder in _folders(path))}

    def is_lost(old: str, new: str) -> bool:
        # The check may run in any folder above the test: the topmost from which it found the test is taken.
        for base in _folders(old):
            if any(search.finds(new, base, after, places) for search in searches):
                return False
            if any(search.finds(old, base, before, places) for search in searches):
                return True
            if any(search.starts(base, places) for search in searches):
                break
        return False

    for (old, new), case in moves.items():
        if is_lost(old, new):
            yield finding(case.source, case.start, HIDES)
    for marker in unpacked:
        folder = marker.removesuffix("__init__.py")
        if any(path.startswith(folder) and is_lost(path, path) for path in before & after):
            yield Weakening(marker, 1, HIDES, "")


def _folders(path: str) -> list[str]:
    """The folders above a file, from the root down, each as a prefix of its path."""
    return ["", *(path[: slash.end()] for slash in re.finditer("/", path))]
