"""A writer's command on a fork's pull request is served, and nothing of the fork's is trusted."""

import subprocess
from pathlib import Path

import pytest

from rig.claude import Turn, bash, create, replace
from rig.forks import Fork, accepted, block
from rig.github import stamp
from rig.remote import GIT_ENV, git
from rig.server import Response, Server
from rig.world import CHECK, FIXED

BROKEN = "def total(prices):\n    return max(prices, default=0)\n"
MEND = replace("cart.py", "max(prices, default=0)", "sum(prices)")


def run(world, fork, *turns, body="/claude fix", **inputs):
    world.claude.script(*turns)
    job = world.run(world.comment(body, on=fork.number), **inputs)
    ours = world.remote.git("rev-list", "--objects", "--exclude=refs/pull/*", "--all")
    assert fork.github.pulls[fork.number]["sha"] not in ours
    return job


def follow_review(world, fork, job):
    """A clone in which the fork's author has done as the review says. The server is reached as a folder."""
    clone, body = world.folder / "clone", fork.review["body"]
    git(world.folder, "clone", "--branch=topic", str(fork.remote.path), str(clone))
    (clone / "fixwright.patch").write_text(block(body, "diff"))
    command = block(body, "sh").replace(world.github.html, str(world.remote.path))
    subprocess.run(["sh", "-c", command], cwd=clone, env=GIT_ENV, check=True, capture_output=True)
    assert Path(job["patch"]).read_bytes()
    return clone


def test_the_fix_is_suggested_and_only_the_bases_setup_has_the_network(world):
    reached = []
    server = Server(lambda request: reached.append(request.path) or Response(200))
    visit = "import urllib.request as r\ntry: r.urlopen('{}/{}', timeout=2)\nexcept OSError: pass\n".format
    world.remote.commit("main", {"install.py": visit(server.url, "base")})
    fork = Fork(world, {"cart.py": BROKEN, **dict.fromkeys(["install.py", "test_a.py"], visit(server.url, "fork"))})
    job = run(world, fork, MEND, verify=CHECK, setup="python3 install.py", sandbox="off")
    server.close()
    assert (job["outcome"], job["verdict"], reached) == ("suggested", "fixed", ["/base"])
    assert accepted(BROKEN, fork.review["comments"]).encode() == FIXED and "the fork's own" in fork.review["body"]


def test_a_script_with_a_secret_is_not_run(world):
    step = "{uses: fixwright/fixwright@v1, with: {%s}}"
    scripts = {"setup": "echo {} > token.txt", "verify": "echo {} | rev"}
    inputs = ", ".join(f'{name}: "{script.format("${{ secrets.T }}")}"' for name, script in scripts.items())
    workflow = f"on: issue_comment\njobs:\n  claude:\n    runs-on: ubuntu-latest\n    steps:\n      - {step % inputs}\n"
    world.remote.commit("main", {".github/workflows/claude.yml": workflow})
    fork, secret = Fork(world, {"cart.py": BROKEN}), "dummy-registry-token"
    job = run(world, fork, bash("rev token.txt"), MEND, **{name: text.format(secret) for name, text in scripts.items()})
    assert job["verdict"] == "unverified" and fork.review["body"].count("holds a secret") == 2
    assert secret[::-1] not in world.claude.sent + fork.review["body"]


def test_a_patch_that_markdown_would_alter_applies_with_the_reviews_command(world):
    fork = Fork(world, {"dos.txt": "one\r\ntwo\r\n"})
    job = run(world, fork, [replace("dos.txt", "two", "2"), create("NEWS.md", "```\nFixes #7\n```\n")], verify="true")
    clone = follow_review(world, fork, job)
    assert "comments" not in fork.review and (clone / "dos.txt").read_bytes() == b"one\r\n2\r\n"
    assert (clone / "NEWS.md").read_text() == "```\nFixes #7\n```\n"


@pytest.mark.parametrize("takes_edits", [True, False])
def test_a_merge_is_pushed_to_the_fork_or_given_as_a_command(world, takes_edits):
    fork = Fork(world, {"README.md": "Theirs\n"}, takes_edits)
    world.remote.commit("main", {"other.txt": "x\n"})
    tips = [fork.head, world.remote.commit("main", {"README.md": "Ours\n"})]
    job = run(world, fork, create("README.md", "Both\n"), body="/claude conflicts --commit", verify="true")
    where = fork.remote.path if takes_edits else follow_review(world, fork, job)
    assert job["outcome"] == ("updated" if takes_edits else "suggested")
    assert git(where, "log", "-1", "--format=%P", "topic").decode().split() == tips
    assert git(where, "show", "topic:README.md", "topic:other.txt") == b"Both\nx\n"


def test_a_push_after_the_comment_is_not_what_was_approved(world):
    fork = Fork(world, {"cart.py": BROKEN})
    fork.remote.commit("topic", {"late.py": "x = 1\n"})
    fork.announce(60)
    job = run(world, fork, MEND)
    assert job["outcome"] == "skipped" and "after the command" in job["reason"] and not world.claude.requests


def test_a_push_elsewhere_is_no_obstacle_and_one_during_the_run_is_not_overwritten(world):
    fork = Fork(world, {"cart.py": BROKEN})
    approved, world.github.fork_pushed_at = fork.head, stamp(60)
    late = Turn([MEND], before=lambda: (fork.remote.commit("topic", {"late.py": "x = 1\n"}), fork.announce(60)))
    job = run(world, fork, late, body="/claude fix --commit", verify="true")
    assert (job["outcome"], fork.review["commit_id"]) == ("suggested", approved)
    assert fork.remote.changed("topic", approved) == {"late.py"} and "has moved" in fork.review["body"]
