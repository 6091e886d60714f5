"""The last check starts while the model writes, and checks that run at once do not spoil each other."""

import time

import pytest

from rig.claude import Turn, bash, create, replace, say
from rig.records import checks_in, once_recorded
from rig.world import CHECK, FIX, FIXED

SUMMARY = say("Count the first price\n\nIt was cut.")
# Stands for anything that two runs could fight over. It outlasts the wait before the first request.
NEEDS_THE_MACHINE = """\
import fcntl, time, unittest

class Alone(unittest.TestCase):
    def test_alone(self):
        with open("{0}") as shared:
            fcntl.flock(shared, fcntl.LOCK_EX | fcntl.LOCK_NB)
            time.sleep({1})
"""


@pytest.fixture
def shared(tmp_path_factory):
    file = tmp_path_factory.mktemp("shared") / "file"
    file.touch()
    return file


def test_the_check_that_ran_during_the_summary_is_the_last_one(world):
    world.claude.script(FIX, Turn([SUMMARY], before=once_recorded(world, "so far")))
    job = world.run(world.comment(), verify=f"sleep 2\n{CHECK}")
    whole_runs = [result for result in checks_in(job["record"]) if "alone" not in result]
    assert job["verdict"] == "fixed" and whole_runs == ["exit 1, before the change", "exit 0, with the change so far"]


def test_a_green_early_check_says_nothing_of_a_later_edit(world):
    harm = Turn([replace("cart.py", "sum(prices)", "sum(prices) or 1")], before=once_recorded(world, "so far"))
    world.claude.script(FIX, harm, SUMMARY)
    job = world.run(world.comment(), verify=f"sleep 2\n{CHECK}")
    assert job["verdict"] == "failing" and "exit 0, with the change so far" in checks_in(job["record"])


def test_an_early_check_of_code_that_has_changed_is_stopped_and_listed(world):
    hangs = create("hang", "")
    remove = Turn([bash("rm hang")], before=lambda: time.sleep(3))
    world.claude.script([FIX, hangs], remove, SUMMARY)
    job = world.run(world.comment(), verify=f"sleep 2\nif [ -e hang ]; then sleep 600; fi\n{CHECK}")
    assert job["verdict"] == "fixed" and "stopped, as the code changed again" in checks_in(job["record"])


@pytest.mark.parametrize("sandbox", ["offline", "online", "off"])
def test_a_suite_that_is_green_alone_is_not_called_red(world, shared, sandbox):
    world.remote.commit("main", {"test_alone.py": NEEDS_THE_MACHINE.format(shared, 7)})
    world.claude.script(FIX, SUMMARY)
    job = world.run(world.comment(), verify=CHECK, sandbox=sandbox, sandbox_paths=shared.parent)
    assert job["verdict"] == "fixed" and "test_alone" not in world.claude.sent.replace("test_alone.py", "")
    early = [result for result in checks_in(job["record"]) if "so far" in result]
    assert early == (["exit 1, with the change so far"] if sandbox == "offline" else [])


def test_the_model_is_not_told_of_a_failure_that_its_own_command_caused(world, shared):
    world.remote.commit("main", {"cart.py": FIXED, "test_alone.py": NEEDS_THE_MACHINE.format(shared, 0)})
    later = Turn([create("NOTES.md", "All is well.\n")], before=once_recorded(world, "nothing else running"))
    world.claude.script(bash(f"flock {shared} sleep 5"), later, SUMMARY)
    job = world.run(world.comment(), verify=f"sleep 6\n{CHECK}", sandbox_paths=shared.parent)
    assert checks_in(job["record"])[0] == "exit 1, before the change"
    assert job["verdict"] == "passing" and "fails before your edits" not in world.claude.sent
