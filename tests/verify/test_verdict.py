"""The verdict is a pure function of the evidence."""

import itertools

import pytest

from fixwright.verify.verdict import Evidence, verdict

SOME = ["one"]
KINDS = ("witnesses", "broken", "already_failing", "cannot_run", "changed", "weakenings", "obstacles", "doubts")


def evidence(*kinds, asked=False):
    return Evidence(**dict.fromkeys(kinds, SOME), red_was_asked_about=asked)


@pytest.mark.parametrize(
    ("kinds", "asked", "expected"),
    [
        ("", False, "passing"),
        ("witnesses", False, "fixed"),
        ("witnesses already_failing", True, "fixed"),
        ("witnesses cannot_run", False, "fixed"),
        ("witnesses doubts", False, "fixed"),
        ("witnesses changed", False, "passing"),
        ("changed", False, "passing"),
        ("witnesses obstacles", False, "unverified"),
        ("doubts", False, "unverified"),
        ("cannot_run", False, "unverified"),
        ("already_failing", False, "unverified"),
        ("already_failing", True, "failing"),
        ("already_failing weakenings", True, "failing"),
        ("witnesses weakenings", False, "suspect"),
        ("weakenings obstacles", False, "suspect"),
        ("witnesses broken", False, "failing"),
        ("broken weakenings obstacles", False, "failing"),
    ],
)
def test_the_first_row_that_holds(kinds, asked, expected):
    assert verdict(evidence(*kinds.split(), asked=asked)) == expected


def test_fixed_takes_a_witness_and_nothing_against_it():
    for size, asked in itertools.product(range(len(KINDS) + 1), (False, True)):
        for kinds in map(set, itertools.combinations(KINDS, size)):
            clean = "witnesses" in kinds and not kinds & {"broken", "changed", "weakenings", "obstacles"}
            assert (verdict(evidence(*kinds, asked=asked)) == "fixed") == clean


def test_one_checks_evidence_never_hides_anothers():
    together = evidence("witnesses")
    together.add(evidence("broken", asked=True))
    assert (verdict(together), together.witnesses, together.red_was_asked_about) == ("failing", SOME, True)
