"""What the checks say before any edit, which may be that the model is not worth paying."""

from dataclasses import replace

from fixwright.settings.declaration import Settings
from fixwright.values.errors import Failure
from fixwright.values.task import Skip, Task
from fixwright.values.work import Place
from fixwright.verify.judge import Judge
from fixwright.work.bench import Bench
from fixwright.workspace.branches import digest


def reproduce(task: Task, place: Place, settings: Settings, bench: Bench) -> Task | Skip:
    judge = bench.judge
    judge.begin(bench.tree.start, task.source == "failure")
    if task.source == "failure" or (task.source == "terminal" and not (settings.prompt or settings.brief)):
        return _failure(task, place, judge, f"`{settings.trigger} fix` overrides this." * (task.source == "failure"))
    if settings.guard == "refactor":
        if not judge.plan.checks:
            raise Failure("A refactoring needs a check that passes before and after. Set `verify`.")
        if judge.obstacles or any(baseline.before.code != 0 for baseline in judge.baselines):
            return Skip(f"A refactoring needs a passing check. {' '.join(judge.obstacles) or 'Fix it first.'}")
    return task


def _failure(task: Task, place: Place, judge: Judge, override: str) -> Task | Skip:
    failed = [breakage.check for breakage in task.breakages] or list(judge.plan.checks)
    passing = [baseline.step.identity for baseline in judge.baselines if baseline.now.code == 0]
    if all(step and step.identity in passing for step in failed):
        if place.state.head and not place.own and any(baseline.before.code for baseline in judge.baselines):
            return Skip(f"The fix on `{place.state.branch}` already mends this failure.")
        flaky = ", so its failure is flaky or particular to that runner" * bool(override)
        return Skip(f"The check passes here with no change{flaky}. {override}".strip())
    if task.breakages:
        return task
    from fixwright.ecosystems.logs import excerpt, fingerprint

    failing = [baseline for baseline in judge.baselines if baseline.failing]
    if not failing:
        return Skip(f"The check cannot run here, and there is no log to work from. {' '.join(judge.obstacles)}")
    causes = {digest(b.step.script, fingerprint(excerpt([b.now.output.encode()]))) for b in failing}
    if causes <= set(place.state.declined) and not place.own:
        return Skip(f"A person closed the fix for this failure. {override}")
    return replace(task, failure_ids=(*task.failure_ids, *sorted(causes)))
