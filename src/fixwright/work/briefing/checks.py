"""What the model is told of the checks before it starts."""

from fixwright.text.plain import clip
from fixwright.values.plan import Plan
from fixwright.verify.runs import ending
from fixwright.verify.verifier import Verifier

LOG_CHARACTERS = 20_000


def orders(verifier: Verifier) -> list[str]:
    parts = []
    if scripts := "\n".join(baseline.step.script.strip() for baseline in verifier.baselines if not baseline.hopeless):
        parts.append(f"When you finish, the program runs this and tells you if it fails:\n{clip(scripts, 2000)}")
    if any(baseline.hopeless for baseline in verifier.baselines):
        parts.append("This machine lacks something that the check needs. That is not yours to fix.")
    return parts


def failures(plan: Plan, verifier: Verifier) -> list[tuple[str, str]]:
    by_log = {failure.log or failure.name: failure for failure in plan.request.failures}  # a job's steps share a log
    found = [(f"CI failure: {failure.name}", failure.log or "The log is not available.") for failure in by_log.values()]
    for baseline in verifier.baselines:
        if baseline.failing:
            name = f"the check before your edits, {ending(baseline.now)}"
            if baseline.obstacle:
                name += "; this may be a gap in this machine, not yours to fix"
            found.append((name, baseline.now.output or "No output."))
    if not found:
        return []
    from fixwright.ecosystems.logs import excerpt

    share = max(2000, LOG_CHARACTERS // len(found))
    return [(name, excerpt([log.encode()], share)) for name, log in found[-(LOG_CHARACTERS // 2000) :]]
