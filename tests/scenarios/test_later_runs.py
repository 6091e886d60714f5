"""What one job leaves for the next: its task, its check, its claim on a failure, and its unfinished delivery."""

import json
import signal
import threading
import time

import pytest

from rig.claude import Turn, bash, create, insert, replace, view
from rig.github import Fault
from rig.world import CHECK, FAILURE, FIX, FIXED, SHOP

CI = ".github/workflows/ci.yml"
HEAD = SHOP[CI].partition("      - name: Test")[0]
TWO_JOBS = SHOP[CI] + "  web:\n    steps:\n      - name: Test\n        run: test -f web.txt\n"
FORMATTER = "sed -i 's/ *$//' cart.py && git diff --exit-code"
LATER = create("later.txt", "x\n")
CODE = "def work():\n    return 1\n"
README = replace("README.md", "Adds up a basket.", "Adds up a basket with `total`.")


def doc(p):
    return insert(p, 1, '    """Do the work."""\n')


def fix(world, *turns, on=None, body="/claude fix", **inputs):
    world.claude.script(*turns)
    return world.run(world.comment(body, on=on), **inputs)


def go(world, event, *turns, **inputs):
    world.claude.script(*turns)
    return world.run(event, **inputs)


def docs(world, *turns, **inputs):
    return go(world, world.schedule(), *turns, task="docs", **inputs)


def last_job(world):
    return world.github.jobs[max(world.github.jobs)]


def steps(world, *rows):
    last_job(world)["steps"] = [
        {"name": n, "number": k, "status": "completed", "conclusion": c}
        for k, (n, c) in enumerate([("Set up job", "success"), ("Run actions/checkout@v7", "success"), *rows], 1)
    ]


@pytest.mark.parametrize("kind", ["docs", "failure"])
def test_rerun_opens_the_pull_request_that_could_not_be_opened(world, kind):
    run = (lambda: docs(world, README)) if kind == "docs" else (lambda: go(world, world.failed_run(), FIX))
    world.github.faults.append(
        Fault("POST", "/pulls$", 403, "GitHub Actions is not permitted to create or approve pull requests.")
    )
    assert run()["outcome"] == "failed"
    world.github.faults.clear()
    job = run()
    assert len(world.pulls) == 1, (job["outcome"], job["reason"])


def test_follow_up_keeps_the_first_runs_verify(world):
    assert (
        go(world, world.push(), create("try.txt", "x\n"), verify=CHECK)["verdict"] == "failing" and world.pull["draft"]
    )
    job = fix(world, LATER, on=8)
    assert (job["verdict"], world.pull["draft"]) == ("failing", True)


def test_go_on_at_our_pull_request_shows_the_issue(world):
    fix(world, LATER, max_turns=1, body="/claude fix and mind the needle-wish")
    fix(world, FIX, on=8)
    assert ("leaves out the first price" in world.claude.first, "needle-wish" in world.claude.first) == (True, True)


def test_go_on_at_a_steps_draft_shows_its_prompt(world):
    go(world, world.schedule(), LATER, prompt="Do three things.\nSecond is needle-two.", max_turns=1)
    fix(world, FIX, on=8)
    assert "needle-two" in world.claude.first


def test_ci_failure_on_the_docs_branch_cannot_change_code(world):
    docs(world, README)
    go(world, world.failed_run("fixwright/docs", by="github-actions[bot]"), FIX)
    assert world.remote.changed(world.head) == {"README.md"}


def test_second_command_on_their_pull_sees_their_new_commit_and_its_failure(world):
    world.remote.commit("feature", {"a.txt": "x\n"})
    n = world.github.add_pull("feature")["number"]
    fix(world, LATER, on=n)
    world.remote.commit("feature", {"new.py": "x = 1\n"})
    world.failed_run("feature", output=FAILURE + "ValueError: needle-4410\n")
    fix(world, view("new.py"), on=n)
    assert (world.claude.results[0][0], "needle-4410" in world.claude.sent) == (False, True)


def test_two_failed_steps_of_one_job_are_both_checked(world):
    world.remote.commit(
        "main", {CI: SHOP[CI] + "      - name: Lint\n        if: always()\n        run: test -f web.txt\n"}
    )
    event = world.failed_run()
    steps(world, ("Test", "failure"), ("Lint", "failure"))
    assert go(world, event, FIX)["verdict"] != "fixed"


def test_two_jobs_with_expired_logs_are_both_checked(world):
    world.remote.commit("main", {CI: TWO_JOBS})
    event = world.failed_run()
    j = last_job(world)
    world.github.jobs[9999] = {**j, "id": 9999, "name": "web"}
    world.github.logs.clear()
    assert go(world, event, FIX)["verdict"] == "failing"


def test_another_job_with_the_same_step_name_is_another_failure(world):
    world.remote.commit("main", {CI: TWO_JOBS, "web.txt": "x"})
    go(world, world.failed_run(), FIX)
    world.remote.commit("main", {"web.txt": None})
    event = world.failed_run(output="Error: web.txt is missing", command="test -f web.txt")
    last_job(world)["name"] = "web"
    job = go(world, event, create("web.txt", "x"))
    assert job["outcome"] != "skipped", job["reason"]


def test_attempts_are_per_failure(world):
    world.remote.commit("main", {CI: SHOP[CI] + "      - name: Lint\n        run: test -f web.txt\n"})
    go(world, world.failed_run(), FIX, max_attempts=1)
    world.remote.commit("main", {"cart.py": FIXED})
    event = world.failed_run(output="no web")
    steps(world, ("Test", "success"), ("Lint", "failure"))
    job = go(world, event, create("web.txt", "x"), max_attempts=1)
    assert job["outcome"] != "skipped", job["reason"]


def test_one_red_pull_gets_one_fix_failure_then_command(world):
    world.remote.commit("feature", {"a.txt": "x\n"})
    n = world.github.add_pull("feature")["number"]
    go(world, world.failed_run("feature"), FIX)
    fix(world, FIX, on=n)
    assert len(world.pulls) == 1


def test_one_red_pull_gets_one_fix_command_then_failure(world):
    world.remote.commit("feature", {"a.txt": "x\n"})
    n = world.github.add_pull("feature")["number"]
    event = world.failed_run("feature")
    assert fix(world, FIX, on=n)["verdict"] == "fixed"
    assert go(world, event, FIX)["outcome"] == "skipped"


def test_closed_fix_of_a_failure_step_stays_closed(world):
    go(world, world.push(), FIX, verify=CHECK)
    world.github.issues[8]["state"] = "closed"
    world.remote.commit("main", {"other.txt": "x\n"})
    assert go(world, world.push(), FIX, verify=CHECK)["outcome"] == "skipped"


def test_format_then_diff_in_two_steps_is_not_flaky(world):
    world.remote.commit(
        "main",
        {
            "cart.py": FIXED.replace(b"\n", b"  \n"),
            CI: HEAD
            + "      - name: Format\n        run: sed -i 's/ *$//' cart.py\n"
            + "      - name: Test\n        run: git diff --exit-code\n",
        },
    )
    event = world.failed_run(command="git diff --exit-code", output="-def total(prices):  ")
    steps(world, ("Format", "success"), ("Test", "failure"))
    job = go(world, event)
    assert job["outcome"] == "opened", job["reason"]


def test_a_review_is_not_dropped_for_a_formatters_fix(world):
    world.remote.commit("feature", {"cart.py": FIXED.replace(b"\n", b"  \n"), CI: SHOP[CI].replace(CHECK, FORMATTER)})
    theirs = world.github.add_pull("feature")
    world.failed_run("feature", command=FORMATTER, output="-def")
    world.github.add_review_comment(8, "needle-wish", "owner", path="cart.py", line=1, pull_request_review_id=50)
    review = {"id": 50, "body": "/claude fix", "user": world.github.user("owner")}
    go(
        world,
        world.event("pull_request_review", "owner", action="submitted", review=review, pull_request=theirs),
        LATER,
    )
    assert "needle-wish" in world.claude.sent


def test_a_nearly_spent_day_is_a_skip(world):
    out = "".join(
        f'FAIL: test_{n}\n  File "test_cart.py", line {n}\nAssertionError: {n} != 5 {f"abc{n} " * 10}\n'
        for n in range(200)
    )
    job = go(world, world.failed_run(output=out), FIX, max_daily_cost_usd=0.06)
    assert job["outcome"] == "skipped" and "max_daily_cost_usd" in job["reason"] and not world.claude.requests


def test_a_cancelled_failure_run_gives_back_its_reservation(world):
    def end(p):
        while not world.claude.results:
            time.sleep(0.05)
        time.sleep(0.5)
        p.send_signal(signal.SIGINT)

    world.claude.script(FIX, bash("sleep 60"))
    job = world.run(world.failed_run(), during=end)
    assert json.loads(world.remote.read("refs/fixwright/state/_spend", "state.json"))["usd"] < 2, job["cost_usd"]


def test_commit_mode_when_their_branch_is_merged_during_the_run(world):
    world.remote.commit("feature", {"a.txt": "x\n"})
    n = world.github.add_pull("feature")["number"]
    job = fix(world, Turn([FIX], before=lambda: world.github.merge(n)), on=n, body="/claude fix --commit")
    assert job["branch"], job["reason"]


def test_commit_mode_on_a_protected_branch(world):
    world.remote.commit("feature", {"a.txt": "x\n"})
    n = world.github.add_pull("feature")["number"]
    (world.remote.path / "hooks/pre-receive").write_text(
        '#!/bin/sh\nif grep -q refs/heads/feature; then echo "GH006: Protected branch update failed" >&2; exit 1; fi\n'
    )
    job = fix(world, FIX, on=n, body="/claude fix --commit")
    assert job["branch"], job["reason"]


def test_follow_up_pushes_while_the_api_is_down(world):
    fix(world, LATER)
    job = fix(world, Turn([FIX], before=lambda: world.github.faults.append(Fault("GET", "/pulls$", 500))))
    assert world.remote.read("fixwright/issue-7", "cart.py") == FIXED, job["reason"]


def test_a_signal_during_delivery_still_pushes(world):
    fix(world, LATER)
    route, hit = world.github._route, threading.Event()

    def slow(r):
        if r.method == "GET" and r.path.endswith("/pulls/8") and len(world.claude.requests) >= 2 and not hit.is_set():
            hit.set()
            time.sleep(2)
        return route(r)

    world.github._route = slow
    world.claude.script(FIX)
    job = world.run(world.comment(), during=lambda p: (hit.wait(40), p.send_signal(signal.SIGINT)))
    assert hit.is_set() and world.remote.read("fixwright/issue-7", "cart.py") == FIXED, job.outputs


def test_a_signature_that_goes_wrong_again_is_found_again(world):
    src = 'def ship({}):\n    """Ship.\n\n    Args:\n        {}: In grams.\n    """\n'
    world.remote.commit("main", {"z.py": src.format("weight", "mass")})
    docs(world, replace("z.py", "mass", "weight"))
    world.github.merge(8)
    world.remote.commit("main", {"z.py": src.format("grams", "weight")})
    docs(world)
    assert "- z.py:1" in world.claude.first or "- z.py:5" in world.claude.first, world.claude.first[-900:]


def test_work_never_proposed_survives_a_close(world):
    docs(world, README)
    world.remote.commit("main", {"ship.py": CODE})
    docs(world, Turn(fault=400))
    world.github.issues[8]["state"] = "closed"
    job = docs(world, doc("ship.py"))
    assert job["outcome"] == "opened", job["reason"]


def test_failure_fix_closed_during_a_run_is_not_reopened(world):
    go(world, world.failed_run(), LATER)
    closing = Turn([FIX], before=lambda: world.github.issues[8].update(state="closed"))
    go(world, world.failed_run("fixwright/ci-main", by="github-actions[bot]"), closing)
    assert len(world.pulls) == 1


def test_commit_mode_hands_over(world):
    world.remote.commit("feature", {"a.txt": "x\n"})
    n = world.github.add_pull("feature")["number"]
    go(world, world.failed_run("feature"), FIX, publish="commit", max_attempts=1)
    before = len(world.replies_on(n))
    job = go(world, world.failed_run("feature", by="github-actions[bot]"), FIX, publish="commit", max_attempts=1)
    assert job["outcome"] == "skipped" and len(world.replies_on(n)) == before + 1


def test_docs_after_update_branch_still_resolves_its_own_conflicts(world):
    docs(world, doc("cart.py"))
    world.remote.commit("fixwright/docs", {"NOTES.md": "Mine.\n"})
    world.remote.commit("main", {"cart.py": FIXED})
    job = docs(world, doc("cart.py"))
    assert job["outcome"] == "updated", job["reason"]


def test_the_rolling_pull_merges_its_base_with_no_docs_work(world):
    docs(world, README)
    main = world.remote.commit("main", {"data.json": "{}\n"})
    job = docs(world)
    assert world.remote.contains("fixwright/docs", main), job["reason"]


def test_docs_command_on_a_pull_is_about_its_files(world):
    world.remote.commit("main", {f"a/m{n}.py": CODE for n in range(30)})
    world.remote.commit("feature", {"zz.py": CODE})
    n = world.github.add_pull("feature")["number"]
    fix(world, on=n, body="/claude docs")
    assert "- zz.py" in world.claude.first


def test_verify_does_not_stand_in_for_another_systems_lint(world):
    world.remote.commit("main", {"cart.py": FIXED})
    check = world.add_check(world.remote.branches["main"], "lint", "failure", "circleci", summary="x")
    assert (
        go(world, world.event("check_run", action="completed", check_run=check), LATER, verify=CHECK)["verdict"]
        == "unverified"
    )


def test_another_label_with_a_prompt(world):
    event = world.event("issues", action="labeled", issue=world.issue, label={"name": "wontfix"})
    assert go(world, event, FIX, prompt="Keep it small.")["outcome"] == "skipped"
