"""The reasons for not paying, from what GitHub holds and from what has been done about this problem before."""

from dataclasses import replace

from fixwright.github.api import Api
from fixwright.text.plain import count
from fixwright.values.checks import is_a_check
from fixwright.values.plan import Plan, Skip
from fixwright.values.request import Request
from fixwright.values.settings import Settings
from fixwright.workspace import states
from fixwright.workspace.branches import MERGE_QUEUE, digest
from fixwright.workspace.remote import Remote


def out_of_date(request: Request, settings: Settings, remote: Remote) -> Skip | None:
    """Whether the branch of the event is still one to work on."""
    if request.source == "terminal":
        return None
    if request.base.startswith(MERGE_QUEUE) and (request.source == "failure" or settings.publish != "none"):
        return Skip(
            "The event is on a merge queue's temporary branch, which also holds other people's pull requests. "
            f"Update the pull request from its base, and comment `{settings.trigger} fix` there if it fails."
        )
    tip = remote.branch_tip(request.base)
    if request.source == "failure" and request.commit not in ("", tip):
        return Skip(f"The commit that failed is not the tip of `{request.base}`.")
    names_a_branch = request.commit or (request.thread and request.thread.is_pull)
    if names_a_branch and not tip and not states.of_our_branch(remote, request.base):
        return Skip(f"The branch `{request.base}` no longer exists.")
    return None


def triage(plan: Plan, api: Api, remote: Remote) -> Plan | Skip:
    """The plan with the CI failures that it is to mend, if it is worth paying for."""
    request = plan.request
    if request.fork:  # its CI ran its own workflow files, so no step of that is taken for a check
        return plan
    if request.source == "step":
        return _reason_to_skip_step(plan) or plan
    if request.source == "failure":
        return _with_failures_of_event(plan, api, remote)
    if plan.settings.task in ("fix", "ask") and (
        request.is_command_on_pull or (request.commanded_on and plan.target.pull)
    ):
        return _with_failures_of_pull(plan, api, remote)
    return plan


def _reason_to_skip_step(plan: Plan) -> Skip | None:
    target, settings = plan.target, plan.settings
    if target.own:
        return Skip("The event is on this bot's own branch or commit.")
    same_input = target.closed_at == target.start and not (settings.refresh or settings.include_changes)
    if plan.job.event == "schedule" and same_input:
        return Skip(f"A person closed this task's last pull request, and `{target.state.base}` has not changed since.")
    return None


def _with_failures_of_pull(plan: Plan, api: Api, remote: Remote) -> Plan:
    from fixwright.ci.failures import FailureReader

    commits = [plan.target.public]
    if plan.request.is_command_on_pull and not plan.target.own:
        commits.append(remote.branch_tip(plan.request.base))
    failures = FailureReader(plan.job, api, remote).of_commits(commits)
    ids = tuple(name for failure in failures for name in (failure.step_id, failure.cause_id))
    return replace(plan, request=replace(plan.request, failures=failures, failure_ids=ids))


def _with_failures_of_event(plan: Plan, api: Api, remote: Remote) -> Plan | Skip:
    from fixwright.ci.failures import FailureReader

    target, settings = plan.target, plan.settings
    if target.own and target.mode == "pull-request" and not target.pull:
        return Skip("The failure is on a branch of ours that has no open pull request.")
    if target.conflicted:
        return Skip(f"The open fix conflicts with `{target.state.base}`. Resolve or close it.", unfixed=True)
    failures = FailureReader(plan.job, api, remote).of_event()
    if not failures and (plan.job.event in ("workflow_run", "check_suite") or not is_a_check(settings.verify)):
        return Skip("No job of the run failed, so there is nothing to fix.")
    steps = {failure.step_id for failure in failures} or {digest(settings.verify)}
    causes = {failure.cause_id for failure in failures}
    on_this_commit = {digest(step, plan.request.commit) for step in steps}
    if skip := _dealt_with(plan, steps, causes, on_this_commit) or _out_of_attempts(plan):
        return skip
    ids = tuple(sorted(steps | causes | on_this_commit))
    return replace(plan, request=replace(plan.request, failures=failures, failure_ids=ids))


def _dealt_with(plan: Plan, steps: set[str], causes: set[str], on_this_commit: set[str]) -> Skip | None:
    target, state = plan.target, plan.target.state
    override = f"`{plan.settings.trigger} fix` overrides this."
    if target.own:
        return None
    if target.pull and steps <= set(state.failures):
        return Skip(f"A fix for this failure is already open: {target.pull.url}")
    if on_this_commit <= set(state.declined) or (causes and causes <= set(state.declined)):
        return Skip(f"A person closed the fix for this failure. {override}")
    if not state.head and on_this_commit <= set(state.failures):
        return Skip(f"An earlier run found nothing to change for this failure. {override}")
    return None


def _out_of_attempts(plan: Plan) -> Skip | None:
    target, state = plan.target, plan.target.state
    is_another_failure = target.pull and not target.own
    if state.attempts < plan.settings.max_attempts or is_another_failure:
        return None
    reason = f"This failure has had {count(state.attempts, 'attempt')}, which is `max_attempts`."
    return Skip(reason, hand_over=target.own and not state.handed_over, unfixed=not target.own)
