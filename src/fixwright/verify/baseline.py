"""How one check went before any edit, and which parts of it cannot run on this machine."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

from fixwright.text.plain import each_sentence_once
from fixwright.values.check_result import CommandResult
from fixwright.values.checks import Checks
from fixwright.values.process import Ran, Step
from fixwright.verify.observations import Observation, ObservedRun
from fixwright.verify.obstacles import Obstacle, obstacle, shows_failed_test
from fixwright.workspace.store import Store

MOST_READ = 100  # failures whose output is searched for something that this machine lacks


@dataclass(frozen=True)
class Gaps:
    """Tells what this machine lacks from what is wrong with the code."""

    checks: Checks
    store: Store
    commit: str
    setup_fault: str  # blank if the setup went well

    def of_command(self, step: Step, command: CommandResult) -> Obstacle | None:
        """A command in which any test judged the code has run, whatever else it met."""
        if not command.ran.code or any(
            test.outcome == "passed" or test.failure == "assertion" for test in command.tests
        ):
            return None
        found = self._in(replace(step, script=command.script), command.ran)
        if found:
            return replace(found, reason=f"{self.setup_fault} {found.reason} {self.checks.toolchain}".strip())
        vouched_for = self.checks.ci_log or shows_failed_test(command.ran.output)
        return Obstacle(self.setup_fault, certain=False) if self.setup_fault and not vouched_for else None

    def of_test(self, step: Step, failure: Observation) -> Obstacle | None:
        if not failure.test or failure.test.failure == "assertion" or failure.status == "hung":
            return None
        return self._in(step, Ran(1, failure.output, 0))

    def _in(self, step: Step, ran: Ran) -> Obstacle | None:
        read = partial(self.store.read, self.commit)
        return obstacle(step, ran, self.store.entries(self.commit).keys(), read, self.checks.ci_log)


@dataclass(frozen=True)
class Baseline:
    step: Step
    before: ObservedRun  # on the commit that the whole change is judged against
    now: ObservedRun  # on the tree that the model gets
    gaps: Gaps
    revived: bool = False  # the change mends the install, so what could not run at the start may run with it

    @cached_property
    def command_gaps(self) -> dict[str, Obstacle]:
        """By the command's id."""
        found = {command.id: self.gaps.of_command(self.step, command) for command in self.before.result.commands}
        return {name: gap for name, gap in found.items() if gap}

    @cached_property
    def _test_gaps(self) -> dict[str, Obstacle | None]:
        return {each.key: self.gaps.of_test(self.step, each) for each in self.before.red[:MOST_READ]}

    def gap(self, failure: Observation) -> Obstacle | None:
        """Why this test or command could not run at the start."""
        return self.command_gaps.get(failure.command.id) or self._test_gaps.get(failure.key)

    def is_certain_gap(self, failure: Observation) -> bool:
        """No change to the code could make it run."""
        gap = self.gap(failure)
        return gap is not None and gap.certain

    @property
    def obstacle(self) -> str:
        """Why some of it cannot run here; blank if all can."""
        reasons = [gap.reason for gap in self.command_gaps.values()]
        if self.before.cut_short:
            reasons.append(too_slow(self.before))
        return each_sentence_once(reasons)

    @property
    def hopeless(self) -> bool:
        """Not one of its commands can run here."""
        reached = [each for each in self.before.commands if each.command.reached]
        return bool(self.command_gaps) and not self.revived and all(map(self.is_certain_gap, reached))

    @property
    def red(self) -> list[Observation]:
        """What fails on the tree that the model gets, and may be its to mend."""
        return [each for each in self.now.red if not self.is_certain_gap(each)]

    @property
    def failing(self) -> bool:
        return bool(self.red)

    @property
    def passes(self) -> bool:
        return not self.now.red and self.now.code == 0

    @property
    def passed_at_origin(self) -> bool:
        return not self.before.red and self.before.code == 0

    @property
    def output(self) -> str:
        return self.now.result.ran.output


def too_slow(run: ObservedRun) -> str:
    return f"The check did not end within {run.seconds:.0f} s. Raise `timeout_minutes`, or narrow it."
