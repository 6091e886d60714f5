"""The time that the sandbox adds to a command: in a fresh sandbox, as a check gets, and in the shell.

    python benchmarks/sandbox.py [ROUNDS]

The checkout has a node_modules of 2,000 files, and the home has a Maven and a Cargo cache.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from fixwright.ecosystems import tool_access
from fixwright.sandbox import Sandbox
from fixwright.values.process import Step


def milliseconds(action, rounds=1):
    times = []
    for _ in range(rounds):
        started = time.perf_counter()
        action()
        times.append((time.perf_counter() - started) * 1000)
    return statistics.median(times)


def succeed(ran):
    if ran.code != 0:
        sys.exit(f"The command failed: {ran}")


def main(root, rounds):
    home, workspace, tree, scratch = (root / name for name in ("home", "home/work", "tree", "scratch"))
    for folder in (home / ".m2/repository", home / ".cargo/registry", tree, scratch):
        folder.mkdir(parents=True)
    for package in range(100):
        folder = workspace / f"node_modules/package{package}"
        folder.mkdir(parents=True)
        for module in range(20):
            (folder / f"{module}.js").write_text("module.exports = 1;\n" * 100)
    environ = {"PATH": os.environ["PATH"], "HOME": str(home)}
    step = Step("true")
    (root / "script").write_text(step.script)
    argv = [word.format(root / "script") for word in step.shell]

    sandbox = Sandbox(
        mode="offline",
        environ=environ,
        tools=tool_access(),
        workspace=workspace,
        scratch=scratch,
        loose=lambda: ["node_modules/"],
    )
    shell = sandbox.shell(tree)

    def check():
        succeed(sandbox.run(step, tree, 60))

    def command():
        succeed(shell.run(step.script, 60))

    try:
        bare = milliseconds(lambda: subprocess.run(argv, env=environ, check=True), rounds)
        print(f"Medians of {rounds} rounds; bash outside the sandbox takes {bare:.1f} ms.")
        print(f"{milliseconds(sandbox.problem):7.1f} ms  self-test, once a run")
        print(f"{milliseconds(check) - bare:7.1f} ms  added to the first check, which surveys the machine")
        print(f"{milliseconds(check, rounds) - bare:7.1f} ms  added to a check")
        succeed(sandbox.setup([Step("touch ~/installed")], tree, 60))
        sandbox.keep(tree, ["node_modules/"])
        print(f"{milliseconds(check, rounds) - bare:7.1f} ms  added to a check after setup")
        print(f"{milliseconds(command):7.1f} ms  the shell's first command")
        print(f"{milliseconds(command, rounds):7.1f} ms  a later command in the shell")
    finally:
        print(f"{milliseconds(sandbox.close):7.1f} ms  closing")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        main(Path(folder), int(sys.argv[1]) if len(sys.argv) > 1 else 30)
