"""One round of measurements for one tool. A run counts only if it made the scripted turns and edits."""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from e2e.isolation import isolated
from e2e.wheels import PATH, launcher_python
from rig.github import TOKEN
from rig.world import SHOP, World

from .bill import bill
from .meters import peak_memory, received
from .model import Exchange, Model
from .tools import Fixwright, Peer
from .work import FILES, LONG, SHORT, Edit, View

Figures = dict[str, float]
IMPORTS = """
import gc, os, pathlib, sys
gc.disable()
sys.path[:0] = [sys.argv[1] + "/action", sys.argv[1] + "/src"]
import bundle
bundle.make_importable(pathlib.Path(sys.argv[2]))
for name in sys.argv[3:]:
    __import__(name)
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0], flush=True)
os._exit(0)
"""


@dataclass(frozen=True)
class Run:
    seconds: float
    to_first_request: float
    exchanges: list[Exchange]
    memory: int
    verdict: str


@contextmanager
def new_world(folder: Path, model: Model) -> Iterator[World]:
    world = World(Path(tempfile.mkdtemp(prefix="", dir=folder.parent)))
    world.claude.server.close()
    world.claude = model
    world.remote.commit("main", FILES)
    try:
        yield world
    finally:
        world.close()
        shutil.rmtree(world.folder, ignore_errors=True)


def _run(tool: Fixwright | Peer, folder: Path, turns: list[View | Edit], online=False, sampled=False) -> Run:
    model = Model([])
    with new_world(folder, model) as world, tempfile.TemporaryFile("w+", errors="replace") as log:
        model.answers = tool.answers(turns, world.workspace)
        step = tool.step(world, folder)
        options = {"env": step.env, "cwd": step.cwd, "stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
        servers = [model.server, world.github.server]
        with subprocess.Popen(step.command, **options) if online else isolated(step.command, servers, **options) as job:
            started = time.monotonic()  # the namespace is ready by now
            memory = peak_memory(job) if sampled else 0
            job.wait()
            seconds = time.monotonic() - started
        edits = [turn for turn in turns if isinstance(turn, Edit)]
        if (
            job.returncode
            or len(model.exchanges) != len(turns) + 1
            or any(tool.read(world, e.path) != (SHOP | FILES)[e.path].replace(e.old, e.new) for e in edits)
        ):
            log.seek(0)
            sys.exit(f"{tool.name} did not follow the script ({len(model.exchanges)} turns):\n{log.read()[-3000:]}")
        verdict = step.outputs["verdict"] if tool.installs_itself else ""
        return Run(seconds, model.exchanges[0].arrived - started, model.exchanges, memory, verdict)


def cold(tool: Fixwright | Peer, folder: Path) -> tuple[float, int, Run]:
    """The seconds and the bytes of a job with empty caches."""
    before, installing = received(), tool.install(folder)
    run = _run(tool, folder, SHORT, online=tool.installs_itself)
    return installing + run.seconds, received() - before + tool.bundle_bytes + tool.added_bytes, run


def whole_round(tool: Fixwright | Peer, folder: Path) -> Figures:
    seconds, downloaded, short = cold(tool, folder)
    memory = _run(tool, folder, SHORT, sampled=True).memory  # a run of its own, since sampling takes time
    long = _run(tool, folder, LONG)
    return {
        "cold": seconds,
        "cold first request": seconds - short.seconds + short.to_first_request,
        "bytes": downloaded,
        "short bill": bill(short.exchanges),
        "long bill": bill(long.exchanges),
        "first request": len(short.exchanges[0].body),
        "memory": memory,
        "turn": statistics.mean(after.arrived - before.answered for before, after in pairwise(long.exchanges)),
        "warm": long.to_first_request,
    }


def floors(folder: Path) -> Figures:
    """A process that imports only the SDK, one that imports the four libraries of every job, and git over HTTP."""
    (libraries,) = folder.glob("temp/fixwright-libraries-*")
    figures = {}
    for name, modules in {"sdk": ["anthropic"], "libraries": ["anthropic", "github", "git", "yaml"]}.items():
        command = [launcher_python(), "-I", "-S", "-c", IMPORTS, folder / "action", libraries, *modules]
        started = time.monotonic()
        kilobytes = subprocess.check_output(command, env={"PATH": PATH})
        figures |= {f"{name} seconds": time.monotonic() - started, f"{name} memory": int(kilobytes) * 1024}
    with new_world(folder, Model([])) as world:
        address = world.github.html.replace("//", f"//x:{TOKEN}@")
        with subprocess.Popen(["git", "clone", "-q", address], cwd=world.workspace, env={"PATH": PATH}) as clone:
            figures["libraries and git memory"] = figures["libraries memory"] + peak_memory(clone)
    return figures


def ordinary_comment(tool: Fixwright, folder: Path) -> Figures:
    """The whole step, on a new runner: there is no library unless the step installs it."""
    tool.install(folder)
    with new_world(folder, Model([])) as world:
        step = tool.step(world, folder, world.comment("Thanks, merged."))
        started = time.monotonic()
        step.run()
        seconds = time.monotonic() - started
        if step.outputs["outcome"] != "skipped":
            sys.exit(f"An ordinary comment was not skipped:\n{step.log}")
        calls = len(world.github.calls) + len(world.claude.requests)
    return {"comment": seconds, "comment calls": calls, "comment installs": len(list(folder.glob("temp/*")))}
