"""One pull request per problem, and nobody's work is lost."""

import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from rig.claude import Turn, bash, call, create, replace, say, view
from rig.github import Fault, invalid
from rig.markdown import shown
from rig.server import Response
from rig.world import CHECK, FIX, FIXED

LATER = create("later.txt", "x\n")
BRANCH = "fixwright/issue-7"


def fix(world, *turns, on=None, **inputs):
    world.claude.script(*turns)
    return world.run(world.comment(on=on), **inputs)


def test_a_follow_up_gets_the_earlier_summary_and_the_feedback(world):
    first = fix(world, FIX, say("Count the first price\n\nsummary-one"))
    world.github.add_review_comment(8, "inline-wish", "owner", path="cart.py", line=2)
    world.github.add_comment(8, "plain-wish", "owner")
    second = fix(world, LATER)
    assert all(text in world.claude.first for text in ("summary-one", "inline-wish", "cart.py:2", "plain-wish"))
    total = float(first["cost_usd"]) + float(second["cost_usd"])  # each is rounded, so the last digit may differ
    assert any(f"${total + slack:.3f}" in world.pull["body"] for slack in (-0.0001, 0.0001))


def test_a_review_brings_all_its_comments(world):
    world.remote.commit("feature", {"a.txt": "x\n"})
    theirs = world.github.add_pull("feature")
    for wish in ("first-wish", "second-wish"):
        world.github.add_review_comment(8, wish, "owner", path="a.txt", line=1, pull_request_review_id=50)
    review = {"id": 50, "body": "/claude fix --commit", "user": world.github.user("owner")}
    world.claude.script(FIX)
    job = world.run(world.event("pull_request_review", "owner", action="submitted", review=review, pull_request=theirs))
    assert world.claude.first.count("-wish") == 2
    assert (job["outcome"], job["branch"], world.remote.read("feature", "cart.py")) == ("updated", "feature", FIXED)


def test_unfinished_work_goes_to_a_draft_and_not_onto_their_branch(world):
    before = world.remote.commit("feature", {"a.txt": "x\n"})
    fix(world, FIX, on=world.github.add_pull("feature")["number"], publish="commit", max_turns=1)
    assert world.remote.branches["feature"] == before
    assert world.pull["draft"] and world.pull["base"]["ref"] == "feature"


def test_a_push_during_the_run_is_checked_again(world):
    fix(world, FIX, verify=CHECK)
    breaking = {"test_more.py": "raise SystemExit(3)\n"}
    job = fix(world, Turn([LATER], before=lambda: world.remote.commit(BRANCH, breaking)), verify=CHECK)
    assert (job["verdict"], world.pull["draft"]) == ("failing", True)
    assert world.remote.changed(world.head) == {"cart.py", "later.txt", "test_more.py"}


def test_a_conflict_goes_to_another_branch(world):
    fix(world, FIX)
    job = fix(world, Turn([LATER], before=lambda: world.remote.commit(BRANCH, {"later.txt": "theirs\n"})))
    assert (
        world.remote.read(BRANCH, "later.txt") == b"theirs\n"
        and world.remote.read(job["branch"], "later.txt") == b"x\n"
    )
    assert job["branch"] in shown(world.replies[-1]) and "conflict" in world.replies[-1]


def test_a_merge_during_the_run_gives_a_new_pull_request(world):
    fix(world, FIX)
    job = fix(world, Turn([LATER], before=lambda: world.github.merge(8)))
    assert job["outcome"] == "opened" and world.remote.changed(job["commit"]) == {"later.txt"}


@pytest.mark.parametrize("added_to", [False, True])
def test_a_leftover_branch_is_replaced_only_if_it_is_all_ours(world, added_to):
    fix(world, FIX)
    world.github.issues[world.pull["number"]]["state"] = "closed"
    theirs = world.remote.commit(BRANCH, {"mine.txt": "x\n"}) if added_to else None
    job = fix(world, LATER)
    assert job["outcome"] == "opened" and world.remote.changed(job["commit"]) == {"later.txt"}
    assert world.remote.branches[BRANCH] == (theirs or job["commit"])
    assert fix(world, FIX, on=int(job["pr_number"]))["branch"] == job["branch"] and len(world.pulls) == 2


def test_what_a_person_merged_in_from_the_base_is_not_ours(world):
    fix(world, FIX)
    main = world.remote.commit("main", {"test_cart.py": None})
    tree = world.remote.git("merge-tree", "--write-tree", BRANCH, "main")
    world.remote.git(
        "update-ref", f"refs/heads/{BRANCH}", world.remote.git("commit-tree", tree, "-p", BRANCH, "-p", main, "-m", "M")
    )
    assert fix(world, LATER)["verdict"] == "unverified" and "test_cart.py" not in world.pull["body"]


def test_a_persons_draft_stays_a_draft(world):
    fix(world, FIX, max_turns=1)
    assert world.pull["draft"] and "max_turns" in world.pull["body"] and "/claude fix" in world.pull["body"]
    assert fix(world, say("It was complete."))["outcome"] == "unchanged" and not world.pull["draft"]
    world.github.pulls[8]["draft"] = True
    fix(world, LATER, max_turns=1)
    fix(world, create("last.txt", "x\n"))
    assert world.pull["draft"]


def test_without_drafts_the_title_is_marked(world):
    answer = world.github._route
    refusal = invalid("Draft pull requests are not supported in this repository.")
    world.github._route = lambda r: refusal if r.path.endswith("/pulls") and r.json.get("draft") else answer(r)
    fix(world, FIX, max_turns=1)
    assert world.pull["title"].startswith("[Draft] ")
    fix(world, LATER)
    assert not world.pull["title"].startswith("[Draft]")


@pytest.mark.parametrize(
    ("turn", "stop"),
    [
        (Turn([say("…")], stop="model_context_window_exceeded"), "context"),
        (Turn([say("…")], stop="something_new"), "error"),
        (Turn([LATER], stop="refusal"), "refusal"),
        (Turn([view("absent")]), "stuck"),
        (Turn([LATER], fault="hangup"), "max_cost"),
    ],
)
def test_every_stop_leaves_a_draft(world, turn, stop):
    job = fix(world, FIX, *[turn] * 20, max_cost_usd=1)
    assert (job["outcome"], job["stop"], world.pull["draft"]) == ("opened", stop, True)
    assert world.remote.changed(world.head) == {"cart.py"} and float(job["cost_usd"]) <= 1


def test_the_model_is_warned_before_a_limit(world):
    fix(world, *(view("test_cart.py", number, number) for number in range(1, 9)), max_turns=6)
    assert "near its limit on turns" in world.claude.sent and "near its limit" not in str(world.claude.requests[3])


def test_a_wait_past_the_deadline_is_not_obeyed(world):
    answer = world.claude._answer
    busy = Response(
        429, {"type": "error", "error": {"type": "rate_limit_error", "message": "x"}}, {"retry-after": "9999"}
    )
    world.claude.server.close()
    world.claude.server = type(world.claude.server)(lambda request: busy if world.claude.requests else answer(request))
    assert fix(world, FIX)["stop"] == "error" and world.pull["draft"]


def test_a_rate_limit_is_waited_out(world):
    world.github.faults.append(Fault("POST", "/pulls$", 403, "You have exceeded a secondary rate limit", times=1))
    assert fix(world, FIX)["outcome"] == "opened"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_ended_job_leaves_its_patch_and_if_it_can_its_branch(world, number):
    def end(process):
        while not world.claude.results:
            time.sleep(0.05)
        time.sleep(0.5)
        process.send_signal(number)
        process.wait(7.5)

    world.claude.script(FIX, bash("sleep 60"))
    job = world.run(world.comment(), during=end)
    assert job["outcome"] == "failed" and "+    return sum(prices)" in Path(job["patch"]).read_text()
    if number != signal.SIGKILL:
        assert (job["stop"], world.remote.read(BRANCH, "cart.py")) == ("cancelled", FIXED)
        assert fix(world, say("It was complete."))["outcome"] == "opened" and "sleep 60" in world.pull["body"]


def test_signing_gives_the_tree_that_git_would(world):
    world.remote.commit("main", {"gone.txt": "x", "logo.bin": b"\0\1", "place": "a file"})
    turns = [
        bash(r"printf '\0\2' > logo.bin; chmod +x cart.py; ln -s cart.py link"),
        *(call("files", command="delete", path=path) for path in ("gone.txt", "place")),
        call("files", command="keep", path="link"),
        create("place/now.txt", ""),
    ]
    trees = []
    for inputs in ({"sign_commits": "true"}, {"branch": "plain"}):
        job = fix(world, turns, **inputs)
        trees.append(world.remote.git("log", "-1", "--format=%T %cn", job["branch"]).split())
    assert trees[0] == [trees[1][0], "GitHub"] and len(world.remote.changed(job["commit"])) == 6


@pytest.mark.parametrize("same_file", [False, True])
def test_two_jobs_racing_on_one_issue_lose_the_work_of_neither(world, same_file):
    both, turns = threading.Barrier(2), iter(["one", "two"])

    def next_turn(request):
        if len(request["messages"]) > 1:
            return Turn([say("Done.")], before=lambda: both.wait(60))
        word = next(turns)
        return Turn([replace("README.md", "Shop", word) if same_file else create(f"{word}.txt", word)])

    world.claude._next = next_turn
    events = [world.comment(), world.comment()]
    with ThreadPoolExecutor() as pool:
        first = pool.submit(world.run, events[0])
        while world.jobs < 2:
            time.sleep(0.01)
        time.sleep(0.05)
        jobs = [pool.submit(world.run, events[1]).result(), first.result()]

    assert len(world.pulls) == 1 and "failed" not in [job["outcome"] for job in jobs]
    if same_file:
        assert {world.remote.read(job["branch"], "README.md")[2:5] for job in jobs} == {b"one", b"two"}
    else:
        assert world.remote.changed(world.head) == {"one.txt", "two.txt"}
        assert "2 runs" in world.pull["body"]
