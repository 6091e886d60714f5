"""Obtaining bubblewrap. PATH holds stand-ins alone, so the real sudo and apt are out of reach."""

import os

import pytest
from sandbox.runner import BWRAP, write

from fixwright.values.process import Step


@pytest.fixture
def bare(runner):
    """A machine with no bubblewrap, stale package lists, and user namespaces restricted."""
    root = runner.root
    refusal = "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1"
    write(root, {"packaged": f'#!/bin/sh\n[ -e {root}/lifted ] || {{ {refusal}; }}\nexec {BWRAP} "$@"\n', "log": ""})
    (runner.tools / "bwrap").unlink()
    scripts = {
        "apt-get": f'case "$*" in *update) : > {root}/fresh;; *) [ -e {root}/fresh ] && : > bubblewrap_1.deb;; esac',
        "dpkg-deb": f'/bin/mkdir -p "$3/usr/bin" && /bin/cp {root}/packaged "$3/usr/bin/bwrap"',
        "sudo": f": > {root}/lifted",
    }
    runner.programs({name: f'echo {name} "$@" >> {root}/log\n{script}' for name, script in scripts.items()})
    runner.environ["PATH"] = str(runner.tools)
    return runner


def calls(runner):
    return (runner.root / "log").read_text().splitlines()


def test_a_hosted_runner_gets_bubblewrap_and_root_only_lifts_the_restriction(bare):
    bare.environ["RUNNER_ENVIRONMENT"] = "github-hosted"
    assert bare.box.expected() and bare.box.problem() is None
    assert bare.box.run(Step("echo $$", shell=("/bin/sh", "{0}")), bare.tree(), 30).output == "2\n"
    as_root = [call for call in calls(bare) if call.startswith("sudo")]
    assert as_root == ["sudo -n sysctl -w kernel.apparmor_restrict_unprivileged_userns=0"]


def test_a_slow_download_holds_nothing_up_and_ends_with_the_run(bare):
    os.mkfifo(bare.root / "started")
    bare.programs({"apt-get": f"echo $$ > {bare.root}/started; exec /bin/sleep 600"})
    bare.environ["RUNNER_ENVIRONMENT"] = "github-hosted"
    assert bare.box.expected()
    download = int((bare.root / "started").read_text())
    bare.box.close()
    assert bare.box.problem() and not os.path.exists(f"/proc/{download}")


def test_a_working_bubblewrap_needs_no_root(bare):
    bare.programs({"bwrap": f'exec {BWRAP} "$@"'})
    bare.environ["RUNNER_ENVIRONMENT"] = "github-hosted"
    assert bare.box.problem() is None and calls(bare) == []


@pytest.mark.parametrize(("installed", "cause"), [(False, "not installed"), (True, "uid map: Permission denied")])
def test_any_other_machine_is_left_alone_and_runs_nothing(bare, installed, cause):
    if installed:
        (bare.root / "packaged").rename(bare.tools / "bwrap")
    assert not bare.box.expected()
    assert cause in bare.box.problem() and "sandbox: off" in bare.box.problem()
    tree, step = bare.tree(), Step(": > ran", shell=("/bin/sh", "{0}"))
    results = [bare.box.run(step, tree, 9), bare.box.setup([step], tree, 9), bare.box.shell(tree).run(": > ran", 9)]
    assert [ran.code for ran in results] == [126] * 3 and not (tree / "ran").exists() and calls(bare) == []


def test_a_program_that_confines_nothing_fails_the_self_test(bare):
    bare.programs({"bwrap": "exit 0"})
    assert "self-test failed" in bare.box.problem()
