"""Turns a job's steps into scripts, with the settings that GitHub would have given them."""

import posixpath
import re
import shlex
from collections.abc import Iterator
from typing import Any

from fixwright.ci.document import Underivable, load, mapping, sequence
from fixwright.ci.expressions import Partial, Scope, Unknown, evaluate, render, resolve, text
from fixwright.ci.jobs import Job, Read, with_inputs
from fixwright.ci.script import commands, is_flat
from fixwright.values.process import Step

_SHELLS = {
    "": "bash -e {0}",
    "bash": "bash --noprofile --norc -eo pipefail {0}",
    "sh": "sh -e {0}",
    "python": "python {0}",
}
_FROM_SANDBOX = re.compile(r"GITHUB_(?:ENV|PATH|OUTPUT|STEP_SUMMARY|WORKSPACE)|RUNNER_TEMP")
_EXPORT = re.compile(r"""echo (["']?)(\w++)=(.*?)\1 ?>> ?"?\$\{?GITHUB_ENV\}?"?""")


def is_shell(step: Step) -> bool:
    return posixpath.basename(step.shell[0]) in ("bash", "sh")


class Runner:
    """Walks a job's steps in order, and remembers what each leaves for the later ones."""

    def __init__(self, job: Job, read: Read) -> None:
        self.job, self.read = job, read
        self.env: dict[str, str | Unknown] = {}
        for holder in (job.workflow, job.body):
            self.env |= self._env(holder, job.scope)
        self.checkout = "."

    def expand(self, step: dict[str, Any], scope: Scope, depth: int = 3) -> Iterator[tuple[dict[str, Any], Scope]]:
        """The step, or those that it stands for if it uses a composite action in this repository."""
        uses = text(step.get("uses"))
        source = None
        if depth and uses.startswith("./"):
            source = self.read(posixpath.normpath(f"{uses}/action.yml"))
            source = source or self.read(posixpath.normpath(f"{uses}/action.yaml"))
        if not source:
            yield step, scope
            return
        action = load(source)
        scope = with_inputs(self.scope(step, scope), action.get("inputs"), step.get("with"))
        scope = {**scope, "inputs": {k: v if isinstance(v, Unknown) else text(v) for k, v in scope["inputs"].items()}}
        for inner in map(mapping, sequence(mapping(action.get("runs")).get("steps"))):
            condition = text(inner.get("if", True))
            # What cannot be told is most often a test for a cache miss, and here every cache is cold.
            if (resolve if "${{" in condition else evaluate)(condition, scope):
                env = mapping(step.get("env")) | mapping(inner.get("env"))
                yield from self.expand({"working-directory": ".", **inner, "env": env}, scope, depth - 1)

    def scope(self, step: dict[str, Any], scope: Scope) -> Scope:
        return {**scope, "env": Partial(self.env | self._env(step, scope))}

    def script(self, step: dict[str, Any], scope: Scope) -> Step:
        name = text(step.get("name"))
        scope = self.scope(step, scope)
        settings = {"shell": "sh" if "container" in self.job.body else ""}
        for holder in (self.job.workflow, self.job.body):
            settings |= mapping(mapping(holder.get("defaults")).get("run"))
        settings |= step

        def known(key: str) -> str:
            if isinstance(value := render(settings.get(key), scope), Unknown):
                raise Underivable(f"The step `{name}` depends on `{value.source}`, which only that run knew")
            return value

        script, shell = known("run"), known("shell")
        words = tuple(shlex.split(_SHELLS.get(shell, shell)))
        if not any("{0}" in word for word in words):
            raise Underivable(f"The step `{name}` runs in `{shell}`, a shell that the sandbox does not offer")
        directory = self._directory(known("working-directory"), name)
        return Step(script, name, words, directory, self._variables(script, name, scope))

    def remember(self, step: dict[str, Any], scope: Scope) -> None:
        """Notes where a step checked the repository out, and which variables it wrote to GITHUB_ENV."""
        given = mapping(step.get("with"))
        if text(step.get("uses")).startswith("actions/checkout@") and "repository" not in given:
            self.checkout = text(render(given.get("path", "."), scope))
        script = render(step.get("run"), self.scope(step, scope))
        for command in commands(script if isinstance(script, str) else text(step.get("run"))):
            if found := _EXPORT.fullmatch(command.text[:1000]):
                _, name, value = found.groups()
                if isinstance(script, Unknown):
                    self.env[name] = script
                elif is_flat(script) and not re.search(r"[$`'\"\\]", value):
                    self.env[name] = value
                else:
                    self.env.pop(name, None)  # setup runs the command, and the sandbox passes its value on

    def _env(self, holder: dict[str, Any], scope: Scope) -> dict[str, str | Unknown]:
        scope = {**scope, "env": Partial(self.env)}
        return {text(key): render(value, scope) for key, value in mapping(resolve(holder.get("env"), scope)).items()}

    def _variables(self, script: str, name: str, scope: Scope) -> dict[str, str]:
        named = set(re.findall(r"\w+", script))
        env = {"GITHUB_ACTIONS": "true"}
        for group in ("github", "runner"):
            env |= {f"{group}_{key}".upper(): value for key, value in scope[group].items() if isinstance(value, str)}
        for key, value in scope["env"].items():
            if not isinstance(value, Unknown):
                env[key] = value
            elif key in named:
                raise Underivable(f"The step `{name}` needs `{key}`, from `{value.source}`, which only that run knew")
        for key in re.findall(r"\$\{?((?:GITHUB|RUNNER)_\w++)(?!:?-)", script):
            if key not in env and f"{key}=" not in script and not _FROM_SANDBOX.fullmatch(key):
                raise Underivable(f"The step `{name}` depends on `${key}`, which only that run knew")
        return env

    def _directory(self, given: str, name: str) -> str:
        workspace = self.job.scope["github"].get("workspace", "/workspace")
        directory = posixpath.relpath(posixpath.join(workspace, given), posixpath.join(workspace, self.checkout))
        if directory.split("/")[0] == "..":
            raise Underivable(f"The step `{name}` runs in `{given or '.'}`, outside the repository")
        return directory
