"""What the program knows of the checks before the model starts, so that the model need not find it out."""

from collections.abc import Sequence

from fixwright.ecosystems.logs import excerpt
from fixwright.text.data import as_data
from fixwright.text.plain import clip, one_line
from fixwright.values.plan import Plan
from fixwright.values.process import Step
from fixwright.verify.baseline import Baseline
from fixwright.verify.observations import Observation
from fixwright.verify.running import how_to_run
from fixwright.verify.runs import ending
from fixwright.verify.verifier import Verifier
from fixwright.work.briefing.story import Piece

LOG_BYTES, LEAST_BYTES, MOST_NAMED = 20_000, 1500, 60
STILL_RUNNING = "The program is still setting up and checking the unchanged code. Read and edit: the shell may wait."


def orders(plan: Plan, verifier: Verifier) -> list[str]:
    if verifier.is_pending:
        return [*_what_runs(plan.checks.steps), STILL_RUNNING]
    steps = [baseline.step for baseline in verifier.baselines if not baseline.hopeless]
    return [*_what_runs(steps), *_findings(verifier)]


def late_result(plan: Plan, verifier: Verifier) -> str:
    """What the first request would have held, had the first check ended by then."""
    data = [as_data(name, text) for name, text in failures(plan, verifier)]
    is_green = verifier.baselines and all(baseline.passes for baseline in verifier.baselines)
    opening = "The check passed before your edits." if is_green else "The program's first run has ended."
    return "\n".join([opening, *data, *_findings(verifier)])


def _what_runs(steps: Sequence[Step]) -> list[str]:
    scripts = clip("\n".join(step.script.strip() for step in steps), 2000)
    return [f"When you finish, the program runs this and tells you if it fails:\n{scripts}"] if steps else []


def _findings(verifier: Verifier) -> list[str]:
    baselines, parts = verifier.baselines, []
    tests = [(test, each.step) for each in baselines for test in each.now.result.tests if not test.whole_file]
    if tests:
        parts.append(f"To run one test: {clip(how_to_run(*min(tests, key=lambda pair: not pair[0].red)), 600)}")
    if any(baseline.failing for baseline in baselines):
        parts.append("What is shown as failing was failing before your edits. Mend what belongs to the task.")
    if reasons := " ".join(dict.fromkeys(verifier.obstacles)):
        parts.append(
            f"Some of the check cannot run here, which is not yours to fix. The maintainers are told: {reasons}"
        )
    return parts


def failures(plan: Plan, verifier: Verifier) -> list[Piece]:
    by_log = {failure.log or failure.name: failure for failure in plan.request.failures}  # a job's steps share a log
    logs = [(f"CI failure: {failure.name}", failure.log or "The log is not available.") for failure in by_log.values()]
    if setup := verifier.failed_setup:
        logs.append((f"the setup, which failed with {ending(setup)}", setup.output or "No output."))
    red = [(each, baseline) for baseline in verifier.baselines for each in baseline.red]
    red.sort(key=lambda pair: pair[0].test is not None)  # no command is crowded out by one that has many tests
    logs += [_failure(each, baseline) for each, baseline in red]
    shown = logs[: LOG_BYTES // LEAST_BYTES]
    pieces = [(name, excerpt([log.encode()], LOG_BYTES // len(shown))) for name, log in shown]
    if len(shown) < len(logs):
        pieces.append(("all that fails before your edits", _names([each for each, _ in red])))
    return pieces


def _failure(red: Observation, baseline: Baseline) -> Piece:
    name = f"fails before your edits: {one_line(_name(red), 200)}"
    if baseline.gap(red):
        name += "; this may be a gap in this machine"
    return name, red.output or "No output."


def _names(red: Sequence[Observation]) -> str:
    lines = [one_line(_name(each), 200) for each in red[:MOST_NAMED]]
    if len(red) > MOST_NAMED:
        lines.append(f"and {len(red) - MOST_NAMED:,} more")
    return "\n".join(lines)


def _name(red: Observation) -> str:
    return red.name if red.file in red.name else f"{red.name} in {red.file}"
