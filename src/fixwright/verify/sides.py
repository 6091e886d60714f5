"""A change taken apart into its tests and its source, so that each can be run with the other's starting form."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath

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


def sides_of(changes: list[FileChange], start: str, final: str, test_files: frozenset[str], store: Store) -> Sides:
    def mentions(text: str) -> list[str]:
        found = store.git.names("grep", "-lzIF", "-e", text, final, ok=(0, 1))
        return [name.removeprefix(f"{final}:") for name in found]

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
