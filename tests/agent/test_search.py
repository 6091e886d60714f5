"""The search and the installed dependencies, which only the sandbox sees."""

import pytest

from fixwright.agent.tools.search import search
from fixwright.ecosystems import tool_access
from fixwright.sandbox import Sandbox
from fixwright.values.change import FileChange
from fixwright.values.process import Step
from fixwright.workspace.store import Store
from fixwright.workspace.tree import Tree

SETUP = """\
mkdir -p web/node_modules/till .venv/lib
echo 'export const rate = round(42)' > web/node_modules/till/index.js
echo 'RATE = 42' > .venv/lib/till.py
"""


@pytest.fixture(scope="module")
def find(tmp_path_factory):
    scratch, workspace = tmp_path_factory.mktemp("scratch"), tmp_path_factory.mktemp("workspace")
    store = Store(scratch)
    start = store.commit(store.tree_with(None, [FileChange("web/app.js", None, b"import { rate } from 'till'\n")]), [])
    environ = {"PATH": "/usr/bin:/bin", "HOME": str(tmp_path_factory.mktemp("home"))}
    (scratch / "sandbox").mkdir()
    sandbox = Sandbox(
        mode="offline",
        environ=environ,
        tools=tool_access(),
        workspace=workspace,
        scratch=scratch / "sandbox",
        loose=list,
    )
    if sandbox.problem():
        pytest.skip(sandbox.problem())
    installing, tree = (Tree(store, start, workspace, lambda change: None) for _ in range(2))
    assert sandbox.setup([Step(SETUP)], installing.root, 60).code == 0
    sandbox.keep(installing.root, installing.untracked())
    tool = search(tree, sandbox)
    yield lambda pattern, **more: tool.run({"pattern": pattern, **more}).answer.splitlines()
    sandbox.close()


def test_it_says_what_it_passed_over(find):
    match, note = find("rate")
    assert match.startswith("web/app.js:1:") and "passed over" in note and ".venv, web/node_modules" in note
    assert find("rate", path="web/app.js") == [match]


@pytest.mark.parametrize(
    ("pattern", "more", "found"),
    [
        ("rate", {"path": "web/node_modules/till"}, "web/node_modules/till/index.js:1:export const rate = round(42)"),
        ("round(42)", {}, "web/node_modules/till/index.js:1:export const rate = round(42)"),
        (r"RATE = \d+", {"path": "**/*.py"}, ".venv/lib/till.py:1:RATE = 42"),
        ("*.py", {"names": True}, ".venv/lib/till.py"),
        ("'; exit 3; $(", {}, "No matches."),
    ],
)
def test_it_can_look_there(find, pattern, more, found):
    match, note = find(pattern, **more)
    assert match == found and "dependencies were searched" in note
