"""How much history the checks and the model's shell get, and when it is fetched."""

import logging
import posixpath
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from fixwright.values.clock import Clock
from fixwright.values.errors import Failure, Refusal
from fixwright.values.plan import Plan
from fixwright.values.process import Step
from fixwright.values.state import deepest
from fixwright.workspace.files import Files
from fixwright.workspace.history import EVERYTHING, History
from fixwright.workspace.remote import Remote
from fixwright.workspace.store import Store
from fixwright.workspace.tree import Tree

log = logging.getLogger(__name__)
_READS_HISTORY = re.compile(
    r"\borigin/|\bHEAD[~^]|\bgit\b.{0,200}(?:\b(?:blame|describe|log|merge-base|rev-list|tag)\b|\w\.\.)"
)
_SCRIPT_FILE = re.compile(r"(?<![\w./-])(?:\./[\w./-]+|[\w./-]+\.(?:ba)?sh\b)")
_RUNS_GIT = re.compile(r"\bgit\b")
SHELL_TRIES = ((EVERYTHING, 90), (100, 30))  # a depth, and the seconds that it may take


class ChecksPast:
    """Gives each tree that setup or a check runs in the history that CI's checkout had."""

    def __init__(self, plan: Plan, history: History, remote: Remote, clock: Clock) -> None:
        self._history, self._remote, self._store, self._clock = history, remote, remote.store, clock
        self._depth, self._since, self._message = _depth_for(plan, history, remote.store), "", ""
        self._setup_commit = plan.setup_commit  # it is online, so its `HEAD^` must not be a fork's commit

    def begin(self, plan: Plan, start: str) -> Plan:
        """A check of what changed finds nothing wrong where history is missing, so then the plan admits to a gap."""
        try:
            self.compare_with(plan.their_origin, plan.target.state.origin)
            self._history.of(self._as_head(start), self._depth, self._seconds)
        except Failure as error:
            self._depth = 1
            gap = f"The checks need the repository's history, which could not be fetched. {error}"
            return replace(plan, checks=replace(plan.checks, unchecked=(*plan.checks.unchecked, gap)))
        return plan

    def compare_with(self, their_origin: str, origin: str) -> None:
        """Choose `HEAD^` for every tree: where the pull request began, or else the parent of `origin`."""
        if self._depth == 1:
            return
        since = their_origin or self._store.first_parent(origin)
        is_here = since and (self._remote.obtain(since) if self._remote.reachable else self._store.has(since))
        self._since, self._message = since if is_here else "", self._store.message_of(origin)

    def show_in(self, tree: Tree) -> Tree:
        head = self._as_head(tree.start)
        self._history.of(head, self._depth, self._seconds).show_in(tree.root)
        Files(tree.root).put(".git/HEAD", f"{head}\n".encode())
        return tree

    @property
    def _seconds(self) -> float:
        return max(10, self._clock.left_for_work / 3)

    def _as_head(self, commit: str) -> str:
        """Like GitHub's test merge. Else `git diff HEAD^` would show our change alone, and not the one that failed."""
        if not self._since or commit == self._setup_commit or self._store.first_parent(commit) == self._since:
            return commit
        return self._store.commit(f"{commit}^{{tree}}", [self._since, commit], self._message)


def _depth_for(plan: Plan, history: History, store: Store) -> int:
    steps = (*plan.checks.steps, *plan.checks.setup)
    if not steps:
        return 1
    depth = deepest(plan.checks.history, plan.target.state.history)
    if history.checkout_is_whole or (depth == 1 and _asks_for_history(steps, plan.start, store)):
        log.debug("The checks get all of the history: this job's checkout has it, or a script asks for it")
        return EVERYTHING
    return depth


def _asks_for_history(steps: Sequence[Step], commit: str, store: Store) -> bool:
    """Going by the scripts, and by the shell scripts of the repository that they name."""
    files = {posixpath.join(step.directory, name) for step in steps for name in _SCRIPT_FILE.findall(step.script)}
    named = store.blobs(
        [f"{commit}:{path}" for path in map(posixpath.normpath, files) if path in store.entries(commit)]
    )
    texts = [*(step.script for step in steps), *(text.decode(errors="replace") for text in named if text)]
    return any(map(_READS_HISTORY.search, texts))


class ShellsPast:
    """Fetches history when the model first calls on git, so that no other run waits for it."""

    def __init__(self, history: History, start: str, clock: Clock) -> None:
        self._history, self._start, self._clock = history, start, clock
        self._shown = False

    def before(self, command: str, root: Path) -> None:
        if self._shown or not _RUNS_GIT.search(command):
            return
        self._shown = True
        for depth, seconds in SHELL_TRIES:
            try:
                self._history.of(self._start, depth, min(seconds, max(1, self._clock.left_for_work / 5))).show_in(root)
            except (Failure, Refusal, OSError) as error:
                log.debug("The shell goes without history of depth %d: %s", depth, error)
            else:
                return
