"""The model starts while setup and the first check are still running."""

import threading
from contextlib import closing

import pytest

from rig.claude import Turn, bash, call, say, view
from rig.markdown import shown
from rig.records import once_recorded
from rig.server import Response, Server
from rig.world import CHECK, FIX, FIXED


@pytest.fixture
def mirror():
    """A download that ends once `released` is set. `setup` makes it, and then installs a file."""
    released = threading.Event()
    with closing(Server(lambda request: Response(200 if released.wait(60) else 500))) as server:
        server.released = released
        server.setup = f"""python3 -c 'import urllib.request as u; u.urlopen("{server.url}")'; echo there > ~/tool"""
        yield server
        released.set()


def test_only_the_shell_waits_for_setup_and_the_first_result_follows_a_later_call(world, mirror):
    looks = [view("cart.py"), call("search", pattern="total")]
    use_the_tool = Turn([bash("cat ~/tool")], before=mirror.released.set)
    world.claude.script(looks, use_the_tool, Turn([FIX], before=once_recorded(world, "alone")))
    job = world.run(world.comment(), setup=mirror.setup, verify=f"sleep 2\n{CHECK}")
    first, second, third, fourth = (str(request["messages"][-1]) for request in world.claude.requests[:4])
    assert CHECK in first and "cart.py:1" in second and "there" in third
    assert "3 != 5" not in first + second + third and "3 != 5" in fourth
    assert job["verdict"] == "fixed"


def test_an_answer_does_not_wait_for_setup(world, mirror):
    world.claude.script(say("It adds up the prices after the first."))
    job = world.run(world.comment("/claude what does total do?"), setup=mirror.setup, verify=CHECK)
    assert (job["outcome"], job["stop"]) == ("unchanged", "finished")
    assert "after the first" in world.replies[-1] and "no change to judge" in shown(world.replies[-1])


def test_a_run_that_is_stopped_before_setup_ends_claims_nothing(world, mirror):
    def stop():
        world.github.add_comment(7, "/claude stop", "owner")

    world.claude.script(FIX, Turn([bash("true")], before=stop))
    job = world.run(world.comment(), setup=mirror.setup, verify=CHECK)
    assert (job["stop"], job["verdict"], world.pull["draft"]) == ("cancelled", "unverified", True)
    assert world.remote.read(world.head, "cart.py") == FIXED and "urlopen" in shown(world.pull["body"])


def test_a_failure_is_reproduced_before_the_model_is_paid(world):
    world.remote.commit("main", {"cart.py": FIXED})
    assert world.run(world.failed_run(), setup="sleep 5")["outcome"] == "skipped" and not world.claude.requests
