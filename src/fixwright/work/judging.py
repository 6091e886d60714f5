"""Which verifier judges a run, and the one for a merge."""

from collections.abc import Sequence

from fixwright.values.change import FileChange, Weakening
from fixwright.values.plan import AskedMerge, Plan
from fixwright.values.process import Ran, Step
from fixwright.values.proof import Exhibit, Exhibits, Proof
from fixwright.verify.observations import ObservedRun
from fixwright.verify.runs import CheckRuns
from fixwright.verify.verdict import Evidence
from fixwright.verify.verifier import Verifier
from fixwright.workspace.merging import with_markers

MOST_SHOWN = 20


class PlannedRuns(CheckRuns):
    """`setup` has the network, so the plan may give it another commit than the one that is judged."""

    setup_commit = ""

    def set_up(self, steps: Sequence[Step], commit: str) -> Ran:
        return super().set_up(steps, self.setup_commit or commit)


def verifier_for(plan: Plan, start: str, runs: PlannedRuns) -> Verifier:
    runs.setup_commit = plan.setup_commit
    if plan.asked_merge:
        return MergeVerifier(plan, plan.asked_merge, runs)
    return Verifier(plan, start if plan.origin == plan.start else plan.origin, runs)


def judge_moved(verifier: Verifier, plan: Plan, commit: str) -> Proof:
    if isinstance(verifier, MergeVerifier) and plan.asked_merge:
        verifier.merge = plan.asked_merge
    return verifier.judge_again(commit, plan.origin)


class MergeVerifier(Verifier):
    """Nothing runs with markers in it, so "before" is git's merge with the branch's side of each conflict."""

    def __init__(self, plan: Plan, merge: AskedMerge, runs: CheckRuns) -> None:
        super().__init__(plan, merge.origin, runs)
        self.merge = merge

    def begin(self, start: str) -> None:
        super().begin(self.merge.branch_side)

    def judge(self, commit: str, run_checks: bool = True) -> Proof:
        marked = with_markers(self._store, self.merge, commit)
        if not marked:
            return super().judge(commit, run_checks)
        some = tuple(Exhibit(path, remark="still has conflict markers") for path in marked[:MOST_SHOWN])
        return Proof("failing", broken=Exhibits(some, len(marked)))

    def _from_checks(self, afters: list[ObservedRun], changes: list[FileChange], commit: str) -> Evidence:
        """What is red is set aside only if it was red on one of the two sides. Else the merge broke it."""
        evidence = super()._from_checks(afters, changes, commit)
        if evidence.already_failing:
            excused = self._red_on(self.merge.head, "on the branch") | self._red_on(self.merge.commit, "on the base")
            evidence.broken += [each for each in evidence.already_failing if each.key not in excused]
            evidence.already_failing = [each for each in evidence.already_failing if each.key in excused]
        if self._origin != self.merge.commit:
            evidence.weakenings = [each for each in evidence.weakenings if not self._only_picks(each.path, commit)]
        return evidence

    def _red_on(self, commit: str, when: str) -> set[str]:
        steps = [baseline.step for baseline in self.baselines if baseline.before.red]
        return {each.key for step in steps for each in self._runs.run(step, commit, when, self._runs.share(3)).red}

    def _only_picks(self, path: str, commit: str) -> bool:
        """Whether each line of the file is in git's merge. Taking the base's expectation bends no test."""
        merged, resolved = self._store.blobs([f"{self.merge.start}:{path}", f"{commit}:{path}"])
        in_conflict = any(conflict.path == path for conflict in self.merge.conflicts)
        return in_conflict and set((resolved or b"").splitlines()) <= set((merged or b"").splitlines())

    def _weakenings(self, changes: list[FileChange], commit: str) -> list[Weakening]:
        """What the result takes from either side, less what the other side's people took away themselves."""
        merge, found = self.merge, []
        if self._origin == merge.commit:
            return super()._weakenings(changes, commit)
        for side, other in ((merge.branch_side, merge.commit), (merge.base_side, merge.head)):
            lost = self._weakened_between(side, commit)
            theirs = set(map(_identity, self._weakened_between(merge.fork, other))) if lost else set()
            found += [each for each in lost if _identity(each) not in theirs]
            found += self._dropped_tests(side, commit)
        return list({_identity(each): each for each in found}.values())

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


def _identity(found: Weakening) -> tuple[str, str, str]:
    return found.path, found.rule, found.text
