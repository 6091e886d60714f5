"""Running `setup` and the checks. Each run gets a fresh tree and a fresh sandbox, and goes on the record."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from fixwright.ecosystems.logs import excerpt
from fixwright.record import Record
from fixwright.sandbox import Sandbox
from fixwright.text.plain import count
from fixwright.values.change import FileChange
from fixwright.values.check_result import CheckResult, TestResult
from fixwright.values.clock import Clock
from fixwright.values.process import Ran, Step
from fixwright.values.secrets import Secrets
from fixwright.values.state import Command
from fixwright.verify.aside import CANCELLED, stoppable
from fixwright.verify.failures import same_way
from fixwright.verify.file_times import backdate_manifests
from fixwright.verify.observations import ObservedRun
from fixwright.verify.running import run_check, run_setup
from fixwright.workspace.store import Store
from fixwright.workspace.tree import Tree

log = logging.getLogger(__name__)


def ending(ran: Ran) -> str:
    return f"stopped after {ran.seconds:.0f} s" if ran.code is None else f"exit {ran.code}"


def _described(when: str, only: Sequence[TestResult], repeat: int) -> str:
    words = [when]
    if only:
        words.append(f"{count(len(only), 'test')} alone")
    if repeat:
        words.append("again")
    return ", ".join(words)


class CheckRuns:
    def __init__(
        self,
        store: Store,
        plant: Callable[[str], Tree],
        sandbox: Sandbox,
        record: Record,
        clock: Clock,
        secrets: Secrets,
    ) -> None:
        """`plant` makes a new private tree of a commit, as any checkout would have it."""
        self.store, self.sandbox, self.clock = store, sandbox, clock
        self._plant, self._record, self._secrets = plant, record, secrets
        self._seen: dict[object, ObservedRun] = {}
        self._writes: dict[object, list[FileChange]] = {}
        self._installed = ""  # the commit that setup ran on
        self._unconfirmed: set[object] = set()  # runs that may be red only for their company, or for want of time

    def set_up(self, steps: Sequence[Step], commit: str) -> Ran:
        tree, script = self._plant(commit), "\n".join(step.script.strip() for step in steps)
        with stoppable(partial(self._stop, "setup", script, tree)):
            ran = self._concealed(run_setup(self.sandbox, list(map(self._revealed, steps)), tree.root, self.share(3)))
        self._note("setup", script, ran, "")
        self._installed = commit
        self.sandbox.keep(tree.root, tree.untracked())
        tree.discard()
        return ran

    def run(
        self, step: Step, commit: str, when: str, seconds: float, only: Sequence[TestResult] = (), repeat: int = 0
    ) -> ObservedRun:
        """Each tree is run once, and once more for each `repeat`. A run of everything serves for `only` some tests."""
        whole = self._key(step, commit)
        if not repeat and whole in self._seen:
            return self._confirmed(step, commit, when, seconds)
        key = (whole, repeat, *(test.id for test in only)) if only or repeat else whole
        if key not in self._seen:
            self._execute(key, step, commit, _described(when, only, repeat), seconds, only, alone=True)
        return self._seen[key]

    def run_in_company(self, step: Step, commit: str, when: str) -> None:
        """Let other commands run meanwhile. `run` gives the result, once it is sure that they did not spoil it."""
        key = self._key(step, commit)
        if key not in self._seen:
            self._execute(key, step, commit, when, self.share(3), (), alone=False)

    def _confirmed(self, step: Step, commit: str, when: str, seconds: float) -> ObservedRun:
        key = self._key(step, commit)
        if key in self._unconfirmed and not self._stands(self._seen[key], step, commit, when, seconds):
            log.debug("The check may have failed only for running beside another command, so it runs alone")
            self._execute(key, step, commit, f"{when}, with nothing else running", seconds, (), alone=True)
        self._unconfirmed.discard(key)
        return self._seen[key]

    def _stands(self, run: ObservedRun, step: Step, commit: str, when: str, seconds: float) -> bool:
        if run.cut_short:
            return run.seconds + 1 >= seconds
        tests = [each.test for each in run.red if each.test]
        if len(tests) < len(run.red):  # a command cannot be run without the others
            return False
        again = self.run(step, commit, when, seconds, tests, repeat=1)
        pairs = [(each, again.find(each)) for each in run.red]
        return all(now and now.red and same_way(then, now, ignoring_values=True) for then, now in pairs)

    def _execute(
        self, key: object, step: Step, commit: str, when: str, seconds: float, only: Sequence[TestResult], alone: bool
    ) -> None:
        tree = self._plant(commit)
        if self._installed:
            backdate_manifests(tree, step, self._installed)
        try:
            with (
                self.sandbox.slots.take(alone=alone) as slot,
                stoppable(partial(self._stop, "check", step.script, tree)),
            ):
                result = self._without_secrets(run_check(self.sandbox, self._revealed(step), tree.root, seconds, only))
            if result.rebuild:
                self._note("build", "the setup's build steps", self._concealed(result.rebuild), when)
            self._note("check", step.script, result.ran, when)
            if key == self._key(step, commit):
                self._writes[key] = tree.absorb().accepted if result.ran.code else []
        finally:
            tree.discard()
        run = ObservedRun(result)
        if (run.red and slot.had_company) or (run.cut_short and not alone):
            self._unconfirmed.add(key)
        self._seen[key] = run

    def writes(self, step: Step, commit: str) -> list[FileChange]:
        """What this check did to tracked files, if it failed."""
        return self._writes.get(self._key(step, commit), [])

    def share(self, parts: int) -> float:
        """Of the time that is left."""
        return max(1, self.clock.left_for_work / parts)

    def _key(self, step: Step, commit: str) -> tuple[str, str]:
        return repr(step.identity), self.store.tree_of(commit)

    def _revealed(self, step: Step) -> Step:
        return replace(step, script=self._secrets.reveal(step.script))

    def _concealed(self, ran: Ran) -> Ran:
        return replace(ran, output=self._secrets.conceal(ran.output))

    def _without_secrets(self, result: CheckResult) -> CheckResult:
        conceal, commands = self._secrets.conceal, []
        for command in result.commands:
            tests = tuple(replace(test, output=conceal(test.output)) if test.red else test for test in command.tests)
            script, ran = conceal(command.script), self._concealed(command.ran)
            commands.append(replace(command, script=script, ran=ran, tests=tests))
        return replace(result, commands=tuple(commands), ran=self._concealed(result.ran))

    def _stop(self, name: str, script: str, tree: Tree, reason: str) -> None:
        self.sandbox.stop(tree.root)
        self._record.add(Command(name, script.strip(), reason, reason != CANCELLED))

    def _note(self, name: str, script: str, ran: Ran, when: str) -> None:
        shown = excerpt([ran.output.encode()], 2000) if ran.code != 0 else ""
        result = f"{ending(ran)}, {when}" if when else ending(ran)
        self._record.add(Command(name, script.strip(), result, ran.code == 0, shown))
