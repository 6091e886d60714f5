"""Suggestions give exactly the change, or there are none."""

import random

import pytest

from fixwright.publish.suggestions import suggestions
from fixwright.values.change import EXECUTABLE, FileChange
from rig.forks import accepted

LINES = ["a", "b", "c", "", "  ", "\td", "```", "````suggestion", "fixes #1 <!-- @owner"]


def test_whatever_is_suggested_lies_in_one_hunk_and_gives_the_change():
    chance, suggested = random.Random(1), 0
    for _ in range(1500):
        old = chance.choices(LINES, k=12)
        new = list(old)
        for at in chance.choices(range(11), k=chance.randint(1, 3)):
            new[at : at + chance.randint(0, 2)] = chance.choices(LINES, k=chance.randint(0, 2))
        before, after = ("".join(f"{line}\n" for line in side) for side in (old, new))
        hunks = chance.choice([[range(12)], [range(5), range(6, 12)], [range(2, 9)]])
        comments = suggestions([FileChange("f", before.encode(), after.encode())], {"f": hunks})
        for comment in comments:
            first, last = comment.get("start_line", comment["line"]) - 1, comment["line"] - 1
            assert any(first in hunk and last in hunk for hunk in hunks)
        assert not comments or accepted(before, comments) == after
        suggested += bool(comments)
    assert suggested > 700


@pytest.mark.parametrize(
    "other",
    [
        FileChange("g", None, b"a\n"),
        FileChange("g", b"a\n", None),
        FileChange("g", b"a\r\n", b"b\r\n"),
        FileChange("g", b"a", b"a\n"),
        FileChange("g", b"\xff\n", b"a\n"),
        FileChange("g", b"a\n", b"b\n", new_mode=EXECUTABLE),
    ],
)
def test_one_file_that_cannot_be_suggested_leaves_none(other):
    assert not suggestions([FileChange("f", b"a\n", b"b\n"), other], {"f": [range(1)], "g": [range(1)]})
