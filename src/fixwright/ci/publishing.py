"""Whether a job acts on the world outside, or leads to one that does."""

from typing import Any

from fixwright.ci.document import mapping, sequence
from fixwright.ci.expressions import may_hold, text
from fixwright.ci.files import UsedFile, WorkflowFiles
from fixwright.ci.jobs import JobLeg, called_legs, own_legs
from fixwright.ci.offline import may_publish
from fixwright.ci.purposes import action_publishes, name_publishes
from fixwright.values.process import Step


def leads_to_publishing(leg: JobLeg, files: WorkflowFiles) -> bool:
    """Running a job again runs all its steps, and then every job that waits for it."""
    if publishes(leg, files):
        return True
    for job in (*leg.callers, leg):
        waiting = _waiting_for(job.key, mapping(job.file.body.get("jobs")))
        others = own_legs(job.file, job.contexts, job.callers)
        if any(other.key in waiting and other.may_run and publishes(other, files) for other in others):
            return True
    return False


def is_for_publishing(leg: JobLeg) -> bool:
    """By its name or its `environment`, whatever its steps seem to do."""
    jobs = (*leg.callers, leg)
    return any("environment" in job.body or name_publishes(text(job.body.get("name")) or job.key) for job in jobs)


def publishes(leg: JobLeg, files: WorkflowFiles) -> bool:
    """A workflow that cannot be read may do anything."""
    if is_for_publishing(leg):
        return True
    if "uses" in leg.body:
        called = called_legs(leg, files)
        return called is None or any(each.may_run and publishes(each, files) for each in called)
    return any(may_hold(step.get("if"), leg.contexts) and _step_publishes(step, files) for step in leg.steps)


def _step_publishes(step: dict[str, Any], files: WorkflowFiles, depth: int = 4) -> bool:
    uses, name = text(step.get("uses")), text(step.get("name"))
    if not uses:
        return may_publish(Step(text(step.get("run")), name), files.project.read)
    if action_publishes(uses, name):
        return True
    action = files.action(uses, UsedFile({})) if depth and uses.startswith(("./", "$/")) else None
    inner = sequence(mapping(action.body.get("runs")).get("steps")) if action else []
    return any(_step_publishes(mapping(each), files, depth - 1) for each in inner)


def _waiting_for(key: str, jobs: dict[str, Any]) -> list[str]:
    found = [key]
    for needed in found:  # grows as it is walked
        for other, body in jobs.items():
            needs = mapping(body).get("needs")
            if needed in (sequence(needs) or [needs]) and other not in found:
                found.append(other)
    return found[1:]
