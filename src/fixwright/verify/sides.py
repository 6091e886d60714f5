"""A change taken apart into its tests and its source, so that each can be run with the other's starting form."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from fixwright.ecosystems.languages import language_of
from fixwright.values.change import FileChange
from fixwright.verify.testfiles import changes_as_a_test_file, source_only, tests_only
from fixwright.workspace.store import Store


@dataclass(frozen=True)
class Sides:
    """Four commits. Where a change has only one side, two pairs of them have the same trees."""

    start: str
    final: str
    new_tests: str  # the change's tests on the starting source
    old_tests: str  # the starting tests on the change's source
    test_paths: frozenset[str]  # the files on the tests' side that differ
    test_files: frozenset[str]  # those in which a runner found tests
    source: tuple[FileChange, ...]  # the change less its tests
    new_words: frozenset[str]  # those that the changed source files did not have before


class _SourceSearch:
    """Git answers a few questions soonest. For many, the source is read once."""

    FEW = 20

    def __init__(self, commit: str, store: Store) -> None:
        self._commit, self._store, self._asked = commit, store, 0

    def files_with(self, text: str) -> list[str]:
        self._asked += 1
        if self._asked > self.FEW:
            wanted = os.fsencode(text)
            return [path for path, content in self._sources.items() if wanted in content]
        found = self._store.git.names("grep", "-lzIF", "-e", text, self._commit, ok=(0, 1))
        return [name.removeprefix(f"{self._commit}:") for name in found]

    @cached_property
    def _sources(self) -> dict[str, bytes]:
        ids = {path: entry.id for path, entry in self._store.entries(self._commit).items() if language_of(path)}
        return {path: blob or b"" for path, blob in zip(ids, self._store.blobs(list(ids.values())), strict=True)}


def sides_of(changes: list[FileChange], start: str, final: str, test_files: frozenset[str], store: Store) -> Sides:
    mentions = _SourceSearch(final, store).files_with
    oddly_named = [change for change in changes if change.path in test_files and changes_as_a_test_file(change)]
    source = source_only([change for change in changes if change not in oddly_named], mentions)
    test_paths = frozenset(change.path for change in set(changes) - set(source))
    if not test_paths:
        return Sides(start, final, start, final, test_paths, test_files, tuple(source), frozenset())
    mixed = test_paths & {change.path for change in source}  # source files with tests inside
    tests = [change for change in changes if change.path in test_paths - mixed]
    tests += [change for change in tests_only(changes, mentions) if change.path in mixed] if mixed else []
    new_tests, old_tests = (store.commit(store.tree_with(start, side), [start]) for side in (tests, source))
    added = _words(change.after for change in source) - _words(change.before for change in source)
    added |= {PurePosixPath(change.path).stem for change in source if change.before is None}
    return Sides(start, final, new_tests, old_tests, test_paths, test_files, tuple(source), frozenset(added))


def _words(contents: Iterable[bytes | None]) -> set[str]:
    return {word for content in contents for word in re.findall(r"\w+", (content or b"").decode(errors="replace"))}
