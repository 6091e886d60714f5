"""Turns a job's steps into scripts, with the settings that GitHub would have given them."""

import posixpath
import re
import shlex
from collections.abc import Iterator
from typing import Any

from fixwright.ci.document import Underivable, load, mapping, sequence
from fixwright.ci.expressions import Contexts, PartlyKnown, Unknown, evaluate, render, resolve, text
from fixwright.ci.jobs import JobLeg, with_inputs
from fixwright.ci.script import commands, is_flat
from fixwright.ecosystems.base import ReadFile
from fixwright.values.process import Step

_SHELLS = {
    "": "bash -e {0}",
    "bash": "bash --noprofile --norc -eo pipefail {0}",
    "sh": "sh -e {0}",
    "python": "python {0}",
}
_FROM_SANDBOX = re.compile(r"GITHUB_(?:ENV|PATH|OUTPUT|STEP_SUMMARY|WORKSPACE)|RUNNER_TEMP")
_EXPORT = re.compile(r"""echo (["']?)(\w++)=(.*?)\1 ?>> ?"?\$\{?GITHUB_ENV\}?"?""")


def _may_hold(condition: str, contexts: Contexts) -> bool:
    """What cannot be told is most often a test for a cache miss, and here every cache is cold."""
    return bool(resolve(condition, contexts) if "${{" in condition else evaluate(condition, contexts))


class StepReader:
    """Walks a job's steps in order, and remembers what each leaves for the later ones."""

    def __init__(self, job: JobLeg, read: ReadFile) -> None:
        self.job, self.read = job, read
        self.env: dict[str, str | Unknown] = {}
        for holder in (job.workflow, job.body):
            self.env |= self._env(holder, job.contexts)
        self.checkout = "."

    def expand(
        self, step: dict[str, Any], contexts: Contexts, depth: int = 3
    ) -> Iterator[tuple[dict[str, Any], Contexts]]:
        """The step, or those that it stands for if it uses a composite action in this repository."""
        source = self._local_action(text(step.get("uses"))) if depth else None
        if not source:
            yield step, contexts
            return
        action = load(source)
        contexts = with_inputs(self.with_env(step, contexts), action.get("inputs"), step.get("with"))
        # An action's inputs are text, unlike a reusable workflow's.
        inputs = {
            key: value if isinstance(value, Unknown) else text(value) for key, value in contexts["inputs"].items()
        }
        contexts = {**contexts, "inputs": inputs}
        for inner in map(mapping, sequence(mapping(action.get("runs")).get("steps"))):
            if _may_hold(text(inner.get("if", True)), contexts):
                env = mapping(step.get("env")) | mapping(inner.get("env"))
                yield from self.expand({"working-directory": ".", **inner, "env": env}, contexts, depth - 1)

    def with_env(self, step: dict[str, Any], contexts: Contexts) -> Contexts:
        return {**contexts, "env": PartlyKnown(self.env | self._env(step, contexts))}

    def script(self, step: dict[str, Any], contexts: Contexts) -> Step:
        name = text(step.get("name"))
        contexts = self.with_env(step, contexts)
        settings = {"shell": "sh" if "container" in self.job.body else ""}
        for holder in (self.job.workflow, self.job.body):
            settings |= mapping(mapping(holder.get("defaults")).get("run"))
        settings |= step

        def known(key: str) -> str:
            value = render(settings.get(key), contexts)
            if isinstance(value, Unknown):
                raise Underivable(f"The step `{name}` depends on `{value.source}`, which only that run knew")
            return value

        script, shell = known("run"), known("shell")
        words = tuple(shlex.split(_SHELLS.get(shell, shell)))
        if not any("{0}" in word for word in words):
            raise Underivable(f"The step `{name}` runs in `{shell}`, a shell that the sandbox does not offer")
        directory = self._directory(known("working-directory"), name)
        return Step(script, name, words, directory, self._variables(script, name, contexts))

    def remember(self, step: dict[str, Any], contexts: Contexts) -> None:
        """Notes where a step checked the repository out, and which variables it wrote to GITHUB_ENV."""
        given = mapping(step.get("with"))
        if text(step.get("uses")).startswith("actions/checkout@") and "repository" not in given:
            self.checkout = text(render(given.get("path", "."), contexts))
        script = render(step.get("run"), self.with_env(step, contexts))
        for command in commands(script if isinstance(script, str) else text(step.get("run"))):
            found = _EXPORT.fullmatch(command.text[:1000])
            if not found:
                continue
            _, name, value = found.groups()
            if isinstance(script, Unknown):
                self.env[name] = script
            elif is_flat(script) and not re.search(r"[$`'\"\\]", value):
                self.env[name] = value
            else:
                self.env.pop(name, None)  # setup runs the command, and the sandbox passes its value on

    def _local_action(self, uses: str) -> bytes | None:
        if not uses.startswith("./"):
            return None
        path = posixpath.normpath(f"{uses}/action")
        return self.read(f"{path}.yml") or self.read(f"{path}.yaml")

    def _env(self, holder: dict[str, Any], contexts: Contexts) -> dict[str, str | Unknown]:
        contexts = {**contexts, "env": PartlyKnown(self.env)}
        return {
            text(key): render(value, contexts) for key, value in mapping(resolve(holder.get("env"), contexts)).items()
        }

    def _variables(self, script: str, name: str, contexts: Contexts) -> dict[str, str]:
        named = set(re.findall(r"\w+", script))
        env = {"GITHUB_ACTIONS": "true"}
        for group in ("github", "runner"):
            env |= {f"{group}_{key}".upper(): value for key, value in contexts[group].items() if isinstance(value, str)}
        for key, value in contexts["env"].items():
            if not isinstance(value, Unknown):
                env[key] = value
            elif key in named:
                raise Underivable(f"The step `{name}` needs `{key}`, from `{value.source}`, which only that run knew")
        for key in re.findall(r"\$\{?((?:GITHUB|RUNNER)_\w++)(?!:?-)", script):
            if key not in env and f"{key}=" not in script and not _FROM_SANDBOX.fullmatch(key):
                raise Underivable(f"The step `{name}` depends on `${key}`, which only that run knew")
        return env

    def _directory(self, given: str, name: str) -> str:
        workspace = self.job.contexts["github"].get("workspace", "/workspace")
        directory = posixpath.relpath(posixpath.join(workspace, given), posixpath.join(workspace, self.checkout))
        if directory.split("/")[0] == "..":
            raise Underivable(f"The step `{name}` runs in `{given or '.'}`, outside the repository")
        return directory
