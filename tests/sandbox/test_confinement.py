import os
import signal
import socket
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from sandbox.runner import SYSTEM_PATH, Runner, write

import fixwright
from fixwright.values.process import Step

ALL_WAYS = pytest.mark.parametrize("runner", ["unshare", "native", "copy"], indirect=True)
ON_AND_OFF = pytest.mark.parametrize("runner", ["unshare", "off"], indirect=True)


@pytest.mark.parametrize("root", [True, False], ids=["root", "ordinary user"])
def test_the_main_promises_hold_for(runner, need, root):
    user = 0 if root else os.getuid() or 65534
    sudo = ["sudo", "-n"] if root and os.getuid() else []
    need(not sudo or subprocess.run("sudo -n true", shell=True, capture_output=True).returncode == 0, "root or sudo")
    source = f"PYTHONPATH={Path(fixwright.__file__).parents[1]}"
    command = [*sudo, "env", source, sys.executable, "-B", Path(__file__).with_name("runner.py"), str(user)]
    done = subprocess.run(command, env={"PATH": os.environ["PATH"]}, cwd="/", capture_output=True, text=True)
    assert done.stdout == f"kept as {user}\n", done.stderr


def test_the_tree_is_at_the_workspaces_path_and_keeps_its_writes(runner):
    tree = runner.tree()
    assert runner.check("pwd; echo $GITHUB_WORKSPACE; echo x > new", tree).split() == [str(runner.workspace)] * 2
    assert (tree / "new").exists() and not (runner.workspace / "new").exists()


@ON_AND_OFF
def test_only_listed_variables_get_in(runner):
    runner.environ |= {"GITHUB_TOKEN": "dummy", "CARGO_REGISTRY_TOKEN": "dummy", "RUSTFLAGS": "-Dwarnings"}
    runner.environ |= {"PIP_INDEX_URL": "https://me:dummy@mirror.example/simple"}
    output = runner.check("env" if runner.way == "off" else "cat /proc/[0-9]*/environ /proc/1/cmdline || env")
    assert "dummy" not in output and "RUSTFLAGS=-Dwarnings" in output and "=https://mirror.example/simple" in output


def test_toolchains_work_without_the_credentials_around_them(runner):
    hello = "#!/bin/sh\necho hello\n"
    secrets = [".npmrc", ".cargo/credentials.toml", ".m2/settings.xml", ".local/share/keyrings/a", ".tool/token"]
    secrets += ["work/_temp/git.config", "work/shop/.env", "work/shop/gha-creds-1.json", "node/etc/npmrc", "apps/key"]
    write(runner.home, dict.fromkeys(secrets, "password\n"))
    write(runner.home, {".cargo/bin/one": hello, "work/_temp/uv/two": hello, "apps/x/bin/three": hello})
    write(runner.home, {".tool/bin/four": "#!/bin/sh\ncat ~/.tool/lib/text\n", ".tool/lib/text": "hello\n"})
    write(runner.home, {"node/bin/five": "#!/bin/sh\ncat ~/node/text\n", "node/text": "hello\n"})
    write(runner.home, {"node/include/node/node.h": "", ".local/bin/.keep": ""})
    (runner.home / ".local/bin/three").symlink_to("../../apps/x/bin/three")
    (runner.root / "alias").symlink_to(runner.home)
    (runner.home / "current").symlink_to("node")
    entries = ["current/bin", ".cargo/bin", "work/_temp/uv", ".local/bin", ".tool/bin", "node/bin"]
    entries += ["", ".cargo", "work", "work/_temp", "work/shop", "..", "../alias"]
    runner.environ["PATH"] += "".join(f":{runner.home / entry}" for entry in entries)
    assert runner.check("one; two; three; four; five; test ! -w ~/node").split() == ["hello"] * 5
    assert runner.check(f"grep -rl '^password' {runner.root}/ || true") == ""


def test_extra_paths_are_shown_and_cannot_be_changed(runner):
    write(runner.root, {"data/a": "1\n", "home/.config/tool/b": "2\n", "home/work/shop/fixtures/big/c": "3\n"})
    runner.sandbox(extra_paths=[str(runner.root / "data"), "~/.config/tool/b", "fixtures/big", "~/absent", "absent"])
    files = f"{runner.root}/data/a ~/.config/tool/b fixtures/big/c"
    for _ in range(2):
        assert runner.check(f"cat {files}; tee {files} </dev/null 2>/dev/null || true").split() == ["1", "2", "3"]


def test_a_linked_object_store_shows_its_content(runner):
    link = runner.temp / "objects"
    link.symlink_to(runner.workspace / ".git/objects")
    runner.sandbox(read_only=[link])
    assert runner.check(f"test ! -L {link}; test ! -w {link}; ls {link}").split()[-2:] == ["info", "pack"]


@pytest.mark.parametrize("mode", ["offline", "online"])
def test_who_gets_the_network(runner, mode):
    runner.environ["https_proxy"] = "http://me:dummy@proxy.example:3128"
    box = runner.sandbox(mode=mode)
    with socket.create_server(("127.0.0.1", 0)) as server:
        script = f"echo > /dev/tcp/127.0.0.1/{server.getsockname()[1]} && echo $https_proxy"
        assert runner.setup(script) == "http://proxy.example:3128\n"
        assert (box.run(Step(script), runner.tree(), 30).code == 0) == (mode == "online")
        assert box.shell(runner.tree()).run(script, 30).code == 1


@ON_AND_OFF
def test_a_step_has_its_shell_folder_and_variables(runner):
    runner.commit({"web/a.txt": "text\n"})
    step = Step("cat a.txt; echo $WORD >&2; exit 3", shell=("sh", "{0}"), directory="web", env={"WORD": "word"})
    ran = runner.box.run(step, runner.tree(), 30)
    assert (ran.code, ran.output) == (3, "text\nword\n")
    assert runner.box.run(Step("", shell=("absent-shell", "{0}")), runner.tree(), 30).code == 127
    assert runner.box.run(Step("true", directory="absent"), runner.tree(), 30).code not in (0, None)


def test_a_flood_keeps_its_head_and_tail(runner):
    output = runner.check(r"echo first; head -c 30000000 /dev/zero | tr '\0' y; printf '\377last'")
    assert output.startswith("first\nyyy") and output.endswith("y\ufffdlast") and len(output) < 16_100


def running(sleeper):
    return sleeper in subprocess.run(["ps", "-eo", "args"], capture_output=True, text=True).stdout.splitlines()


@ALL_WAYS
@pytest.mark.parametrize(("ending", "seconds", "code"), [("true", 30, 0), ("sleep 60", 0.3, None)])
def test_no_process_outlives_a_check(runner, ending, seconds, code):
    sleeper = f"sleep 61.{os.getpid()}"
    assert runner.box.run(Step(f"setsid {sleeper} & {ending}"), runner.tree(), seconds).code == code
    assert not running(sleeper)


@ON_AND_OFF
def test_closing_ends_a_running_check(runner):
    box, tree, results = runner.box, runner.tree(), []
    sleeper = f"sleep 62.{os.getpid()}"
    thread = threading.Thread(target=lambda: results.append(box.run(Step(f"{sleeper} & wait"), tree, 60)))
    thread.start()
    while thread.is_alive() and not running(sleeper):
        thread.join(0.01)
    box.close()
    thread.join()
    assert results[0].code == 137 and not running(sleeper)
    assert box.run(Step("true"), tree, 30).code == 126


def test_an_interrupted_caller_leaves_no_process(runner):
    def interrupt(*_):
        if running(sleeper):
            signal.setitimer(signal.ITIMER_REAL, 0)
            raise KeyboardInterrupt
        signal.setitimer(signal.ITIMER_REAL, 0.05)

    sleeper, box, tree = f"sleep 63.{os.getpid()}", runner.box, runner.tree()
    previous = signal.signal(signal.SIGALRM, interrupt)
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.05)
        with pytest.raises(KeyboardInterrupt):
            box.run(Step(sleeper), tree, 60)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
    box.close()
    assert not running(sleeper)


@pytest.mark.parametrize("way", ["unshare", "native"])
def test_odd_folder_names(runner, way):
    odd = Runner(runner.root / "a b,c:d\\e'é", way)
    odd.environ["PATH"] = f"{runner.tools}:{SYSTEM_PATH}"
    runner.programs({"unshare": "exit 1"} if way == "native" else {})
    odd.commit({"a [b]/package.json": "{}"})
    write(odd.workspace, {"a [b]/node_modules/x": "x\n"})
    assert odd.check("cat a*/node_modules/x; git status --porcelain") == "x\n"
    odd.close()
