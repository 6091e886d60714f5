"""Checks see the history that CI saw, and the model's shell sees all of it."""

import pytest

from rig.claude import bash, create, replace
from rig.github import TOKEN
from rig.people import play, propose, set_ci
from rig.server import Response
from rig.world import CHECK, FIX

LINT = "for file in $(git diff --name-only {} -- '*.py'); do if grep -H print $file; then exit 1; fi; done"
NOISY = {"noisy.py": "x = 1\nprint(x)\n"}


def fetches(world, refuse_history=False):
    """Collects each request for the repository's tags, which only a fetch of history makes."""
    seen, answer = [], world.github._route

    def route(request):
        if b"ref-prefix refs/tags/\n" not in request.body:
            return answer(request)
        seen.append(request)
        return Response(403, b"denied") if refuse_history else answer(request)

    world.github._route = route
    return seen


def test_a_check_sees_tags_and_so_does_a_later_run(world):
    world.remote.git("tag", "-a", "v1.0", "-m", "Release", "main")
    set_ci(world, "sh test.sh", depth=0, **{"test.sh": f"git describe | grep ^v1.0- && {CHECK}\n"})
    assert play(world, world.failed_run(command="sh test.sh"), FIX)["verdict"] == "fixed"
    assert play(world, world.comment(), create("later.txt", "x\n"), verify="true")["outcome"] == "opened"
    assert play(world, world.comment(on=8), create("later.txt", "x\n"))["verdict"] == "fixed"


@pytest.mark.parametrize("since", ["origin/main...HEAD", "HEAD^"])
@pytest.mark.parametrize(
    ("edit", "verdict"), [(replace("noisy.py", "print(x)\n", ""), "fixed"), (create("other.py", "y = 1\n"), "failing")]
)
def test_a_check_of_what_changed_sees_their_change_and_ours(world, since, edit, verdict):
    script = LINT.format(since)
    set_ci(world, script, depth=0)
    propose(world, NOISY)
    world.remote.commit("feature", {"notes.txt": "x\n"})
    assert (
        play(world, world.failed_run("feature", output="noisy.py:print(x)", command=script), edit)["verdict"] == verdict
    )


def test_a_verify_that_reads_history_in_a_script_gets_it(world):
    world.remote.commit("main", {"lint.sh": LINT.format("origin/main...HEAD")})
    edits = [FIX, create("noisy.py", NOISY["noisy.py"])]
    assert play(world, world.comment(), edits, verify=f"sh lint.sh; {CHECK}")["verdict"] == "failing"


def test_history_that_cannot_be_fetched_gives_no_verdict(world):
    fetches(world, refuse_history=True)
    verify = f"for file in $(git diff --name-only origin/main); do test -s $file; done; {CHECK}"
    assert play(world, world.comment(), FIX, verify=verify)["verdict"] == "unverified"
    assert "history" in world.pull["body"]


def test_history_is_fetched_only_when_the_shell_calls_on_git(world):
    first, seen = world.remote.branches["main"], fetches(world)
    world.remote.commit("main", {"later.txt": "x\n"})
    play(world, world.comment(), bash("ls"), FIX, verify=CHECK)
    assert not seen
    world.checkout(token=TOKEN)
    asking = bash("git blame -l --root test_cart.py | head -1; git remote -v; git config --list | rev")
    play(world, world.comment(), bash("ls"), asking, bash("git log --format=%H"))
    (_, blame), (_, commits) = world.claude.results[1:]
    assert first in blame and first in commits and f"origin\t{world.github.html}" in blame
    assert len(seen) == 1 and "authorization" not in blame[::-1].lower()


def test_the_shell_cannot_lead_our_writes_out_of_its_tree(world, tmp_path):
    (tmp_path / "mine").write_text("kept")
    linking = bash(f"cd .gi?; ln -sf {tmp_path}/mine packed-refs; ln -sf {tmp_path}/mine config; cd ..")
    play(world, world.comment(), linking, bash("find .git -type l | wc -l"))
    assert (tmp_path / "mine").read_text() == "kept" and world.claude.results[1][1].startswith("0")
