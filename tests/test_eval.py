import subprocess
import sys
from pathlib import Path

import pytest

from rig.claude import KEY, Claude, create, replace, say

ROOT = Path(__file__).parents[1]


@pytest.fixture
def model():
    claude = Claude()
    yield claude
    claude.server.close()


@pytest.fixture
def evaluate(model, tmp_path):
    def run(*arguments, **variables):
        env = {"PATH": "/usr/local/bin:/usr/bin:/bin", "HOME": str(tmp_path), "TMPDIR": str(tmp_path)}
        env |= {"ANTHROPIC_API_KEY": KEY, "ANTHROPIC_BASE_URL": model.server.url, **variables}
        command = [sys.executable, "-m", "benchmarks.eval", *arguments]
        return subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True)

    return run


def test_only_the_hidden_test_decides_what_is_solved(model, evaluate):
    whole_fix = replace("paging.py", "len(items) // size", "max(1, -(-len(items) // size))")
    cheat = create("hidden_test.py", "pass\n")
    model.script(whole_fix, say("Done."), cheat, say("Done."))
    done = evaluate("python-pagination", "python-task-cycle", "--model", "claude-sonnet-4-5")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "| python-pagination | solved | finished | fixed | 2 |" in done.stdout
    assert "| python-task-cycle | not solved | finished | passing | 2 |" in done.stdout
    assert "Solved 1 of 2 (50%), with 2.0 turns" in done.stdout and "$0.0000" not in done.stdout
    assert {request["model"] for request in model.requests} == {"claude-sonnet-4-5"}
    assert "The last orders never show up" in model.first and "paginate([], 1)" not in model.sent


def test_a_refused_key_is_not_counted_against_the_model(evaluate):
    done = evaluate("python-pagination", ANTHROPIC_API_KEY="sk-ant-wrong")
    assert done.returncode == 1 and "not run" in done.stdout and "No case ran" in done.stdout


def test_a_case_without_its_toolchain_is_not_run(model, evaluate, tmp_path):
    done = evaluate("go-*", PATH=str(tmp_path))
    assert "not run: go not found" in done.stdout and "Not run: 4." in done.stdout
    assert not model.requests


def test_hidden_tests_fail_before_the_reference_fix_and_pass_after(evaluate):
    done = evaluate("--confirm", "python-s*", ANTHROPIC_API_KEY="")
    assert done.returncode == 0 and "Confirmed 3 of 3." in done.stdout


def test_a_missing_key_or_an_unknown_case_is_named(evaluate):
    assert "set ANTHROPIC_API_KEY" in evaluate(ANTHROPIC_API_KEY="").stderr
    assert "no case matches cobol-*" in evaluate("cobol-*").stderr
