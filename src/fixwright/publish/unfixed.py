"""Telling a red pull request, once, why its failure was not fixed, and running a flaky one again."""

import logging

from fixwright.github import comments, pulls
from fixwright.github.api import Api, ApiError
from fixwright.text.plain import clip, one_line
from fixwright.text.writing import code, link, sentence
from fixwright.values.plan import Plan, Skip
from fixwright.values.request import Json
from fixwright.values.result import Outcome
from fixwright.workspace.branches import digest

log = logging.getLogger(__name__)
PASSES_HERE = "The same check passes here with no change, so its failure is flaky or particular to that runner."


def explain_skip(skip: Skip, plan: Plan, api: Api) -> None:
    _explain(PASSES_HERE if skip.flaky else sentence(skip.reason), plan, api, skip.flaky)


def explain_outcome(outcome: Outcome, plan: Plan, api: Api) -> None:
    _explain(outcome.reply, plan, api, flaky=False)


def _explain(cause: str, plan: Plan, api: Api, flaky: bool) -> None:
    """The same steps have one comment, which a later run of them rewrites. Nothing here can fail the job."""
    try:
        number = _pull_number(plan, api)
        if not number:
            log.debug("The failure has no pull request to be explained on")
            return
        name = f"unfixed {digest(sorted({failure.step_id for failure in plan.request.failures}))}"
        old, opening = comments.named(api, number, name, plan.job.app_token), _opening(plan)
        if flaky and old and opening in old["body"]:
            log.debug("Pull request %d has been told of this run already", number)
            return
        remedy = f"Comment {code(f'{plan.settings.trigger} fix')}, with a hint if you have one, or push a fix yourself."
        parts = [opening, clip(cause, comments.LONGEST - 10_000)]
        if flaky:
            parts.append(f"{_run_again(plan, api)} If it keeps failing: {remedy}")
        else:
            parts.append(remedy)
        text = "\n\n".join([*parts, f"<sub>{link('Run', plan.job.run_url)}</sub>"])
        if old:
            api.send("PATCH", f"/issues/comments/{old['id']}", {"body": comments.marker(name) + text})
        else:
            comments.post(api, number, text, name)
    except ApiError as error:
        log.debug("The pull request could not be told: %s", error)


def _pull_number(plan: Plan, api: Api) -> int | None:
    target, request = plan.target, plan.request
    if target.mode == "none":
        return None
    if target.own and target.pull:
        return target.pull.number
    pull = plan.red_pull or pulls.of_branch(api, request.base, request.their_pull, plan.default_branch)
    return pull.number if pull else None


def _opening(plan: Plan) -> str:
    links = dict.fromkeys(link(one_line(failure.name, 100), failure.url) for failure in plan.request.failures[:5])
    return f"No fix was made for {', '.join(links) or 'the failing check'}."


def _run_again(plan: Plan, api: Api) -> str:
    """What was done about it, or what a person can do."""
    run = plan.job.payload.get("workflow_run")
    if objection := _objection_to_running_again(plan, run):
        log.debug("The failed jobs are not run again: %s", objection)
        return objection
    assert run
    try:
        api.send_once("POST", f"/actions/runs/{run['id']}/rerun-failed-jobs", {})
    except ApiError as error:
        log.debug("The failed jobs could not be run again: %s", error)
        permission = " With `actions: write`, this job would do that itself." if error.status == 403 else ""
        return f"Run the failed jobs again.{permission}"
    return "The failed jobs have been started again, once."


def _objection_to_running_again(plan: Plan, run: Json | None) -> str | None:
    if not run or run.get("event") != "pull_request":
        return "Run it again."
    if run.get("run_attempt", 1) > 1:
        return "It has been run more than once already."
    if any(failure.leads_to_publishing for failure in plan.request.failures):
        return "It was not run again, since it goes on to publish or deploy something: that is for a person to start."
    return None
