"""Setup and checks in the sandbox, from start to result."""

import logging
import os
import shlex
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from fixwright.ecosystems.runners import RUNNERS
from fixwright.sandbox import Sandbox, Visit
from fixwright.sandbox.process import refusal
from fixwright.values.check_result import CheckResult, CommandResult, TestResult
from fixwright.values.process import Ran, Step
from fixwright.verify.running import driver, freshness
from fixwright.verify.running.outline import every_part, narrowed, outline
from fixwright.verify.running.output import MarkedOutput, StreamExcerpt, shortened
from fixwright.verify.running.results import Assembly
from fixwright.verify.running.traces import Leavings, modified

_log = logging.getLogger(__name__)


def run_setup(sandbox: Sandbox, steps: Sequence[Step], tree: Path, seconds: float) -> Ran:
    """As `Sandbox.setup`, with the output excerpted from the whole of it."""
    output = StreamExcerpt()
    try:
        ran = sandbox.setup(steps, tree, seconds, output.add)
    finally:
        text = output.finish()
    return replace(ran, output=text or ran.output)


def run_check(sandbox: Sandbox, step: Step, tree: Path, seconds: float, only: Sequence[TestResult] = ()) -> CheckResult:
    """Run a check on a fresh tree. `only` holds tests from another run of the same step; more than those may run."""
    started = time.monotonic()
    try:
        with sandbox.visit(tree) as visit:
            rebuilt = _rebuild(visit, step, started + seconds)
            commands, code = _run_commands(visit, step, started + seconds, only)
            stale = freshness.why_stale(visit, rebuilt, lambda: sandbox.changed_since_install(tree))
    except OSError as error:
        script = step.script.strip()
        return CheckResult((CommandResult(script, refusal(error), id=script),), refusal(error))
    output = shortened("".join(_ended(command.ran.output) for command in commands if command.reached))
    return CheckResult(commands, Ran(code, output, time.monotonic() - started), stale, rebuilt)


def how_to_run(test: TestResult, step: Step) -> str:
    """A command for the model's shell, in any folder, that runs this test: alone, or else with the whole check."""
    alone = next((runner.how_to_run(test) for runner in RUNNERS if test.runner == runner.NAME), "")
    directory = test.directory if alone else step.directory
    words = ['cd "$GITHUB_WORKSPACE"' if directory == "." else f'cd "$GITHUB_WORKSPACE"/{shlex.quote(directory)}']
    words += [f"export {shlex.quote(f'{name}={value}')}" for name, value in step.env.items() if "GITHUB_" not in name]
    command = alone or f"bash -c {shlex.quote(step.script.strip())}"
    return f"({' && '.join([*words, command])})"


def _ended(text: str) -> str:
    return text if not text or text.endswith("\n") else f"{text}\n"


def _stamp(visit: Visit) -> int:
    """The time on the file system's clock, which lags the system's."""
    (visit.view.folder / "stamp").touch()
    return modified(visit.view.folder / "stamp")


def _rebuild(visit: Visit, check: Step, deadline: float) -> Ran | None:
    ran = None
    for build in freshness.builds(visit, check):
        _log.debug("Building again, so that the check runs this tree's code: %s", build.script)
        output = StreamExcerpt()
        try:
            ran = visit.run_offline(build, deadline - time.monotonic(), output.add)
        finally:
            text = output.finish()
        ran = replace(ran, output=text)
        if ran.code != 0:
            break
    return ran


def _run_commands(
    visit: Visit, step: Step, deadline: float, only: Sequence[TestResult]
) -> tuple[tuple[CommandResult, ...], int | None]:
    parts = outline(visit, step) if os.name != "nt" else []
    if not parts:
        _log.debug("The check runs as one command: it is not for `bash -e`, or bash cannot parse it")
    if only:
        parts = narrowed(parts, {test.top_command for test in only})
    mark = f"\x1e{os.urandom(12).hex()}"
    output = MarkedOutput(mark, [part.label for part in every_part(parts)])
    prepared, started = driver.prepare(visit, step, parts, only, mark), _stamp(visit)
    try:
        ran = visit.run(prepared, deadline - time.monotonic(), output.add)
    finally:
        output.close()
    assembly = Assembly(Leavings(visit.view, started), output, ran, only)
    return (assembly.by_parts(parts) if parts else assembly.whole(step.script)), ran.code
