"""Running `setup` and the checks. Each run gets a fresh tree and a fresh sandbox, and goes on the record."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from fixwright.ecosystems.logs import excerpt
from fixwright.record import Record
from fixwright.sandbox import Sandbox
from fixwright.values.change import FileChange
from fixwright.values.check_result import CheckResult, TestResult
from fixwright.values.clock import Clock
from fixwright.values.errors import Cancelled
from fixwright.values.process import Ran, Step
from fixwright.values.secrets import Secrets
from fixwright.values.state import Command
from fixwright.verify.observations import ObservedRun
from fixwright.verify.running import run_check, run_setup
from fixwright.workspace.store import Store
from fixwright.workspace.tree import Tree


def ending(ran: Ran) -> str:
    return f"stopped after {ran.seconds:.0f} s" if ran.code is None else f"exit {ran.code}"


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
        self._trees: dict[str, str] = {}
        self._running: Command | None = None  # as the record will have it if it never ends
        self.abandoned = False

    def set_up(self, steps: Sequence[Step], commit: str) -> Ran:
        tree, script = self._plant(commit), "\n".join(step.script.strip() for step in steps)
        with self._noting_cancellation("setup", script):
            ran = self._concealed(run_setup(self.sandbox, list(map(self._revealed, steps)), tree.root, self.share(3)))
        self._note("setup", script, ran, "")
        self.sandbox.keep(tree.root, tree.untracked())
        tree.discard()
        return ran

    def run(
        self, step: Step, commit: str, when: str, seconds: float, only: Sequence[TestResult] = (), repeat: int = 0
    ) -> ObservedRun:
        """Each tree is run once, and once more for each `repeat`. A run of everything serves for `only` some tests."""
        whole = self._key(step, commit)
        if not repeat and whole in self._seen:
            return self._seen[whole]
        key = (whole, repeat, *(test.id for test in only)) if only or repeat else whole
        if key not in self._seen:
            tree = self._plant(commit)
            with self._noting_cancellation("check", step.script):
                result = self._without_secrets(run_check(self.sandbox, self._revealed(step), tree.root, seconds, only))
            if result.rebuild:
                self._note("build", "the setup's build steps", self._concealed(result.rebuild), when)
            self._note("check", step.script, result.ran, when)
            self._seen[key] = ObservedRun(result)
            if result.ran.code and key == whole:
                self._writes[key] = tree.absorb().accepted
            tree.discard()
        return self._seen[key]

    def abandon(self) -> None:
        """For runs on another thread: the one under way counts as cancelled, and there are no more."""
        self.abandoned = True
        if running := self._running:
            self._record.add(running)

    def writes(self, step: Step, commit: str) -> list[FileChange]:
        """What this check did to tracked files, if it failed."""
        return self._writes.get(self._key(step, commit), [])

    def share(self, parts: int) -> float:
        """Of the time that is left."""
        return max(1, self.clock.left_for_work / parts)

    def _key(self, step: Step, commit: str) -> tuple[str, str]:
        if commit not in self._trees:
            self._trees[commit] = self.store.tree_of(commit)
        return repr(step.identity), self._trees[commit]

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

    @contextmanager
    def _noting_cancellation(self, name: str, script: str) -> Iterator[None]:
        if self.abandoned:
            raise Cancelled
        self._running = cancelled = Command(name, script.strip(), "cancelled", False)
        try:
            yield
        except Cancelled:
            self._record.add(cancelled)
            raise
        finally:
            self._running = None
        if self.abandoned:
            raise Cancelled

    def _note(self, name: str, script: str, ran: Ran, when: str) -> None:
        shown = excerpt([ran.output.encode()], 2000) if ran.code != 0 else ""
        result = f"{ending(ran)}, {when}" if when else ending(ran)
        self._record.add(Command(name, script.strip(), result, ran.code == 0, shown))
