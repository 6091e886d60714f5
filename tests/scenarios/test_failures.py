"""A failing check starts a run, unless that would be money wasted."""

import time

import pytest

from rig.claude import Turn, create
from rig.markdown import shown
from rig.world import CHECK, FAILURE, FIX, FIXED, SHOP

CI = ".github/workflows/ci.yml"


def failed(world, *turns, inputs=None, **run):
    world.claude.script(*turns)
    return world.run(world.failed_run(**run), **(inputs or {}))


def test_the_failed_step_runs_with_its_own_folder_environment_and_setup(world):
    steps = (
        "      - run: mkdir -p node_modules && touch node_modules/dep && echo npm install\n"
        "      - name: Test\n        working-directory: sub\n        env: {WORD: kept}\n"
        f'        run: test "$WORD" = kept && cd .. && {CHECK}\n'
    )
    world.remote.commit("main", {CI: SHOP[CI].partition("      - uses")[0] + steps, "sub/keep": ""})
    job = failed(world, FIX)
    assert (job["verdict"], job["branch"]) == ("fixed", "fixwright/ci-main") and "/actions/runs/" in world.pull["body"]


def test_a_follow_up_is_held_to_the_step_that_failed(world):
    failed(world, create("try.txt", "x\n"))
    world.claude.script(FIX)
    assert world.run(world.comment(on=8))["verdict"] == "fixed" and not world.pull["draft"]


def test_a_matrix_that_fails_alike_is_shown_once(world):
    event = world.failed_run(output=FAILURE + "ValueError: needle\n")
    (key,) = world.github.jobs
    for leg in range(1, 131):
        world.github.jobs[key + leg * 1000] = {**world.github.jobs[key], "id": key + leg * 1000}
        world.github.logs[key + leg * 1000] = world.github.logs[key]
    world.run(event)
    assert world.claude.first.count("ValueError: needle") == 1 and "130 more" in world.claude.first


def test_a_prompt_does_not_make_a_green_run_worth_paying_for(world):
    assert failed(world, conclusion="success", inputs={"prompt": "Keep it small."})["outcome"] == "skipped"


def test_its_own_workflow_is_never_fixed(world):
    event = world.failed_run()
    event.payload["workflow_run"]["path"] = ".github/workflows/claude.yml"
    assert "own workflow" in world.run(event)["reason"]


def test_it_hands_over_once(world):
    failed(world, create("try.txt", "x\n"), inputs={"max_attempts": 1})
    for _ in range(2):
        job = failed(world, FIX, branch="fixwright/ci-main", by="github-actions[bot]", inputs={"max_attempts": 1})
    assert "max_attempts" in job["reason"] and len(world.replies_on(8)) == 1


def test_a_closed_fix_stays_closed_but_another_failure_is_taken_up(world):
    failed(world, FIX)
    world.github.issues[8]["state"] = "closed"
    world.remote.commit("main", {"later.txt": "x\n"})
    assert "closed" in failed(world, FIX)["reason"]
    assert failed(world, FIX, output="FAIL: test_other\nKeyError: 'price'\n")["outcome"] == "opened"


def test_a_failure_that_the_model_left_alone_is_not_paid_for_again(world):
    assert failed(world)["outcome"] == "unchanged"
    assert failed(world)["outcome"] == "skipped" and not world.claude.requests


def test_the_days_budget_is_shared_between_branches(world):
    outcomes, spent = [], 0
    for number in range(3):
        world.remote.commit(f"b{number}", {"x.txt": str(number)})
        job = failed(world, Turn([FIX], output_tokens=9000), branch=f"b{number}", inputs={"max_daily_cost_usd": 0.4})
        outcomes.append(job["outcome"])
        spent += float(job["cost_usd"])
    assert outcomes == ["opened", "opened", "skipped"] and "max_daily_cost_usd" in job["reason"] and spent <= 0.4
    stored = world.remote.read("refs/fixwright/state/_spend", "state.json").decode()
    assert time.strftime("%Y-%m-%d", time.gmtime()) in stored


def test_a_flaky_step_is_skipped_and_a_command_overrides(world):
    world.remote.commit("feature", {"cart.py": FIXED})
    theirs = world.github.add_pull("feature")
    assert "/claude fix" in failed(world, branch="feature")["reason"]
    world.claude.script(create("a.txt", "x\n"))
    assert world.run(world.comment(on=theirs["number"]))["verdict"] == "passing"


def test_a_uses_step_is_fixed_from_its_log_and_verify_does_not_stand_in(world):
    world.remote.commit("main", {CI: SHOP[CI].replace(f"run: {CHECK}", "uses: acme/lint@v1")})
    assert failed(world, FIX, inputs={"verify": CHECK})["verdict"] == "unverified"
    assert "acme/lint" in shown(world.pull["body"])


@pytest.mark.parametrize("name", ["status", "check_suite"])
@pytest.mark.parametrize("tip", [True, False])
def test_another_system_is_trusted_only_on_a_branchs_tip(world, name, tip):
    sha = world.remote.branches["main"]
    check = world.add_check(sha, "build", "failure", "circleci", summary="error: needle")
    if not tip:
        world.remote.commit("main", {"later.txt": "x\n"})
    status = {"state": "failure", "sha": sha, "context": "ci", "description": "needle"}
    parts = {**status, "branches": [{"name": "main", "commit": {"sha": sha}}]}
    if name == "check_suite":
        parts = {"check_suite": {**check["check_suite"], "conclusion": "failure", "app": check["app"]}}
    world.claude.script(FIX)
    job = world.run(world.event(name, "circleci[bot]", **parts), verify=CHECK)
    assert (job["outcome"], job["verdict"]) == (("opened", "fixed") if tip else ("skipped", ""))
    assert ("needle" in world.claude.sent) == tip


def test_a_step_does_not_answer_its_own_push(world):
    world.remote.commit("feature", {"a.txt": "x\n"})
    for outcome in ("updated", "skipped"):
        world.claude.script(create(f"{outcome}.txt", "x\n"))
        assert world.run(world.push("feature"), prompt="Add a file.", publish="commit")["outcome"] == outcome
