"""The modelled bill of a run whose check takes six minutes, over that of the same run with an instant check.

Each run is real and takes its real time, so that the program measures the check as it would for a user. The model's
first attempt leaves the check red, so the conversation goes on after it has stood still for the length of the check.
"""

import json
import subprocess
import time
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from fixwright.values.clock import background
from rig.claude import bash, replace, say
from rig.world import CHECK, FIX

from .bill import bill
from .measure import new_world
from .model import Exchange, Model
from .tools import Fixwright
from .work import BODY, LONG, SUMMARY, TURN_SECONDS, slow_test

TARGET, SLOW_SECONDS = 1.3, 360
SECOND_ATTEMPT = [say(SUMMARY), FIX, say(SUMMARY)]
TRIGGERS = ("A comment", "A failed run")


@dataclass(frozen=True)
class Script:
    name: str
    answers: list[dict]
    task: str = BODY
    files: dict[str, str] = field(default_factory=dict)


def recorded(file: Path) -> Script:
    """A run of a real model, as `task` and `steps` of `text`, `input` and `output`. Only their sizes are replayed."""
    run = json.loads(file.read_text())
    outputs = {f"recorded/{number}": step["output"] for number, step in enumerate(run["steps"])}
    words = [json.dumps([step["text"], step["input"]]) for step in run["steps"]]
    calls = [bash(f"cat {path} # {said}") for path, said in zip(outputs, words, strict=True)]
    return Script(file.stem, [*calls, replace("README.md", "Shop", "The shop"), *SECOND_ATTEMPT], run["task"], outputs)


def exchanges_of(tool: Fixwright, folder: Path, script: Script, trigger: str, seconds: int) -> list[Exchange]:
    """The job is cancelled after the model's last answer."""
    tool.install(folder)
    model = Model(script.answers, TURN_SECONDS)
    with new_world(folder, model) as world:
        world.remote.commit("main", {"test_slow.py": slow_test(seconds), **script.files})
        world.issue["body"] = script.task
        event = world.comment() if trigger == TRIGGERS[0] else world.failed_run()
        step = tool.step(world, folder, event, verify=CHECK)
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        with subprocess.Popen(step.command, env=step.env, cwd=step.cwd, **quiet) as job:
            while job.poll() is None and len(model.exchanges) < len(script.answers):
                time.sleep(1)
            job.terminate()
    if len(model.exchanges) != len(script.answers):
        raise SystemExit(f"{script.name} ended after {len(model.exchanges)} of {len(script.answers)} turns.")
    return model.exchanges


class Runs:
    """They mostly sleep, so they all go on at once."""

    def __init__(self, tool: Fixwright, scratch: Path, recordings: list[Path]) -> None:
        thirty_turns = Script("Scripted", [*tool.answers(LONG[:27], scratch)[:-1], *SECOND_ATTEMPT])
        self._runs: dict[tuple[str, str], list[Future[list[Exchange]]]] = {}
        for script in (thirty_turns, *map(recorded, recordings)):
            for trigger in TRIGGERS:
                pair = self._runs[f"{script.name}, {len(script.answers)} turns", trigger] = []
                for seconds in (0, SLOW_SECONDS):
                    folder = scratch / f"expiry{len(self._runs)}-{seconds}"
                    pair.append(background(partial(exchanges_of, tool, folder, script, trigger, seconds)))
                    time.sleep(2)  # so that the starts do not fight over the cores

    def table(self) -> str:
        lines = [
            f"| Run | Started by | Instant check | Six minutes | ÷, at most {TARGET}× | With no one-hour entry |",
            "|---|---|--:|--:|---|--:|",
        ]
        for (name, trigger), (instant, slow) in self._runs.items():
            base, ours, without = bill(instant.result()), bill(slow.result()), bill(slow.result(), hour_entries=False)
            ratio = f"{ours / base:.2f}×: {'met' if ours / base <= TARGET else 'MISSED'}"
            lines.append(f"| {name} | {trigger} | ${base:.3f} | ${ours:.3f} | {ratio} | {without / base:.2f}× |")
        return "\n".join(lines)
