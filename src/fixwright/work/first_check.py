"""Setup and the first run of the checks, which the model waits for only when it must."""

import logging
import time

from fixwright.tasks import task_of
from fixwright.values.plan import Plan
from fixwright.verify.verifier import Verifier
from fixwright.work.baseline import comes_before_the_model
from fixwright.work.briefing import checks
from fixwright.work.relocking import Relocker
from fixwright.workspace.tree import Tree

log = logging.getLogger(__name__)
SETUP_PATIENCE, PATIENCE = 2, 4  # seconds from the start, for a result that would be in the first request


class FirstCheck:
    def __init__(self, plan: Plan, tree: Tree, verifier: Verifier, relocker: Relocker) -> None:
        self._plan, self._tree, self.verifier, self.relocker = plan, tree, verifier, relocker
        self._started = time.monotonic()
        self._is_taken_in = self._is_owed = False
        self.mended_locks = False

    def start(self) -> None:
        self._started = time.monotonic()
        if comes_before_the_model(self._plan):
            self.verifier.begin(self._tree.start)
        else:
            self.verifier.begin_aside(self._tree.start)

    def has_ended(self, patience: float | None = 0) -> bool:
        """A lock that turns out to be out of date is mended then, before anything else uses it."""
        if not self._is_taken_in and self.verifier.has_begun(patience):
            self._is_taken_in, task = True, task_of(self._plan.settings)
            if task.keeps_changes and task.can_mend_checks:
                self.mended_locks = self.relocker.mend(self._tree, self._plan.checks.ci_log)
        return self._is_taken_in

    def wait(self) -> None:
        self.has_ended(None)

    def wait_briefly(self) -> None:
        """Before the first request. A result that misses it is sent as `news`."""
        if not self.has_ended(self._left_of(SETUP_PATIENCE)) and (
            self.verifier.is_set_up or not self._plan.checks.setup
        ):
            self.has_ended(self._left_of(PATIENCE))
        self._is_owed = not self._is_taken_in
        if self._is_owed:
            log.debug("The first check is still running, so the model starts beside it")

    def news(self) -> str:
        """For the model, once."""
        if not (self._is_owed and self.has_ended()):
            return ""
        self._is_owed = False
        return checks.late_result(self._plan, self.verifier)

    def _left_of(self, seconds: float) -> float:
        return max(0, self._started + seconds - time.monotonic())
