"""A person's red pull request: what the model is told, the merge that CI tested, and a failure that stays."""

import pytest

from rig.claude import Turn, create, replace, say
from rig.github import BOT, Fault
from rig.markdown import shown
from rig.people import CI, failed_merge, force_push, play, propose
from rig.world import CHECK, FIX, FIXED, SHOP

RECEIPT = {
    "receipt.py": "import cart\n\n\ndef receipt(prices):\n    return cart.total(iter(prices))\n",
    "test_receipt.py": SHOP["test_cart.py"].replace("cart import total", "receipt import receipt as total"),
}
NEEDS_A_LIST = {"cart.py": "def total(prices):\n    return sum(prices) if len(prices) else 0\n"}
RENAMED = {
    "cart.py": "def add_up(prices):\n    return sum(prices)\n",
    "test_cart.py": SHOP["test_cart.py"].replace("import total", "import add_up as total"),
}
FOLLOW_RENAME = replace("receipt.py", "cart.total", "cart.add_up")
NO_FIX = say("Whether the first item is free is for pricing to decide.")


def red_when_merged(world, on_main):
    world.remote.commit("main", {"cart.py": FIXED})
    number = propose(world, RECEIPT)
    world.remote.commit("main", on_main | {"unrelated.txt": "x\n"})
    return number


def reruns(world):
    return sum("/rerun" in call.path for call in world.github.calls)


@pytest.mark.parametrize("trigger", ["a pull request's run", "a push's run", "a comment"])
def test_the_model_reads_the_pull_request_and_a_lock_file_crowds_nothing_out(world, trigger):
    files = {"a.lock": "line\n" * 20_000, "README.md": "# Market\n", "z.lock": "line\n" * 20_000}
    number, event = propose(world, files, title="the-title", body="the-body"), world.failed_run("feature")
    if trigger == "a push's run":
        event.payload["workflow_run"]["event"] = "push"
    play(world, world.comment(on=number) if trigger == "a comment" else event)
    told = ("the-title", "the-body", "-Adds up a basket.", "Keep the intent")
    assert [text for text in told if world.claude.first.count(text) != 1] == []
    assert len(world.claude.first) < 40_000


def test_a_fix_that_holds_on_the_branch_too_is_delivered_alone(world):
    red_when_merged(world, NEEDS_A_LIST)
    job = play(world, failed_merge(world), replace("receipt.py", "iter(prices)", "list(prices)"))
    assert job["verdict"] == "fixed" and world.remote.changed(world.head, "feature") == {"receipt.py"}


@pytest.mark.parametrize("inputs", [{}, {"publish": "commit"}, {"sign_commits": "true"}], ids=str)
def test_a_fix_that_needs_the_base_sits_on_a_merge(world, inputs):
    red_when_merged(world, RENAMED)
    parents = [world.remote.branches[name] for name in ("feature", "main")]
    job = play(world, failed_merge(world), FOLLOW_RENAME, **inputs)
    assert job["verdict"] == "fixed" and world.remote.git("rev-parse", f"{job['commit']}^^@").split() == parents
    assert world.remote.changed(job["commit"], f"{job['commit']}^") == {"receipt.py"}
    assert "unrelated.txt" not in job.summary


def test_a_later_run_does_not_take_the_merged_base_for_our_change(world):
    red_when_merged(world, RENAMED)
    play(world, failed_merge(world), FOLLOW_RENAME)
    job = play(world, world.comment(on=world.pull["number"]), create("later.txt", "x\n"))
    assert job["verdict"] == "fixed" and "later.txt" in world.pull["body"] and "unrelated.txt" not in world.pull["body"]
    assert len(world.remote.git("rev-list", "--merges", world.head).split()) == 1


def test_a_push_during_the_run_is_merged_and_judged_again(world):
    red_when_merged(world, RENAMED)
    pushing = Turn([FOLLOW_RENAME], before=lambda: world.remote.commit("feature", {"more.txt": "x\n"}))
    job = play(world, failed_merge(world), pushing, publish="commit")
    assert job["verdict"] == "fixed" and world.remote.changed("feature") == {*RECEIPT, "more.txt"}
    assert world.remote.contains("feature", world.remote.branches["main"])


def test_a_base_commit_that_is_removed_during_the_run_is_not_brought_back(world):
    red_when_merged(world, RENAMED)
    removing = Turn([FOLLOW_RENAME], before=lambda: force_push(world, "main", "main^", {"clean.txt": "x\n"}))
    assert "`patch`" in play(world, failed_merge(world), removing)["reason"]
    assert set(world.remote.branches) == {"main", "feature"}


def test_a_log_cannot_have_another_branch_merged_in(world):
    propose(world, {"a.txt": "x\n"})
    other = world.remote.commit("other", {"planted.txt": "x\n"})
    play(world, failed_merge(world, base=other), FIX)
    assert "planted.txt" not in world.claude.sent and world.remote.changed(world.head, "feature") == {"cart.py"}


def test_our_own_pull_request_takes_in_the_base_that_it_fails_with(world):
    world.remote.commit("main", {"cart.py": FIXED})
    play(world, world.comment(), [create(path, text) for path, text in RECEIPT.items()], verify=CHECK)
    world.remote.commit("main", RENAMED)
    job = play(world, failed_merge(world, "fixwright/issue-7", by=BOT), FOLLOW_RENAME)
    assert job["verdict"] in ("fixed", "passing") and world.remote.changed(world.head) == set(RECEIPT)
    assert world.remote.contains(world.head, world.remote.branches["main"])


def test_a_failure_that_stays_has_one_comment_which_is_kept_current(world):
    number = propose(world, {"a.txt": "x\n"})
    play(world, world.failed_run("feature"), NO_FIX)
    (first,) = world.replies_on(number)
    assert "pricing" in shown(first) and "/claude fix" in shown(first)
    world.remote.commit("feature", {"b.txt": "x\n"})
    play(world, world.failed_run("feature"), Turn(fault=400))
    (second,) = world.replies_on(number)
    assert "scripted fault" in shown(second) and not reruns(world)


def test_a_copy_of_our_mark_does_not_silence_us(world):
    number = propose(world, {"a.txt": "x\n"})
    play(world, world.failed_run("feature"), NO_FIX)
    (comment,) = world.github.comments.values()
    comment["user"] = world.github.user("stranger")
    world.remote.commit("feature", {"b.txt": "x\n"})
    play(world, world.failed_run("feature"), NO_FIX)
    assert len(world.replies_on(number)) == 1


def test_a_spent_budget_is_explained(world):
    number = propose(world, {"a.txt": "x\n"})
    play(world, world.failed_run("feature"), FIX, max_daily_cost_usd=0.0001)
    assert "max_daily_cost_usd" in shown(*world.replies_on(number))


def test_a_flaky_run_is_started_again_once(world):
    number, event = propose(world, {"cart.py": FIXED}), world.failed_run("feature")
    for attempt in (1, 1, 2):
        event.payload["workflow_run"]["run_attempt"] = attempt
        assert play(world, event)["outcome"] == "skipped" and not world.claude.requests
        assert (reruns(world), len(world.replies_on(number))) == (1, 1)


@pytest.mark.parametrize("case", ["a push", "a second attempt", "it deploys", "no permission"])
def test_a_flaky_run_that_we_may_not_start_is_left_to_a_person(world, case):
    if case == "it deploys":
        deploy = "  ship:\n    needs: test\n    environment: live\n    steps:\n      - run: npm publish\n"
        world.remote.commit("main", {CI: SHOP[CI] + deploy})
    number, event = propose(world, {"cart.py": FIXED}), world.failed_run("feature")
    event.payload["workflow_run"] |= {"a push": {"event": "push"}, "a second attempt": {"run_attempt": 2}}.get(case, {})
    world.github.faults.append(Fault("POST", "/rerun", 403))
    assert play(world, event)["outcome"] == "skipped" and reruns(world) == (case == "no permission")
    comment = shown(*world.replies_on(number))
    assert "/claude fix" in comment and "started again" not in comment
