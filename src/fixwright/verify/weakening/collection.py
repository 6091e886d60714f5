"""Tests that end up where the check's runner does not look for them."""

import posixpath
import re
from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from typing import NamedTuple

from fixwright.ecosystems.base.language import TestSearch
from fixwright.ecosystems.languages import LANGUAGES
from fixwright.values.change import Weakening
from fixwright.verify.weakening.diff import HIDES, Diff, finding


class _Search(NamedTuple):
    """One command of the check that looks for tests."""

    runner: TestSearch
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
        if not self.runner.package_file:
            return matches
        pattern = re.search(r"(?<!\S)(?:-p|--pattern) (\S+)", " ".join(self.arguments))
        if pattern:
            matches = fnmatchcase(posixpath.basename(path), pattern[1])
        entered = [folder for folder in _folders(path) if len(folder) > len(start)]
        return matches and all(folder + self.runner.package_file in tree for folder in entered)


class _Reach:
    """What the check's commands find, before and after the change."""

    def __init__(self, diff: Diff) -> None:
        self.searches = [
            _Search(runner, re.findall(r"[^\s'\"=]+", arguments))
            for language in LANGUAGES
            for runner in language.searches
            for arguments in re.findall(rf"(?<![\w.-])(?:{runner.command})(?![\w./-])([^\n;&|]*)", diff.scripts)
        ]
        self.before, self.after = diff.old_paths, diff.old_paths - diff.deleted | diff.created

    @cached_property
    def _places(self) -> set[str]:
        files = self.before | self.after
        return {".", *files, *(folder[:-1] for path in files for folder in _folders(path))}

    def loses(self, old: str, new: str) -> bool:
        """The check may run in any folder above the test: the topmost from which it found the test is taken."""
        for base in _folders(old):
            if any(search.finds(new, base, self.after, self._places) for search in self.searches):
                return False
            if any(search.finds(old, base, self.before, self._places) for search in self.searches):
                return True
            if any(search.starts(base, self._places) for search in self.searches):
                break
        return False


def uncollected_tests(diff: Diff) -> Iterator[Weakening]:
    reach = _Reach(diff)
    first_moved = {(old.source.path, new.source.path): new for old, new in reversed(diff.rewritten)}
    for (old, new), case in first_moved.items():
        if old != new and reach.loses(old, new):
            yield finding(case.source, case.start, HIDES)
    package_files = {search.runner.package_file for search in reach.searches}
    for marker in diff.deleted:
        if posixpath.basename(marker) in package_files:
            inside = (path for path in reach.before & reach.after if path.startswith(_folders(marker)[-1]))
            if any(reach.loses(path, path) for path in inside):
                yield Weakening(marker, 1, HIDES, "")


def _folders(path: str) -> list[str]:
    """The folders above a file, from the root down, each as a prefix of its path."""
    return ["", *(path[: slash.end()] for slash in re.finditer("/", path))]
