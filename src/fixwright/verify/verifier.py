"""The verdict. Only the checks' exit statuses and the diff set it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from fixwright.values.change import FileChange
from fixwright.values.plan import Plan
from fixwright.values.process import Ran, Step
from fixwright.values.proof import CheckSummary, Proof, Verdict
from fixwright.verify.runs import CheckRuns, ending

NOT_THAT_CHECK = "`verify` does not show the failure that the other CI system reported. Add that check to it."
NO_CHECK = "No check is set. Set `verify` to the command that runs the tests."


@dataclass(frozen=True)
class Baseline:
    """How one check went before any edit."""

    step: Step
    before: Ran  # what the verdict compares with
    now: Ran  # on the tree that the model gets
    obstacle: str = ""  # why it cannot run here
    hopeless: bool = False  # and no change to the code could make it

    @property
    def passes(self) -> bool:
        return self.now.code == 0

    @property
    def passed_at_origin(self) -> bool:
        return self.before.code == 0

    @property
    def output(self) -> str:
        return self.now.output

    @property
    def failing(self) -> bool:
        return self.now.code != 0 and not self.hopeless


class Verifier:
    def __init__(self, plan: Plan, origin: str, trials: CheckRuns) -> None:
        self.plan, self.origin, self.baselines = plan.checks, origin, list[Baseline]()
        self._from_failure = plan.request.source == "failure"
        self._trials, self._store = trials, trials.store
        self._no_sandbox = self._broken = ""

    def begin(self, start: str) -> None:
        """Set up, and run each check before any edit. Whether a check can run here is decided now, once."""
        if not (self.plan.steps or self.plan.setup):
            return
        if problem := self._trials.sandbox.problem():
            self._no_sandbox = problem
            return
        if self.plan.setup and (setup := self._trials.set_up(self.plan.setup, self.origin)).code != 0:
            self._broken = f"The setup failed ({ending(setup)}); see its output below. "
        for step in self.plan.steps:
            before = self._trials.run(step, self.origin, "before the change", self._trials.share(3))
            obstacle, hopeless = self._obstacle(step, before)
            now = before if hopeless else self._trials.run(step, start, "at the branch's tip", self._trials.share(3))
            before = now if self._from_failure and before.code == 0 else before
            self.baselines.append(Baseline(step, before, now, obstacle, hopeless))

    @property
    def seconds(self) -> float:
        """About how long judging a change will take."""
        return sum(baseline.now.seconds for baseline in self.baselines if not baseline.hopeless)

    @property
    def obstacles(self) -> list[str]:
        """Why some check cannot judge a change here."""
        found = [self._no_sandbox if self.plan.steps else "", *self.plan.unchecked]
        return [reason for reason in (*found, *(baseline.obstacle for baseline in self.baselines)) if reason]

    def own_fix(self, start: str, steps: Sequence[Step]) -> list[FileChange]:
        """What these failing steps wrote themselves, if that makes every check pass."""
        writes = {c.path: c for step in steps for c in self._trials.writes.get(self._trials.key(step, start), [])}
        if not writes:
            return []
        commit = self._store.commit(self._store.tree_with(start, list(writes.values())), [start])
        return (
            list(writes.values()) if all(trial.after and trial.after.code == 0 for trial in self._after(commit)) else []
        )

    def judge(self, commit: str, run_checks: bool = True) -> Proof:
        from fixwright.ecosystems.dependencies import relock_command
        from fixwright.verify.weakening import weakenings

        changes = self._store.changes(self.origin, commit)
        paths = self._store.entries(self.origin).keys()
        found = tuple(weakenings(changes, [step.script for step in self.plan.steps], paths))
        run_checks = run_checks and self._trials.clock.left_for_work > 0
        trials = self._after(commit) if run_checks else [CheckSummary(b.step.script, b.before) for b in self.baselines]
        relock = relock_command(changes, paths) if self.plan.steps else None
        reasons = [f"The change alters dependencies, which are not installed here. Run `{relock}`."] if relock else []
        reasons += [self._no_sandbox] if self._no_sandbox and self.plan.steps else []
        reasons += self.plan.unchecked or ([] if self.plan.steps else [NO_CHECK])
        failing = False
        for baseline, trial in zip(self.baselines, trials, strict=True):
            if trial.after and trial.after.code == 0:
                continue
            if baseline.obstacle and (not trial.after or self._obstacle(baseline.step, trial.after)[0]):
                reasons.append(baseline.obstacle)
            elif not trial.after or (trial.after.code is None and self._trials.clock.left_for_work < 1):
                reasons.append("The run ended before the check could judge this change.")
            else:
                failing = not relock
        if failing or found or reasons:
            verdict: Verdict = "failing" if failing else "suspect" if found else "unverified"
            return Proof(verdict, " ".join(dict.fromkeys(reasons)), tuple(trials), found)
        if not any(_failed(trial) for trial in trials):
            trials = self._with_new_tests(trials, changes)
        if self.plan.stands_in and not any(map(_failed, trials)):
            return Proof("unverified", NOT_THAT_CHECK, tuple(trials))
        return Proof("fixed" if any(map(_failed, trials)) else "passing", "", tuple(trials))

    def judge_again(self, commit: str, origin: str) -> Proof:
        self.origin = origin
        return self.judge(commit, run_checks=not self._trials.clock.cancelled)

    def _after(self, commit: str) -> list[CheckSummary]:
        trials = []
        for baseline in self.baselines:
            # A hang must leave time to mend it.
            seconds = min(self._trials.share(1), max(self._trials.share(2), 3 * baseline.now.seconds))
            after = None if baseline.hopeless else self._trials.run(baseline.step, commit, "with the change", seconds)
            trials.append(CheckSummary(baseline.step.script, baseline.before, after))
        return trials

    def _with_new_tests(self, trials: list[CheckSummary], changes: list[FileChange]) -> list[CheckSummary]:
        """The change's tests without the rest of it: if they fail there, they prove the fix."""
        from fixwright.verify.testfiles import tests_only

        tests = tests_only(changes)
        if not tests or tests == changes:
            return trials
        commit = self._store.commit(self._store.tree_with(self.origin, tests), [self.origin])
        proved = []
        for baseline, trial in zip(self.baselines, trials, strict=True):
            ample = 30 + 10 * baseline.now.seconds  # so that running out of it is a hang
            seconds = min(ample, self._trials.share(2))
            ran = self._trials.run(baseline.step, commit, "new tests without the fix", seconds)
            failed = ran.code or (ran.code is None and seconds > 5 * baseline.now.seconds)
            proved.append(replace(trial, before=ran, new_tests=True) if failed else trial)
        return proved

    def _obstacle(self, step: Step, ran: Ran) -> tuple[str, bool]:
        from fixwright.verify.obstacles import obstacle, shows_failed_test

        if ran.code == 0:
            return "", False
        if ran.code is None:
            return f"The check did not end within {ran.seconds:.0f} s. Raise `timeout_minutes`, or narrow it.", False
        origin = self.origin
        found = obstacle(
            step, ran, self._store.entries(origin).keys(), lambda p: self._store.read(origin, p), self.plan.ci_log
        )
        if not found:  # unless CI's own log or a failed test vouches for the failure, the setup may be its cause
            return "" if self.plan.ci_log or shows_failed_test(ran.output) else self._broken.strip(), False
        tools = (
            f" The failed job has `{self.plan.toolchain}`: add that before this step." if self.plan.toolchain else ""
        )
        return self._broken + found.reason + tools, found.certain


def _failed(trial: CheckSummary) -> bool:
    return trial.before is not None and trial.before.code != 0
