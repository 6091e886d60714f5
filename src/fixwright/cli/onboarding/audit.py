"""What is wrong with the workflows that use the action, from their text alone."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from fixwright.ci.document import mapping
from fixwright.ci.expressions import text
from fixwright.ci.workflows import Workflow
from fixwright.cli.onboarding.templates import as_pattern
from fixwright.settings.parsing import parse_inputs, suggestion
from fixwright.values.errors import Failure
from fixwright.values.settings import INPUTS, Settings

_JOB_TOKEN = re.compile(r"(?i)|\$\{\{ *(?:github\.token|secrets\.GITHUB_TOKEN) *\}\}")
_COMMENTS = {"issue_comment", "pull_request_review_comment"}
# What each event makes the action read or write, beyond the branch and the pull request.
_RIGHTS = {
    "issue_comment": ("issues", "write"),
    "issues": ("issues", "write"),
    "workflow_run": ("actions", "read"),
    "check_run": ("checks", "read"),
    "check_suite": ("checks", "read"),
}


def inputs_of(step: dict[str, Any]) -> dict[str, Any]:
    """Those that need no run to be known."""
    given = {text(name).lower(): text(value) for name, value in mapping(step.get("with")).items()}
    unknown = [name for name in given if name not in INPUTS]
    if unknown:
        raise Failure(f"There is no input `{unknown[0]}`.{suggestion(unknown[0], INPUTS) or ' Remove it.'}")
    return parse_inputs({name: value for name, value in given.items() if "${{" not in value})


def has_own_token(step: dict[str, Any]) -> bool:
    return not _JOB_TOKEN.fullmatch(text(mapping(step.get("with")).get("github_token")).strip())


def faults(workflow: Workflow, everything: Sequence[Workflow], values: dict[str, Any]) -> Iterator[str]:
    """Each fault, with its remedy. `values` are the config file's."""
    if "concurrency" in workflow.body and _COMMENTS & workflow.events.keys():
        yield "With `concurrency` on the workflow, any comment can cancel or displace a run. Move it to the job."
    yield from _unmatched_names(workflow, [as_pattern(other.name) for other in everything])
    for job, step in workflow.our_steps():
        try:
            settings = Settings(**{**values, **inputs_of(step)})
        except Failure as error:
            yield str(error)
            continue
        limit = job.get("timeout-minutes")
        if isinstance(limit, float) and limit <= settings.timeout_minutes:
            yield f"The job ends before the run does. Raise `timeout-minutes` above {settings.timeout_minutes:g}."
        missing = _missing_rights(workflow, job, _needed_rights(workflow, job, step, settings))
        if missing:
            yield f"Add {' and '.join(missing)} under the job's `permissions:`."


def _unmatched_names(workflow: Workflow, names: Sequence[str]) -> Iterator[str]:
    for name in workflow.watched:
        if "*" not in name and name.lower() not in map(str.lower, names):
            close = suggestion(name, names)
            yield f"No workflow matches `{name}`. List your CI workflows' names under `workflows:`.{close}"


def _needed_rights(workflow: Workflow, job: dict[str, Any], step: dict[str, Any], settings: Settings) -> dict[str, str]:
    needed: dict[str, str] = {}
    if not has_own_token(step):
        needed.update(_RIGHTS[event] for event in workflow.events if event in _RIGHTS)
        if settings.publish != "none":
            needed["contents"] = "write"
        if settings.publish == "pull-request":
            needed["pull-requests"] = "write"
    if any("ANTHROPIC_FEDERATION_RULE_ID" in mapping(holder.get("env")) for holder in (workflow.body, job, step)):
        needed["id-token"] = "write"
    return needed


def _missing_rights(workflow: Workflow, job: dict[str, Any], needed: dict[str, str]) -> list[str]:
    granted = job.get("permissions", workflow.body.get("permissions"))
    if granted == "write-all" or (granted is None and "workflow_call" in workflow.events):
        return []
    rights = dict.fromkeys(needed, "read") if granted == "read-all" else mapping(granted)
    return [f"`{name}: {level}`" for name, level in needed.items() if rights.get(name) not in (level, "write")]
