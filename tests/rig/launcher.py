"""Starts `fixwright action` by forking a process that has done the imports, and nothing else.

Importing the SDK is most of a short job's time, and the suite runs hundreds of jobs.
"""

import multiprocessing
import os
import signal
import subprocess
import sys

_CONTEXT = multiprocessing.get_context("forkserver")
_LIBRARIES = ["anthropic", "genai_prices.data", "git", "github", "httpcore2", "markdown_it", "pathspec", "yaml"]
_PRODUCT = [
    "cli.action",
    "cli.session",
    "verify.obstacles",
    "ecosystems.dependencies",
    "verify.weakening",
    "ci.failures",
]
_CONTEXT.set_forkserver_preload([*_LIBRARIES, *(f"fixwright.{name}" for name in _PRODUCT)])
# Run with `exec`, since the fork server cannot import this folder.
_START = """
import os, sys
os.chdir(cwd)
os.environ.clear()
os.environ.update(env)
for number in (1, 2):
    os.dup2(os.open(log, os.O_WRONLY | os.O_APPEND), number)
sys.argv = ["fixwright", "action"]
from fixwright.cli import main
main()
"""


class Forked:
    """As much of `subprocess.Popen` as the scenarios use."""

    def __init__(self, cwd, env, log):
        self._process = _CONTEXT.Process(target=exec, args=(_START, {"cwd": str(cwd), "env": env, "log": log.name}))
        self._process.start()

    def send_signal(self, number):
        if self._process.exitcode is None:
            os.kill(self._process.pid, number)

    def kill(self):
        self.send_signal(signal.SIGKILL)

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self._process.exitcode is None:
            raise subprocess.TimeoutExpired(sys.executable, timeout)
        return self._process.exitcode
