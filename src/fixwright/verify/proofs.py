"""The evidence as it is stored and reported, with no more text than a report can show."""

from collections.abc import Sequence
from dataclasses import replace

from fixwright.ecosystems.logs import excerpt
from fixwright.text.plain import each_sentence_once, one_line
from fixwright.values.check_result import CommandResult
from fixwright.values.process import Ran
from fixwright.values.proof import CheckSummary, Exhibit, Exhibits, Proof
from fixwright.verify.failures import runs_tests
from fixwright.verify.observations import Observation, ObservedRun
from fixwright.verify.verdict import Evidence, verdict

MOST_NAMED, MOST_WITH_OUTPUT, OUTPUT_BYTES, COMMAND_BYTES = 100, 8, 12_000, 3000
SET_ASIDE = "The checks that ran pass, but nothing was seen to be mended, and some were set aside."


def proof_of(evidence: Evidence, summaries: Sequence[CheckSummary]) -> Proof:
    found, reasons = verdict(evidence), list(evidence.obstacles)
    if found == "unverified" and not reasons:
        reasons = [*evidence.doubts, *(each.remark for each in evidence.cannot_run[:3])] or [SET_ASIDE]
    return Proof(
        verdict=found,
        reason=each_sentence_once(reasons),
        trials=tuple(summaries),
        weakenings=tuple(evidence.weakenings[:30]),
        witnesses=_exhibits(evidence.witnesses, COMMAND_BYTES),
        broken=_exhibits(evidence.broken, OUTPUT_BYTES),
        changed=_exhibits(evidence.changed, COMMAND_BYTES),
        already_failing=_exhibits(evidence.already_failing, OUTPUT_BYTES if found == "failing" else 0),
        cannot_run=_exhibits([replace(each, remark="") for each in evidence.cannot_run], 0),
        blinded=evidence.blinded,
    )


def summaries_of(before: ObservedRun, after: ObservedRun | None) -> list[CheckSummary]:
    summaries = []
    for command in (after or before).result.commands:
        earlier = _ran(before.command(command.id))
        if after:
            ran = sum(test.outcome != "skipped" for test in command.tests)
            summaries.append(CheckSummary(command.script, earlier, _ran(command), tests=ran))
        else:
            summaries.append(CheckSummary(command.script, earlier))
    return summaries


def _ran(command: CommandResult | None) -> Ran | None:
    if not (command and command.reached):
        return None
    return replace(command.ran, output=excerpt([command.ran.output.encode()], COMMAND_BYTES))


def _exhibits(items: Sequence[Observation], output_bytes: int) -> Exhibits:
    with_output = min(len(items), MOST_WITH_OUTPUT) if output_bytes else 0
    exhibits = []
    for number, item in enumerate(items[:MOST_NAMED]):
        output = excerpt([item.output.encode()], output_bytes // with_output) if number < with_output else ""
        exhibits.append(Exhibit(one_line(item.name, 200), item.file, item.remark, output, _by_exit_status(item)))
    return Exhibits(tuple(exhibits), len(items))


def _by_exit_status(item: Observation) -> bool:
    return not item.test and not item.command.runners and runs_tests(item)
