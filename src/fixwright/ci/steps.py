"""A job's steps, with composite actions opened up and the values and settings that GitHub would have given them."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from fixwright.ci.document import Underivable, load, mapping, sequence
from fixwright.ci.expressions import Contexts, PartlyKnown, Unknown, may_hold, render, resolve, text, with_seen
from fixwright.ci.files import UsedFile, WorkflowFiles
from fixwright.ci.joblog import LoggedStep
from fixwright.ci.jobs import JobLeg, title_of, with_inputs
from fixwright.ci.purposes import action_publishes
from fixwright.ci.seen import as_logged, values_of
from fixwright.ci.versions import in_the_matrix
from fixwright.ecosystems import known, known_action
from fixwright.ecosystems.base import any_of
from fixwright.values.process import Step

_DEEPEST = 4  # composite actions that use each other
_SHELLS = {
    "": "bash -e {0}",
    "bash": "bash --noprofile --norc -eo pipefail {0}",
    "sh": "sh -e {0}",
    "python": "python {0}",
}
_FROM_SANDBOX = re.compile(r"GITHUB_(?:ENV|PATH|OUTPUT|STEP_SUMMARY|WORKSPACE)|RUNNER_(?:TEMP|TOOL_CACHE|ARCH)")
_SAME_ALL_JOB = re.compile(r"(?:matrix|inputs|needs|vars|github)\.[\w.-]++$")
# Reading another repository's action costs a request, so it is read only if it may install or check something.
_MAY_MATTER = re.compile(r"(?i)set-?up|install|toolchain|bootstrap|prepare|init|env|deps|depend|build|test|lint|check")
_NEVER_COMPOSITE = re.compile(r"(?:actions|github|docker|codecov|coverallsapp|step-security|re-actors)/")


@dataclass(frozen=True)
class JobStep:
    """A script or an action that is not opened up."""

    body: dict[str, Any]
    contexts: Contexts  # `env` among them
    logged: LoggedStep | None = None

    @property
    def name(self) -> str:
        rendered = render(title_of(self.body), self.contexts)
        return (rendered if isinstance(rendered, str) else title_of(self.body)).partition("\n")[0]

    @property
    def uses(self) -> str:
        return text(self.body.get("uses"))

    @property
    def may_fail(self) -> bool:
        return resolve(self.body.get("continue-on-error"), self.contexts) in (True, "true")

    @property
    def inputs(self) -> dict[str, str]:
        """Those that are known."""
        given = {text(key): render(value, self.contexts) for key, value in mapping(self.body.get("with")).items()}
        return {key: value.strip() for key, value in given.items() if isinstance(value, str)}


class StepReader:
    """Takes a job's steps in order, and remembers what the log shows of each for the later ones."""

    def __init__(self, leg: JobLeg, files: WorkflowFiles, logged: Sequence[LoggedStep] = ()) -> None:
        self._leg, self._files, self._logged = leg, files, logged
        self._contexts = leg.contexts
        self._checkout = "."
        self._defaults = {"shell": "sh" if "container" in leg.body else ""}
        self._env: dict[str, Any] = {}
        for holder in (leg.file.body, leg.body):
            self._defaults |= mapping(mapping(holder.get("defaults")).get("run"))
            self._env |= mapping(resolve(holder.get("env"), leg.contexts))

    def may_run(self, step: dict[str, Any]) -> bool:
        return may_hold(step.get("if"), self._with_env(step, self._contexts))

    def tests_its_own_package(self) -> bool:
        """Whether the one artifact that the job downloads is the project's package, for which the tree stands in."""
        downloads = [step for step in self._leg.steps if "actions/download-artifact@" in text(step.get("uses"))]
        scripts = "\n".join(text(step.get("run")) for step in self._leg.steps)
        return len(downloads) == 1 and bool(re.search(any_of(known().own_packages), scripts))

    def language_steps(self) -> list[JobStep]:
        """Steps that would set up the versions which the leg's matrix names."""
        steps = []
        for toolchain in known().toolchains:
            for source in in_the_matrix(toolchain, self._leg.body)[:1]:
                steps.append(JobStep(load(toolchain.step.format(f"${{{{ {source} }}}}")), self._contexts))
        return steps

    def installs_behind(self, cache: JobStep) -> list[JobStep]:
        """The scripts of the job that fills a cache which this job only reads. Here every cache is cold."""
        needs, path = self._leg.body.get("needs"), cache.inputs.get("path")
        for key in map(text, sequence(needs) or [needs]):
            job = mapping(mapping(self._leg.file.body.get("jobs")).get(key))
            steps = list(map(mapping, sequence(job.get("steps"))))
            if path and any(text(mapping(step.get("with")).get("path")).strip() == path for step in steps):
                return [inner for step in steps if "run" in step and self.may_run(step) for inner in self.expand(step)]
        return []

    def expand(self, step: dict[str, Any], failed: bool = False) -> list[JobStep]:
        """The step, or those that it stands for if it uses a composite action."""
        if "run" in step:
            step = self._defaults | step
        contexts, logged, values = self._filled_in(step, self._leg.steps, self._contexts)
        lasting = {source: value for source, value in values.items() if _SAME_ALL_JOB.match(source)}
        self._contexts = with_seen(self._contexts, lasting)
        found = list(self._opened(JobStep(step, contexts, logged), self._leg.file, failed, _DEEPEST))
        for each in found:
            if each.uses.startswith("actions/checkout@") and "repository" not in mapping(each.body.get("with")):
                self._checkout = each.inputs.get("path", ".")
        return found

    def script(self, step: JobStep) -> Step:
        script, shell = _known(step, "run"), _known(step, "shell")
        words = tuple(shlex.split(_SHELLS.get(shell, shell)))
        if not any("{0}" in word for word in words):
            raise Underivable(f"The step `{step.name}` runs in `{shell}`, a shell that the sandbox does not offer")
        return Step(script, step.name, words, self._directory(step), _variables(script, step))

    def script_for(self, action: JobStep, command: str) -> Step:
        """A command that an action amounts to."""
        folder = action.inputs.get("working-directory", self._checkout)
        return self.script(replace(action, body={"name": action.name, "run": command, "working-directory": folder}))

    def _filled_in(
        self, step: dict[str, Any], others: Sequence[dict[str, Any]], contexts: Contexts
    ) -> tuple[Contexts, LoggedStep | None, dict[str, str]]:
        before = self._with_env(step, contexts)
        logged = as_logged(step, others, before, self._logged)
        values = values_of(step, self._env | mapping(step.get("env")), before, logged) if logged else {}
        return self._with_env(step, with_seen(contexts, values)), logged, values

    def _opened(self, step: JobStep, holder: UsedFile, failed: bool, depth: int) -> Iterator[JobStep]:
        action = self._files.action(step.uses, holder) if depth and _worth_reading(step, failed) else None
        steps = list(map(mapping, sequence(mapping(action.body.get("runs")).get("steps")))) if action else []
        if not action or not steps:
            yield step
            return
        contexts = _inside(action, step)
        for inner in steps:
            if may_hold(inner.get("if"), contexts):
                passed_on = {"continue-on-error": step.may_fail, "working-directory": self._checkout}
                inner = passed_on | inner
                inner_contexts, logged, _ = self._filled_in(inner, [*steps, *self._leg.steps], contexts)
                yield from self._opened(JobStep(inner, inner_contexts, logged), action, False, depth - 1)

    def _with_env(self, step: dict[str, Any], contexts: Contexts) -> Contexts:
        """Inside an action, `env` is already what the step that uses it had."""
        env = PartlyKnown(contexts.get("env", {}))
        holders = (step,) if "env" in contexts else (self._leg.file.body, self._leg.body, step)
        for holder in holders:
            outer = {**contexts, "env": PartlyKnown(env)}
            env.update(
                {text(key): render(value, outer) for key, value in mapping(resolve(holder.get("env"), outer)).items()}
            )
        return {**contexts, "env": env}

    def _directory(self, step: JobStep) -> str:
        given, workspace = _known(step, "working-directory"), step.contexts["github"].get("workspace", "/workspace")
        directory = posixpath.relpath(posixpath.join(workspace, given), posixpath.join(workspace, self._checkout))
        if directory.split("/")[0] == "..":
            raise Underivable(f"The step `{step.name}` runs in `{given or '.'}`, outside the repository")
        return directory


def _worth_reading(step: JobStep, failed: bool) -> bool:
    if not step.uses or known_action(step.uses) or action_publishes(step.uses, step.name):
        return False
    if step.uses.startswith(("./", "$/")):
        return True
    return not _NEVER_COMPOSITE.match(step.uses) and (failed or bool(_MAY_MATTER.search(f"{step.uses} {step.name}")))


def _inside(action: UsedFile, step: JobStep) -> Contexts:
    """An action's inputs are text, unlike a reusable workflow's. Only our own actions' files are at hand."""
    contexts = with_inputs(step.contexts, action.body.get("inputs"), step.body.get("with"))
    inputs = {key: value if isinstance(value, Unknown) else text(value) for key, value in contexts["inputs"].items()}
    github = PartlyKnown(contexts["github"])
    github["action_path"] = Unknown("")
    if not action.repository:
        github["action_path"] = posixpath.normpath(f"{github.get('workspace', '.')}/{step.uses[2:]}")
    return {**contexts, "inputs": inputs, "github": github}


def _known(step: JobStep, key: str) -> str:
    value = render(step.body.get(key), step.contexts)
    if isinstance(value, Unknown):
        raise Underivable(f"The step `{step.name}` depends on `{value.written}`, which only that run knew")
    return value


def _variables(script: str, step: JobStep) -> dict[str, str]:
    env = {"GITHUB_ACTIONS": "true"}
    for group in ("github", "runner"):
        env |= {
            f"{group}_{key}".upper(): value for key, value in step.contexts[group].items() if isinstance(value, str)
        }
    env.pop("RUNNER_TEMP", None)  # the sandbox sets it
    for key in ("GITHUB_JOB", "GITHUB_WORKFLOW"):  # else the same step of two jobs would be two checks
        if key not in script:
            env.pop(key, None)
    for key, value in step.contexts["env"].items():
        if not isinstance(value, Unknown):
            env[key] = value
        elif re.search(rf"(?<!\w){re.escape(key)}(?!\w)", script):
            raise Underivable(f"The step `{step.name}` needs `{key}`, from `{value.written}`, which only that run knew")
    for key in re.findall(r"\$\{?((?:GITHUB|RUNNER)_\w++)(?!:?-)", script):
        if key not in env and f"{key}=" not in script and not _FROM_SANDBOX.fullmatch(key):
            raise Underivable(f"The step `{step.name}` depends on `${key}`, which only that run knew")
    return env
