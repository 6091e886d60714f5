"""The scripted runs, in no tool's own words."""

import subprocess
import time
from dataclasses import dataclass

from e2e.wheels import launcher_python

MODEL = "claude-opus-5-5"
TITLE, BODY = "The first item is free", "The total leaves out the first price."
TURN_SECONDS = 5  # where the model is not instant
SUMMARY = "Count the first price in the total\n\n`total` skipped the first price. It now adds up all of them."


@dataclass(frozen=True)
class View:
    path: str


@dataclass(frozen=True)
class Edit:
    path: str
    old: str
    new: str


def _module(number: int) -> str:
    return "".join(f"def rate_{number}_{n}(weight):\n    return weight * {n} + {number}\n\n\n" for n in range(25))


SLOW_TEST = """\
import hashlib, os, threading, time, unittest

class Slow(unittest.TestCase):
    def test_slow(self):
        work = ("sha256", b"a", b"b", {hashes})
        workers = [threading.Thread(target=hashlib.pbkdf2_hmac, args=work) for _ in range(os.cpu_count())]
        for worker in workers:
            worker.start()
        time.sleep({seconds})
        for worker in workers:
            worker.join()
"""


def slow_test(seconds: int, busy: bool = False) -> str:
    """A test that takes this long alone. A busy one works on every core, so it is slower in company."""
    if not busy:
        return SLOW_TEST.format(seconds=seconds, hashes=1)
    trial, started = SLOW_TEST.format(seconds=0, hashes=10**7) + "Slow().test_slow()", time.monotonic()
    subprocess.run([launcher_python(), "-c", trial], check=True)
    return SLOW_TEST.format(seconds=0, hashes=int(10**7 * seconds / (time.monotonic() - started)))


FILES = {f"rates/zone{number}.py": _module(number) for number in range(14)}
# Each run ends with one more turn, in which the model says that it has finished.
SHORT = [View("cart.py"), Edit("cart.py", "prices[1:]", "prices")]
LONG = [
    View("README.md"),
    *(turn for path in FILES for turn in (View(path), Edit(path, "weight * 12 +", "weight * 13 +"))),
]
