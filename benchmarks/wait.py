"""Times a comment's whole job against its floor: the longer of the model's turns and setup, plus one run of the suite.

The model is scripted, and each of its five turns takes five seconds. Setup and the suite's slow test sleep.

    PYTHONPATH=tests python benchmarks/wait.py
"""

import contextlib
import io
import tempfile
import time
from pathlib import Path

from rig.claude import Turn, bash, call, say, view
from rig.world import CHECK, FIX, World

TURN = 5
SLOW_TEST = (
    "import time, unittest\n\nclass Slow(unittest.TestCase):\n    def test_slow(self):\n        time.sleep({})\n"
)
CASES = (
    (10, 15, False),
    (10, 15, True),
    (60, 60, False),
)  # seconds of setup and of the suite, and whether a shell is used


def measure(setup: int, suite: int, uses_shell: bool) -> str:
    fourth = bash(f"{CHECK} test_cart") if uses_shell else view("cart.py", 1, 2)
    turns = [view("cart.py"), call("search", pattern="total"), FIX, fourth, say("Count the first price\n\nIt was cut.")]
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        contextlib.closing(World(Path(folder))) as world,
        contextlib.redirect_stdout(io.StringIO()),
    ):
        world.patience = 600
        world.remote.commit("main", {"test_slow.py": SLOW_TEST.format(suite)})
        world.claude.script(*(Turn([turn], before=lambda: time.sleep(TURN)) for turn in turns))
        job = world.run(world.comment(), setup=f"sleep {setup}", verify=CHECK)
    assert job["verdict"] == "fixed", job.log
    floor = max(TURN * len(turns), setup) + suite
    shell = "In the fourth turn" if uses_shell else "None"
    return f"| {setup} s | {suite} s | {shell} | {floor} s | {job.seconds:.0f} s | {job.seconds / floor:.2f}× |"


if __name__ == "__main__":
    print("| Setup | Suite | Shell command | Floor | Job | ÷ floor |\n|--:|--:|---|--:|--:|--:|")
    for case in CASES:
        print(measure(*case), flush=True)
