"""People go on working while a run does. Nothing of theirs is undone or brought back."""

from pathlib import Path

import pytest

from rig.claude import Turn, create, replace
from rig.people import close, force_push, play, propose
from rig.world import CHECK, FIX, FIXED

LATER = create("later.txt", "x\n")


def on_a_branch(world, commit):
    return [name for name in world.remote.branches if world.remote.contains(name, commit)]


@pytest.mark.parametrize("command", ["/claude fix", "/claude fix --commit"])
def test_what_they_force_push_away_during_the_run_stays_away(world, command):
    main, number = world.remote.branches["main"], propose(world, {"leak.txt": "oops\n"})
    removed = world.remote.branches["feature"]
    rewriting = Turn([FIX], before=lambda: force_push(world, "feature", main, {"clean.txt": "x\n"}))
    job = play(world, world.comment(command, on=number), rewriting)
    assert world.remote.changed(job["commit"]) == {"cart.py", "clean.txt"} and not on_a_branch(world, removed)


def test_work_that_fits_only_the_removed_commits_is_kept_as_a_patch(world):
    main, number = world.remote.branches["main"], propose(world, {"leak.txt": "oops\n"})
    removed = world.remote.branches["feature"]
    rewriting = Turn([FIX], before=lambda: force_push(world, "feature", main, {"cart.py": "total = sum\n"}))
    job = play(world, world.comment(on=number), rewriting)
    assert job["outcome"] == "failed" and "cart.py" in Path(job["patch"]).read_text()
    assert not on_a_branch(world, removed)


def test_a_base_that_was_rewritten_between_runs_gets_our_change_replayed(world):
    main = world.remote.branches["main"]
    removed = world.remote.commit("main", {"leak.txt": "oops\n"})
    play(world, world.comment(), FIX)
    force_push(world, "main", main, {"clean.txt": "x\n"})
    play(world, world.comment(), LATER)
    assert world.remote.changed(world.head) == {"cart.py", "later.txt"} and not on_a_branch(world, removed)


def test_a_pull_request_that_was_given_another_base_deletes_nothing_there(world):
    world.remote.commit("release", {"release.txt": "x\n"})
    world.remote.commit("main", {"next.txt": "x\n"})
    play(world, world.schedule(), FIX, prompt="Tidy up.")
    world.github.pulls[world.pull["number"]]["base"] = "release"
    play(world, world.schedule(), LATER, prompt="Tidy up.")
    assert world.remote.changed(world.head, "release") == {"cart.py", "later.txt"}
    assert world.remote.read(world.head, "release.txt")


@pytest.mark.parametrize("command", ["/claude fix", "/claude fix --commit"])
def test_a_pull_request_that_is_closed_during_the_run_gets_no_work(world, command):
    number = propose(world, {"a.txt": "x\n"})
    before = world.remote.branches["feature"]
    job = play(world, world.comment(command, on=number), Turn([FIX], before=lambda: close(world, number)))
    assert world.remote.branches["feature"] == before and not world.pulls
    assert world.remote.read(job["branch"], "cart.py") == FIXED


def test_work_follows_a_pull_request_that_is_merged_during_the_run(world):
    number = propose(world, {"a.txt": "x\n"})
    play(world, world.comment(on=number), Turn([FIX], before=lambda: world.github.merge(number)))
    assert world.pull["base"]["ref"] == "main" and world.remote.changed(world.head) == {"cart.py"}
    assert "feature" not in world.remote.branches


def test_a_schedule_does_not_propose_again_what_a_person_closed(world):
    play(world, world.schedule(), FIX, prompt="Tidy up.")
    close(world, world.pull["number"])
    assert play(world, world.schedule(), FIX, prompt="Tidy up.")["outcome"] == "skipped"
    world.remote.commit("main", {"next.txt": "x\n"})
    job = play(world, world.schedule(), [FIX, LATER], prompt="Tidy up.")
    assert world.remote.changed(job["commit"]) == {"later.txt"}


@pytest.mark.parametrize(
    "edit", [LATER, replace("test_cart.py", "    def test_counts", "    @unittest.skip('x')\n    def test_counts")]
)
def test_failing_or_suspect_work_stays_off_their_branch(world, edit):
    number = propose(world, {"a.txt": "x\n"})
    before = world.remote.branches["feature"]
    play(world, world.comment("/claude fix --commit", on=number), edit, verify=CHECK)
    assert world.remote.branches["feature"] == before and world.pull["draft"]


def test_a_rolling_pull_request_that_its_base_has_overtaken_is_closed(world):
    play(world, world.schedule(), FIX, prompt="Tidy up.")
    world.remote.commit("main", {"cart.py": FIXED})
    assert play(world, world.schedule(), prompt="Tidy up.")["outcome"] == "unchanged"
    assert world.pull["state"] == "closed"
    assert play(world, world.schedule(), LATER, prompt="Tidy up.")["outcome"] == "opened"
