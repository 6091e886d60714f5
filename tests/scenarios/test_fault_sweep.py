"""Each call of a run fails in turn, before and after its effect. No case loses the work or makes a duplicate."""

from pathlib import Path

import pytest

from rig.claude import Turn, create, say
from rig.server import Response
from rig.world import FIX, FIXED

# The calls to GitHub of a first run and of a follow-up. One test holds these lists to what a run really does.
GIT = [
    "GET info/refs?service=git-upload-pack",
    "POST git-upload-pack",
    "GET info/refs?service=git-receive-pack",
    "POST git-receive-pack",
]
EVERY_RUN = [
    *GIT,
    "GET permission",
    "POST reactions",
    "GET rules",
    "POST issues/comments",
    "GET issues/comments",
    "PATCH issues/comments",
]
RED = ["GET runs", "GET check-runs", "GET status"]
CALLS = {
    "first": [*EVERY_RUN, "POST pulls"],
    "follow-up": [
        *EVERY_RUN,
        "GET pulls",
        "GET pulls/comments",
        "GET pulls/reviews",
        *RED,
        "PATCH pulls",
        "POST graphql",
    ],
}
# (the status, whether the call takes effect first, how many times in a row)
FAULTS = {"passing": (502, False, 1), "answer lost": (502, True, 1), "lasting": (403, False, 99)}
MODEL_FAULTS = {"before": 529, "broken": "overloaded", "ended": "hangup", "lasting": 400}
LATER = create("later.txt", "x\n")


def name_of(request):
    words = [word for word in request.path.split("/")[1:] if not word.isdigit()]
    if "rules" in words:
        return "GET rules"
    if ".git/" in request.path:
        return (
            f"{request.method} {request.path.partition('.git/')[2]}{'?' * bool(request.raw_query)}{request.raw_query}"
        )
    return f"{request.method} {'/'.join(words[-2:] if words[-1] in ('comments', 'reviews') else words[-1:])}"


def prepare(world, run):
    """The edit that the run under test makes, and the text by which to know it."""
    if run == "first":
        return FIX, "cart.py", FIXED
    world.claude.script(FIX)
    world.run(world.comment(), max_turns=1)
    return LATER, "later.txt", b"x\n"


def assert_kept_and_converges(world, job, edit, path, content):
    if world.claude.results:
        branch = "fixwright/issue-7"
        pushed = branch in world.remote.branches and path in world.remote.changed(branch)
        assert pushed or path in Path(job["patch"]).read_text()
        assert pushed or job["outcome"] == "failed"
    commands = sum(comment["body"] == "/claude fix" for comment in world.github.comments.values())
    assert len(world.pulls) <= 1 and len(world.replies_on(7)) <= commands

    world.claude.script(edit)
    assert world.run(world.comment())["outcome"] != "failed"
    assert world.remote.read(world.head, path) == content and not world.pull["draft"]
    assert path in world.pull["body"] and len(world.remote.branches) == 2


@pytest.mark.parametrize("run", CALLS)
def test_the_sweep_names_every_call(world, run):
    edit, _, _ = prepare(world, run)
    seen, answer = set(), world.github._route
    world.github._route = lambda request: seen.add(name_of(request)) or answer(request)
    world.claude.script(edit)
    world.run(world.comment())
    assert seen == set(CALLS[run])


def github_cases():
    for run, calls in CALLS.items():
        for call in calls:
            # A call that a run makes both before and after the model works is failed at each of those times.
            twice = call in GIT[2:3] or (run == "follow-up" and call in (*GIT[:2], "GET pulls"))
            for late in (False, True) if twice else (False,):
                for fault in FAULTS:
                    if not (fault == "answer lost" and call.startswith("GET")):  # a read has no effect
                        yield pytest.param(run, call, late, fault, id=f"{run}: {call}{' (late)' * late}, {fault}")


@pytest.mark.parametrize(("run", "call", "late", "fault"), list(github_cases()))
def test_a_github_call_fails(world, run, call, late, fault):
    edit, path, content = prepare(world, run)
    status, after_effect, times = FAULTS[fault]
    answer, failed = world.github._route, []

    def route(request):
        if name_of(request) != call or len(failed) >= times or (late and not world.claude.requests):
            return answer(request)
        failed.append(after_effect and answer(request))
        return Response(status, {"message": "Injected"})

    world.github._route = route
    world.claude.script(edit)
    job = world.run(world.comment())
    world.github._route = answer
    assert failed and "Traceback" not in job.log
    assert fault == "lasting" or job["outcome"] in ("opened", "updated")
    assert_kept_and_converges(world, job, edit, path, content)


@pytest.mark.parametrize("fault", MODEL_FAULTS)
@pytest.mark.parametrize("turn", [0, 1])
def test_a_model_call_fails(world, turn, fault):
    turns = [Turn([FIX]), Turn([say("Done.")])]
    turns.insert(turn, Turn(turns[turn].blocks, fault=MODEL_FAULTS[fault]))
    world.claude.script(*turns)
    job = world.run(world.comment())
    assert job["stop"] == ("error" if fault == "lasting" else "finished")
    assert len(world.claude.results) <= 1, "a call ran twice"
    assert_kept_and_converges(world, job, FIX, "cart.py", FIXED)
