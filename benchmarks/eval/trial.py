"""One case, run and judged. Whatever the model wrote runs only in the sandbox."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from fixwright.ecosystems import tool_access
from fixwright.sandbox import Sandbox
from fixwright.values.process import Ran, Step

from .suite import Case

SECONDS = 300


class CannotRun(Exception):
    """The harness is at fault, or the machine, so the case says nothing about the model."""


@dataclass(frozen=True)
class Trial:
    solved: bool
    stop: str
    verdict: str
    turns: int
    cost_usd: float


def write(folder: Path, files: Mapping[str, str]) -> Path:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return folder


def sandboxed(script: str, tree: Path, environ: Mapping[str, str]) -> Ran:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        sandbox = Sandbox(
            mode="offline", environ=environ, tools=tool_access(), workspace=tree, scratch=Path(scratch), loose=list
        )
        with closing(sandbox):
            if problem := sandbox.problem():
                raise CannotRun(problem)
            return sandbox.run(Step(script), tree, SECONDS)


def hidden_test(case: Case, tree: Path, environ: Mapping[str, str]) -> Ran:
    for name in case.hidden:  # the model may have left anything there
        if any(path.is_symlink() for path in (tree / name, (tree / name).parent)) or (tree / name).is_dir():
            return Ran(1, f"{name} cannot be written", 0)
    return sandboxed(case.language.hidden_check, write(tree, case.hidden), environ)


def confirm(case: Case, environ: Mapping[str, str]) -> None:
    """Raise unless the hidden test fails on the fault, and both tests pass on the reference fix."""
    if missing := case.missing_programs(environ.get("PATH", os.defpath)):
        raise CannotRun(f"{' and '.join(missing)} not found")
    with tempfile.TemporaryDirectory() as folder:
        fixed = write(Path(folder, "fixed"), case.fixed)
        for ran in (sandboxed(case.language.check, fixed, environ), hidden_test(case, fixed, environ)):
            if ran.code != 0:
                raise CannotRun(f"the reference fix fails here: {' '.join(ran.output.split())[-300:]}")
        if hidden_test(case, write(Path(folder, "faulty"), case.files), environ).code == 0:
            raise CannotRun("the hidden test passes without a fix")


def attempt(case: Case, options: Sequence[str], environ: Mapping[str, str]) -> Trial:
    """Give the issue to `fixwright run` in a fresh repository, and judge the working tree that it leaves."""
    program = shutil.which("fixwright", path=Path(sys.executable).parent) or "fixwright"
    with tempfile.TemporaryDirectory() as folder:
        tree = _repository(Path(folder, "repository"), case.files)
        command = [program, "run", case.issue, "--verify", case.language.check, "--json", *options]
        done = subprocess.run(command, cwd=tree, env=environ, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        try:
            result = json.loads(done.stdout)
        except ValueError:
            raise CannotRun(f"fixwright gave no result: {' '.join(done.stderr.split())[-300:]}") from None
        turns, cost = int(result.get("turns") or 0), float(result.get("cost_usd") or 0)
        if not cost and result["outcome"] in ("failed", "skipped"):
            raise CannotRun(result.get("reason") or "the model never answered")
        return Trial(hidden_test(case, tree, environ).code == 0, result["stop"], result["verdict"], turns, cost)


def _repository(folder: Path, files: Mapping[str, str]) -> Path:
    write(folder, files)
    env = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    git = ["git", "-c", "user.name=Eval", "-c", "user.email=eval@example.test"]
    for arguments in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "Start"]):
        subprocess.run([*git, *arguments], cwd=folder, env=env, check=True, capture_output=True)
    return folder
