"""Setup and the first run of the checks, which the model waits for only when it must."""

import logging
import time
from importlib import import_module

from fixwright.tasks import task_of
from fixwright.values.plan import Plan
from fixwright.verify.aside import Aside
from fixwright.verify.baseline import Baseline
from fixwright.verify.verifier import Verifier
from fixwright.work.baseline import comes_before_the_model
from fixwright.work.briefing import checks
from fixwright.work.relocking import Relocker
from fixwright.workspace.tree import Tree

log = logging.getLogger(__name__)
SETUP_PATIENCE, PATIENCE = 2, 4  # seconds from the start, for a result that would be in the first request
LATER_RULES = ("weakening", "witnesses", "special_cases")
SHARE_DONE = 0.25  # of a check that is still running, for want of a measurement


class FirstCheck:
    def __init__(self, plan: Plan, tree: Tree, verifier: Verifier, relocker: Relocker) -> None:
        self._plan, self._tree, self.verifier, self.relocker = plan, tree, verifier, relocker
        self._started = time.monotonic()
        self.setup: Aside[float] | None = None  # gives the time at which it ended
        self._runs: Aside[list[Baseline]] | None = None
        self._is_set_up = self._is_owed = False
        self.mended_locks = False

    def start(self) -> None:
        self._started = time.monotonic()
        if comes_before_the_model(self._plan):
            self.verifier.begin(self._tree.start)
        else:
            self.setup = Aside(self._set_up)
            self._runs = Aside(self._run_checks)

    def is_set_up(self, patience: float | None = 0) -> bool:
        """Waits this many seconds for setup, or with None until it ends.

        A lock that turns out to be out of date is mended then, before anything else uses it.
        """
        if self._is_set_up:
            return True
        if self.setup:
            if not self.setup.has_ended(patience):
                return False
            self.setup.result()  # for its error
        self._is_set_up, task = True, task_of(self._plan.settings)
        if task.keeps_changes and task.can_mend_checks:
            self.mended_locks = self.relocker.mend(self._tree, self._plan.checks.ci_log)
        return True

    def has_ended(self, patience: float | None = 0) -> bool:
        """Waits in the same way for the checks. The verifier has their results from then on."""
        if self._runs and self._runs.has_ended(patience):
            self.verifier.take_baselines(self._runs.result())
            self._runs = None
        return self.is_set_up() and not self._runs

    def wait_briefly(self) -> None:
        """Before the first request. A result that misses it is sent as `news`."""
        for rules in LATER_RULES if self._runs else ():  # there is nothing better to do meanwhile
            import_module(f"fixwright.verify.{rules}")
        if self.is_set_up(self._left_of(SETUP_PATIENCE)) or not self._plan.checks.setup:
            self.has_ended(self._left_of(PATIENCE))
        self._is_owed = self.verifier.is_pending
        if self._is_owed:
            log.debug("The first check is still running, so the model starts beside it")

    def news(self) -> str:
        """For the model, once."""
        if not (self._is_owed and self.has_ended()):
            return ""
        self._is_owed = False
        return checks.late_result(self._plan, self.verifier)

    def seconds(self) -> float:
        """About how long the checks take."""
        if self._runs and self.setup and self.is_set_up():
            return (time.monotonic() - self.setup.result()) / SHARE_DONE
        return self.verifier.seconds

    def call_off(self, reason: str) -> None:
        """If the checks have not been waited for, none will judge a change."""
        if self._runs and self.setup:
            self._runs.call_off(reason)
            self.setup.call_off(reason)

    def _set_up(self) -> float:
        self.verifier.set_up()
        return time.monotonic()

    def _run_checks(self) -> list[Baseline]:
        if self.setup:
            self.setup.result()
        return self.verifier.first_runs(self._tree.start)

    def _left_of(self, seconds: float) -> float:
        return max(0, self._started + seconds - time.monotonic())
