"""Whole runs in which the model's turns fail, or end before the work does."""

import pytest

from rig.claude import Turn, create, say
from rig.world import FIX, FIXED

SUMMARY = say("Count the first price\n\nThe slice dropped it.")


def run(world, *turns, **inputs):
    world.claude.script(*turns)
    return world.run(world.comment(), verify="true", **inputs)


def test_overloads_leave_the_budget_for_the_work(world):
    job = run(world, Turn(fault="overloaded"), Turn(fault="overloaded"), FIX, max_cost_usd=1)
    assert job["stop"] == "finished" and float(job["cost_usd"]) < 0.05


def test_an_overload_outlasts_the_usual_retries(world):
    assert run(world, *[Turn(fault=529)] * 6, FIX)["stop"] == "finished"


def test_an_invalid_request_in_a_stream_is_not_sent_again(world):
    job = run(world, FIX, Turn(fault="invalid_request"))
    assert (job["stop"], len(world.claude.requests), world.pull["draft"]) == ("error", 2, True)
    assert world.remote.read(world.head, "cart.py") == FIXED


@pytest.mark.parametrize("note", ["Now I'll write the notes.", "Teraz zaktualizuję notatki."])
def test_work_goes_on_after_a_progress_note(world, note):
    run(world, FIX, say(note), create("NOTES.md", "x\n"), SUMMARY)
    assert world.remote.changed(world.head) == {"cart.py", "NOTES.md"} and not world.pull["draft"]
    assert len(world.claude.requests) == 4


def test_nothing_but_notes_leaves_a_draft(world):
    job = run(world, FIX, *[say("Now I'll update the tests.")] * 9)
    assert (job["stop"], len(world.claude.requests), world.pull["draft"]) == ("stuck", 4, True)


def test_a_reminder_does_not_cost_the_summary(world):
    job = run(world, FIX, say("La suma omitía el primer precio."), say("Hecho."))
    assert job["stop"] == "finished" and "omitía el primer precio" in world.pull["body"]
