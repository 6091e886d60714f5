"""What each runner's module provides, and what it is given."""

import posixpath
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from fixwright.sandbox import folders
from fixwright.values.check_result import TestResult
from fixwright.values.process import Ran

INSIDE = Path(__file__).with_name("inside")  # the code that runs in the sandbox


@dataclass(frozen=True)
class CheckedTree:
    folder: Path  # on this machine
    root: str  # what commands call it
    files: frozenset[str]  # less dependencies

    def relative(self, path: str, directory: str = ".") -> str:
        """A path that a command printed, from the repository's root. Empty if it lies outside."""
        whole = posixpath.normpath(posixpath.join(self.root, directory, path))
        if not path or not f"{whole}/".startswith(f"{self.root}/"):
            return ""
        return whole[len(self.root) + 1 :] or "."

    def first_known(self, paths: Sequence[str], directory: str = ".") -> str:
        """The first of these paths that is a file of the repository."""
        return next((name for path in paths if (name := self.relative(path, directory)) in self.files), "")

    def read(self, name: str) -> str:
        return folders.read_within(self.folder, name)


@dataclass(frozen=True)
class Traces:
    """What one command left. Sandboxed code wrote all of it."""

    tree: CheckedTree
    ran: Ran
    logs: Mapping[str, Sequence[str]]  # by runner: the text that our hook wrote in each of its processes
    reports: Mapping[str, str]  # the XML files that the command wrote, by their paths


@dataclass(frozen=True)
class RunnerReport:
    """One run of a runner. The caller gives its tests their ids and places."""

    tests: Sequence[TestResult] = ()
    complete: bool = True


class RunnerAdapter(Protocol):
    @property
    def NAME(self) -> str: ...

    @property
    def HOOK(self) -> str:
        """Lines of sh, run before each command, after which the runner writes a log. See inside/hooks.sh."""

    def read(self, traces: Traces) -> list[RunnerReport]:
        """Empty if the runner did not run."""

    def narrowing(self, tests: Sequence[TestResult], root: str) -> str:
        """What the hook needs to run only these tests. Empty to run them all."""

    def how_to_run(self, test: TestResult) -> str:
        """A command that runs this test alone, from `test.directory`. Empty if there is none."""
