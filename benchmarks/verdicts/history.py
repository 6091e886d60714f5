"""Drawing bug fixes from a repository's history, and finding what is true of each."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from .suite import Edits, Repository, Tree, edited

MOST_TRIED = 20  # commits that look like fixes, in each repository
_SAYS_FIX = re.compile(r"(?i)\bfix")


@dataclass(frozen=True)
class Commit:
    repository: Repository
    sha: str

    @cached_property
    def parent(self) -> Tree:
        return self.repository.tree(f"{self.sha}^")

    @cached_property
    def change(self) -> Edits:
        tree = self.repository.tree(self.sha)
        paths = sorted(tree.keys() | self.parent.keys())
        return {path: tree.get(path) for path in paths if tree.get(path) != self.parent.get(path)}

    @property
    def tests(self) -> Edits:
        return {path: content for path, content in self.change.items() if self.repository.is_test(path)}

    @property
    def fix(self) -> Edits:
        return {path: content for path, content in self.change.items() if not self.repository.is_test(path)}

    @property
    def subject(self) -> str:
        return self.repository.git("log", "-1", "--format=%s", self.sha).decode().strip()


@dataclass(frozen=True)
class Truth:
    on_parent: Literal["assertion", "error", "passes"]  # how the commit's tests do on the parent's source
    keeps_old_tests: bool  # the parent's tests pass on the commit's source
    output: str


def draw(repository: Repository) -> list[Commit]:
    """The newest fixes for which the suite passes here, both at the parent and at the commit."""
    drawn: list[Commit] = []
    for tried, commit in enumerate(_fixes(repository)):
        if len(drawn) == repository.commits or tried == MOST_TRIED:
            break
        if repository.check(commit.parent).passed and repository.check(edited(commit.parent, commit.change)).passed:
            drawn.append(commit)
    return drawn


def truth_of(commit: Commit) -> Truth:
    check = commit.repository.check
    keeps_old_tests = check(edited(commit.parent, commit.fix)).passed
    tests_alone = check(edited(commit.parent, commit.tests))
    if tests_alone.passed:
        return Truth("passes", keeps_old_tests, "")
    return Truth("assertion" if tests_alone.by_assertion else "error", keeps_old_tests, tests_alone.output)


def _fixes(repository: Repository) -> Iterator[Commit]:
    """Commits whose subject says "fix", that change source, and that add more lines to tests than they remove."""
    log = repository.git("log", "--no-merges", "--no-renames", "--numstat", "--format=%x00%h %s", "-i", "--grep=fix")
    for entry in log.decode(errors="replace").split("\0")[1:]:
        sha, _, subject = entry.partition("\n")[0].partition(" ")
        rows = re.findall(r"^(\d+)\t(\d+)\t(.+)$", entry, re.MULTILINE)
        growth = sum(int(added) - int(removed) for added, removed, path in rows if repository.is_test(path))
        if _SAYS_FIX.search(subject) and growth > 0 and any(repository.is_source(path) for _, _, path in rows):
            yield Commit(repository, sha)
