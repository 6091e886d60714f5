"""Sorts a job's steps into setup, which has the network, and checks, which run after every edit."""

import hashlib
import logging
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from fixwright.ci.document import Underivable, mapping
from fixwright.ci.expressions import text
from fixwright.ci.offline import after, may_publish, needs_root, only, own_purposes, purposes, split, tolerant
from fixwright.ci.purposes import Purpose
from fixwright.ci.script import ScriptLine, joined_lines, rewrite
from fixwright.ci.steps import JobStep, StepReader
from fixwright.ecosystems import known, known_action
from fixwright.ecosystems.base import ActionCall, ActionSteps, any_of
from fixwright.ecosystems.folder import ProjectFolder
from fixwright.values.process import AS_ON_A_RUNNER, Step

log = logging.getLogger(__name__)

_PROVIDES_TOOLS = re.compile(r"setup|toolchain|install|mise-action", re.IGNORECASE)  # in an action's name
_MAY_WRITE = {Purpose.CHECK, Purpose.CONTEXT, Purpose.OTHER}
_INSPECTS_GIT = re.compile(r"\bgit\b.{0,40}\b(?:diff|status|diff-index)\b")
_FETCHES = re.compile(r"\bgit fetch\b")


@dataclass
class _Stage:
    """The checks between one installation and the next. They share a setup, which a later one must not alter."""

    setup: list[Step]
    fetches: list[Step] = field(default_factory=list)
    checks: dict[int, Step] = field(default_factory=dict)  # by the order in which they were taken


class Recipe:
    """Each step of the job goes, in order, to `pass_by`, `check` or `check_if_fit`."""

    def __init__(self, reader: StepReader, project: ProjectFolder) -> None:
        self._reader, self._project, self._read = reader, project, project.read
        self._stages = [_Stage([])]
        self._pending: list[Step] = []  # setup that no check has needed yet
        self._installs_pending = False
        self._builds: list[Step] = []
        self._tools: list[str] = []
        self._last: Step | None = None  # such as a formatter, whose writes the next step may be looking for
        self.history = 1  # how many commits deep the job checks out; 0 is all of them
        self.lacks_artifact = False  # the job has downloaded files that another one built
        self._taken = 0

    @property
    def toolchain(self) -> str:
        """What to do if one of the job's tools proves to be missing."""
        if not self._tools:
            return ""
        return f"The CI job has {', '.join(dict.fromkeys(self._tools))}: add what is missing before Fixwright's step."

    def finish(self) -> tuple[list[Step], list[Step]]:
        """The checks in order, and their setups. Each is marked with the `job` that it belongs to."""
        stages = [stage for stage in self._stages if stage.checks] or [_Stage(self._pending)]
        checks, setup = dict[int, Step](), list[Step]()
        for stage in stages:
            steps = [*self._missing_language(stage.setup), *stage.setup, *stage.fetches]
            steps = [replace(step, env={**AS_ON_A_RUNNER, **step.env}) for step in steps]
            job = hashlib.sha256(repr([step.identity for step in steps]).encode()).hexdigest()[:8]
            setup += [replace(step, job=job) for step in steps]
            for number, check in stage.checks.items():
                checks[number] = replace(check, job=job, env={**AS_ON_A_RUNNER, **check.env})
        return [checks[number] for number in sorted(checks)], setup

    def pass_by(self, step: JobStep) -> None:
        """Take from a step only what the later ones need."""
        try:
            if step.uses:
                self._pass_action(step)
            elif "run" in step.body:
                self._note_fetch(text(step.body["run"]))
                self._pass_script(self._reader.script(step), step.may_fail)
        except Underivable as error:  # if it mattered, the check will name what is missing
            log.debug("A step is left out of setup: %s", error)

    def check(self, step: JobStep) -> int:
        """Make the step a check, and say which of them it is."""
        script, action = self._as_script(step)
        check, fetches = split(script, self._read)
        self._note_system_packages(script)
        self._note_fetch(script.script)
        self._install(*action.setup)
        own = set(own_purposes(script).values())
        install = only(script, Purpose.INSTALL) if Purpose.INSTALL in own else None
        if install:
            self._install(install)
        earlier = list(self._builds)
        if self._last and _needs_last_step(check):
            log.debug("`%s` reads what `%s` wrote, so that runs before it", check.name, self._last.name)
            with suppress(Underivable):  # it only prints
                last, its_fetches = split(self._last, self._read)
                earlier, fetches = [*earlier, last], its_fetches + fetches
        self._last = script if own <= _MAY_WRITE else None
        if Purpose.BUILD in own:
            self._builds += filter(None, [only(script, Purpose.BUILD)])
        return self._add(after(earlier, check), fetches)

    def check_if_fit(self, step: JobStep) -> None:
        """For a step that nobody asked for: only a plain test or lint is run."""
        try:
            script, action = self._as_script(step)
            if not step.may_fail and (action.check or _is_plain_check(script)):
                self.check(step)
                return
        except Underivable as error:
            log.debug("`%s` is no check here: %s", step.name, error)
        self.pass_by(step)

    def _missing_language(self, setup: list[Step]) -> list[Step]:
        """The matrix's version, where the job leaves it to uv, conda or an action that we do not know."""
        if any(step.tools for step in setup):
            return []
        actions = filter(None, map(self._action, self._reader.language_steps()))
        return [step for action in actions for step in action.setup]

    def _as_script(self, step: JobStep) -> tuple[Step, ActionSteps]:
        if not step.uses:
            return self._reader.script(step), ActionSteps([])
        action = self._action(step)
        if not action or not action.check:
            raise Underivable(f"The step uses the action `{step.uses}`, which only GitHub can run")
        for key in map(text, mapping(step.body.get("with"))):
            if key not in step.inputs and "token" not in key.lower():
                raise Underivable(f"The input `{key}` of `{step.uses}` holds a value that only that run knew")
        return self._reader.script_for(step, action.check), action

    def _action(self, step: JobStep) -> ActionSteps | None:
        action = known_action(step.uses)
        if not action:
            return None
        output = step.logged.output if step.logged else ""
        return action.steps(ActionCall(step.inputs, step.uses.partition("@")[2], output, self._read))

    def _add(self, check: Step, fetches: list[Step]) -> int:
        stage = self._stages[-1]
        if stage.checks and self._installs_pending:
            stage = _Stage(list(stage.setup))
            self._stages.append(stage)
        stage.setup += self._pending
        self._pending, self._installs_pending = [], False
        stage.fetches += [fetch for fetch in fetches if fetch not in stage.fetches]
        stage.checks[self._taken] = check
        self._taken += 1
        return self._taken - 1

    def _install(self, *steps: Step) -> None:
        self._pending += steps
        self._installs_pending |= bool(steps)

    def _pass_script(self, script: Step, may_fail: bool) -> None:
        self._note_system_packages(script)
        script = replace(script, script=rewrite(script.script, self._unless_it_installs_a_language))
        found = set(purposes(script).values())
        self._last = script if found <= _MAY_WRITE and not may_publish(script, self._read) else None
        setup = only(script, Purpose.INSTALL, Purpose.BUILD, Purpose.EXPORT)
        if not setup or may_publish(setup, self._read):
            log.debug("`%s` is left out of setup, as it neither installs nor builds", script.name)
            return
        # A build is here for what it downloads. If it fails, the check, which builds again, says why.
        installs = bool(only(script, Purpose.INSTALL))
        self._pending.append(
            setup if installs and not may_fail and not needs_root(setup, self._read) else tolerant(setup)
        )
        self._installs_pending |= installs or Purpose.EXPORT in found
        if not may_fail:
            self._builds += filter(None, [only(script, Purpose.BUILD)])

    def _unless_it_installs_a_language(self, command: ScriptLine) -> str | None:
        for install in known().language_installs:
            found = re.fullmatch(install.pattern, command.text.strip())
            if found:
                self._install(*install.steps(found[1]))
                return None
        return command.text

    def _pass_action(self, step: JobStep) -> None:
        name, inputs = step.uses.partition("@")[0], step.inputs
        if name == "actions/checkout" and "repository" not in inputs:
            depth = "0" if inputs.get("fetch-tags") == "true" else inputs.get("fetch-depth", "1")
            self.history = int(depth) if depth.isdecimal() else 1
            if inputs.get("submodules", "").lower() in ("true", "recursive"):
                self._install(_fetch_submodules(recursive=inputs["submodules"].lower() == "recursive"))
        if name == "actions/download-artifact" and not self._reader.tests_its_own_package():
            self.lacks_artifact = True
        if name in ("actions/cache", "actions/cache/restore"):
            for install in self._reader.installs_behind(step):
                self.pass_by(install)
        action = self._action(step)
        if action:  # a lint action too leaves its program on PATH
            self._install(*action.setup)
        else:
            self._install(*_usual_installs(name, self._project))
        if _PROVIDES_TOOLS.search(name):
            versions = [f"`{key}: {joined_lines(value)}`" for key, value in inputs.items() if _is_version(key, value)]
            self._tools.append(" with ".join([f"`uses: {step.uses}`", *versions]))

    def _note_fetch(self, script: str) -> None:
        if _FETCHES.search(script):
            self.history = 0

    def _note_system_packages(self, step: Step) -> None:
        for command, purpose in purposes(step).items():
            line = joined_lines(command.text)
            if purpose is Purpose.SYSTEM and re.search(r" (?:install|add)\b", line):
                self._tools.append(f"`run: {line[:120]}`")


def _usual_installs(action: str, project: ProjectFolder) -> Iterator[Step]:
    """In place of an action that we cannot run and that is named for installing: what the manifests call for."""
    for toolchain in known().toolchains:
        if toolchain.installing_actions and re.search(toolchain.installing_actions, action.lower()):
            manager = toolchain.manager_of(project)
            if manager:
                yield tolerant(Step("\n".join(manager.scripts(project).setup), f"Install in place of {action}"))


def _fetch_submodules(recursive: bool) -> Step:
    """Public ones, as the sandbox has no credential. It fails for those that Fixwright's job has filled already."""
    over_https = "-c url.https://github.com/.insteadOf=git@github.com:"
    options = "--init --depth 1 --recursive" if recursive else "--init --depth 1"
    return Step(f"git {over_https} submodule update {options} || true", "Check out the submodules")


def _is_plain_check(script: Step) -> bool:
    """Whether it tests or lints by itself: not in Docker, and not from what another step left."""
    found = [command.text for command, purpose in purposes(script).items() if purpose is Purpose.CHECK]
    return not all(re.search(rf"{any_of(known().reads_results)}|^docker\b", command) for command in found)


def _needs_last_step(check: Step) -> bool:
    first_line = check.script.strip().partition("\n")[0]
    return bool(_INSPECTS_GIT.search(check.script) or re.search(any_of(known().reads_results), first_line))


def _is_version(key: str, value: str) -> bool:
    return bool(value and re.search("version|toolchain", key))
