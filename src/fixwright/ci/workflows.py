"""A workflow file as a whole: its name, events and steps, and whether it is the repository's CI."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from fixwright.ci.document import Underivable, load, mapping, sequence
from fixwright.ci.expressions import text
from fixwright.ci.purposes import Purpose, purpose_of
from fixwright.ci.script import commands

WORKFLOW_PATH = r"\.github/workflows/[^/]+\.ya?ml"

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

    @classmethod
    def parse(cls, path: str, source: str | bytes) -> "Workflow":
        try:
            return cls(path, load(source))
        except Underivable:
            return cls(path, {})

    @property
    def name(self) -> str:
        return text(self.body.get("name")) or self.path

    @property
    def events(self) -> dict[str, Any]:
        on = self.body.get("on")
        return mapping(on) or dict.fromkeys(map(text, sequence(on) or [on]))

    @property
    def watched(self) -> list[str]:
        """The patterns for the names of the workflows whose runs start this one."""
        names = mapping(self.events.get("workflow_run")).get("workflows")
        if not names:
            return []
        return [text(name) for name in sequence(names) or [names]]

    @property
    def is_ci(self) -> bool:
        """Whether it judges branches, so that its failure is a fault in the code."""
        if not self._runs_on_branches() or any(self.our_steps()):  # one that runs Fixwright mends itself
            return False
        if _NAMED_FOR_CHORES.search(self.name):
            return bool(_NAMED_FOR_CHECKS.search(self.name)) and Purpose.CHECK in self._purposes()
        if _NAMED_FOR_CHECKS.search(f"{self.name} {self.path}"):
            return True
        return bool({Purpose.CHECK, Purpose.BUILD} & self._purposes())

    @property
    def publishes(self) -> bool:
        return Purpose.PUBLISH in self._purposes() or any("environment" in job for job, _ in self.steps())

    def steps(self) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
        """Each step, after its job."""
        for job in map(mapping, mapping(self.body.get("jobs")).values()):
            for step in sequence(job.get("steps")):
                yield job, mapping(step)

    def our_steps(self) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
        for job, step in self.steps():
            if "uses" in step and "fixwright" in f"{text(step['uses']).partition('@')[0]} {step.get('id')}".lower():
                yield job, step

    def scripts(self) -> list[str]:
        return [text(step.get("run")) for _, step in self.steps()]

    def values_of_input(self, name: str) -> Iterator[str]:
        """What the steps give to an input, such as `node-version`, on any leg of their job's matrix."""
        for job, step in self.steps():
            given = text(mapping(step.get("with")).get(name))
            axis = re.search(r"matrix\.([\w-]+)", given)
            if axis:
                matrix = mapping(mapping(job.get("strategy")).get("matrix"))
                included = [mapping(entry).get(axis[1]) for entry in sequence(matrix.get("include"))]
                yield from map(text, sequence(matrix.get(axis[1])) or included)
            elif given:
                yield given

    def _runs_on_branches(self) -> bool:
        if "pull_request" in self.events:
            return True
        filters = mapping(self.events.get("push")).keys()
        only_tags = {"tags", "tags-ignore"} & filters and not {"branches", "branches-ignore"} & filters
        return "push" in self.events and not only_tags

    def _purposes(self) -> set[Purpose]:
        return {
            purpose_of(command.text, text(step.get("name")))
            for _, step in self.steps()
            for command in commands(text(step.get("run")))
        }
