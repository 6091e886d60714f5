import subprocess
import sys

import pytest

from fixwright.values.process import Ran, Step
from fixwright.verify.obstacles import obstacle, shows_failed_test

FILES = {
    "src/shop/__init__.py": b"",
    "scripts/lint.sh": b"",
    ".gitattributes": b"*.bin filter=lfs\n",
    "data/model.bin": b"version https://git-lfs.github.com/spec/v1\n",
    ".gitmodules": b'[submodule "cases"]\n\tpath = tests/cases\n',
    "requirements-dev.txt": b"absent-package==1\nPillow\nPyYAML\n",
    "web/package.json": b'{"devDependencies": {"@acme/kit": "1"}}',
}


def judge(output, script="cargo nextest run", code=1, ci_log=""):
    return obstacle(Step(script), Ran(code, output, 0.1), FILES, FILES.get, ci_log)


def really(script, folder):
    script = script.replace("PYTHON", sys.executable)
    done = subprocess.run(
        ["bash", "-ec", script], cwd=folder, env={"PATH": "/usr/bin:/bin"}, text=True, stdout=-1, stderr=-2
    )
    assert done.returncode
    return judge(done.stdout, script if "import" not in script else "check", done.returncode)


@pytest.mark.parametrize(
    ("script", "missing", "certain"),
    [
        ("absent-tool test", "`absent-tool`", True),
        ("sh -c absent-tool", "`absent-tool`", True),
        ("env absent-tool", "`absent-tool`", True),
        (".venv/bin/pytest", "`.venv/bin/pytest`", True),
        ("PYTHON -m absent_runner", "`absent_runner`", True),
        ("PYTHON -c 'import absent_package'", "`absent_package`", True),
        ("PYTHON -c 'import reqeusts'", "`reqeusts`", False),
        ("timeout 60 absent-tool test", "`absent-tool`", True),
        ("nohup absent-tool", "`absent-tool`", True),
        ("find . -exec absent-tool {} +", "`absent-tool`", True),
        ("PYTHON -c 'import subprocess; subprocess.run([\"absent-tool\"])'", "`absent-tool`", False),
        ("absent-tool >/dev/null 2>&1", "status 127", False),
        ("printf 'ec%s built' oh > build.sh; bash build.sh", "`ecoh`", False),
        ("mkdir absent_package; PYTHON -c 'import absent_package.utlis'", "`absent_package.utlis`", False),
        ("set +e; absent-tool; PYTHON -c price", "`absent-tool`", False),
    ],
)
def test_what_is_really_missing_is_named(script, missing, certain, tmp_path):
    found = really(script, tmp_path)
    assert missing in found.reason and "`setup`" in found.reason and found.certain is certain


@pytest.mark.parametrize(
    "script",
    [
        "exit 1",
        "find absent-folder -exec true {} +",
        "optional-tool --version || true; PYTHON -c price",
        "PYTHON -c '{}[\"PRICE\"]'",
        "echo 'Connection refused'; PYTHON -c 'assert 3 == 5'",
        "PYTHON -c 'assert 3 == 5' || exit 127",
        "scripts/lnit.sh",
        "PYTHON -c 'import shop.gone'",
        "PYTHON -c 'import os.gone'",
        "PYTHON -c 'open(\"data.json\")'",
        "echo 'sh: 1: frob: not found'; PYTHON -c 'assert 3 == 5'",
        "PYTHON -c 'assert False, \"frob: command not found\"'",
    ],
)
def test_real_failures(script, tmp_path):
    assert really(script, tmp_path) is None


@pytest.mark.parametrize(
    ("output", "words"),
    [
        ("E   ModuleNotFoundError: No module named 'PIL'", "`PIL`"),
        ("E   ModuleNotFoundError: No module named 'yaml'", "`yaml`"),
        ("Error: Cannot find module '@acme/kit/sub'", "`@acme/kit/sub`"),
        ("E   FileNotFoundError: [Errno 2] No such file or directory: '/w/tests/cases/a'", "submodule `tests/cases`"),
        ("No data to report.", "earlier step"),
        ("make: cargo: No such file or directory", "`cargo`"),
        ("error: no such command: `nextest`", "`nextest`"),
        ("Cannot connect to the Docker daemon at unix:///var/run/docker.sock.", "Docker"),
        ("bash: line 1: sudo: command not found", "`sudo`"),
        ("socket.gaierror: [Errno -3] Temporary failure in name resolution", "`sandbox: online`"),
        ("Error: connect ECONNREFUSED 127.0.0.1:5432", "`services:`"),
        ('E   OperationalError: connection to server at "db", port 5432 failed: Connection refused', "port 5432"),
        ("OSError: [Errno 30] Read-only file system: '/usr/lib/x'", "`/usr/lib/x`"),
        ("mkdir: cannot create directory ‘/opt/x’: Read-only file system", "`/opt/x`"),
        ("ImportError: libGL.so.1: cannot open shared object file: No such file or directory", "`libGL.so.1`"),
        ("E       locale.Error: unsupported locale setting", "`locale`"),
        ("py39: skipped because could not find python interpreter with spec(s): py39", "py39"),
        ("\x1b[31mERROR: Package 'shop' requires a different Python: 3.11.7 not in '>=3.13'", "version"),
    ],
)
def test_obstacles_unless_ci_met_them_too(output, words):
    found = judge(output)
    assert found.certain and words in found.reason and "\n" not in found.reason
    assert judge(output, ci_log=f"[CI step] Run check\n{output}\n") is None


@pytest.mark.parametrize(
    "output",
    [
        "Error: Cannot find module './gone'",
        "Error: connect ECONNREFUSED 127.0.0.1:5432\n    expect(received).toBe(expected)",
        '    raise OSError("Network is unreachable")\nE   KeyError: 3',
        "--- FAIL: TestRun (0.00s)\n    run_test.go:9: got ok, want frob: command not found",
        "src/a.py:1:8: F401 unused\n3 | MESSAGE = 'Could not resolve host'",
    ],
)
def test_words_alone_are_no_obstacle(output):
    assert judge(output) is None


@pytest.mark.parametrize("command", ["diff origin/main", "diff origin/main -- a", "log v1..HEAD", "describe --tags"])
def test_history_is_out_of_reach(command, tmp_path):
    commit = "git init -q; git -c user.name=a -c user.email=a@a.test commit -q --allow-empty -m a"
    found = really(f"{commit}; git {command}", tmp_path)
    assert found.certain and "git history" in found.reason


@pytest.mark.parametrize("script", ["PYTHON -c 'import os; os.environ[\"APP_MODE\"]'", "set -u; echo $APP_MODE"])
def test_a_dropped_variable_is_named(script, tmp_path):
    found = really(script, tmp_path)
    assert not found.certain and "`APP_MODE`" in found.reason and "export it in `verify`" in found.reason


@pytest.mark.parametrize(
    ("output", "words"),
    [
        ("ConnectionRefusedError: [Errno 111] Connection refused", "`services:`"),
        ("Error: connect ECONNREFUSED 127.0.0.1:4566", "127.0.0.1:4566"),
        ("error: environment variable `APP_MODE` not defined at compile time", "`APP_MODE`"),
        ("Error: Missing required environment variable: APP_MODE", "`APP_MODE`"),
        ("UnpicklingError: cannot load /w/data/model.bin", "`data/model.bin`"),
    ],
)
def test_doubtful_obstacles_yield_to_a_failed_assertion(output, words):
    found = judge(output)
    assert not found.certain and words in found.reason
    assert judge(f"{output}\nAssertionError: 3 != 5", ci_log="AssertionError: 2 != 5") is None


def test_a_script_that_names_an_lfs_pointer():
    assert "Git LFS" in judge("Expecting value", script="load data/model.bin").reason
    assert judge("Expecting value", script="sh scripts/lint.sh") is None


def test_an_assertion_that_ci_never_saw_does_not_hide_an_obstacle():
    output = "E   socket.gaierror: Temporary failure in name resolution\nE   assert None == 200"
    assert judge(output) is None
    assert not judge(output, ci_log="E   KeyError: 'price'").certain


def test_another_error_in_ci_does_not_make_a_missing_tool_real():
    assert judge("bash: line 1: frob: command not found", code=127, ci_log="AssertionError: 3 != 5").certain


@pytest.mark.parametrize(
    ("output", "failed"),
    [
        ("AssertionError: 3 != 5", True),
        ("\x1b[31mE       assert 3 == 5", True),
        ("    cart_test.go:9: got 3, want 5", True),
        ("    cart_test.go:9: expected no error, got connection refused", False),
        ("E       Failed: DID NOT RAISE <class 'TypeError'>", True),
        ("assertion `left == right` failed", True),
        ("ModuleNotFoundError: No module named 'a'", False),
        ("bash: line 1: frob: command not found", False),
    ],
)
def test_a_failed_assertion_is_told_from_other_errors(output, failed):
    assert shows_failed_test(output) is failed


@pytest.mark.parametrize(
    "output", ["sudo: not allowed", "docker: command not found", "fatal: No names found", "No data to report"]
)
def test_no_remedy_for_a_step_of_ci_names_verify(output):
    found = obstacle(Step("t", job="a"), Ran(1, output, 0), [], {}.get)
    assert "The step" in found.reason and "`verify`" not in found.reason
