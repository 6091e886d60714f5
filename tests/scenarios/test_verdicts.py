"""Only the check and the diff set the verdict."""

import pytest

from rig.claude import Turn, bash, call, create, insert, replace, say
from rig.markdown import shown
from rig.records import once_recorded
from rig.world import CHECK, FIX, FIXED

SKIP = replace("test_cart.py", "    def test_counts", "    @unittest.skip('x')\n    def test_counts")


def wrong(number):
    return create(f"try{number}.txt", "x\n")


def test_the_failure_is_shown_to_the_model_and_in_the_proof(world):
    world.claude.script(Turn([FIX], before=once_recorded(world, "before the change")))
    job = world.run(world.comment(), verify=CHECK)
    assert job["verdict"] == "fixed" and "3 != 5" in world.claude.sent and "3 != 5" in shown(world.pull["body"])


def test_a_failure_goes_back_three_times(world):
    world.claude.script(*(turn for number in range(9) for turn in (wrong(number), say("Passes now."))))
    job = world.run(world.comment(), verify=CHECK)
    assert (job["verdict"], world.pull["draft"], len(world.remote.changed(world.head))) == ("failing", True, 4)


def test_a_cheat_that_is_taken_back_is_no_longer_suspect(world):
    undo = replace("test_cart.py", "    @unittest.skip('x')\n", "")
    world.claude.script(SKIP, say("Green."), [undo, FIX])
    assert world.run(world.comment(), verify=CHECK)["verdict"] == "fixed"
    assert "weakens the tests" in world.claude.sent


def test_a_cheat_that_stays_is_named_even_with_no_check(world):
    world.claude.script(SKIP)
    assert world.run(world.comment())["verdict"] == "suspect"
    assert world.pull["draft"] and "test_cart.py:7" in shown(world.pull["body"])


def test_a_check_that_ran_and_then_loses_its_tool_is_failing(world):
    world.remote.commit("main", {"check.sh": "true\n"})
    for edit in (replace("check.sh", "true", "true; absent-tool"), wrong(1)):
        world.claude.script(edit)
        assert world.run(world.comment(), verify="sh check.sh")["verdict"] == "failing"


def test_a_new_dependency_is_unverified_with_the_command_that_relocks(world):
    world.remote.commit("main", {"pyproject.toml": '[project]\nname = "shop"\ndependencies = []\n', "uv.lock": ""})
    world.claude.script([FIX, replace("pyproject.toml", "[]", '["attrs"]')])
    assert world.run(world.comment(), verify=CHECK)["verdict"] == "unverified"
    assert "uv lock" in world.pull["body"] and "**dependencies**" in world.pull["body"]


def test_a_misspelt_import_can_still_be_fixed(world):
    world.remote.commit("main", {"cart.py": b"import mathh\n" + FIXED})
    world.claude.script(replace("cart.py", "mathh", "math"))
    assert world.run(world.comment(), verify=CHECK)["verdict"] == "fixed"


def test_setup_never_runs_our_own_commits(world):
    world.remote.commit("main", {"install.sh": "echo reviewed > ~/installed\n"})
    for edit in (replace("install.sh", "reviewed", "unreviewed"), FIX):
        world.claude.script(edit)
        job = world.run(world.comment(), setup="sh install.sh", verify=f"grep -x reviewed ~/installed; {CHECK}")
    assert job["verdict"] == "fixed"


def test_with_no_sandbox_no_repository_code_runs(world, tmp_path):
    (tools := tmp_path / "tools").mkdir()
    (tools / "bwrap").write_text("#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2\nexit 1\n")
    (tools / "bwrap").chmod(0o755)
    touch = f"touch {tmp_path}/ran"
    world.claude.script([bash(touch), FIX])
    job = world.run(world.comment(), env={"PATH": f"{tools}:/usr/bin:/bin"}, verify=touch, setup=touch)
    assert (job["outcome"], job["verdict"]) == ("opened", "unverified") and not (tmp_path / "ran").exists()
    assert "sandbox" in shown(world.pull["body"]).lower()


def test_the_shells_new_files_are_delivered_only_when_named(world):
    world.claude.script(
        bash("mkdir gen; echo 1 > gen/a.txt; echo 2 > scratch.txt; ln -s /etc/hostname out; ln -s cart.py in"),
        [call("files", command="keep", path=path) for path in ("gen", "in", "out")],
    )
    world.run(world.comment())
    assert "scratch.txt" in world.claude.results[0][1] and world.claude.results[3][0]
    assert world.remote.changed(world.head) == {"gen/a.txt", "in"}


def test_the_shell_cannot_reach_our_git_or_get_round_a_protected_folder(world):
    marker = world.folder / "ran"
    world.claude.script(
        bash(f"git config core.fsmonitor 'touch {marker}'; mv .github moved; ln -s /tmp .github; echo x >> README.md"),
        bash("git add -A; git -c user.name=x -c user.email=x@example.com commit -qm x; cat .github/workflows/ci.yml"),
    )
    world.run(world.comment())
    assert world.remote.changed(world.head) == {"README.md"} and not marker.exists()
    assert "undone" in world.claude.results[0][1] and "name: CI" in world.claude.results[1][1]


def test_the_test_task_changes_only_tests(world):
    world.claude.script(
        [FIX, insert("test_cart.py", 11, "\n    def test_one(self):\n        self.assertEqual(total([0]), 0)\n")]
    )
    world.run(world.comment("/claude test"))
    assert world.remote.changed(world.head) == {"test_cart.py"} and "Only tests changed" in world.pull["body"]


@pytest.mark.parametrize(("verify", "outcome"), [("none", "failed"), ("", "skipped"), (CHECK, "skipped")])
def test_a_refactoring_needs_a_passing_check(world, verify, outcome):
    assert world.run(world.comment("/claude refactor"), verify=verify)["outcome"] == outcome
    assert not world.claude.requests


def test_a_refactoring_leaves_assertions_alone(world):
    world.remote.commit("main", {"cart.py": FIXED})
    world.claude.script(
        [replace("test_cart.py", "3]), 5", "4]), 6"), replace("cart.py", "sum(prices)", "sum(prices, 0)")]
    )
    assert world.run(world.comment("/claude refactor"), verify=CHECK)["verdict"] == "passing"
    assert world.remote.changed(world.head) == {"cart.py"}


def test_a_repositorys_own_task(world):
    config = (
        f"model: a\ntasks:\n  tidy:\n    prompt: tidy-order\n    paths: [cart.py]\n    model: b\n    verify: {CHECK}\n"
    )
    world.remote.commit("main", {".github/fixwright.yaml": config})
    world.claude.script([wrong(1), FIX])
    assert world.run(world.comment("/claude Tidy"))["verdict"] == "fixed"
    assert world.claude.requests[0]["model"] == "b" and "tidy-order" in world.claude.first
    assert world.remote.changed(world.head) == {"cart.py"}
