"""A job that failed, as checks: its failed steps, and the later ones that CI never reached."""

import logging
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from fixwright.ci.document import Underivable
from fixwright.ci.expressions import Contexts, text, with_seen
from fixwright.ci.files import WorkflowFiles
from fixwright.ci.joblog import JobLog
from fixwright.ci.jobs import OTHER_SYSTEM, JobLeg, locate, reports
from fixwright.ci.publishing import leads_to_publishing
from fixwright.ci.purposes import Purpose, purpose_of
from fixwright.ci.recipe import Recipe
from fixwright.ci.script import commands, joined_lines
from fixwright.ci.seen import usable
from fixwright.ci.steps import JobStep, StepReader
from fixwright.values.failure import ONLY_INSTALLS
from fixwright.values.process import Step
from fixwright.values.request import FAILED

log = logging.getLogger(__name__)

_READS_RESULTS = re.compile(r"(?i)\bneeds\.[\w*-]++\.result|tojson\(needs\)")
_GATE_ACTIONS = re.compile(r"alls-green|workflow-conclusion|wait-for|status-check")
_WAITS = {"wait", "wait-all", "cancel"}


@dataclass
class FailedJob:
    """A gate job, which only reports that others failed, has no `steps`."""

    steps: list[tuple[str, Step | str]] = field(default_factory=list)  # each name, and its check or why it has none
    later: list[Step] = field(default_factory=list)
    setup: list[Step] = field(default_factory=list)
    toolchain: str = ""
    history: int = 1
    located: bool = False  # it is in the workflow file
    takes_the_merge: bool = True  # its checkout names no commit of its own
    leads_to_publishing: bool = True  # unless it is known not to


def read_failed(
    path: str, job: Mapping[str, Any], job_log: JobLog, files: WorkflowFiles, contexts: Contexts
) -> FailedJob:
    """`path` is the workflow's, and `job` is the REST API's job object."""
    found = FailedJob()
    failed = [step for step in job.get("steps") or () if step["conclusion"] in FAILED] or [{"name": ""}]
    try:
        _read(found, path, job, job_log, files, contexts)
    except Underivable as error:
        found.steps = [(step["name"], joined_lines(str(error))) for step in failed]
    except (ValueError, RecursionError):  # an unclosed quote in `shell`, or YAML that contains itself
        found.steps = [(step["name"], str(Underivable("The workflow is malformed", "mend it"))) for step in failed]
    for name, check in found.steps:
        if isinstance(check, str):
            log.debug("`%s` of the job `%s` gives no check: %s", name, job.get("name"), check)
    return found


def _read(
    found: FailedJob, path: str, job: Mapping[str, Any], job_log: JobLog, files: WorkflowFiles, contexts: Contexts
) -> None:
    file = files.workflow(f"./{path}")
    if not file:
        raise Underivable(f"The commit has no workflow `{path}`")
    leg = locate(file, job, contexts, files)
    said = reports(leg, job)
    failed = [at for at, ran in said.items() if ran["conclusion"] in FAILED and not _WAITS & leg.steps[at].keys()]
    found.located = bool(failed)
    found.takes_the_merge = not any(_checks_out(step) and "ref" in (step.get("with") or ()) for step in leg.steps)
    found.leads_to_publishing = leads_to_publishing(leg, files)
    if failed and all(_is_gate(leg, leg.steps[at]) for at in failed):
        log.debug("The job `%s` only reports that others failed", job.get("name"))
        return
    for label in filter(OTHER_SYSTEM.search, job.get("labels") or ()):
        raise Underivable(f"The job ran on `{label}`, and checks run on Linux")
    if not failed:
        raise Underivable(f"The job `{job.get('name')}` failed outside the steps of its workflow file")
    inputs = usable({f"inputs.{key}": value for key, value in job_log.inputs().items()})
    leg = leg.given(with_seen(leg.contexts, inputs))
    _follow(found, leg, said, failed, StepReader(leg, files, job_log.steps()), files)


def _follow(
    found: FailedJob,
    leg: JobLeg,
    said: Mapping[int, Mapping[str, Any]],
    failed: list[int],
    reader: StepReader,
    files: WorkflowFiles,
) -> None:
    recipe, outcomes = Recipe(reader, files.project), list[tuple[str, int | str]]()
    for at, step in enumerate(leg.steps):
        ran = said.get(at, {}).get("conclusion") == "success"
        if at in failed:
            outcomes.append((said[at]["name"], _take_failed(recipe, reader.expand(step, failed=True))))
        elif at > min(failed) and (ran or reader.may_run(step)):
            _take_later(recipe, reader.expand(step))
        elif ran or ("cache-hit" in text(step.get("if")) and reader.may_run(step)):  # here every cache is cold
            for inner in reader.expand(step):
                recipe.pass_by(inner)
    checks, found.setup = recipe.finish()
    found.steps = [(name, checks[which] if isinstance(which, int) else which) for name, which in outcomes]
    asked_for = {which for _, which in outcomes}
    found.later = [check for number, check in enumerate(checks) if number not in asked_for]
    found.toolchain, found.history = recipe.toolchain, recipe.history


def _take_failed(recipe: Recipe, inner: list[JobStep]) -> int | str:
    """Which check the step became, or why it is none. `inner` are the steps that it stands for."""
    try:
        at = _culprit(inner)
        for step in inner[:at]:
            recipe.pass_by(step)
        if recipe.lacks_artifact:
            raise Underivable("The job works on files that another job built")
        number = recipe.check(inner[at])
    except Underivable as error:
        if ONLY_INSTALLS in str(error):  # the later checks need it, and its failure here may be ours to mend
            for step in inner[at:]:
                recipe.pass_by(step)
        return joined_lines(str(error))
    _take_later(recipe, inner[at + 1 :])
    return number


def _take_later(recipe: Recipe, steps: list[JobStep]) -> None:
    for step in steps:
        if not recipe.lacks_artifact:
            recipe.check_if_fit(step)


def _culprit(inner: list[JobStep]) -> int:
    """The API does not say which step of a composite action failed."""
    if len(inner) == 1:
        return 0
    blamed = [at for at, step in enumerate(inner) if step.logged and step.logged.failed and not step.may_fail]
    if blamed:
        return blamed[0]
    checking = [at for at, step in enumerate(inner) if _checks_something(step.body)]
    if len(checking) == 1 and not any(step.logged for step in inner):
        return checking[0]
    raise Underivable("The log does not say which step of the action failed")


def _is_gate(leg: JobLeg, step: dict[str, Any]) -> bool:
    """Whether the job waits for others, and the step does no more than look at how they ended."""
    if not any(job.body.get("needs") for job in (*leg.callers, leg)):
        return False
    if _GATE_ACTIONS.search(text(step.get("uses"))):
        return True
    if _checks_something({"run": step.get("run")}):
        return False
    if any(map(_checks_out, leg.steps)):
        return bool(_READS_RESULTS.search(repr(step)))
    only_exits = re.fullmatch(r"(?:(?:echo|exit|false)\b.*+\n?)++", text(step.get("run")))
    return bool(only_exits or _READS_RESULTS.search(repr([step, leg.body.get("env"), leg.body.get("if")])))


def _checks_out(step: dict[str, Any]) -> bool:
    return text(step.get("uses")).startswith("actions/checkout@")


def _checks_something(step: dict[str, Any]) -> bool:
    script = re.sub(r"\$\{\{.*?\}\}", "", text(step.get("run")))
    return any(purpose_of(command.text, text(step.get("name"))) is Purpose.CHECK for command in commands(script))
