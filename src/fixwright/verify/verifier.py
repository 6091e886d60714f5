"""Judging a change: which checks run on which trees, and which rules read the diff."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from fixwright.values.change import FileChange, Weakening
from fixwright.values.plan import Plan
from fixwright.values.process import Ran, Step
from fixwright.values.proof import PackageFindings, Proof
from fixwright.verify import versions
from fixwright.verify.baseline import Baseline, Gaps
from fixwright.verify.failures import runs_tests
from fixwright.verify.observations import Observation, ObservedRun
from fixwright.verify.packages import allow_for_packages, excuse_the_install
from fixwright.verify.proofs import proof_of, summaries_of
from fixwright.verify.red import reported_by_ci, sort_out_red, unreached
from fixwright.verify.reruns import TreeRuns
from fixwright.verify.runs import CheckRuns, ending
from fixwright.verify.verdict import Evidence

if TYPE_CHECKING:
    from fixwright.verify.sides import Sides

log = logging.getLogger(__name__)
NOT_THAT_CHECK = "`verify` does not show the failure that the other CI system reported. Add that check to it."
NO_CHECK = "No check is set, and none was taken from CI. Set `verify` to the command that runs the tests."
NOT_REPRODUCED = "`{}` failed in CI but passes here without the change, so nothing shows that it is mended."
NOT_REACHED = "`{}` did not run, since a command before it failed."
NOT_RUN = "The run ended before the check could judge this change."


class Verifier:
    def __init__(self, plan: Plan, origin: str, runs: CheckRuns) -> None:
        """`origin` is the commit that the whole change is judged against."""
        self._plan, self._checks, self._origin, self._runs, self._store = plan, plan.checks, origin, runs, runs.store
        self._start, self._no_sandbox = origin, ""
        self.baselines: list[Baseline] = []
        self.failed_setup: Ran | None = None
        self.is_pending = True  # until there are baselines
        # Is given the two commits, and whether the checks have run on the second.
        self.packages: Callable[[str, str, bool], PackageFindings] = lambda *_: PackageFindings()

    def begin(self, start: str) -> None:
        """Set up, and run each check before any edit. `start` is the commit that the model gets."""
        self.set_up()
        self.take_baselines(self.first_runs(start))

    def set_up(self) -> None:
        if self._checks.steps or self._checks.setup:
            self._no_sandbox = self._runs.sandbox.problem() or ""
        if self._checks.setup and not self._no_sandbox:
            setup = self._runs.set_up(self._checks.setup, self._origin)
            self.failed_setup = setup if setup.code != 0 else None

    def first_runs(self, start: str) -> list[Baseline]:
        self._start = start
        return [] if self._no_sandbox else [self._baseline(step, start) for step in self._checks.steps]

    def take_baselines(self, baselines: list[Baseline]) -> None:
        self.baselines, self.is_pending = baselines, False

    def run_ahead(self, commit: str) -> None:
        """Run the checks that `judge` will want of this commit's tree, while other commands go on."""
        if self._no_sandbox:
            return
        for step in self._checks.steps:
            if not any(baseline.step == step and baseline.hopeless for baseline in self.baselines):
                self._runs.run_in_company(step, commit, "with the change so far")

    @property
    def seconds(self) -> float:
        """About how long judging a change will take."""
        return sum(baseline.now.seconds for baseline in self.baselines if not baseline.hopeless)

    @property
    def obstacles(self) -> list[str]:
        """Why some check cannot judge a change here."""
        return [*self._missing_checks(), *(each.obstacle for each in self.baselines if each.obstacle)]

    def own_fix(self, start: str, steps: Sequence[Step]) -> list[FileChange]:
        """What these failing steps wrote themselves, if that makes them pass and breaks nothing."""
        writes = list({change.path: change for step in steps for change in self._runs.writes(step, start)}.values())
        if not writes:
            return []
        commit = self._store.commit(self._store.tree_with(start, writes), [start])
        mended = all(self._after(each, commit).code == 0 for each in self.baselines if each.step in steps)
        return writes if mended and self.judge(commit).verdict != "failing" else []

    def judge(self, commit: str, run_checks: bool = True) -> Proof:
        changes = self._store.changes(self._origin, commit)
        evidence = Evidence(obstacles=self._missing_checks(), weakenings=self._weakenings(changes, commit))
        if not (self._checks.steps or self._checks.unchecked):
            evidence.obstacles.append(NO_CHECK)
        run_checks = run_checks and not self.is_pending and self._runs.clock.left_for_work > 0
        packages = self.packages(self._origin, commit, run_checks)
        self._take_in(packages, evidence)
        afters: list[ObservedRun | None] = [None for _ in self.baselines]
        if run_checks:
            afters = [*self._run_checks(commit, changes, packages, evidence)]
        else:
            self._admit_not_run(evidence)
        if self._checks.stands_in:
            evidence.doubts.append(NOT_THAT_CHECK)
        summaries = []
        for baseline, after in zip(self.baselines, afters, strict=True):
            summaries += summaries_of(baseline.before, None if baseline.hopeless else after)
        return replace(proof_of(evidence, summaries), new_packages=packages.new)

    def judge_again(self, commit: str, origin: str) -> Proof:
        """For a change that has been moved onto other people's commits."""
        run_checks = not self._runs.clock.cancelled
        moved, self._origin = origin != self._origin, origin
        if moved and run_checks:
            self.baselines = [self._baseline(baseline.step, origin) for baseline in self.baselines]
        return self.judge(commit, run_checks)

    def _take_in(self, packages: PackageFindings, evidence: Evidence) -> None:
        evidence.weakenings += packages.pinned_back
        if packages.mended:  # a check that lacked its tools because the install failed has them on this tree
            self.baselines = [replace(each, revived=True) for each in self.baselines]
            if not self.failed_setup:
                excuse_the_install(evidence)

    def _run_checks(
        self, commit: str, changes: list[FileChange], packages: PackageFindings, evidence: Evidence
    ) -> list[ObservedRun]:
        afters = [each.before if each.hopeless else self._after(each, commit) for each in self.baselines]
        evidence.add(self._from_checks(afters, changes, commit))
        paths = self._store.entries(self._origin).keys()
        allow_for_packages(evidence, packages, changes if self.baselines else [], paths)
        return afters

    def _admit_not_run(self, evidence: Evidence) -> None:
        if self.baselines or (self.is_pending and self._checks.steps):
            evidence.obstacles.append(NOT_RUN)
            evidence.blinded = self.is_pending or not all(baseline.hopeless for baseline in self.baselines)

    def _baseline(self, step: Step, start: str) -> Baseline:
        fault = ""
        if self.failed_setup and self._runs.sandbox.setup_failed_for(step):
            fault = f"The setup failed ({ending(self.failed_setup)}); see its output below."
        before = self._before(step, self._origin, "before the change")
        baseline = Baseline(step, before, before, Gaps(self._checks, self._store, self._origin, fault))
        if baseline.hopeless or start == self._origin:
            return baseline
        return replace(baseline, now=self._before(step, start, "at the branch's tip"))

    def _before(self, step: Step, commit: str, when: str) -> ObservedRun:
        self._runs.run_in_company(step, commit, when)
        return self._runs.run(step, commit, when, self._runs.share(3))

    def _after(self, baseline: Baseline, commit: str) -> ObservedRun:
        runs = self._runs
        seconds = min(runs.share(1), max(runs.share(3), 3 * baseline.now.seconds))  # a hang must leave time to mend it
        return runs.run(baseline.step, commit, "with the change", seconds)

    def _missing_checks(self) -> list[str]:
        no_sandbox = [self._no_sandbox] if self._no_sandbox and self._checks.steps else []
        return [*no_sandbox, *self._checks.unchecked]

    def _from_checks(self, afters: list[ObservedRun], changes: list[FileChange], commit: str) -> Evidence:
        pairs, parts = list(zip(self.baselines, afters, strict=True)), []
        for baseline, after in pairs:
            usual = None if baseline.before.cut_short else baseline.before.seconds
            final = TreeRuns(self._runs, baseline.step, commit, "with the change", usual)
            parts.append(sort_out_red(baseline, after, final))
            if versions.suspects(parts[-1]):
                self._try_an_empty_commit(parts[-1], baseline.step, usual)
        if changes and pairs and not any(part.broken for part in parts):
            self._compare(afters, parts, changes, commit)
        some_test_ran = any(test.passed for after in afters for test in after.tests)
        some_test_ran |= any(runs_tests(witness) for part in parts for witness in part.witnesses)  # by any runner
        evidence, found = Evidence(), list(zip(self.baselines, afters, parts, strict=True))
        failure_is_mended = any(part.witnesses and self._failed(baseline.step) for baseline, _, part in found)
        for baseline, after, part in found:
            part.obstacles += self._unreached_commands(baseline, after, some_test_ran)
            self._excuse_only_the_unrelated(part, baseline)
            part.obstacles += self._missed_commands(part, baseline, some_test_ran, failure_is_mended)
            if any(each.witnesses for each in parts) and self._is_unreproduced(part, baseline):
                part.obstacles.append(NOT_REPRODUCED.format(baseline.step.name or baseline.step.script.strip()))
            evidence.add(part)
        return evidence

    def _try_an_empty_commit(self, evidence: Evidence, step: Step, usual: float | None) -> None:
        empty = self._store.commit(self._store.tree_of(self._origin), [self._origin])
        start = TreeRuns(self._runs, step, self._origin, "before the change", usual)
        versions.set_aside(
            evidence, start, TreeRuns(self._runs, step, empty, "on a commit that changes nothing", usual)
        )

    def _compare(
        self, afters: list[ObservedRun], parts: list[Evidence], changes: list[FileChange], commit: str
    ) -> None:
        """Add to each check's evidence what its runs on the sides of the change show."""
        from fixwright.verify.sides import sides_of
        from fixwright.verify.witnesses import Comparison

        runs = [*afters, *(baseline.before for baseline in self.baselines)]
        test_files = frozenset(test.file for run in runs for test in run.tests)
        sides = sides_of(changes, self._origin, commit, test_files, self._store)
        for baseline, after, part in zip(self.baselines, afters, parts, strict=True):
            if not (baseline.hopeless or after.cut_short):
                part.add(Comparison(self._runs, baseline, after, sides).evidence())
        parts[0].weakenings += self._special_cases([each for part in parts for each in part.witnesses], sides)

    def _excuse_only_the_unrelated(self, evidence: Evidence, baseline: Baseline) -> None:
        """Take back what was set aside, if the run is about it."""
        step, ci_log = baseline.step, self._checks.ci_log
        mended = {each.neighbourhood for each in evidence.witnesses if each.test and not each.remark}
        about = {each.key for each in reported_by_ci(evidence.already_failing, baseline, ci_log, self._failed(step))}
        about |= {each.key for each in evidence.already_failing if each.test and each.neighbourhood in mended}
        evidence.broken += [each for each in evidence.already_failing if each.key in about]
        evidence.already_failing = [each for each in evidence.already_failing if each.key not in about]
        asked_for = step.identity not in self._checks.from_ci
        evidence.red_was_asked_about = asked_for and bool(evidence.already_failing)
        evidence.obstacles += [each.remark for each in reported_by_ci(evidence.cannot_run, baseline, ci_log, False)]

    def _missed_commands(self, part: Evidence, baseline: Baseline, some_test_ran: bool, is_mended: bool) -> list[str]:
        """Why commands cannot run that the verdict needs. `is_mended` is said of the failure that CI reported."""
        missed = [each for each in part.cannot_run if each.command.id in baseline.command_gaps]
        if baseline.step.identity in self._checks.from_ci:
            if some_test_ran:
                return []
            if is_mended:
                missed = list(filter(runs_tests, missed))
        return [each.remark for each in missed]

    def _unreached_commands(self, baseline: Baseline, after: ObservedRun, some_test_ran: bool) -> list[str]:
        """Beside tests that ran, a step that nobody asked for may stop where it stopped at the start."""
        missed = unreached(after)
        if some_test_ran and baseline.step.identity in self._checks.from_ci:
            at_the_start = {command.id for command in unreached(baseline.before)}
            missed = [command for command in missed if command.id not in at_the_start]
        return [NOT_REACHED.format(command.script.strip()[:80]) for command in missed]

    def _is_unreproduced(self, part: Evidence, baseline: Baseline) -> bool:
        """Another check's witness says nothing of a failure that only CI's machine has."""
        return self._failed(baseline.step) and baseline.passed_at_origin and not part.witnesses

    def _failed(self, step: Step) -> bool:
        """Whether this check is a failure that started a run."""
        request = self._plan.request
        if request.source == "failure" and not request.failures:
            return True
        failed = [*self._plan.target.state.checks, *(failure.check for failure in request.failures if failure.check)]
        return step.identity in [check.identity for check in failed] and step.identity not in self._checks.from_ci

    def _weakenings(self, changes: list[FileChange], commit: str) -> list[Weakening]:
        from fixwright.verify.undoing import undoing
        from fixwright.verify.weakening import weakenings

        plan, store = self._plan, self._store
        scripts, paths = [step.script for step in self._checks.steps], store.entries(self._origin).keys()
        found = list(weakenings(changes, scripts, paths))
        if found and plan.target.state.theirs:  # what a person has written on our branch is not ours to object to
            theirs = store.changes(self._origin, self._start, plan.target.state.theirs.__contains__)
            accepted = {(each.path, each.rule, each.text) for each in weakenings(theirs, scripts, paths)}
            found = [each for each in found if (each.path, each.rule, each.text) not in accepted]
        if plan.their_origin and changes:
            found += undoing(store.changes(plan.their_origin, self._origin), partial(store.read, commit))
        return found

    def _special_cases(self, witnesses: list[Observation], sides: "Sides") -> list[Weakening]:
        tests = [each for each in witnesses if each.test or each.command.runners or runs_tests(each)]
        if not tests:
            return []
        from fixwright.verify.special_cases import special_cases
        from fixwright.verify.witness_files import code_of, data_of

        code = code_of(tests, sides, self._store)
        data = data_of({content for _, content, _ in code}, sides, self._store)
        return special_cases(sides.source, code, self._plan.asked, data)
