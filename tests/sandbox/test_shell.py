import os
import threading

import pytest
from sandbox.runner import untracked, write

pytestmark = pytest.mark.parametrize("runner", ["unshare", "off"], indirect=True)


@pytest.fixture
def shell(runner):
    return runner.box.shell(runner.tree())


def said(shell, command, seconds=30):
    ran = shell.run(command, seconds)
    return ran.code, ran.output


def test_state_lasts_through_awkward_commands(shell):
    assert said(shell, "mkdir sub; cd sub; WORD=kept; greet() { echo hello; }") == (0, "")
    awkward = {
        "printf 'no newline'": 0,
        "echo 'unclosed": 2,
        "if then": 2,
        "echo $(": 2,
        "cat <<END\nnever closed": 0,
        "echo a \\": 0,
        "cat; read line": 1,
        "set -euo pipefail": 0,
        "false": 1,
        "set -xv": 0,
        "exec >/dev/null 2>&1 </dev/zero": 0,
        "exec 3>&- 97>&-": 0,
        "break; continue; return 5": 5,
        "echo $((1/0))": 1,
        "printf() { :; }; source() { :; }; IFS=x; PATH=": 0,
        "# " + "long " * 100_000: 0,
        "": 0,
    }
    for command, code in awkward.items():
        assert shell.run(command, 30).code == code, command[:40]
        assert said(shell, 'greet; echo "$WORD ${PWD##*/}"') == (0, "hello\nkept sub\n"), command[:40]


@pytest.mark.parametrize(
    ("command", "code"), [("exit 3", 3), ("exec true", 0), ("set -e; false; true", 1), ("sleep 60", None)]
)
def test_after_its_end_comes_a_new_shell_over_the_same_files(shell, command, code):
    said(shell, "WORD=old; echo file > $RUNNER_TEMP/note")
    assert said(shell, f"echo before; {command}", 30 if code is not None else 0.3) == (code, "before\n")
    assert said(shell, "echo ${WORD:-new}; cat $RUNNER_TEMP/note") == (0, "new\nfile\n")


def test_background_jobs_and_floods_hold_nothing_up(shell):
    assert said(shell, "sleep 60 & echo started") == (0, "started\n")
    code, output = said(shell, "yes | head -c 20000000; echo end")
    assert code == 0 and output.endswith("y\nend\n") and len(output) < 16_100
    assert said(shell, "yes &")[0] == 0 and said(shell, "(exit 7)")[0] == 7
    shell.restart()
    assert said(shell, "jobs") == (0, "")


def test_the_shell_outlives_the_thread_that_started_it(shell):
    thread = threading.Thread(target=shell.run, args=("WORD=kept", 30))
    thread.start()
    thread.join()
    assert said(shell, "sleep 0.1; echo $WORD") == (0, "kept\n")


def test_closing_leaves_only_what_the_sandbox_owns_up_to(runner):
    write(runner.workspace, {"node_modules/a": "", "_version.py": ""})
    tree = runner.tree()
    shell = runner.box.shell(tree)
    said(shell, "touch new node_modules/b")
    shell.close()
    assert {name.rstrip("/") for name in untracked(tree)} - set(runner.box.added(tree)) == {"new"}
    assert os.listdir(runner.workspace / "node_modules") == ["a"]
