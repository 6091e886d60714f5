"""Derives a check and its setup from the workflow step that failed."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from fixwright.ci.document import Underivable, load, mapping
from fixwright.ci.expressions import Partial, Scope, render, text
from fixwright.ci.jobs import Read, locate, steps
from fixwright.ci.offline import after, kinds, needs_root, only, split, tolerant
from fixwright.ci.runner import Runner
from fixwright.ci.tools import INSTALLERS, TOOLCHAIN, Kind, one_line
from fixwright.values.process import AS_ON_A_RUNNER, Step

__all__ = ["Derived", "derive"]

_OTHER_SYSTEM = re.compile(r"\b(?:windows|macos)\b", re.IGNORECASE)
_NOT_WRITERS = {Kind.PUBLISH, Kind.REPORT, Kind.SYSTEM, Kind.INSTALL, Kind.BUILD, Kind.EXPORT}
_INSPECTS_GIT = re.compile(r"\bgit\b.{0,40}\b(?:diff|status|diff-index)\b")


@dataclass(frozen=True)
class Derived:
    check: Step | None
    setup: tuple[Step, ...]
    obstacle: str | None  # why there is no check, and the remedy
    toolchain: str | None  # the job's steps that provide its tools, to add before ours if one proves to be missing


@dataclass
class _Earlier:
    """What the steps before the failed one contribute."""

    setup: list[Step] = field(default_factory=list)
    builds: list[Step] = field(default_factory=list)
    tools: list[str] = field(default_factory=list)
    last: Step | None = None  # such as a formatter, whose writes the failed step may be looking for

    def add(self, runner: Runner, step: dict[str, Any], scope: Scope) -> None:
        if "uses" in step:
            self._action(text(step["uses"]), mapping(step.get("with")), runner.scope(step, scope), runner.read)
            return
        try:
            script = runner.script(step, scope)
        except Underivable:
            return  # if it mattered, the check will name what is missing
        self.note_system(script)
        self.last = None if set(kinds(script).values()) & _NOT_WRITERS else script
        optional = step.get("continue-on-error")  # the API then reports success whatever happened
        if setup := only(script, Kind.INSTALL, Kind.BUILD, Kind.EXPORT):
            # A build is here for what it downloads. If it fails, the check, which builds again, says why.
            essential = only(script, Kind.INSTALL) and not optional and not needs_root(setup, runner.read)
            self.setup.append(setup if essential else tolerant(setup))
        if not optional and (build := only(script, Kind.BUILD)):
            self.builds.append(build)

    def note_system(self, step: Step) -> None:
        lines = [one_line(command.text) for command, kind in kinds(step).items() if kind is Kind.SYSTEM]
        self.tools += [f"`run: {line[:120]}`" for line in lines if re.search(r" (?:install|add)\b", line)]

    def _action(self, uses: str, given: dict[str, Any], scope: Scope, read: Read) -> None:
        action = uses.partition("@")[0]
        if action == "actions/download-artifact":
            raise Underivable("The job works on files that another job built")
        if not TOOLCHAIN.search(action):
            return
        wanted = {
            key: render(value, scope) for key, value in given.items() if re.search("version|toolchain", text(key))
        }
        versions = {key: one_line(value) for key, value in wanted.items() if value and isinstance(value, str)}
        self.tools.append(f"`uses: {uses}`" + "".join(f" with `{key}: {value}`" for key, value in versions.items()))
        if action in INSTALLERS:
            program, command = INSTALLERS[action]
            pinned = re.search(rf'"packageManager":\s*"{program}@([\d.]+)'.encode(), read("package.json") or b"")
            version = versions.get("version", pinned[1].decode() if pinned else "")
            command = command.format(version=version if re.fullmatch(r"[\w.]+", version) else "latest")
            self.setup.append(Step(f"command -v {program} || {command}", f"Install {program}"))
        if text(given.get("run_install")) not in ("", "false"):  # an input of pnpm's action
            self.setup.append(Step("pnpm install", "Install dependencies"))


def derive(workflow: str, job: Mapping[str, Any], read: Read, context: Mapping[str, str]) -> Derived:
    """The job's first failed step as a check.

    `job` is the REST API's job object, `read` reads another file of the repository, and `context` holds the known
    values of expressions, by their dotted names.
    """
    earlier = _Earlier()
    check, obstacle = None, None
    try:
        check = _check(workflow, job, read, context, earlier)
    except Underivable as error:
        obstacle = one_line(str(error))
    except (ValueError, RecursionError):  # an unclosed quote in `shell`, or YAML that contains itself
        obstacle = str(Underivable("The workflow is malformed", "mend it, or set `verify`"))
    setup = tuple(replace(step, env={**AS_ON_A_RUNNER, **step.env}) for step in earlier.setup)
    return Derived(check, setup, obstacle, ", ".join(dict.fromkeys(earlier.tools)) or None)


def _check(workflow: str, job: Mapping[str, Any], read: Read, context: Mapping[str, str], earlier: _Earlier) -> Step:
    if label := next(filter(_OTHER_SYSTEM.search, job.get("labels") or ()), None):
        raise Underivable(
            f"The job ran on `{label}`, and checks run on Linux",
            "set `verify` to a command that shows the failure there",
        )
    found = locate(load(workflow), job, _scope(context), read)
    runner = Runner(found, read)
    for step, result in steps(found, job):
        if result == "failure":
            if "run" not in step:
                raise Underivable(
                    f"The failed step uses the action `{text(step.get('uses'))}`, which only GitHub can run"
                )
            script = runner.script(step, found.scope)
            earlier.note_system(script)
            check, setup = split(script, read)
            earlier.setup += setup
            writer = earlier.last if _INSPECTS_GIT.search(check.script) else None
            return after([*earlier.builds, *([writer] if writer else [])], check)
        if result == "success":
            for inner, scope in runner.expand(step, found.scope):
                earlier.add(runner, inner, scope)
                runner.remember(inner, scope)
    raise Underivable(f"The job `{job.get('name')}` failed outside the steps of its workflow file")


def _scope(context: Mapping[str, str]) -> Scope:
    scope = Partial(github=Partial(), runner=Partial(), inputs=Partial())
    for dotted, value in context.items():
        *path, last = dotted.split(".")
        holder = scope
        for key in path:
            holder = holder.setdefault(key, Partial())
        holder[last] = value
    return scope
