"""A secret that a workflow puts into an input does its work, and is kept nowhere."""

import json
from pathlib import Path

import pytest

from fixwright.record.formats import from_json, to_json
from fixwright.values.checks import Checks
from fixwright.values.plan import Plan
from fixwright.values.process import Step
from fixwright.values.result import Result
from rig.claude import create
from rig.people import play, propose
from rig.remote import git
from rig.world import CHECK, FIX

OURS = ".github/workflows/claude.yml"
SECRET = "tr0ub4dor-and-3"


def job_with(inputs, env=""):
    step = f"      - uses: acme/fixwright@v1\n        with: {json.dumps(inputs)}\n"
    return f"jobs:\n  claude:\n    env: {{{env}}}\n    steps:\n{step}"


def script(value):
    """It passes only with the real value, which it also prints."""
    return f"echo '{value}'; test $(printf %s '{value}' | wc -c) = $(cat length) && {CHECK}"


def everywhere(world, job):
    objects = git(world.remote.path, "cat-file", "--batch-all-objects", "--batch").decode(errors="replace")
    calls = [call.body.decode() for call in world.github.calls]
    return "\n".join([job.log, job.summary, Path(job["record"]).read_text(), world.claude.sent, objects, *calls])


ROUTES = {
    "directly": {OURS: job_with({"verify": script("${{ secrets.PASS }}")})},
    "through env": {OURS: job_with({"verify": script("${{ env.PASS }}")}, "PASS: '${{ secrets.PASS }}'")},
    "through a reusable workflow": {
        OURS: "jobs:\n  call:\n    uses: ./.github/workflows/bot.yml\n    secrets: inherit\n",
        ".github/workflows/bot.yml": job_with({"verify": script("${{ secrets.PASS }}")}),
    },
    "through a local action": {
        OURS: job_with({"pass": "${{ secrets.PASS }}"}).replace("acme/fixwright@v1", "./bot"),
        "bot/action.yml": "runs:\n  steps:\n    - uses: acme/fixwright@v1\n      with: "
        + json.dumps({"verify": script("${{ inputs.pass }}")}),
    },
}


@pytest.mark.parametrize(("route", "secret"), [*((route, SECRET) for route in ROUTES), ("directly", "zq~jx")])
def test_the_check_gets_the_secret_and_nothing_else_does(world, route, secret):
    world.remote.commit("main", ROUTES[route] | {"length": str(len(secret))})
    job = play(world, world.comment(), FIX, verify=script(secret), env={"RUNNER_DEBUG": "1"})
    assert job["verdict"] == "fixed" and secret not in everywhere(world, job)


def test_a_secret_that_holds_the_text_after_it_is_hidden_whole(world):
    template = {"prompt": "Log in with ${{ secrets.PASS }} ${{ vars.HOST }} first."}
    world.remote.commit("main", {OURS: job_with(template)})
    job = play(world, world.comment(), FIX, prompt="Log in with open sesame-seed db.test first.")
    assert job["outcome"] == "opened" and "sesame" not in everywhere(world, job)


@pytest.mark.parametrize(("inputs", "verdict"), [({}, "unverified"), ({"verify": script(SECRET)}, "fixed")])
def test_a_later_run_needs_the_secret_from_its_own_workflow(world, inputs, verdict):
    world.remote.commit("main", ROUTES["directly"] | {"length": str(len(SECRET))})
    play(world, world.comment(), FIX, verify=script(SECRET))
    job = play(world, world.comment(), create("later.txt", "x\n"), **inputs)
    assert (job["outcome"], job["verdict"]) == ("updated", verdict) and SECRET not in everywhere(world, job)


def test_a_secret_cannot_name_what_github_shows(world):
    world.remote.commit("main", {OURS: job_with({"labels": "${{ secrets.PASS }}"})})
    job = play(world, world.comment(), FIX, labels=SECRET)
    assert job["outcome"] == "failed" and "`vars`" in job["reason"] and not world.claude.requests


def logged(job, kind):
    text = job.log.partition(f"pipeline: {kind.__name__}: ")[2]
    return json.JSONDecoder().raw_decode(text)[0]


def test_the_debug_log_holds_a_plan_and_a_result_that_can_be_read_back(world):
    propose(world, {"feature.txt": "x\n"})
    job = play(world, world.failed_run("feature"), FIX, env={"RUNNER_DEBUG": "1"})
    plan, result = (from_json(kind, json.dumps(logged(job, kind))) for kind in (Plan, Result))
    assert [json.loads(to_json(plan)), json.loads(to_json(result))] == [logged(job, Plan), logged(job, Result)]
    assert not plan.job.payload and plan.request.failures[0].check in plan.checks.steps
    assert result.tree == world.remote.git("rev-parse", f"{world.head}^{{tree}}")
    assert "starts afresh" in job.log


def test_checks_from_ci_can_be_read_back():
    step = Step("pytest", env={"TZ": "UTC"})
    checks = Checks((step,), from_ci=frozenset({step.identity}))
    assert from_json(Checks, to_json(checks)) == checks


def test_there_is_no_debug_log_unless_it_is_asked_for(world):
    assert "debug " not in play(world, world.comment(), FIX).log
