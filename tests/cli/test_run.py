"""`fixwright run`, `replay` and `demo`, as a person uses them."""

import json
import subprocess
from pathlib import Path

import pytest

from rig.claude import KEY, Turn, bash, call, create, replace, view
from rig.github import TOKEN
from rig.remote import git
from rig.world import CHECK, FIX, FIXED, FIXWRIGHT


def fixwright(world, *arguments, cwd=None, **env):
    plain = {"PATH": "/usr/bin:/bin", "HOME": str(world.home), "TMPDIR": str(world.temp)}
    model = {"ANTHROPIC_API_KEY": KEY, "ANTHROPIC_BASE_URL": world.claude.server.url}
    done = subprocess.run(
        [FIXWRIGHT, *arguments], cwd=cwd or world.workspace, env=plain | model | env, capture_output=True, text=True
    )
    assert "Traceback (most" not in done.stderr
    return done


def test_it_starts_from_the_working_tree_and_the_record_replays(world):
    world.checkout()
    for name, text in {
        "README.md": "Uncommitted.\n",
        "new.txt": "untracked\n",
        ".env": "ignored\n",
        "key.txt": KEY,
    }.items():
        (world.workspace / name).write_text(text)
    (world.workspace / "sub").mkdir()
    world.claude.script(
        [
            view(".env"),
            view("key.txt"),
            replace("new.txt", "untracked", "edited"),
            FIX,
            bash("echo More. >> README.md"),
        ],
        call("files", command="move", path="test_cart.py", to="test_total.py"),
    )
    done = fixwright(world, "run", "Fix it.", "--verify", CHECK, cwd=world.workspace / "sub", FORCE_COLOR="1")

    assert done.returncode == 0 and "\x1b[32m+    return sum(prices)" in done.stdout and "verdict: fixed" in done.stderr
    assert [error for error, _ in world.claude.results[:3]] == [True, True, False]
    assert (world.workspace / "README.md").read_text() == "Uncommitted.\nMore.\n"
    assert (world.workspace / "new.txt").read_text() == "edited\n" and not (world.workspace / "test_cart.py").exists()
    assert not git(world.workspace, "diff", "--cached")
    (record,) = world.temp.glob("fixwright-*/record.jsonl")
    assert "5 changes" in fixwright(world, "replay", str(record)).stdout
    record.write_text(record.read_text().replace("+edited", "+altered"))
    assert "altered" in fixwright(world, "replay", str(record)).stderr


def test_a_file_that_becomes_a_folder_and_back_replays(world):
    world.checkout()
    delete = lambda path: call("files", command="delete", path=path)  # noqa: E731
    moves = [call("files", command="move", path="cart.py", to="cart.py/x"), delete("cart.py"), create("cart.py", "")]
    world.claude.script([*moves, create("a b/é q", "x"), delete("a b"), create("a b", "y\n"), delete("README.md")])
    outputs = json.loads(fixwright(world, "run", "Fix it.", "--json").stdout)
    assert not any(error for error, _ in world.claude.results) and outputs["outcome"] == "edited"
    assert "7 changes" in fixwright(world, "replay", outputs["record"]).stdout
    assert [path.name for path in Path(outputs["record"]).parent.iterdir() if path.is_dir()] == []


def test_a_file_changed_meanwhile_is_left_alone(world):
    world.checkout()
    mine = world.workspace / "README.md"
    world.claude.script(Turn([FIX, replace("README.md", "Shop", "Store")], before=lambda: mine.write_text("Mine.\n")))
    outputs = json.loads(fixwright(world, "run", "Fix it.", "--json").stdout)
    assert (
        outputs["outcome"] == "failed"
        and "README.md" in outputs["reason"]
        and "Store" in Path(outputs["patch"]).read_text()
    )
    assert mine.read_text() == "Mine.\n" and (world.workspace / "cart.py").read_bytes() == FIXED


@pytest.mark.parametrize("attributes", ["*.py text eol=crlf", "* text=auto"])
def test_a_working_file_keeps_its_line_ends_and_its_permissions(world, attributes):
    world.remote.commit("main", {".gitattributes": attributes})
    world.checkout()
    file = world.workspace / "cart.py"
    file.write_bytes(world.remote.read("main", "cart.py").replace(b"\n", b"\r\n"))
    file.chmod(0o600)
    world.claude.script(FIX)
    assert fixwright(world, "run", "Fix it.").returncode == 0
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (FIXED.replace(b"\n", b"\r\n"), 0o600)


def test_publishing_starts_from_the_commit_alone(world):
    world.checkout()
    (world.workspace / "README.md").write_text("Uncommitted.\n")
    github = {"GITHUB_TOKEN": TOKEN, "GITHUB_SERVER_URL": world.github.server.url}
    world.claude.script([FIX, create("a.txt", "x\n")])
    outputs = json.loads(fixwright(world, "run", "Fix it.", "--publish", "--json", **github).stdout)
    assert outputs["pr_url"] == world.pull["html_url"] and world.remote.changed(world.head) == {"cart.py", "a.txt"}
    assert git(world.workspace, "status", "--porcelain") == b" M README.md\n"
    git(world.workspace, "fetch", str(world.remote.path), world.head)
    assert "published commit" in fixwright(world, "replay", outputs["record"]).stdout

    git(world.workspace, "commit", "-qam", "Not pushed")
    assert "Push it first" in fixwright(world, "run", "Another.", "--publish", **github).stderr


@pytest.mark.parametrize(
    ("state", "arguments", "env", "remedy"),
    [
        ("none", ["run", "x"], {}, "git init"),
        ("empty", ["run", "x"], {}, "no commits"),
        ("clone", ["run", "x"], {"ANTHROPIC_API_KEY": ""}, "ANTHROPIC_API_KEY"),
        ("clone", ["run"], {}, "Give a prompt"),
        ("clone", ["run", "x", "--max-turns", "0"], {}, "max_turns"),
        ("clone", ["replay", "README.md"], {}, "not a Fixwright record"),
    ],
)
def test_bad_input_names_its_remedy(world, state, arguments, env, remedy):
    {"none": lambda: None, "empty": lambda: git(world.workspace, "init"), "clone": world.checkout}[state]()
    done = fixwright(world, *arguments, **env)
    assert done.returncode == 1 and remedy in done.stderr and not world.claude.requests


def test_the_demo_says_that_it_is_scripted_and_proves_its_fix(world):
    done = fixwright(world, "demo", ANTHROPIC_API_KEY="")
    assert all(text in done.stdout for text in ("scripted", "+    share, extra", "✅ Fixed", "`str_replace`"))
    assert done.returncode == 0 and not world.claude.requests
