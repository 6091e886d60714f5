"""A runner's folders and a sandbox over them. Run as a script, it tries the main promises as the given user."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from fixwright.ecosystems import tool_access
from fixwright.sandbox import Sandbox
from fixwright.values.process import Step

SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"
BWRAP = shutil.which("bwrap") or "bwrap"
WITHOUT_OVERLAYS = f"""for word; do case $word in --overlay*) echo "Unknown option $word" >&2; exit 1;; esac; done
exec {shlex.quote(BWRAP)} "$@"
"""
WAYS = {  # the stand-in programs that leave only this way to get a throwaway folder
    "unshare": {"bwrap": WITHOUT_OVERLAYS},
    "native": {"unshare": "exit 1"},
    "copy": {"bwrap": WITHOUT_OVERLAYS, "unshare": "exit 1"},
    "off": {},
}


def write(root, files):
    for name, text in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        path.chmod(0o755 if text.startswith("#!") else 0o644)


def git(folder, *words):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    command = ["git", *identity, *words]
    return subprocess.run(
        command, cwd=folder, env={"PATH": SYSTEM_PATH}, check=True, capture_output=True, text=True
    ).stdout


def untracked(folder):
    return git(folder, "ls-files", "-z", "-o", "--directory").split("\0")[:-1]


class Runner:
    def __init__(self, root, way="unshare"):
        self.root, self.way = root, way
        self.home, self.tools = root / "home", root / "tools"
        self.workspace, self.temp = self.home / "work/shop", self.home / "work/_temp"
        for folder in (self.workspace, self.temp, self.tools):
            folder.mkdir(parents=True)
        self.programs({"bwrap": f'exec {shlex.quote(BWRAP)} "$@"', **WAYS[way]})
        self.environ = {"PATH": f"{self.tools}:{SYSTEM_PATH}", "HOME": str(self.home), "RUNNER_TEMP": str(self.temp)}
        self.sandboxes = []
        git(self.workspace, "init")
        self.commit({"README.md": "Shop\n"})

    def programs(self, scripts):
        write(self.tools, {name: f"#!/bin/sh\n{script}\n" for name, script in scripts.items()})

    def commit(self, files):
        write(self.workspace, files)
        git(self.workspace, "add", *files)
        git(self.workspace, "commit", "-m", "Work")

    def tree(self):
        tree = Path(tempfile.mkdtemp(dir=self.temp))
        git(tree, "clone", "--no-hardlinks", str(self.workspace), ".")
        return tree

    def sandbox(self, **options):
        self.scratch = Path(tempfile.mkdtemp(dir=self.temp))
        options = {
            "mode": "off" if self.way == "off" else "offline",
            "workspace": self.workspace,
            "loose": lambda: untracked(self.workspace),
            **options,
        }
        self.sandboxes.append(Sandbox(environ=self.environ, tools=tool_access(), scratch=self.scratch, **options))
        return self.sandboxes[-1]

    @property
    def box(self):
        return self.sandboxes[-1] if self.sandboxes else self.sandbox()

    def check(self, script, tree=None):
        """The output of a check that must pass."""
        ran = self.box.run(Step(script), tree or self.tree(), 60)
        assert ran.code == 0, ran
        return ran.output

    def setup(self, *scripts):
        tree = self.tree()
        ran = self.box.setup([Step(script) for script in scripts], tree, 120)
        assert ran.code == 0, ran
        self.box.keep(tree, untracked(tree))
        shutil.rmtree(tree)
        return ran.output

    def close(self):
        for sandbox in self.sandboxes:
            sandbox.close()


def main_promises(runner):
    cached = {"node_modules/a/index.js": "old\n", "../../.m2/repository/a.jar": "old\n"}
    write(runner.workspace, {**cached, "../../.npmrc": "password\n"})
    assert runner.box.problem() is None, runner.box.problem()
    runner.setup("echo setup >> ~/.m2/repository/a.jar; mkdir -p ~/go/locked/in; chmod 500 ~/go/locked")
    for _ in range(2):
        output = runner.check(
            "id -u; grep -E '^(CapEff|NoNewPrivs)' /proc/self/status | cut -f2\n"
            "cat node_modules/a/index.js ~/.m2/repository/a.jar; echo new > node_modules/a/index.js\n"
            "for path in ~/.npmrc /etc/shadow /etc/ssh /etc/ssl/private; do test ! -e $path; done\n"
            "for path in /usr/bin /usr/local /etc /proc/sys/kernel/core_pattern; do test ! -w $path; done"
        )
        assert output.split() == [str(os.getuid()), "0" * 16, "1", "old", "old", "setup"]
    assert runner.box.shell(runner.tree()).run("mkdir -p ~/a/b; chmod 0 ~/a", 30).code == 0
    runner.close()
    assert all((runner.workspace / name).read_text() == text for name, text in cached.items())


if __name__ == "__main__":
    user = int(sys.argv[1])
    if user != os.getuid():  # after the imports, since this Python may live where that user cannot read
        os.setgroups([])
        os.setgid(user)
        os.setuid(user)
    for way in ("unshare", "native", "copy"):
        root = Path(tempfile.mkdtemp(dir="/tmp"))
        main_promises(Runner(root, way))
        shutil.rmtree(root)
    print("kept as", os.getuid())
