"""The two scripted runs, in no tool's own words."""

from dataclasses import dataclass

MODEL = "claude-opus-5-5"
TITLE, BODY = "The first item is free", "The total leaves out the first price."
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


FILES = {f"rates/zone{number}.py": _module(number) for number in range(14)}
# Each run ends with one more turn, in which the model says that it has finished.
SHORT = [View("cart.py"), Edit("cart.py", "prices[1:]", "prices")]
LONG = [
    View("README.md"),
    *(turn for path in FILES for turn in (View(path), Edit(path, "weight * 12 +", "weight * 13 +"))),
]
