"""A green run of CI settles an unverified fix, but only if it shows that the failure is gone."""

import copy

import pytest

from rig.claude import create, replace
from rig.github import BOT
from rig.people import CI, failed_merge, play, propose
from rig.world import FIX, SHOP

TESTS = SHOP["test_cart.py"]


def fix_for_macos(world, *turns, event=None):
    event = event or world.failed_run()
    last_job(world)["labels"] = ["macos-latest"]
    assert play(world, event, *turns or [FIX])["verdict"] == "unverified"
    return world.pull["head"]["ref"]


def last_job(world):
    return world.github.jobs[max(world.github.jobs)]


def passed(world, branch):
    return world.failed_run(branch, conclusion="success", by=BOT)


def assert_settles_nothing(world, event, doubt):
    body, job = world.pull["body"], play(world, event)
    assert (job["outcome"], job["verdict"], world.pull["body"]) == ("skipped", "", body) and doubt in job["reason"]


def test_it_needs_no_key_and_keeps_what_a_person_wrote(world):
    branch = fix_for_macos(world)
    world.github.issues[8]["body"] += "\n\nA note of mine."
    world.remote.commit(
        branch, {"test_cart.py": f"{TESTS}\n    def test_one(self):\n        self.assertEqual(total([1]), 1)\n"}
    )
    head = world.head
    job = play(world, passed(world, branch), anthropic_api_key="")
    assert (job["outcome"], job["verdict"], job["pr_number"], world.head) == ("skipped", "fixed", "8", head)
    assert "unverified" not in world.pull["body"].lower() and world.pull["body"].endswith("A note of mine.")


@pytest.mark.parametrize(
    ("files", "doubt"),
    [
        ({"test_cart.py": TESTS.replace("5)", "3)")}, "alters"),
        ({"test_cart.py": None}, "alters"),
        (
            {"test_cart.py": TESTS.replace("    def test_c", "    @unittest.skip('mac')\n    def test_c")},
            "test_cart.py",
        ),
        ({CI: SHOP[CI] + "        continue-on-error: true\n"}, "not be the same"),
        ({"cart.py": SHOP["cart.py"]}, "luck"),
    ],
    ids=["an expectation", "a deleted test", "a skip", "the workflow", "nothing left"],
)
def test_not_after_a_commit_that_could_explain_it_otherwise(world, files, doubt):
    branch = fix_for_macos(world)
    world.remote.commit(branch, files)
    assert_settles_nothing(world, passed(world, branch), doubt)


@pytest.mark.parametrize("change", ["skipped", "another leg", "another job fails", "run again"])
def test_not_unless_that_step_passed_and_nothing_failed(world, change):
    event, job = passed(world, fix_for_macos(world)), last_job(world)
    red = copy.deepcopy(job) | {"id": 1, "conclusion": "failure"}
    red["steps"][-1]["conclusion"] = "failure"
    if change == "skipped":
        job["steps"][-1]["conclusion"] = "skipped"
    elif change == "another leg":
        job["name"] = "test (ubuntu)"
    elif change == "another job fails":
        world.github.jobs[1] = red | {"name": "nightly"}
    else:
        world.github.runs[job["run_id"]]["run_attempt"] = 2
        world.github.earlier_jobs[job["run_id"], 1] = [red]
    assert_settles_nothing(world, event, "settles no verdict")


def test_not_for_a_commit_that_is_no_longer_the_tip(world):
    branch = fix_for_macos(world)
    event = passed(world, branch)
    world.remote.commit(branch, {"a.txt": "x\n"})
    assert_settles_nothing(world, event, "not the tip")


def test_not_while_another_run_of_that_commit_is_red(world):
    branch = fix_for_macos(world)
    world.failed_run(branch)
    assert_settles_nothing(world, passed(world, branch), "fails on this commit")


def test_not_when_the_failure_was_of_a_merge_that_the_branch_lacks(world):
    propose(world, {"a.txt": "x\n"})
    world.remote.commit("main", {"b.txt": "x\n"})
    assert_settles_nothing(world, passed(world, fix_for_macos(world, event=failed_merge(world))), "merge")


def test_not_when_a_later_commit_undoes_the_pull_request(world):
    propose(world, {"cart.py": "def total(prices):\n    return sum(prices[2:])\n"})
    branch = fix_for_macos(world, replace("cart.py", "[2:]", ""), event=world.failed_run("feature"))
    world.remote.commit(branch, {"cart.py": SHOP["cart.py"]})
    assert_settles_nothing(world, passed(world, branch), "undoes")


def test_not_for_a_change_that_no_failure_started(world):
    play(world, world.comment(), FIX, verify="none")
    assert_settles_nothing(world, passed(world, "fixwright/issue-7"), "no verdict waits")


def test_not_for_a_suspect_change(world):
    event = world.failed_run()
    last_job(world)["labels"] = ["macos-latest"]
    skip = replace("test_cart.py", "    def test_counts", "    @unittest.skip('mac')\n    def test_counts")
    assert play(world, event, [skip, create("a.txt", "x\n")])["verdict"] == "suspect"
    assert_settles_nothing(world, passed(world, "fixwright/ci-main"), "no verdict waits")


@pytest.mark.parametrize(("branch", "cause"), [("main", "push"), ("fixwright/ci-main", "pull_request_target")])
def test_any_other_green_run_costs_no_request(world, branch, cause):
    world.remote.commit(branch, {"a.txt": "x\n"})
    event = passed(world, branch)
    event.payload["workflow_run"]["event"] = cause
    job = play(world, event)
    assert (job["outcome"], job["record"], world.github.calls) == ("skipped", "", [])
