"""The tests and lints that judge any pull request: the check of a run that has no `verify`."""

import logging
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby, islice
from typing import Any

from fixwright.ci.document import Underivable, mapping
from fixwright.ci.expressions import Contexts, Unknown, contexts_of, parts, render, resolve, text, with_seen
from fixwright.ci.files import WorkflowFiles
from fixwright.ci.jobs import OTHER_SYSTEM, JobLeg, called_legs, own_legs
from fixwright.ci.publishing import is_for_publishing
from fixwright.ci.recipe import Recipe
from fixwright.ci.steps import JobStep, StepReader
from fixwright.ci.tasks import task_variables
from fixwright.ci.versions import Version, in_the_matrix, version_of, without_versions
from fixwright.ci.workflows import WORKFLOW_PATH, Workflow
from fixwright.ecosystems import known
from fixwright.values.process import Step

log = logging.getLogger(__name__)

MOST_JOBS, _MOST_LEGS = 6, 40
# CI's other work. It is slow, or it says little of a change.
_OTHER_WORK = re.compile(
    r"(?i)(?<![a-z])(?:docs?|documentation|sphinx|mkdocs|bench(?:marks?)?|codspeed|fuzz\w*+|e2e|playwright|cypress"
    r"|downstream|changelog|towncrier|commitlint|audit|twine|linkcheck|autofix|browsers?|lambdatest|perf)(?![a-z/.])"
)
_AS_WELL = re.compile(r"(?i)\b(?:test|lint|node)\w*+ ?(?:and\b|[&,+])|(?:\band|[&,+]) ?(?:test|lint|node)")
_PAPERWORK = re.compile(
    r"\b(?:towncrier|scriv|commitlint|gitlint|changeset)\b"
)  # judges the pull request, not the code
_RUNS_TESTS = re.compile(r"\b(?:pytest|unittest|ruff|flake8|mypy|eslint|jest|vitest)\b")
_OTHER_IMPLEMENTATION = re.compile(r"(?i)pypy|graalpy|pyodide|nightly|\d-dev")
_SAYS_TEST = re.compile(r"(?i)test|spec|jest|mocha|\bpy\d*+\b|\btox$")


@dataclass(frozen=True)
class UsualJob:
    checks: list[Step]
    setup: list[Step]
    toolchain: str
    history: int
    services: dict[str, Any]
    is_not_as_in_ci: bool  # here it lacks its container, an odd toolchain of its matrix, or another job's artifact

    @property
    def version(self) -> Version:
        return version_of(self.setup)

    @property
    def is_unusual(self) -> bool:
        """Its tests are taken only where there are no others."""
        return self.is_not_as_in_ci or self.version.is_odd

    @property
    def has_tests(self) -> bool:
        return any(map(_says_test, self.checks))

    @property
    def commands_say_test(self) -> bool:
        """The legs of a matrix share their steps' names, though one may test and another lint."""
        return any(_SAYS_TEST.search(_in_full(check)) for check in self.checks)


def usual_jobs(files: WorkflowFiles, contexts: Contexts, request: str = "") -> list[UsualJob]:
    """One Linux leg of each job that tests or lints, tests first.

    `request` is what was asked, which may name the version that has the fault.
    """
    found: dict[object, UsualJob] = {}
    for path in sorted(files.project.matching(WORKFLOW_PATH)):
        for job in jobs_of(path, files, contexts, request):
            alike = tuple(map(_kind, job.checks))
            found[alike] = min(found.get(alike, job), job, key=lambda job: _rank(job, request))
    jobs = sorted(found.values(), key=lambda job: not job.has_tests)
    if any(job.has_tests and not job.is_unusual for job in jobs):
        jobs = [job for job in jobs if not (job.has_tests and job.is_unusual)]
    if len(jobs) > MOST_JOBS:
        log.debug("CI has %d jobs that check something, and only the first %d are taken", len(jobs), MOST_JOBS)
    return jobs[:MOST_JOBS]


def jobs_of(path: str, files: WorkflowFiles, contexts: Contexts, request: str = "") -> list[UsualJob]:
    """Those of one workflow. One that cannot be read has none."""
    try:
        file = files.workflow(f"./{path}")
        if not file or not Workflow(path, file.body).judges_pull_requests(contexts["github"].get("base_ref", "")):
            return []
        return list(_jobs(own_legs(file, contexts), files, request))
    except (Underivable, ValueError, RecursionError) as error:
        log.debug("%s gives no check: %s", path, error)
        return []


def on_a_pull_request(workspace: str, repository: str, base: str) -> Contexts:
    """What expressions read, for any pull request into `base`. What is blank stays unknown."""
    values = {"github.event_name": "pull_request", "github.ref": "refs/pull/0/merge"}
    if base:
        values |= dict.fromkeys(("github.base_ref", "github.event.pull_request.base.ref"), base)
    return contexts_of(workspace, repository, values)


def _in_full(check: Step) -> str:
    return " ".join([check.script.strip(), *task_variables(check)])


def _kind(check: Step) -> tuple[str, str]:
    """What it shares with the same check of another leg."""
    return without_versions(_in_full(check)), check.directory


def _says_test(check: Step) -> bool:
    return bool(_SAYS_TEST.search(check.name) or _SAYS_TEST.search(_in_full(check)))


def _rank(job: UsualJob, request: str) -> tuple[object, ...]:
    """The lowest is taken. Of "it works on Python 3.13 and fails on Python 3.9", the fault is on the less usual one."""
    version = job.version
    named = 1 + version.distance if version.is_named_in(request) else 0
    kind = not job.has_tests, job.is_unusual, not job.commands_say_test
    return *kind, -named, version.is_old, -len(job.checks), version.strangeness


def _jobs(legs: Iterable[JobLeg], files: WorkflowFiles, request: str) -> Iterator[UsualJob]:
    for _, of_one_job in groupby(legs, key=lambda leg: leg.key):
        choices = [_of_leg(leg, files, request) for leg in islice(filter(_is_wanted, of_one_job), _MOST_LEGS)]
        choices = sorted(filter(None, choices), key=lambda jobs: min(_rank(job, request) for job in jobs))
        if choices:
            fullest = max(choices, key=lambda jobs: sum(len(job.checks) for job in jobs))
            yield from choices[0]
            yield from _further_lints(fullest, choices[0])


def _further_lints(fullest: list[UsualJob], taken: list[UsualJob]) -> Iterator[UsualJob]:
    """A matrix often lints on only one of its legs."""
    have = {_kind(check) for job in taken for check in job.checks}
    for job in fullest:
        lints = [check for check in job.checks if _kind(check) not in have and not _says_test(check)]
        if lints:
            yield replace(job, checks=lints)


def _is_wanted(leg: JobLeg) -> bool:
    if not leg.may_run or is_for_publishing(leg) or resolve(leg.body.get("continue-on-error"), leg.contexts) is True:
        return False
    runs_on = leg.body.get("runs-on")
    labels = [resolve(label, leg.contexts) for label in (runs_on if isinstance(runs_on, list) else [runs_on])]
    if OTHER_SYSTEM.search(repr([label for label in labels if not isinstance(label, Unknown)])):
        return False
    return not _is_other_work(text(leg.body.get("name")) or leg.key)


def _is_other_work(name: str) -> bool:
    return bool(_OTHER_WORK.search(name)) and not _AS_WELL.search(name)


def _step_is_other_work(step: JobStep) -> bool:
    script = text(step.body.get("run"))
    return not _RUNS_TESTS.search(script) and (_is_other_work(step.name) or bool(_PAPERWORK.search(script)))


def _of_leg(leg: JobLeg, files: WorkflowFiles, request: str) -> list[UsualJob]:
    if "uses" in leg.body:
        return list(_jobs(called_legs(leg, files) or [], files, request))
    if not any("run" in step or re.match(r"actions/checkout@|[.$]/", text(step.get("uses"))) for step in leg.steps):
        return []  # it has no code to check
    leg = _with_usual_versions(leg)
    reader = StepReader(leg, files)
    recipe = Recipe(reader, files.project)
    for step in leg.steps:
        if reader.may_run(step):
            for inner in reader.expand(step):
                if _step_is_other_work(inner) or (recipe.lacks_artifact and not _SAYS_TEST.search(inner.name)):
                    recipe.pass_by(inner)
                else:
                    recipe.check_if_fit(inner)
    checks, setup = recipe.finish()
    if not checks:
        return []
    services = _known_in(mapping(leg.body.get("services")), leg.contexts)
    has_odd_toolchain = "container" in leg.body or bool(_OTHER_IMPLEMENTATION.search(repr(leg.contexts["matrix"])))
    return [
        UsualJob(checks, setup, recipe.toolchain, recipe.history, services, has_odd_toolchain or recipe.lacks_artifact)
    ]


def _with_usual_versions(leg: JobLeg) -> JobLeg:
    """Where an earlier job computes the versions to test, the usual one is taken to be among them."""
    assumed = {}
    for toolchain in known().toolchains:
        given = (parts(mapping(step.get("with")).get(toolchain.ci_input), leg.contexts) for step in leg.steps)
        unknown = [part.source for pieces in given for part in pieces if isinstance(part, Unknown)]
        for source in (*in_the_matrix(toolchain, leg.body), *unknown):
            if source.startswith("matrix.") and toolchain.default_version:
                assumed[source.lower()] = toolchain.default_version
    return leg.given(with_seen(leg.contexts, assumed))


def _known_in(value: Any, contexts: Contexts) -> Any:
    """With the expressions that only this leg can evaluate filled in. A secret stays as it is written."""
    if isinstance(value, dict):
        return {key: _known_in(each, contexts) for key, each in value.items()}
    if isinstance(value, list):
        return [_known_in(each, contexts) for each in value]
    rendered = render(value, contexts)
    return value if isinstance(rendered, Unknown) else rendered
