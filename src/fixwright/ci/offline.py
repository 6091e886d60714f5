"""Divides a step into what needs the network, which goes to setup, and what a check can run without it."""

import logging
import posixpath
import re
import shlex
from dataclasses import replace

from fixwright.ci.document import Underivable
from fixwright.ci.purposes import Purpose, name_publishes, only_says_check, purpose_of
from fixwright.ci.script import ScriptLine, commands, glued, joined_lines, rewrite, unglued, without_variables
from fixwright.ci.tasks import source_run_by
from fixwright.ecosystems import known
from fixwright.ecosystems.base import ReadFile, any_of
from fixwright.values.failure import ONLY_INSTALLS
from fixwright.values.process import Step

log = logging.getLogger(__name__)

_RUNS_A_TEST_FILE = re.compile(r"(?:(?:ba)?sh )?(?:\S*/)?tests?/")  # a `git push` there is to a fixture
_NOT_FOR_A_CHECK = {Purpose.INSTALL, Purpose.SYSTEM, Purpose.REPORT}


def purposes(step: Step) -> dict[ScriptLine, Purpose]:
    """What each command is for. Where none of them tells, the step's name does."""
    found = own_purposes(step)
    if name_publishes(step.name):  # then `./ship.sh test` is no test
        for command, purpose in found.items():
            if purpose is Purpose.OTHER or (purpose is Purpose.CHECK and only_says_check(command.text)):
                found[command] = Purpose.PUBLISH
    if set(found.values()) <= {Purpose.OTHER, Purpose.CONTEXT, Purpose.SYSTEM, Purpose.FILES}:
        found = {command: purpose_of(command.text, step.name) for command in found}
    of_files = Purpose.INSTALL if Purpose.INSTALL in found.values() else Purpose.BUILD
    return {command: of_files if purpose is Purpose.FILES else purpose for command, purpose in found.items()}


def only(step: Step, *wanted: Purpose) -> Step | None:
    """The step's commands with these purposes, and the unknown ones that lead up to them; None if it has none."""
    found = purposes(step)
    starts = [command.start for command, purpose in found.items() if purpose in wanted and not command.fixed]
    unavoidable = {purpose for command, purpose in found.items() if command.fixed}
    if not starts or unavoidable & {Purpose.PUBLISH, Purpose.CHECK}:
        return None
    does_more = {Purpose.CHECK, Purpose.PUBLISH, Purpose.REPORT} & set(found.values())
    unknown_until = starts[-1] if does_more else len(step.script)

    def change(command: ScriptLine) -> str | None:
        leads_up = found[command] is Purpose.OTHER and command.start < unknown_until
        return _adapted(command.text) if leads_up or found[command] in (*wanted, Purpose.CONTEXT) else None

    return replace(step, script=rewrite(step.script, change))


def split(step: Step, read: ReadFile) -> tuple[Step, list[Step]]:
    """The step as a check that runs offline, and the steps that download what it would on first use."""
    found = own_purposes(step)
    if not found:
        return step, []
    _require_a_check(step, found, read)

    def stays(command: ScriptLine) -> str | None:
        purpose = found[command]
        if purpose is Purpose.SYSTEM and purpose_of(command.text.removeprefix("sudo ")) is not Purpose.SYSTEM:
            return command.text  # it may be the very thing that is checked
        if purpose in _NOT_FOR_A_CHECK:
            log.debug("`%s` is left out of the check, as its purpose is %s", joined_lines(command.text), purpose.name)
            return None
        return _adapted(command.text)

    return _prefetched(replace(step, script=rewrite(step.script, stays)), read)


def may_publish(step: Step, read: ReadFile) -> bool:
    """Whether the step, or a task or script of the repository's that it runs, acts on the world outside."""
    if Purpose.PUBLISH in purposes(step).values():
        return True
    not_tests = [each.text for each in commands(step.script) if not _RUNS_A_TEST_FILE.match(each.text)]
    return any(_publishes(_commands_of(source_run_by(command, step, read))) for command in not_tests)


def _publishes(lines: list[str]) -> bool:
    return any(purpose_of(line) is Purpose.PUBLISH for line in lines)


def _commands_of(source: str) -> list[str]:
    """Of a script or a task, without the marks that make and just allow before them."""
    return [command.text for command in commands(re.sub(r"(?m)^[\t ]++[@-]*+", "", source[:50_000]))]


def after(builds: list[Step], check: Step) -> Step:
    """A check that builds first: what setup built shows the sources as they were before the edit."""
    if not _is_shell(check):
        return check
    return replace(check, script="\n".join([*(_inside(check, build) for build in builds), check.script]))


def needs_root(step: Step, read: ReadFile) -> bool:
    """Whether the step runs one of the repository's scripts that would stop at a `sudo`."""
    sources = (source_run_by(command.text, step, read) for command in commands(step.script))
    return any(re.search(r"\b(?:sudo|apt-get) ", source) for source in sources)


def tolerant(step: Step) -> Step:
    """The step, succeeding whatever happens. A trap, unlike `|| true`, still stops it at its first error."""
    return replace(step, script=f"trap 'exit 0' EXIT\n{step.script}")


def _is_shell(step: Step) -> bool:
    return posixpath.basename(step.shell[0]) in ("bash", "sh")


def own_purposes(step: Step) -> dict[ScriptLine, Purpose]:
    if not _is_shell(step):
        return {}
    return {command: purpose_of(command.text) for command in commands(step.script)}


def _require_a_check(step: Step, found: dict[ScriptLine, Purpose], read: ReadFile) -> None:
    if may_publish(step, read):
        raise Underivable(f"The step `{step.name}` publishes or deploys", "it is never run here")
    work = set(found.values()) - {Purpose.CONTEXT}
    if work and work <= _NOT_FOR_A_CHECK:
        raise Underivable(f"The step `{step.name}` {ONLY_INSTALLS}, and checks run offline")
    if all(re.match(r"(?:echo|printf|exit \d|false)", command.text) for command in found):
        raise Underivable(f"The step `{step.name}` only announces a failure that was found elsewhere")


def _inside(check: Step, build: Step) -> str:
    """The build as lines of the check's script, with its own folder and variables."""
    lines = []
    folder = posixpath.relpath(f"/{build.directory}", f"/{check.directory}")
    if folder != ".":
        lines.append(f"cd {shlex.quote(folder)}")
    for name, value in build.env.items():
        if check.env.get(name) != value:
            lines.append("export " + shlex.quote(f"{name}={value}"))
    script = build.script.strip()
    if not lines and [purpose_of(command.text) for command in commands(script)] == [Purpose.BUILD]:
        return script
    return "\n".join(["(", *lines, script, ")"])


def _adapted(command: str) -> str:
    command = glued(command)
    for pattern, replacement, only_if in known().adaptations:
        if re.search(only_if, command):
            command = re.sub(pattern, replacement, command)
    return unglued(command)


def _prefetched(check: Step, read: ReadFile) -> tuple[Step, list[Step]]:
    fetches: dict[ScriptLine, str] = {}
    downloading = []
    for command in commands(check.script):
        source = source_run_by(command.text, check, read)
        fetch = _prefetch(command.text, source)
        if fetch:
            log.debug("`%s` downloads on first use, so setup runs `%s`", joined_lines(command.text), fetch)
            fetches[command] = fetch
            downloading += [command.text, source]
    if not fetches:
        return check, []

    def change(command: ScriptLine) -> str | None:
        if command in fetches:
            return f"({fetches[command]}) || true"  # the check reports whatever is wrong, and better
        return command.text if purpose_of(command.text) is Purpose.CONTEXT else None

    setup = []
    for extra in known().extra_downloads:
        if re.search(extra.needed_by, "\n".join(downloading)):
            setup.append(extra.step(check.directory, read))
            check = replace(check, env={**extra.env, **check.env})
    # With the check's own variables, by which pipx tells one cached environment from another.
    return check, [*setup, replace(check, name=f"Fetch for {check.name}", script=rewrite(check.script, change))]


def _prefetch(command: str, source: str) -> str | None:
    """The command that downloads what this one would. `source` is the script or task that it runs."""
    own = _known_prefetch(command)
    inner = _commands_of(source)
    if _publishes(inner):
        return own
    fetches = [own] if own else [each for each in map(_known_prefetch, inner) if each and "$" not in each]
    if re.search(any_of(known().downloads), source):
        fetches.append(_whole_run(command))
    return " || true; ".join(dict.fromkeys(fetches)) or None


def _known_prefetch(command: str) -> str | None:
    variables, line = without_variables(joined_lines(command))
    for prefetch in known().prefetches:
        found = re.match(prefetch.pattern, glued(line))
        if found:
            return variables + unglued(found.expand(prefetch.command)) if prefetch.command else _whole_run(command)
    return None


def _whole_run(command: str) -> str:
    """A task downloads first, so setup need not sit through a long suite. But it stops at the very fault."""
    variables, line = without_variables(joined_lines(command))
    return f"{variables}timeout 120 {line}"
