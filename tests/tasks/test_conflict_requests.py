"""Which words ask for a merge, and for nothing else."""

import pytest

from fixwright.tasks.conflicts import is_asked_for


@pytest.mark.parametrize(
    "words",
    ["please rebase", "Resolve the conflicts, thanks!", "fix merge conflicts", "merge `main` into this branch"],
)
def test_a_request_for_just_that(words):
    assert is_asked_for(words, "main")


@pytest.mark.parametrize(
    "words",
    ["don't rebase", "rebase and add a test", "why the conflicts?", "rebase onto next", "merge this into main", "fix"],
)
def test_a_request_for_something_else_or_for_more(words):
    assert not is_asked_for(words, "main")
