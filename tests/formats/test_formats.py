"""What a release stored opens whole in this one. The files beside this test are never regenerated."""

import json
import subprocess
from dataclasses import asdict
from pathlib import Path

import pytest

from fixwright.values.errors import Failure
from fixwright.values.state import Spend, State
from fixwright.workspace.states import decode
from rig.claude import create
from rig.markdown import shown
from rig.world import FIXED, FIXWRIGHT

HERE = Path(__file__).parent


def assert_holds(loaded, stored):
    """Everything stored is there. A later release may add fields."""
    if isinstance(stored, dict):
        for key, value in stored.items():
            assert_holds(loaded[key], value)
    elif isinstance(stored, list):
        for pair in zip(loaded, stored, strict=True):
            assert_holds(*pair)
    else:
        assert loaded == stored


@pytest.mark.parametrize(("name", "kind"), [("state-1.json", State), ("spend-1.json", Spend)])
def test_a_document_opens_whole(name, kind):
    data = (HERE / name).read_bytes()
    assert_holds({"format": 1, **asdict(decode(data, kind, "ref"))}, json.loads(data))


@pytest.mark.parametrize(("data", "remedy"), [(b'{"format": 2}', "Upgrade"), (b"{", "Delete it"), (b"[]", "Delete it")])
def test_a_newer_or_damaged_document_names_its_remedy(data, remedy):
    with pytest.raises(Failure, match=remedy):
        decode(data, State, "ref")


def test_a_stored_state_is_continued(world):
    origin, head = world.remote.branches["main"], world.remote.commit("fixwright/ci-main", {"cart.py": FIXED})
    state = {**json.loads((HERE / "state-1.json").read_text()), "origin": origin, "head": head}
    tree = world.remote.tree(None, [("state.json", "100644", world.remote.blob(json.dumps(state)))])
    world.remote.git("update-ref", "refs/fixwright/state/ci-main", world.remote.git("commit-tree", tree, "-m", "State"))
    number = world.github.add_pull("fixwright/ci-main", by="github-actions[bot]")["number"]
    world.claude.script(create("later.txt", "x\n"))
    assert world.run(world.comment(on=number))["verdict"] == "fixed"
    assert all(text in shown(world.pull["body"]) for text in ("The slice began at 1.", "printf", "later.txt"))


def test_a_stored_record_replays(world):
    world.checkout()
    text = (HERE / "record-1.jsonl").read_text()
    record = world.temp / "record.jsonl"
    record.write_text(text.replace(json.loads(text.split("\n")[1])["commit"], world.remote.branches["main"]))
    done = subprocess.run(
        [FIXWRIGHT, "replay", record], cwd=world.workspace, env={"PATH": "/usr/bin:/bin"}, capture_output=True
    )
    assert done.returncode == 0 and b"2 changes" in done.stdout
