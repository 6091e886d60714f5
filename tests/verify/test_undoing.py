"""Taking a pull request's change out again is no fix for its CI."""

import pytest

from fixwright.values.change import FileChange
from fixwright.verify.undoing import undoing

BASE = b"def fee(weight):\n    return weight * 2\n"
THEIRS = b"def fee(weight, rush=True):\n    return weight * (5 if rush else 2)\n"
PULL = [
    FileChange("post.py", BASE, THEIRS),
    FileChange("CHANGES.md", b"", b"Rush orders.\n"),
    FileChange("test_post.py", b"", b"def test_nothing():\n    pass\n"),
]


@pytest.mark.parametrize(
    ("final", "undone"),
    [
        (BASE, True),
        (b"# Back to how it was.\n\n" + BASE.replace(b" * ", b"*"), True),
        (BASE + b"\n\nUNUSED = 1\n", True),
        (THEIRS.replace(b"True", b"False"), False),
        (b"def fee(weight, rush=False):\n    return weight * 2 + 3 * weight * rush\n", False),
    ],
)
def test_what_is_left_of_their_source(final, undone):
    assert bool(undoing(PULL, {"post.py": final}.get)) == undone


@pytest.mark.parametrize(("final", "undone"), [(None, True), (b"RATE = 3\n", False)])
def test_a_file_that_they_added(final, undone):
    assert bool(undoing([FileChange("rates.py", None, b"RATE = 30\n")], lambda _: final)) == undone


def test_one_of_two_files_may_be_put_back():
    pull = [*PULL, FileChange("rates.py", None, b"RATE = 3\n")]
    assert not undoing(pull, {"post.py": BASE, "rates.py": b"RATE = 3\n"}.get)
