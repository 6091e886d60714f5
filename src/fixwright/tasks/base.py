"""What a task is: what it looks for, what it may change, and its prompt."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from fixwright.github.api import Api
from fixwright.values.change import FileChange
from fixwright.values.plan import Plan, Skip
from fixwright.values.state import Refresh
from fixwright.workspace.remote import Remote
from fixwright.workspace.store import Store
from fixwright.workspace.tree import Tree


@dataclass(frozen=True)
class StartingFiles:
    """The files of the commit that a change is made to."""

    store: Store
    commit: str

    @property
    def paths(self) -> list[str]:
        return list(self.store.entries(self.commit))

    def read(self, path: str) -> bytes | None:
        return self.store.read(self.commit, path)

    def grep(self, options: Sequence[str], paths: Sequence[str] = ()) -> bytes:
        """The output of `git grep`, in which each path has the commit and a colon in front."""
        return self.store.git.head("grep", "-I", *options, self.commit, "--", *paths, limit=8_000_000, seconds=60)


@dataclass(frozen=True)
class FoundWork:
    """What the program found for the model to do."""

    text: str = ""
    done: Refresh | None = None  # the progress if this run finishes
    cut_short: Refresh | None = None


def no_objection(change: FileChange, files: StartingFiles) -> str | None:
    return None


def nothing_to_find(plan: Plan, tree: Tree, api: Api, remote: Remote) -> FoundWork | Skip:
    return FoundWork()


@dataclass(frozen=True)
class Task:
    name: str
    help: str = ""  # one sentence, for `/claude help`
    prompt: str = ""
    guard: str = ""  # the name by which a repository's own task borrows the five fields below
    objection: Callable[[FileChange, StartingFiles], str | None] = no_objection  # why a change is not allowed
    assurance: str = ""  # what the reviewer is told when no change meets an objection
    keeps_changes: bool = True
    needs_passing_check: bool = False
    can_mend_checks: bool = True  # whether a check that was red from the start is sent back to the model
    merges_base: bool = False  # the run starts from the pull request merged with its base, and delivers that merge
    refresh: bool = False  # the program finds the work, and goes on from the last run
    find_work: Callable[[Plan, Tree, Api, Remote], FoundWork | Skip] = nothing_to_find
