"""Which verifier judges a run, and the one for a merge."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from fixwright.values.change import FileChange, Weakening
from fixwright.values.check_result import CommandResult
from fixwright.values.plan import AskedMerge, Plan
from fixwright.values.process import Ran, Step
from fixwright.values.proof import Exhibit, Exhibits, Proof
from fixwright.verify.baseline import Baseline, Gaps
from fixwright.verify.observations import Observation, ObservedRun
from fixwright.verify.runs import CheckRuns
from fixwright.verify.verdict import Evidence
from fixwright.verify.verifier import Verifier
from fixwright.work.relocking import Relocker
from fixwright.workspace.merging import with_markers

log = logging.getLogger(__name__)
MOST_SHOWN = 20


class PlannedRuns(CheckRuns):
    """`setup` has the network, so the plan may give it another commit than the one that is judged."""

    setup_commit = ""
    relocker: Relocker

    def set_up(self, steps: Sequence[Step], commit: str) -> Ran:
        ran = super().set_up(steps, self.setup_commit or commit)
        other = self.relocker.instead_of(ran) if ran.code else ""
        return super().set_up(steps, other) if other else ran


def verifier_for(plan: Plan, start: str, runs: PlannedRuns, relocker: Relocker) -> Verifier:
    runs.setup_commit, runs.relocker = plan.setup_commit, relocker
    if plan.asked_merge:
        return MergeVerifier(plan, plan.asked_merge, runs)
    return Verifier(plan, start if plan.origin == plan.start else plan.origin, runs)


def judge_moved(verifier: Verifier, plan: Plan, commit: str) -> Proof:
    if isinstance(verifier, MergeVerifier) and plan.asked_merge:
        verifier.merge = plan.asked_merge
    return verifier.judge_again(commit, plan.origin)


class _NoGaps(Gaps):
    """Whatever is red is the code's fault."""

    def of_command(self, step: Step, command: CommandResult) -> None:
        return None

    def of_test(self, step: Step, failure: Observation) -> None:
        return None


class MergeVerifier(Verifier):
    """Nothing runs with markers in it, so "before" is git's merge with the branch's side of each conflict."""

    def __init__(self, plan: Plan, merge: AskedMerge, runs: CheckRuns) -> None:
        super().__init__(plan, merge.origin, runs)
        self.merge = merge

    def begin(self, start: str) -> None:
        super().begin(self.merge.branch_side)

    def run_ahead(self, commit: str) -> None:
        if not with_markers(self._store, self.merge, commit):
            super().run_ahead(commit)

    def judge(self, commit: str, run_checks: bool = True) -> Proof:
        marked = with_markers(self._store, self.merge, commit)
        if not marked:
            return super().judge(commit, run_checks)
        some = tuple(Exhibit(path, remark="still has conflict markers") for path in marked[:MOST_SHOWN])
        return Proof("failing", broken=Exhibits(some, len(marked)))

    def _baseline(self, step: Step, start: str) -> Baseline:
        """A module that the base has renamed looks like one that this machine lacks, but both sides run without it."""
        baseline = super()._baseline(step, start)
        unrunnable = {each.key for each in baseline.before.red if baseline.gap(each)}
        if not unrunnable or self.failed_setup or unrunnable <= self._red_on_a_side([step]):
            return baseline
        log.debug("What cannot run on the merge runs on both of its sides, so the merge is at fault")
        return replace(baseline, gaps=_NoGaps(**vars(baseline.gaps)))

    def _from_checks(self, afters: list[ObservedRun], changes: list[FileChange], commit: str) -> Evidence:
        """What is red is set aside only if it was red on one of the two sides. Else the merge broke it."""
        evidence = super()._from_checks(afters, changes, commit)
        if evidence.already_failing:
            excused = self._red_on_a_side([baseline.step for baseline in self.baselines if baseline.before.red])
            evidence.broken += [each for each in evidence.already_failing if each.key not in excused]
            evidence.already_failing = [each for each in evidence.already_failing if each.key in excused]
        if self._origin != self.merge.commit:
            evidence.weakenings = [each for each in evidence.weakenings if not self._only_picks(each.path, commit)]
        return evidence

    def _red_on_a_side(self, steps: Sequence[Step]) -> set[str]:
        sides, red = {"on the branch": self.merge.head, "on the base": self.merge.commit}, set[str]()
        for step, when in product(steps, sides):
            red.update(each.key for each in self._runs.run(step, sides[when], when, self._runs.share(3)).red)
        return red

    def _only_picks(self, path: str, commit: str) -> bool:
        """Whether each line of the file is in git's merge. Taking the base's expectation bends no test."""
        merged, resolved = self._store.blobs([f"{self.merge.start}:{path}", f"{commit}:{path}"])
        in_conflict = any(conflict.path == path for conflict in self.merge.conflicts)
        return in_conflict and set((resolved or b"").splitlines()) <= set((merged or b"").splitlines())

    def _weakenings(self, changes: list[FileChange], commit: str) -> list[Weakening]:
        """What the result takes from either side, less what the other side's people took away themselves."""
        merge = self.merge
        if self._origin == merge.commit:
            return super()._weakenings(changes, commit)
        found = self._taken_from(merge.branch_side, merge.head, merge.commit, commit)
        found += self._taken_from(merge.base_side, merge.commit, merge.head, commit)
        return list({(each.path, _identity(each)): each for each in found}.values())

    def _taken_from(self, side: str, parent: str, other: str, commit: str) -> list[Weakening]:
        """A test that the other parent moved is twice in git's merge, so it must be missed from `parent` too."""
        lost = self._weakened_between(side, commit)
        if lost:
            real = set(map(_identity, self._weakened_between(parent, commit)))
            real -= set(map(_identity, self._weakened_between(self.merge.fork, other)))
            lost = [each for each in lost if _identity(each) in real]
        return lost + self._dropped_tests(side, commit)

    def _dropped_tests(self, side: str, commit: str) -> list[Weakening]:
        """Those that this side added. The usual rules could take the other side's new test for one of them, renamed."""
        from fixwright.verify.weakening.diff import Diff, finding

        diff = Diff(self._store.changes(side, commit), (), ())
        dropped = []
        for old, new in diff.successors.items():
            if new and new.name != old.name and new.body != old.body:
                at_first = self._store.read(self.merge.fork, old.source.path) or b""
                if old.name.encode() not in at_first:
                    dropped.append(finding(old.source, old.start, "deletes a test"))
        return dropped

    def _weakened_between(self, old: str, new: str) -> list[Weakening]:
        from fixwright.verify.weakening import weakenings

        scripts = [step.script for step in self._checks.steps]
        return list(weakenings(self._store.changes(old, new), scripts, self._store.entries(old).keys()))


def _identity(found: Weakening) -> tuple[str, str]:
    """With no path, since a side may have renamed the file."""
    return found.rule, found.text
