"""Divides a step into what needs the network, which goes to setup, and what a check can run without it."""

import posixpath
import re
import shlex
from dataclasses import replace

from fixwright.ci.document import Underivable, mapping, sequence
from fixwright.ci.jobs import Read
from fixwright.ci.runner import is_shell
from fixwright.ci.script import Command, commands, rewrite
from fixwright.ci.tools import (
    ADAPTATIONS,
    DOWNLOADS,
    FETCHERS,
    NEEDS_ROOT,
    REINSTALLS,
    TASK_FILES,
    Kind,
    kind_of,
    one_line,
    without_variables,
)
from fixwright.values.process import Step

_RULE = re.compile(r"^(\w[\w .-]*+):(?!=)(.*+)(?:\n[ \t].*+)*+", re.MULTILINE)  # targets, prerequisites, recipe
_WHEELS = "~/.cache/build-backends"


def kinds(step: Step) -> dict[Command, Kind]:
    found = {command: kind_of(command.text) for command in commands(step.script)} if is_shell(step) else {}
    if set(found.values()) <= {Kind.OTHER, Kind.CONTEXT, Kind.SYSTEM, Kind.FILES}:
        found = {command: kind_of(command.text, step.name) for command in found}
    files = Kind.INSTALL if Kind.INSTALL in found.values() else Kind.BUILD
    return {command: files if kind is Kind.FILES else kind for command, kind in found.items()}


def only(step: Step, *wanted: Kind) -> Step | None:
    """The step's commands of these kinds, with the unknown ones that lead up to them; None if it has none."""
    found = kinds(step)
    last = max((command.start for command, kind in found.items() if kind in wanted and not command.fixed), default=-1)
    if last < 0 or any(command.fixed and kind in (Kind.PUBLISH, Kind.CHECK) for command, kind in found.items()):
        return None
    judges = {Kind.CHECK, Kind.PUBLISH, Kind.REPORT} & set(found.values())

    def change(command: Command) -> str | None:
        kind = found[command]
        unknown = kind is Kind.OTHER and (command.start < last or not judges)
        return _adapted(command.text) if kind in wanted or kind is Kind.CONTEXT or unknown else None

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
    if found and all(re.match(r"(?:echo|printf|exit \d|false)", command.text) for command in found):
        raise Underivable(f"The step `{step.name}` only announces a failure that was found elsewhere")
    if not found:
        return step, []

    def stays(command: Command) -> str | None:
        if found[command] is Kind.SYSTEM and kind_of(command.text.removeprefix("sudo ")) is not Kind.SYSTEM:
            return command.text  # it may be the very thing that is checked
        return None if found[command] in away else _adapted(command.text)

    check, fetches = _prefetched(replace(step, script=rewrite(step.script, stays)), read)
    install = only(step, Kind.INSTALL) if Kind.INSTALL in found.values() else None
    return check, [install, *fetches] if install else fetches


def _prefetched(check: Step, read: Read) -> tuple[Step, list[Step]]:
    tasks = {command: _task(command, check, read) for command in commands(check.script)}
    fetchers = {command: fetcher for command, task in tasks.items() if (fetcher := _fetcher(command, task))}
    if not fetchers:
        return check, []

    def prefetch(command: Command) -> str | None:
        if command not in fetchers:
            return command.text if kind_of(command.text) is Kind.CONTEXT else None
        return f"({fetchers[command]}) || true"  # the check reports whatever is wrong, and better

    setup = [replace(check, name=f"Fetch for {check.name}", script=rewrite(check.script, prefetch))]
    if any(REINSTALLS.search(command.text + "\n" + tasks[command]) for command in fetchers):
        download = f"python3 -m pip download -q -d {_WHEELS} {shlex.join(_backend(check.directory, read))} || true"
        setup.append(Step(download, "Fetch the build backend"))
        check = replace(check, env={"PIP_FIND_LINKS": _WHEELS, **check.env})
    return check, setup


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


def needs_root(step: Step, read: Read) -> bool:
    """Whether the step runs one of the repository's scripts that would stop at a `sudo`."""
    return any(NEEDS_ROOT.search(_task(command, step, read)) for command in commands(step.script))


def tolerant(step: Step) -> Step:
    """The step, succeeding whatever happens. A trap, unlike `|| true`, still stops it at its first error."""
    return replace(step, script=f"trap 'exit 0' EXIT\n{step.script}")


def _adapted(command: str) -> str:
    for applies, pattern, replacement in ADAPTATIONS:
        if re.search(applies, command):
            command = re.sub(pattern, replacement, command)
    return command


def _fetcher(command: Command, task: str) -> str | None:
    variables, line = without_variables(one_line(command.text))
    for pattern, prefetch in FETCHERS:
        if found := re.match(pattern, line):
            return variables + found.expand(prefetch)
    # A task downloads before it tests, so setup need not sit through a long suite.
    return f"{variables}timeout 120 {line}" if DOWNLOADS.search(task) else None


def _task(command: Command, step: Step, read: Read) -> str:
    """The text of the repository's script or tasks that a command runs, if it runs any."""
    program, *arguments = without_variables(one_line(command.text))[1].split() or [""]
    file = arguments[0] if program in ("bash", "sh") and arguments else TASK_FILES.get(program, program)
    path = posixpath.normpath(posixpath.join(step.directory, file))
    ours = (file != program or "/" in file) and not path.startswith(("/", ".."))
    source = ((ours and read(path)) or b"").decode(errors="replace")
    if program not in TASK_FILES:
        return source
    rules = {name: rule for rule in _RULE.finditer(source) for name in rule[1].split()}
    wanted = [name for name in arguments if name in rules]
    for name in wanted:
        wanted += [needed for needed in rules[name][2].split() if needed in rules and needed not in wanted]
    return "".join(rules[name][0] for name in wanted) or source


def _backend(directory: str, read: Read) -> list[str]:
    import tomllib

    try:
        project = tomllib.loads((read(posixpath.normpath(f"{directory}/pyproject.toml")) or b"").decode())
    except ValueError:
        project = {}
    return [
        "setuptools",
        "wheel",
        "editables",
        *map(str, sequence(mapping(project.get("build-system")).get("requires"))),
    ]
