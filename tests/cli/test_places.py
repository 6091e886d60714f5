"""`fixwright run` wherever it is typed, and whatever the machine calls temporary."""

import json
import subprocess

from rig.claude import KEY, bash
from rig.remote import git
from rig.world import CHECK, FIX, FIXED, FIXWRIGHT, SHOP


def run(world, *options, folder=".", tmpdir=None):
    env = {"PATH": "/usr/bin:/bin", "HOME": str(world.home), "TMPDIR": str(tmpdir or world.temp)}
    env |= {"ANTHROPIC_API_KEY": KEY, "ANTHROPIC_BASE_URL": world.claude.server.url}
    command = [FIXWRIGHT, "run", "--json", *options]
    return subprocess.run(command, cwd=world.workspace / folder, env=env, capture_output=True, text=True)


def test_a_check_that_is_typed_in_a_subfolder_runs_there(world):
    world.remote.commit(
        "main", {"cart.py": FIXED} | {f"sub/{name}": SHOP[name] for name in ("cart.py", "test_cart.py")}
    )
    world.checkout()
    world.claude.script(FIX | {"input": FIX["input"] | {"path": "sub/cart.py"}})
    done = run(world, "--verify", CHECK, folder="sub")
    assert json.loads(done.stdout)["verdict"] == "fixed"


def test_git_works_with_the_checkouts_history_when_tmpdir_is_inside_it(world):
    world.checkout(depth=0)
    git(world.workspace, "tag", "v1.0")
    git(world.workspace, "remote", "set-url", "origin", "https://me:hunter2@example.invalid/acme/shop")
    (world.workspace / "tmp").mkdir()
    world.claude.script(bash("git describe --tags; git remote -v"), FIX)
    verify = f"git diff --stat origin/main && {CHECK}"
    done = run(world, "--verbose", "--verify", verify, tmpdir=world.workspace / "tmp")
    ((_, seen), _) = world.claude.results
    assert json.loads(done.stdout)["verdict"] == "fixed" and "v1.0" in seen and "example.invalid" in seen
    assert "hunter2" not in seen and "Plan: {" in done.stderr and KEY not in done.stderr
