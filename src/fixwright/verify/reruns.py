"""Running tests again, to tell what a tree does from what luck did."""

from collections.abc import Callable, Sequence

from fixwright.values.process import Step
from fixwright.verify.observations import Observation, ObservedRun
from fixwright.verify.runs import CheckRuns

SLOW_SECONDS, MANY_TESTS = 10, 1000  # a rerun that takes longer, or has more, is not repeated
Holds = Callable[[ObservedRun, Observation], bool]


class TreeRuns:
    """One check on one tree."""

    def __init__(self, runs: CheckRuns, step: Step, commit: str, when: str, usual_seconds: float | None) -> None:
        """`usual_seconds` is how long the whole check takes on another tree, if it ends there."""
        self._runs, self._step, self._commit, self._when = runs, step, commit, when
        self._ample = None if usual_seconds is None else 10 + 5 * usual_seconds

    def run(self, only: Sequence[Observation] | None = None, repeat: int = 0) -> ObservedRun:
        tests = [each.test for each in only or () if each.test]
        if len(tests) < len(only or ()):  # a command cannot be run without the others
            tests = []
        share = self._runs.share(2)
        seconds = min(self._ample, share) if self._ample else share
        return self._runs.run(self._step, self._commit, self._when, seconds, tests, repeat)

    def again(self, repeats: int, only: Sequence[Observation] | None = None) -> list[ObservedRun]:
        """So many more runs, or one if it is slow."""
        runs: list[ObservedRun] = []
        repeats = 1 if len(only or ()) > MANY_TESTS else repeats
        while len(runs) < repeats and not (runs and runs[-1].seconds > SLOW_SECONDS):
            runs.append(self.run(only, len(runs) + 1))
        return runs

    def truly_fails(self, run: ObservedRun, item: Observation) -> bool:
        """Running out of time is a failure only if the time was ample."""
        found = run.find(item)
        if not found or not found.red:
            return False
        if found.status == "hung" and run.cut_short:
            return self._ample is not None and run.seconds >= self._ample - 1
        return True

    def confirm(self, items: Sequence[Observation], holds: Holds, repeats: int) -> list[Observation]:
        """Those for which `holds` is true each time that they are run again.

        They are run alone. A test may act otherwise in company, so if it always does, the whole check decides.
        """
        tests = [item for item in items if item.test]
        alone = self.again(repeats, tests) if tests else []
        confirmed = []
        for item in items:
            answers = {holds(run, item) for run in alone} if item.test else set()
            if answers == {True} or (len(answers) < 2 and holds(self.run(repeat=1), item)):
                confirmed.append(item)
        return confirmed
