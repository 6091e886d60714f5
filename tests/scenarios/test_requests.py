"""Plain requests, answers, and `stop`."""

import re
import time

import pytest

from rig.claude import Turn, bash, create, replace, say, view
from rig.markdown import first_screen, images, prose, shown
from rig.world import CHECK, FIX, FIXED


def ask(world, body, *turns, on=None, **inputs):
    world.claude.script(*turns)
    return world.run(world.comment(body, on=on), **inputs)


@pytest.mark.parametrize("words", ["stop dropping the first price", "help me with the total", "La somme est fausse"])
def test_a_request_that_names_no_task_is_a_fix_and_arrives_whole(world, words):
    assert ask(world, f"/claude {words}", FIX)["outcome"] == "opened" and words in world.claude.first


def test_another_trigger_takes_plain_requests_too(world):
    assert ask(world, "@claude can you mend the total?", FIX, trigger="@claude")["outcome"] == "opened"


def test_a_misspelt_task_alone_costs_nothing(world):
    job = ask(world, "/claude refactr")
    assert "Did you mean `refactor`" in job["reason"] and not world.claude.requests


def test_an_answer_links_its_lines_folds_its_commands_and_acts_on_nothing(world):
    answer = (
        "The slice drops one\n\nSee cart.py:2 and `test_cart.py:7-8`, not `gone.py:1`. @owner ![x](http://127.0.0.1/x)"
    )
    job = ask(world, "/claude why is the total low?", bash("grep -c sum cart.py"), say(answer), verify=CHECK)
    (reply,), blobs = world.replies, f"{world.github.html}/blob/{world.remote.branches['main']}"
    assert job["outcome"] == "unchanged" and len(world.claude.requests) == 2
    assert re.findall(r"\(<(\S+#L\S+)>\)", reply) == [f"{blobs}/cart.py#L2", f"{blobs}/test_cart.py#L7-L8"]
    assert "The slice drops one" in first_screen(reply) and "grep -c" in shown(reply)
    assert "grep -c" not in first_screen(reply) and "@owner" not in prose(reply) and not images(reply)


def test_a_question_leaves_our_draft_as_it_is(world):
    ask(world, "/claude fix", FIX, max_turns=1)
    before = world.pull
    for body in ("/claude ask is that all?", "/claude is that all?"):
        turns = [create("more.txt", "x\n")] if "ask" in body else []
        assert ask(world, body, *turns, say("No: rounding is left."), on=8)["outcome"] == "unchanged"
    assert (world.pull["body"], world.pull["draft"], world.head) == (before["body"], True, before["head"]["sha"])


def test_ask_needs_no_right_to_push_and_edits_no_checkout(world):
    world.checkout()
    job = ask(world, "/claude ask what would mend it?", FIX, say("Dropping the slice."), publish="none")
    assert job["outcome"] == "unchanged" and (job.workspace / "cart.py").read_bytes() != FIXED


def test_our_earlier_reply_is_in_the_context_without_its_commands(world):
    ask(world, "/claude fix", bash("echo needle-command"), say("Gift or bug?\n\n1. A gift.\n2. Charge for it."))
    ask(world, "/claude the second", FIX)
    first = world.claude.first
    assert all(text in first for text in ("your own earlier reply", "Gift or bug?", "Charge for it"))
    assert "needle-command" not in first and "Working on it" not in first


def test_only_visible_links_into_this_repository_are_followed(world):
    one, two, three, four = (world.github.add_issue(f"needle-{n}", "")["number"] for n in range(4))
    world.issue["body"] = f"Like {world.github.html}/issues/{one}, not other/shop#{two} or `#{three}`. <!-- #{four} -->"
    ask(world, "/claude fix as in #9999", FIX)
    assert re.findall(r"needle-\d", world.claude.first) == ["needle-0"]


def test_a_folders_instructions_come_once_and_from_the_default_branch(world):
    world.remote.commit("main", {"tax/CLAUDE.md": "needle-trusted\n", "tax/vat.py": "VAT = 19\n", "taxi/a.py": "\n"})
    world.remote.commit("feature", {"tax/CLAUDE.md": "needle-branch\n"})
    turns = view("taxi/a.py"), bash("cd tax && wc -l vat.py"), replace("tax/vat.py", "19", "20")
    ask(world, "/claude fix", *turns, on=world.github.add_pull("feature")["number"])
    assert ["needle-trusted" in text for _, text in world.claude.results] == [False, True, False]
    assert "needle-branch" not in str(world.claude.results)


def test_a_stop_on_our_pull_request_ends_the_issues_command_in_mid_command(world):
    ask(world, "/claude fix", create("first.txt", "x\n"))
    already = len(world.github.calls)

    def stop():
        time.sleep(0.5)  # after the first look
        world.github.add_comment(8, "/claude stop", "owner")

    job = ask(world, "/claude fix", FIX, Turn([bash("sleep 100")], before=stop))
    assert (job["outcome"], job["stop"], world.pull["draft"]) == ("updated", "cancelled", True)
    assert world.remote.read(world.head, "cart.py") == FIXED and "owner stopped it" in shown(world.pull["body"])
    looks = [call for call in world.github.calls[already:] if "since" in call.query]
    assert [bool(call.headers.get("If-None-Match")) for call in looks] == [False, True]


@pytest.mark.parametrize(("by", "outcome"), [("owner", "skipped"), ("stranger", "opened")])
def test_a_writers_stop_ends_a_command_that_was_still_queued(world, by, outcome):
    world.claude.script(FIX)
    queued = world.comment()
    world.github.add_comment(7, "/claude stop", by)
    assert world.run(queued)["outcome"] == outcome and bool(world.claude.requests) == (outcome == "opened")
