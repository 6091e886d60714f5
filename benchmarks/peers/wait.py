"""A comment's whole cold job against its floor: the longer of the model's turns and setup, plus the suite's time."""

import sys
import time
from dataclasses import dataclass
from pathlib import Path

from rig.claude import bash, call, create, say, view
from rig.world import CHECK, FIX

from .measure import new_world
from .model import Model
from .tools import Fixwright
from .work import SUMMARY, TURN_SECONDS, slow_test

TARGET = 1.15
NEW_TEST = """\
import unittest, cart

class One(unittest.TestCase):
    def test_one(self):
        self.assertEqual(cart.total([4]), 4)
"""
FOURTH_TURNS = {
    "Reads": view("cart.py", 1, 2),
    "Runs a test": bash(f"{CHECK} test_cart"),
    "Adds a test": create("test_one.py", NEW_TEST),
}


@dataclass(frozen=True)
class Case:
    setup: int  # seconds
    suite: int
    fourth_turn: str
    busy: bool = False  # the suite works on every core, and does not sleep


CASES = (
    *(Case(10, 15, turn) for turn in FOURTH_TURNS),
    Case(10, 15, "Adds a test", busy=True),
    Case(60, 60, "Runs a test"),
)


def row(tool: Fixwright, folder: Path, case: Case) -> str:
    turns = [view("cart.py"), call("search", pattern="total"), FIX, FOURTH_TURNS[case.fourth_turn], say(SUMMARY)]
    installing = tool.install(folder)
    with new_world(folder, Model(turns, TURN_SECONDS)) as world:
        world.remote.commit("main", {"test_slow.py": slow_test(case.suite, case.busy)})
        step = tool.step(world, folder, setup=f"sleep {case.setup}", verify=CHECK)
        started = time.monotonic()
        step.run()
        seconds = installing + time.monotonic() - started
        if step.outputs["verdict"] != "fixed":
            sys.exit(f"{case} did not end `fixed`:\n{step.log}")
    floor = max(TURN_SECONDS * len(turns), case.setup) + case.suite
    suite = f"{case.suite} s, on every core" if case.busy else f"{case.suite} s"
    ratio = f"{seconds / floor:.2f}×: {'met' if seconds / floor <= TARGET else 'MISSED'}"
    return f"| {case.setup} s | {suite} | {case.fourth_turn} | {floor} s | {seconds:.0f} s | {ratio} |"


def table(tool: Fixwright, scratch: Path) -> str:
    head = [f"| Setup | Suite | Fourth turn | Floor | Job | ÷ floor, at most {TARGET}× |", "|--:|--:|---|--:|--:|---|"]
    return "\n".join([*head, *(row(tool, scratch / f"wait{number}", case) for number, case in enumerate(CASES))])
