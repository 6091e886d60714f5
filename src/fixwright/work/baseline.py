"""What the checks say before any edit, which may be that the model is not worth paying."""

from dataclasses import replace

from fixwright.tasks import task_of
from fixwright.values.errors import Failure
from fixwright.values.plan import Plan, Skip
from fixwright.verify.verifier import Verifier
from fixwright.workspace.branches import digest


def comes_before_the_model(plan: Plan) -> bool:
    """Whether the checks may show that no model is needed. Else they run beside it."""
    if plan.request.failures or plan.asked_merge or not (plan.checks.steps or plan.checks.setup):
        return True
    return _is_about_a_red_check(plan) or task_of(plan.settings).needs_passing_check


def _is_about_a_red_check(plan: Plan) -> bool:
    request, settings = plan.request, plan.settings
    return request.source == "failure" or (request.source == "terminal" and not (settings.prompt or settings.brief))


def worth_paying_for(plan: Plan, verifier: Verifier) -> Plan | Skip:
    if _is_about_a_red_check(plan):
        return _not_reproduced(plan, verifier) or _with_causes(plan, verifier)
    if task_of(plan.settings).needs_passing_check:
        if not plan.checks.steps:
            raise Failure("A refactoring needs a check that passes before and after. Set `verify`.")
        if verifier.obstacles or not all(baseline.passed_at_origin for baseline in verifier.baselines):
            return Skip(f"A refactoring needs a passing check. {' '.join(verifier.obstacles) or 'Fix it first.'}")
    return plan


def _not_reproduced(plan: Plan, verifier: Verifier) -> Skip | None:
    target = plan.target
    failed = [failure.check for failure in plan.request.failures] or list(plan.checks.steps)
    passing = [baseline.step.identity for baseline in verifier.baselines if baseline.passes]
    if not all(step and step.identity in passing for step in failed):
        return None
    if target.state.head and not target.own and not all(baseline.passed_at_origin for baseline in verifier.baselines):
        return Skip(f"The fix on `{target.state.branch}` already mends this failure.")
    if plan.request.source == "terminal":
        return Skip("The check passes here with no change.")
    flaky = "The check passes here with no change, so its failure is flaky or particular to that runner."
    failed_in_ci = bool(plan.request.failures)  # a step with only `verify` may run when nothing has failed
    return Skip(f"{flaky} {_override(plan)}", unfixed=failed_in_ci, flaky=failed_in_ci)


def _with_causes(plan: Plan, verifier: Verifier) -> Plan | Skip:
    """With no CI log, the check's own output is what a later job knows the failure by."""
    request = plan.request
    if request.failures:
        return plan
    from fixwright.ecosystems.logs import excerpt, fingerprint

    failing = [baseline for baseline in verifier.baselines if baseline.failing]
    if not failing:
        return Skip(f"The check cannot run here, and there is no log to work from. {' '.join(verifier.obstacles)}")
    causes = {digest(red.step.script, fingerprint(excerpt([red.output.encode()]))) for red in failing}
    if causes <= set(plan.target.state.declined) and not plan.target.own:
        return Skip(f"A person closed the fix for this failure. {_override(plan)}")
    return replace(plan, request=replace(request, failure_ids=(*request.failure_ids, *sorted(causes))))


def _override(plan: Plan) -> str:
    return f"`{plan.settings.trigger} fix` overrides this."
