"""History, for a store that holds only a tip."""

import pytest

from fixwright.values.clock import Clock
from fixwright.values.secrets import Secrets
from fixwright.workspace.history import History
from fixwright.workspace.remote import Remote
from fixwright.workspace.store import Store
from rig.github import SIGNED, TOKEN, Fault
from rig.remote import git


@pytest.fixture
def remote(world, tmp_path):
    (tmp_path / "scratch").mkdir()
    return Remote(Store(tmp_path / "scratch"), world.github.html, TOKEN, Secrets(), Clock())


def test_each_depth_shows_just_that_much_whatever_was_fetched_before(world, remote):
    for number in range(4):
        world.remote.commit("main", {"count.txt": str(number)})
    world.remote.git("tag", "v1", "main^")
    history, tip = History(remote, None), remote.branch_tip("main")
    for depth, commits, tags in [(2, b"2", b""), (0, b"5", b"v1"), (2, b"2", b""), (3, b"3", b""), (1, b"1", b"")]:
        folder, _ = remote.store.check_out(tip, exact=True)
        history.of(tip, depth, 60).show_in(folder)
        assert (git(folder, "rev-list", "--count", "HEAD").strip(), git(folder, "tag").strip()) == (commits, tags)


def test_recent_subjects_are_peoples_and_cost_no_api_call(world, remote):
    tip = root = world.remote.branches["main"]
    for subject, parents, who in [
        ("fix: one", [], {}),
        ("Bump", [], SIGNED),
        ("Join", ["-p", root], {}),
        ("feat: two", [], {}),
    ]:
        tip = world.remote.git("commit-tree", f"{tip}^{{tree}}", "-p", tip, *parents, "-m", f"{subject}\n\nWhy.", **who)
    world.remote.git("update-ref", "refs/heads/main", tip)
    ours = remote.store.commit(f"{remote.branch_tip('main')}^{{tree}}", [tip])
    assert remote.recent_subjects(ours, 2) == ["feat: two", "fix: one"] and not world.github.calls
    world.github.faults.append(Fault("GET", "info/refs", 403))
    assert remote.recent_subjects(ours, 2) == ["feat: two"]
