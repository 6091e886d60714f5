"""What is red on the committed tree: broken by the change, already failing, or unable to run here."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from fixwright.values.check_result import CommandResult
from fixwright.verify.baseline import Baseline, too_slow
from fixwright.verify.failures import failure_count, named_in, same_way
from fixwright.verify.observations import Observation, ObservedRun
from fixwright.verify.reruns import TreeRuns
from fixwright.verify.verdict import Evidence

log = logging.getLogger(__name__)
NO_TESTS = "The check ran no tests. Set `verify` to a command that finds them."


def sort_out_red(baseline: Baseline, after: ObservedRun, final: TreeRuns) -> Evidence:
    evidence, new = Evidence(), []
    for red in after.red:
        earlier = baseline.before.find(red)
        if _found_no_tests(red.command) and _found_no_tests(baseline.before.command(red.command.id)):
            continue
        if reason := _still_cannot_run(baseline, red):
            evidence.cannot_run.append(replace(red, remark=reason))
        elif red.status == "hung" and after.cut_short:
            evidence.broken += _hangs_again(baseline, red, final)
        elif earlier and same_way(earlier, red):
            evidence.already_failing.append(red)
        else:
            new.append(red)
    lasting = final.confirm(new, lambda run, item: not run.passes(item), repeats=1)
    if len(lasting) < len(new):
        log.debug("%d failures passed when the same check ran again on the same tree", len(new) - len(lasting))
    for red in lasting:
        is_old = _differs_only_by_chance(baseline.before.find(red), red, final, new)
        (evidence.already_failing if is_old else evidence.broken).append(red)
    _note_what_was_not_seen(evidence, baseline, after)
    return evidence


def reported_by_ci(
    set_aside: Sequence[Observation], baseline: Baseline, ci_log: str, failed: bool
) -> list[Observation]:
    """Those that are the very failure to be mended. `failed` says that this check is the step that failed in CI."""
    named = named_in(ci_log, set_aside)
    if not failed or not baseline.before.red:
        return named
    red = {each.command.id for each in baseline.before.red}
    first = next(command.id for command in baseline.before.result.commands if command.id in red)  # where CI stopped
    all_named = named_in(ci_log, baseline.before.red)
    log_is_whole = bool(all_named) and failure_count(ci_log) <= len(all_named)
    unexcused = [each for each in set_aside if each.command.id == first and not (each.test and log_is_whole)]
    return list(dict.fromkeys([*named, *unexcused]))


def unreached(after: ObservedRun) -> list[CommandResult]:
    """The commands that a failure before them kept from running."""
    if after.cut_short or not after.red:
        return []
    return [command for command in after.result.commands if not command.reached]


def _found_no_tests(command: CommandResult | None) -> bool:
    return command is not None and bool(command.runners) and not command.tests and command.complete


def _still_cannot_run(baseline: Baseline, red: Observation) -> str | None:
    """Only what could not run at the start is excused. What ran then, and has lost its tool since, is broken."""
    gap = baseline.gap(red)
    if not gap:
        return None
    gaps, step = baseline.gaps, baseline.step
    if red.command.id in baseline.command_gaps:
        return gap.reason if gaps.of_command(step, red.command) else None
    return gap.reason if gaps.of_test(step, red) else None


def _hangs_again(baseline: Baseline, hung: Observation, final: TreeRuns) -> list[Observation]:
    earlier = baseline.before.find(hung)
    if baseline.before.cut_short and not (earlier and earlier.passed):
        return []
    again = final.run([hung], repeat=1)
    return [replace(hung, remark="hangs")] if final.truly_fails(again, hung) else []


def _differs_only_by_chance(
    earlier: Observation | None, red: Observation, final: TreeRuns, rerun: Sequence[Observation]
) -> bool:
    """A failure that prints the time, or a random number, never reads the same twice."""
    if not (earlier and red.test and same_way(earlier, red, ignoring_values=True)):
        return False
    again = final.run([each for each in rerun if each.test], repeat=1).find(red)
    return again is not None and again.red and not same_way(again, red)


def _note_what_was_not_seen(evidence: Evidence, baseline: Baseline, after: ObservedRun) -> None:
    if after.cut_short:
        evidence.obstacles.append(too_slow(after))
        evidence.blinded = not baseline.before.cut_short
    if after.result.stale:
        evidence.obstacles.append(after.result.stale)
    for command in after.result.commands:
        if not command.complete and any(each.command.id == command.id for each in evidence.already_failing):
            evidence.obstacles.append("The runner stops at a test that was already failing, so later ones did not run.")
        if command.runners and all(test.outcome == "skipped" for test in command.tests):
            evidence.doubts.append(NO_TESTS)
