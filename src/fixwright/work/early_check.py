"""The last check, begun while the model is still writing, in case the tree has stopped changing."""

import logging
import os
from functools import partial

from fixwright.verify.aside import Aside
from fixwright.work.first_check import FirstCheck
from fixwright.workspace.tree import Tree

log = logging.getLogger(__name__)
WORTH_SECONDS = 2  # a check that is quicker waits for the model's last word
EAGER_STARTS = 3  # after so many, the tree must stay as it is for a whole turn
NICENESS = 10  # so that the first check and the shell keep their cores
OUTDATED = "stopped, as the code changed again"


class EarlyCheck:
    """Only for sandboxes that can run side by side. Its results reach the verdict through the verifier's own runs."""

    def __init__(self, tree: Tree, first_check: FirstCheck) -> None:
        self._tree, self._first_check = tree, first_check
        self._runs: Aside[None] | None = None
        self._checked = self._seen = ""  # the tree that the runs are of, and the one of the turn before
        self._starts = 0

    def meanwhile(self) -> None:
        """While the model takes its turn."""
        snapshot, earlier = self._tree.snapshot(), self._seen
        self._seen = snapshot
        self._drop_unless_of(snapshot)
        is_slow = not self._first_check.has_ended() or self._first_check.seconds() >= WORTH_SECONDS
        if is_slow and (self._starts < EAGER_STARTS or snapshot == earlier):
            self._start(snapshot)

    def finish(self) -> None:
        """The model has ended. If the first check has not, the last one runs beside it."""
        snapshot = self._tree.snapshot()
        self._drop_unless_of(snapshot)
        if not self._first_check.has_ended():
            self._start(snapshot)
        if self._runs:
            self._runs.has_ended(None)

    def call_off(self, reason: str) -> None:
        if self._runs:
            self._runs.call_off(reason)

    def _drop_unless_of(self, snapshot: str) -> None:
        if snapshot != self._checked:
            self._checked = ""
            self.call_off(OUTDATED)

    def _start(self, snapshot: str) -> None:
        store, start = self._tree.store, self._tree.start
        if snapshot in (self._checked, store.tree_of(start)):
            return
        if self._first_check.relocker.is_needed(start, snapshot):
            log.debug("No check starts early, as a manifest has changed and may change again")
            return
        log.debug("The last check starts early, on %s", snapshot)
        self._checked, self._starts = snapshot, self._starts + 1
        self._runs = Aside(partial(self._run, store.commit(snapshot, [start]), self._runs))

    def _run(self, commit: str, outdated: Aside[None] | None) -> None:
        """An error here is met again, and reported, when the change is judged."""
        if outdated:
            outdated.has_ended(None)
        if self._first_check.setup:
            self._first_check.setup.result()
        os.nice(NICENESS)  # on Linux, of this thread and of what it starts
        self._first_check.verifier.run_ahead(commit)
