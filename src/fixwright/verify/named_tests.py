"""From the name that a runner reports to the test in its file."""

import re

from fixwright.verify.testcases import Case
from fixwright.verify.testsource import words

_PLACEHOLDER = re.compile(r"%[a-z#]|\$\{[^}]*\}|\$[\w.]+")


def tests_named(tests: list[Case], reported: str) -> list[Case]:
    """The tests that a runner may mean by this name."""
    found = [case for case in tests if _fits(case.name, reported)]
    in_group = [case for case in found if case.group in words(reported)]
    return in_group or found


def _fits(name: str, reported: str) -> bool:
    if not name.startswith('"'):
        return name in words(reported.partition("[")[0])
    title = name[1:].partition('"')[0].replace("\N{OPEN BOX}", " ")
    return all(piece in reported for piece in _PLACEHOLDER.split(title))
