import json

import pytest
from sandbox.checks import outcomes
from sandbox.conftest import need, project, runner  # noqa: F401
from sandbox.runner import write

from fixwright.values.process import Step
from fixwright.verify.running import run_setup
from fixwright.verify.running.output import MarkedOutput

# ruff: noqa: F811


def endings(result):
    """Each command's status, or None if it was not reached, and its output."""
    return [(each.ran.code, each.ran.output.strip()) if each.reached else None for each in result.commands]


SCRIPTS = {
    "echo a && false && echo b\necho c; echo d": [(0, "a"), (1, ""), (0, "b"), (0, "c"), (0, "d")],
    "A=1\ncd app && false\nf() { echo $A; }\nf; basename $PWD": [
        (0, ""),
        (0, ""),
        (1, ""),
        (0, ""),
        (0, "1"),
        (0, "app"),
    ],
    "cd gone 2>/dev/null && echo a\necho b": [(1, ""), None, None],
    "cd gone 2>/dev/null || exit 3\necho b": [(3, ""), None],
    "if true; then cd app; false; fi\necho b": [(1, ""), None],
    "(cd app && false)\nls": [(1, ""), (0, "README.md\napp")],
    "test -f gone && echo a && echo b\necho c": [(0, ""), None, None, (0, "c")],
    "test -f gone && echo a": [(1, ""), None],
    "for n in 1 2; do\n  echo $n && echo x\n  false\ndone\necho b": [(1, "1\nx"), (0, "b")],
    "cat <<E && echo b\na && c; d\nE\necho e": [(0, "a && c; d\nb"), (0, "e")],
    "echo 'a && b' \\\n  \"c;\nd\" # e && f\n\n# g\necho h \\; i": [(0, "a && b c;\nd"), (0, "h ; i")],
    "echo a &&\n  # why\n  echo b |\n  cat": [(0, "a"), (0, "b")],
    "false && echo a || echo b\nfalse | cat\necho c": [(0, "b"), (1, ""), (0, "c")],
    "if true; then exit 4; fi\nif true; then exit 5; fi\necho a": [(4, ""), (5, ""), (0, "a")],
    "false && exit 0\necho a\nexit 0\necho b": [(0, ""), (0, "a"), (0, ""), None],
    "false\nset +e\nfalse\nrc=$?\nexit $((rc + 1))": [(1, ""), (2, "")],
    "echo a\nsleep 0.1 &\nwait $!": [(0, "a"), (0, "")],
    "set -euo pipefail; set -- a b\nfalse\necho $2": [(0, ""), (0, ""), (1, ""), (0, "b")],
    "trap 'echo left; exit 6' EXIT\necho a": [(0, ""), (6, "a\nleft")],
    "[[ a == a && b == b ]] && echo $((1 && 2))": [(0, ""), (0, "1")],
    "case a in a) echo b;; esac; printf c": [(0, "b"), (0, "c")],
}


@pytest.mark.parametrize("script", SCRIPTS)
def test_each_command_has_its_own_result(project, script):
    project.commit({"app/a": ""})
    result = project.check(script)
    assert endings(result) == SCRIPTS[script]
    assert result.ran.code == next((each[0] for each in SCRIPTS[script] if each and each[0]), 0)


def test_a_script_that_does_not_parse_runs_as_it_is(project):
    ((code, output),) = endings(project.check("echo a\nif"))
    assert code == 2 and output.startswith("a\n")


def test_another_shell_is_one_command(project):
    assert endings(project.check("print(1); print(2)", shell=("python3", "{0}"))) == [(0, "1\n2")]
    assert endings(project.check("false && echo a\necho b", shell=("sh", "-e", "{0}"))) == [(1, ""), (0, "a"), (0, "b")]


def test_a_missing_folder_is_the_first_commands_failure(project):
    result = project.check("echo a\necho b", directory="gone")
    assert result.ran.code and "gone" in result.ran.output and not result.commands[1].reached


def test_marks_are_found_wherever_the_output_breaks():
    stream = b"\x1em begin 0;a\x1e\x1em end 0;\x1em begin 9;\x1em begin 1;b\x1e"
    for size in range(1, len(stream)):
        output = MarkedOutput("\x1em", ["0", "1"])
        for start in range(0, len(stream), size):
            output.add(stream[start : start + size])
        output.close()
        assert {label: each.output.finish() for label, each in output.stretches.items()} == {
            "": "",
            "0": "a\x1e",
            "1": "b\x1e",
        }


NOISY = "seq -f 'compiling %g' 90000; echo 'cart.c:1:5: error: no price'; seq -f 'compiling %g' 90000; exit 1"


def test_the_cause_in_the_middle_of_a_flood_is_kept(project):
    result = project.check(f"({NOISY})\necho done")
    setup = run_setup(project.runner.box, [Step(NOISY)], project.runner.tree(), 60)
    for ran in (result.commands[0].ran, result.ran, setup):
        assert "error: no price" in ran.output and len(ran.output) <= 16_000


def test_an_endless_flood_ends_with_the_time(project):
    result = project.check("yes", seconds=1)
    assert result.ran.code is None and 0 < len(result.ran.output) <= 16_001


def test_logs_that_are_links_pipes_or_nonsense_do_no_harm(project, tmp_path):
    (tmp_path / "outside").write_text('{"event": "end", "selector": "outside", "outcome": "passed"}\n')
    nonsense = '{"event": "end", "file": [], "outcome": {}, "frames": 3}\n{"event"\n[]'
    script = f"cd $FIXWRIGHT_RESULTS; ln -s {tmp_path}/outside 0_pytest_1_0.log; mkfifo 0_jest_1_0.log copies"
    result = project.check(f"({script}; echo '{nonsense}' | tee 0_go_1_0.log 0_cargo_1_0.log 0_node_1_0.log)")
    assert result.ran.code == 0 and "passed" not in outcomes(result).values()


def unit_test(name="test_sum", module="cart"):
    return (
        f"import unittest, {module} as cart\nclass T(unittest.TestCase):\n  def {name}(self): assert cart.TOTAL == 5\n"
    )


def test_narrowing_leaves_out_what_only_judges(project):
    project.commit({"cart.py": "TOTAL = 5\n", "test_a.py": unit_test(), "test_b.py": unit_test()})
    script = "ruff check .\ntouch made\npython3 -m unittest test_a\npython3 -m unittest test_a test_b\necho later"
    full = project.check(script)
    assert len({test.id for test in full.tests}) == 3
    again = project.check(script, only=[full.tests[1]])
    assert [each.reached for each in again.commands] == [False, True, False, True, False]
    assert again.tests == (full.tests[1],)
    assert [each.id for each in again.commands] == [each.id for each in full.commands]


# The check runs the tree's code

INSTALL = """\
python3 -m venv --without-pip .venv
site=$(echo .venv/lib/*/site-packages)
cp -r src/shop $site; echo 'V = 1' > $site/shop/_version.py; mkdir $site/shop-1.dist-info
(cd $site; ls shop/* | sed 's/$/,,/' > shop-1.dist-info/RECORD)
echo '{"url": "file://'$PWD'", "dir_info": {}}' > $site/shop-1.dist-info/direct_url.json
"""


@pytest.mark.parametrize("runner", ["unshare", "copy", "off"], indirect=True)
def test_an_installed_copy_gives_way_to_the_tree(project):
    files = {"src/shop/__init__.py": "from . import _version\n", "src/shop/cart.py": "TOTAL = 3\n"}
    project.commit({**files, "test_a.py": unit_test(module="shop.cart")})
    project.runner.setup(INSTALL)
    script = "PYTHONPATH=. .venv/bin/python -m unittest"
    assert outcomes(project.check(script)) == {"T.test_sum": "assertion"}
    result = project.check(script, edits={"src/shop/cart.py": "from .new import *\n", "src/shop/new.py": "TOTAL = 5\n"})
    assert (outcomes(result), result.stale) == ({"T.test_sum": "passed"}, "")
    assert "shop/cart.py" in project.check(f"rm src/shop/cart.py; {script}").stale


BUILT = {"src/cart.js": "old\n", "package.json": json.dumps({"scripts": {"build": "mkdir -p dist; cp src/* dist"}})}


@pytest.mark.parametrize("setup", ["echo once >> ~/log && npm run build", "echo once >> ~/log; cp -r src dist"])
def test_what_setup_built_is_built_again(project, setup):
    project.commit(BUILT)
    project.runner.setup(setup)
    result = project.check("cat dist/cart.js ~/log", edits={"src/cart.js": "new\n"})
    assert (result.ran.output, result.stale, result.rebuild.code) == ("new\nonce\n", "", 0)


def test_a_copy_that_cannot_be_built_again_is_named(project):
    project.commit({"src/cart.js": "old\n"})
    project.runner.setup("cp -r src dist")
    assert not project.check("cat dist/cart.js", edits={"README.md": "new\n"}).stale
    assert "dist/cart.js" in project.check("cat dist/cart.js", edits={"src/cart.js": "new\n"}).stale
    assert not project.check("cp src/* dist; cat dist/cart.js", edits={"src/cart.js": "new\n"}).stale


def test_a_build_that_fails_on_the_change_is_said_to(project):
    project.commit({"src/cart.js": "old\n", "build.sh": "grep old src/cart.js && cp -r src dist\n"})
    project.runner.setup("sh build.sh")
    result = project.check("cat dist/cart.js", edits={"src/cart.js": "new\n"})
    assert result.stale and result.rebuild.code == 1


@pytest.mark.parametrize("runner", ["unshare", "off"], indirect=True)
def test_the_shell_has_the_projects_programs_and_checks_do_not(runner):
    programs = {".venv/bin/till": "#!/bin/sh\necho a\n", "node_modules/.bin/label": "#!/bin/sh\necho b\n"}
    write(runner.workspace, {**programs, ".venv/pyvenv.cfg": ""})
    assert runner.box.shell(runner.tree()).run("till; label", 30).output == "a\nb\n"
    assert runner.box.run(Step("till"), runner.tree(), 30).code == 127
