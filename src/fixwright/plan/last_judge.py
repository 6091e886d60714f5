"""Whether a green run of CI on our branch settles a verdict that we could not reach ourselves."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from fixwright.github import pulls
from fixwright.github.api import Api
from fixwright.values.change import FileChange
from fixwright.values.plan import PassedInCi, Plan, Skip
from fixwright.values.request import FAILED, TESTS_THE_BRANCH, Json
from fixwright.values.state import RedStep, State
from fixwright.workspace.remote import Remote

log = logging.getLogger(__name__)


def awaits_ci(state: State) -> bool:
    """One that CI has settled counts too, in case the pull request could not be rewritten that time."""
    proof = state.proof
    return bool(proof and state.red_steps and (proof.verdict == "unverified" or proof.passed_in_ci))


def judge(plan: Plan, api: Api, remote: Remote) -> PassedInCi | Skip:
    target, state, run = plan.target, plan.target.state, plan.job.payload["workflow_run"]
    if not (target.pull and state.proof) or target.start != plan.request.commit:
        return Skip("The run passed on a branch that has no open pull request of ours on its base.")
    if _path_of(run) not in {red.workflow for red in state.red_steps}:
        return Skip("The run passed, and is of another workflow than the one that failed.")
    doubt = _doubt_of_change(plan, remote) or _doubt_of_merges(plan, api, remote) or _doubt_of_runs(plan, api)
    if doubt:
        return Skip(f"The run passed, and settles no verdict. {doubt}")
    log.debug("Every step that had failed passes on %s, so the verdict is `fixed`", target.tip)
    proof = replace(state.proof, verdict="fixed", reason="", passed_in_ci=state.proof.passed_in_ci or run["html_url"])
    return PassedInCi(replace(plan, target=replace(target, state=replace(state, proof=proof))))


def _doubt_of_change(plan: Plan, remote: Remote) -> str | None:
    """People may have pushed to the branch since we judged it, so all of it is looked at again."""
    from fixwright.verify.undoing import undoing
    from fixwright.verify.weakening import weakenings

    state, tip, store = plan.target.state, plan.target.tip, remote.store
    origin = plan.as_reported(state).origin
    changes = store.changes(origin, tip)
    if not changes:
        return "The branch changes nothing, so the failure was luck."
    if plan.red_pull and undoing(store.changes(plan.their_origin, origin), partial(store.read, tip)):
        return f"The branch undoes pull request {plan.red_pull.number}."
    for change in changes:
        if change.path.startswith((".github/workflows/", ".github/actions/")):
            return f"The branch changes `{change.path}`, so the step may not be the same."
        if _alters_a_test(change):
            return f"The branch alters `{change.path}`, so the tests are not those that failed."
    for found in weakenings(changes, [step.script for step in state.checks], store.entries(origin).keys()):
        return f"The branch weakens the tests or the checks, in `{found.path}`."
    return None


def _alters_a_test(change: FileChange) -> bool:
    """CI does not say which tests passed, so each has to be as it was. Lines may be added."""
    from fixwright.ecosystems.languages import is_test
    from fixwright.verify.testfiles import touched_assertions

    if change.before is None:
        return False
    lines_after = iter((change.after or b"").splitlines())
    keeps_every_line = all(line in lines_after for line in change.before.splitlines())
    return (is_test(change.path) and not keeps_every_line) or bool(touched_assertions(change))


def _doubt_of_merges(plan: Plan, api: Api, remote: Remote) -> str | None:
    """A pull request's run tests a merge: both the one that failed and the one that passed."""
    state, tip, store = plan.target.state, plan.target.tip, remote.store
    base_tip = remote.branch_tip(state.base)
    for commit in {red.merged_with for red in state.red_steps if red.merged_with}:
        if not pulls.contains(api, tip, commit):
            return f"The failure was on a merge with {commit[:12]}, which the branch does not hold."
    for workflow in {red.workflow for red in state.red_steps if red.workflow}:
        if store.read(base_tip, workflow) != store.read(state.origin, workflow):
            return f"`{workflow}` has changed on `{state.base}`, so the step may not be the same."
    return None


def _doubt_of_runs(plan: Plan, api: Api) -> str | None:
    """Each step that failed has passed on the tip, and no run of its workflow has failed there."""
    red_steps, event = plan.target.state.red_steps, plan.job.payload["workflow_run"]
    if not all(red.workflow and red.step for red in red_steps):
        return "One of the failures is not that of a workflow's step."
    listed = api.pages("/actions/runs", "workflow_runs", head_sha=event["head_sha"])
    waiting = set(red_steps)
    for run in ({event["id"]: event} | {run["id"]: run for run in listed}).values():
        wanted = [red for red in red_steps if red.workflow == _path_of(run)]
        if wanted and run.get("event") in TESTS_THE_BRANCH and run.get("head_branch") == event["head_branch"]:
            jobs = list(api.pages(f"/actions/runs/{run['id']}/jobs", "jobs"))
            if failure := _failure_in(run, jobs, wanted, api):
                return failure
            if run.get("conclusion") == "success":
                waiting -= {red for red in wanted if _conclusions(red, jobs) == {"success"}}
    return next((f"`{red.step}` of `{red.job}` has not passed on this commit." for red in waiting), None)


def _failure_in(run: Json, jobs: Sequence[Json], wanted: Sequence[RedStep], api: Api) -> str | None:
    for job in jobs:
        if job["conclusion"] in FAILED:
            return f"The job `{job['name']}` fails on this commit."
    for attempt in range(1, run.get("run_attempt") or 1):
        earlier = list(api.pages(f"/actions/runs/{run['id']}/attempts/{attempt}/jobs", "jobs"))
        for red in wanted:
            if _conclusions(red, earlier).intersection(FAILED):
                return f"`{red.step}` passed only when it was run again."
    return None


def _conclusions(red: RedStep, jobs: Sequence[Json]) -> set[str]:
    steps = (step for job in jobs if job["name"] == red.job for step in job.get("steps") or ())
    return {step["conclusion"] for step in steps if step["name"] == red.step}


def _path_of(run: Json) -> str:
    return str(run.get("path") or "").partition("@")[0]
