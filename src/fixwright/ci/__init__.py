"""The one reader of workflows. `derive` turns the step that failed into a check and its setup."""

import logging
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from fixwright.ci.document import Underivable, load, mapping
from fixwright.ci.expressions import Contexts, PartlyKnown, render, text
from fixwright.ci.jobs import locate, steps_run
from fixwright.ci.offline import after, needs_root, only, purposes, split, tolerant
from fixwright.ci.purposes import Purpose
from fixwright.ci.script import joined_lines
from fixwright.ci.steps import StepReader
from fixwright.ecosystems import known
from fixwright.ecosystems.base import ReadFile
from fixwright.values.process import AS_ON_A_RUNNER, Step

__all__ = ["DerivedCheck", "derive"]

log = logging.getLogger(__name__)

_OTHER_SYSTEM = re.compile(r"\b(?:windows|macos)\b", re.IGNORECASE)
_PROVIDES_TOOLS = re.compile(r"setup|toolchain|install|mise-action", re.IGNORECASE)  # in an action's name
_MAY_WRITE = {Purpose.CHECK, Purpose.CONTEXT, Purpose.OTHER}
_INSPECTS_GIT = re.compile(r"\bgit\b.{0,40}\b(?:diff|status|diff-index)\b")


@dataclass(frozen=True)
class DerivedCheck:
    check: Step | None
    setup: tuple[Step, ...]
    obstacle: str | None  # why there is no check, and the remedy
    toolchain: str | None  # the job's steps that provide its tools, to add before ours if one proves to be missing


@dataclass
class _EarlierSteps:
    """What the steps before the failed one contribute."""

    read: ReadFile
    setup: list[Step] = field(default_factory=list)
    builds: list[Step] = field(default_factory=list)
    tools: list[str] = field(default_factory=list)
    last: Step | None = None  # such as a formatter, whose writes the failed step may be looking for

    def add(self, reader: StepReader, step: dict[str, Any], contexts: Contexts) -> None:
        if "uses" in step:
            self._add_action(text(step["uses"]), mapping(step.get("with")), reader.with_env(step, contexts))
            return
        try:
            script = reader.script(step, contexts)
        except Underivable as error:  # if it mattered, the check will name what is missing
            log.debug("An earlier step is left out of setup: %s", error)
            return
        # The API reports success for such a step, whatever happened.
        self._add_script(script, may_fail=bool(step.get("continue-on-error")))

    def ending_in(self, failed: Step) -> Step:
        """The failed step as a check."""
        self._note_system_packages(failed)
        check, setup = split(failed, self.read)
        self.setup += setup
        if self.last and _INSPECTS_GIT.search(check.script):
            log.debug("`%s` looks for changed files, so `%s` runs before it", check.name, self.last.name)
            return after([*self.builds, self.last], check)
        return after(self.builds, check)

    def _add_script(self, script: Step, may_fail: bool) -> None:
        self._note_system_packages(script)
        self.last = script if set(purposes(script).values()) <= _MAY_WRITE else None
        setup = only(script, Purpose.INSTALL, Purpose.BUILD, Purpose.EXPORT)
        if setup:
            # A build is here for what it downloads. If it fails, the check, which builds again, says why.
            essential = only(script, Purpose.INSTALL) and not may_fail and not needs_root(setup, self.read)
            self.setup.append(setup if essential else tolerant(setup))
        else:
            log.debug("`%s` is left out of setup, as it neither installs nor builds", script.name)
        build = only(script, Purpose.BUILD)
        if build and not may_fail:
            self.builds.append(build)

    def _note_system_packages(self, step: Step) -> None:
        for command, purpose in purposes(step).items():
            line = joined_lines(command.text)
            if purpose is Purpose.SYSTEM and re.search(r" (?:install|add)\b", line):
                self.tools.append(f"`run: {line[:120]}`")

    def _add_action(self, uses: str, given: dict[str, Any], contexts: Contexts) -> None:
        name = uses.partition("@")[0]
        if name == "actions/download-artifact":
            raise Underivable("The job works on files that another job built")
        action = next((action for action in known().setup_actions if name in action.names.split()), None)
        if not action and not _PROVIDES_TOOLS.search(name):
            return
        inputs, described = {}, f"`uses: {uses}`"
        for key, template in given.items():
            value = render(template, contexts)
            inputs[key] = joined_lines(value) if isinstance(value, str) else value.source
            if value and isinstance(value, str) and re.search("version|toolchain", text(key)):
                described += f" with `{key}: {inputs[key]}`"
        self.tools.append(described)
        if action:
            self.setup += action.steps(inputs, self.read)


def derive(workflow: str, job: Mapping[str, Any], read: ReadFile, context: Mapping[str, str]) -> DerivedCheck:
    """The job's first failed step as a check.

    `job` is the REST API's job object, `read` reads another file of the repository, and `context` holds the known
    values of expressions, by their dotted names.
    """
    earlier = _EarlierSteps(read)
    check, obstacle = None, None
    try:
        check = _failed_step(workflow, job, _contexts(context), earlier)
    except Underivable as error:
        obstacle = joined_lines(str(error))
    except (ValueError, RecursionError):  # an unclosed quote in `shell`, or YAML that contains itself
        obstacle = str(Underivable("The workflow is malformed", "mend it, or set `verify`"))
    if obstacle:
        log.debug("The job `%s` gives no check: %s", job.get("name"), obstacle)
    setup = tuple(replace(step, env={**AS_ON_A_RUNNER, **step.env}) for step in earlier.setup)
    return DerivedCheck(check, setup, obstacle, ", ".join(dict.fromkeys(earlier.tools)) or None)


def _failed_step(workflow: str, job: Mapping[str, Any], contexts: Contexts, earlier: _EarlierSteps) -> Step:
    for label in job.get("labels") or ():
        if _OTHER_SYSTEM.search(label):
            raise Underivable(
                f"The job ran on `{label}`, and checks run on Linux",
                "set `verify` to a command that shows the failure there",
            )
    leg = locate(load(workflow), job, contexts, earlier.read)
    reader = StepReader(leg, earlier.read)
    for step, conclusion in steps_run(leg, job):
        if conclusion == "success":
            for inner, inner_contexts in reader.expand(step, leg.contexts):
                earlier.add(reader, inner, inner_contexts)
                reader.remember(inner, inner_contexts)
        elif conclusion == "failure" and "run" in step:
            return earlier.ending_in(reader.script(step, leg.contexts))
        elif conclusion == "failure":
            raise Underivable(f"The failed step uses the action `{text(step.get('uses'))}`, which only GitHub can run")
    raise Underivable(f"The job `{job.get('name')}` failed outside the steps of its workflow file")


def _contexts(values: Mapping[str, str]) -> Contexts:
    contexts = PartlyKnown(github=PartlyKnown(), runner=PartlyKnown(), inputs=PartlyKnown())
    for dotted, value in values.items():
        *path, last = dotted.split(".")
        holder = contexts
        for key in path:
            holder = holder.setdefault(key, PartlyKnown())
        holder[last] = value
    return contexts
