"""A workflow file as a whole: its name, events and steps, and whether it is the repository's CI."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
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
    def may_be_ci(self) -> bool:
        """Whether it runs on branches and is no mere chore, so that its failure may be a fault in the code."""
        if _NAMED_FOR_CHORES.search(self.name) and not _NAMED_FOR_CHECKS.search(self.name):
            return False
        filters = mapping(self.events.get("push")).keys()
        only_tags = {"tags", "tags-ignore"} & filters and not {"branches", "branches-ignore"} & filters
        return "pull_request" in self.events or ("push" in self.events and not only_tags)

    @property
    def builds_or_checks(self) -> bool:
        """By its own scripts, or by its name if it checks out the code."""
        purposes = set()
        for _, step in self.steps():
            purposes |= {purpose_of(each.text, text(step.get("name"))) for each in commands(text(step.get("run")))}
        if _NAMED_FOR_CHORES.search(self.name):
            return Purpose.CHECK in purposes
        if {Purpose.CHECK, Purpose.BUILD} & purposes:
            return True
        has_code = any(text(step.get("uses")).startswith("actions/checkout@") for _, step in self.steps())
        return has_code and bool(_NAMED_FOR_CHECKS.search(f"{self.name} {self.path}"))

    @property
    def called(self) -> list[str]:
        """The reusable workflows that its jobs use."""
        return [text(job["uses"]) for job in map(mapping, mapping(self.body.get("jobs")).values()) if "uses" in job]

    @property
    def checks_elsewhere(self) -> bool:
        """Whether it uses another repository's workflow, and it or that one is named for checks."""
        others = [uses for uses in self.called if "@" in uses and not _NAMED_FOR_CHORES.search(uses)]
        return any(_NAMED_FOR_CHECKS.search(f"{self.name} {self.path} {uses}") for uses in others)

    def judges_pull_requests(self, base: str) -> bool:
        """Whether every new commit of a pull request into this branch starts it."""
        if not self.may_be_ci:
            return False
        event = next((event for event in ("pull_request", "pull_request_target") if event in self.events), None)
        if not event:
            return _lets_through(mapping(self.events["push"]), "a-branch")
        filters = mapping(self.events[event])
        types = filters.get("types", "opened")
        return _lets_through(filters, base) and any(
            each in ("opened", "synchronize") for each in sequence(types) or [types]
        )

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


def _lets_through(filters: dict[str, Any], branch: str) -> bool:
    given = filters.get("branches", "*")
    patterns = [text(pattern).replace("**/", "*") for pattern in sequence(given) or [given]]
    return not branch or any(fnmatchcase(branch, pattern) for pattern in patterns)
