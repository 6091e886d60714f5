"""A repository's files and workflows, as they stand in the working tree."""

import json
import re
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from fixwright.ci.document import Underivable, load, mapping, sequence
from fixwright.ci.expressions import text
from fixwright.ci.script import commands
from fixwright.ci.tools import Kind, kind_of
from fixwright.workspace.checkout import Checkout

_WORKFLOW = re.compile(r"\.github/workflows/[^/]+\.ya?ml")
_NAMED_FOR_CHECKS = re.compile(
    r"(?i)(?<![a-z])(?:ci|test(?:s|ing)?|lint(?:s|ing|er)?|checks?|build|validation|quality|verify|pre-commit)(?![a-z])"
)
_NAMED_FOR_CHORES = re.compile(
    r"(?i)release|publish|deploy|codeql|label|scorecard|title|dependabot|preview|benchmark|codspeed|docker"
)


@dataclass(frozen=True)
class Workflow:
    path: str
    body: dict[str, Any]  # empty if the file is not valid YAML

    @property
    def name(self) -> str:
        return text(self.body.get("name")) or self.path

    @property
    def events(self) -> dict[str, Any]:
        on = self.body.get("on")
        return mapping(on) or dict.fromkeys(map(text, sequence(on) or [on]))

    def steps(self) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
        """Each step, after its job."""
        for job in map(mapping, mapping(self.body.get("jobs")).values()):
            yield from ((job, mapping(step)) for step in sequence(job.get("steps")))

    def our_steps(self) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
        for job, step in self.steps():
            if "uses" in step and "fixwright" in f"{text(step['uses']).partition('@')[0]} {step.get('id')}".lower():
                yield job, step

    @property
    def is_ci(self) -> bool:
        """Whether it judges branches, so that its failure is a fault in the code."""
        push = mapping(self.events.get("push")).keys()
        only_tags = {"tags", "tags-ignore"} & push and not {"branches", "branches-ignore"} & push
        if "pull_request" not in self.events and ("push" not in self.events or only_tags):
            return False
        if next(self.our_steps(), None):  # it mends itself
            return False
        if _NAMED_FOR_CHORES.search(self.name):
            return bool(_NAMED_FOR_CHECKS.search(self.name)) and Kind.CHECK in self._kinds()
        return bool(_NAMED_FOR_CHECKS.search(f"{self.name} {self.path}") or {Kind.CHECK, Kind.BUILD} & self._kinds())

    def _kinds(self) -> set[Kind]:
        return {
            kind_of(command.text, text(step.get("name")))
            for _, step in self.steps()
            for command in commands(text(step.get("run")))
        }


@dataclass(frozen=True)
class Project:
    """One folder of a repository. A file that is missing or malformed reads as an empty one."""

    root: Path
    files: Sequence[str]  # those that are or can be committed, relative to `root`
    workflows: Sequence[Workflow] = ()

    @classmethod
    def of(cls, checkout: Checkout) -> "Project":
        names = checkout.git.names("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        project = cls(checkout.root, sorted(set(names) - set(checkout.git.names("ls-files", "-z", "--deleted"))))
        return replace(project, workflows=[project._workflow(path) for path in project.matching(_WORKFLOW)])

    def inside(self, folder: str) -> "Project":
        files = [path.removeprefix(f"{folder}/") for path in self.files if path.startswith(f"{folder}/")]
        return Project(self.root / folder, files, self.workflows)

    def matching(self, pattern: str | re.Pattern[str]) -> list[str]:
        return list(filter(re.compile(pattern).fullmatch, self.files))

    def has(self, *names: str) -> bool:
        return any(name in self.files for name in names)

    def text(self, *names: str) -> str:
        files = (self.root / name for name in names if self.has(name))
        return "\n".join(file.read_text("utf-8-sig", errors="replace") for file in files if file.is_file())

    def data(self, name: str, *keys: str) -> dict[str, Any]:
        """A table inside a TOML or JSON file."""
        try:
            found = (json.loads if name.endswith(".json") else tomllib.loads)(self.text(name))
        except (ValueError, RecursionError):
            return {}
        for key in keys:
            found = mapping(found).get(key)
        return mapping(found)

    @property
    def ci(self) -> list[Workflow]:
        return [workflow for workflow in self.workflows if workflow.is_ci]

    def _workflow(self, path: str) -> Workflow:
        try:
            return Workflow(path, load(self.text(path)))
        except Underivable:
            return Workflow(path, {})
