"""Divides a step into what needs the network, which goes to setup, and what a check can run without it."""

import posixpath
import re
import shlex
from dataclasses import replace

from fixwright.triggers.workflow.document import Underivable
from fixwright.triggers.workflow.jobs import Read
from fixwright.triggers.workflow.runner import is_shell
from fixwright.triggers.workflow.script import Command, commands, rewrite
from fixwright.triggers.workflow.tools import (
    ADAPTATIONS,
    DOWNLOADS,
    FETCHERS,
    TASK_FILES,
    Kind,
    kind_of,
    one_line,
    without_variables,
)
from fixwright.values.process import Step


def kinds(step: Step) -> dict[Command, Kind]:
    found = {command: kind_of(command.text) for command in commands(step.script)} if is_shell(step) else {}
    if set(found.values()) <= {Kind.OTHER, Kind.CONTEXT, Kind.SYSTEM}:
        return {command: kind_of(command.text, step.name) for command in found}
    return found


def only(step: Step, *wanted: Kind) -> Step | None:
    """The step's commands of these kinds, with the unknown ones that lead up to them; None if it has none."""
    found = kinds(step)
    last = max((command.start for command, kind in found.items() if kind in wanted and not command.fixed), default=-1)
    if last < 0 or any(command.fixed and kind in (Kind.PUBLISH, Kind.CHECK) for command, kind in found.items()):
        return None
    judges = {Kind.CHECK, Kind.PUBLISH, Kind.REPORT} & set(found.values())

    def change(command: Command) -> str | None:
        kind = found[command]
        if kind is Kind.INSTALL and kind in wanted:
            return _adapted(command.text)
        unknown = kind is Kind.OTHER and (command.start < last or not judges)
        return command.text if kind in wanted or kind is Kind.CONTEXT or unknown else None

    return replace(step, script=rewrite(step.script, change))


def split(step: Step, read: Read) -> tuple[Step, list[Step]]:
    """The failed step as a check that runs offline, and the setup that makes that possible."""
    found = {command: kind_of(command.text) for command in commands(step.script)} if is_shell(step) else {}
    if Kind.PUBLISH in kinds(step).values():
        raise Underivable(f"The step `{step.name}` publishes or deploys, so it is not run again")
    away = {Kind.INSTALL, Kind.SYSTEM, Kind.REPORT}
    if set(found.values()) & away and set(found.values()) <= {*away, Kind.CONTEXT}:
        raise Underivable(
            f"The step `{step.name}` only installs, packages or uploads, and checks run offline",
            "set `verify` to its command and `sandbox: online` to run it",
        )
    if not found:
        return step, []

    def stays(command: Command) -> str | None:
        sudo = found[command] is Kind.SYSTEM and kind_of(command.text.removeprefix("sudo ")) is not Kind.SYSTEM
        return command.text if sudo or found[command] not in away else None

    setup = [only(step, Kind.INSTALL)] if Kind.INSTALL in found.values() else []
    check = replace(step, script=rewrite(step.script, stays))
    fetchers = {command: fetcher for command in commands(check.script) if (fetcher := _fetcher(command, step, read))}
    if fetchers:

        def prefetch(command: Command) -> str | None:
            if command not in fetchers:
                return command.text if kind_of(command.text) is Kind.CONTEXT else None
            return f"({fetchers[command]}) || true"  # the check reports whatever is wrong, and better

        setup.append(replace(check, name=f"Fetch for {step.name}", script=rewrite(check.script, prefetch)))
    return check, [each for each in setup if each]


def after(builds: list[Step], check: Step) -> Step:
    """A check that builds first: what setup built shows the sources as they were before the edit."""
    if not is_shell(check):
        return check
    lines = []
    for build in builds:
        moves = posixpath.relpath(f"/{build.directory}", f"/{check.directory}")
        env = [f"export {shlex.quote(f'{k}={v}')}" for k, v in build.env.items() if check.env.get(k) != v]
        body = [*([f"cd {shlex.quote(moves)}"] if moves != "." else []), *env, build.script.strip()]
        alone = len(body) == 1 and [kind_of(command.text) for command in commands(body[0])] == [Kind.BUILD]
        lines += body if alone else ["(", *body, ")"]
    return replace(check, script="\n".join([*lines, check.script]))


def tolerant(step: Step) -> Step:
    """The step, succeeding whatever happens. A trap, unlike `|| true`, still stops it at its first error."""
    return replace(step, script=f"trap 'exit 0' EXIT\n{step.script}")


def _adapted(command: str) -> str:
    for applies, pattern, replacement in ADAPTATIONS:
        if re.search(applies, command):
            command = re.sub(pattern, replacement, command)
    return command


def _fetcher(command: Command, step: Step, read: Read) -> str | None:
    variables, line = without_variables(one_line(command.text))
    for pattern, prefetch in FETCHERS:
        if found := re.match(pattern, line):
            return variables + found.expand(prefetch)
    program, *arguments = line.split() or [""]
    file = arguments[0] if program in ("bash", "sh") and arguments else TASK_FILES.get(program, program)
    path = posixpath.normpath(posixpath.join(step.directory, file))
    if (file != program or "/" in file) and not path.startswith(("/", "..")):
        source = (read(path) or b"").decode(errors="replace")
        if DOWNLOADS.search(source):
            return command.text
    return None
