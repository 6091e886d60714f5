"""The part of a report that gives the verdict and what it rests on."""

from collections.abc import Sequence

from fixwright.text.plain import clip, count, duration, one_line
from fixwright.text.writing import code, collapsed, escaped, fenced, link, sentence
from fixwright.values.change import Weakening
from fixwright.values.process import Ran
from fixwright.values.proof import CheckSummary, Exhibit, Exhibits, Proof

MOST_OPEN, MOST_COMMANDS, MOST_PACKAGES = 5, 12, 60
VERDICTS = {
    "fixed": "✅ Fixed: what failed before this change passes with it",
    "passing": "✅ Passing: the check passes, but proves no fix",
    "failing": "❌ Failing: the check does not pass with this change",
    "suspect": "⚠️ Suspect: this change may pass the checks without mending the code",
    "unverified": "❔ Unverified: no check could judge this change",
}
BY_STATUS = "Only the exit status of {} could be read: no known test runner ran in it."


def headline(proof: Proof) -> str:
    return "✅ Fixed: the step that failed has passed in CI" if proof.passed_in_ci else VERDICTS[proof.verdict]


def findings(proof: Proof, output_size: int) -> list[str]:
    """For the first screen."""
    parts = [f"### {headline(proof)}", sentence(proof.reason)]
    if proof.passed_in_ci:
        parts.append(f"It could not run here, and {link('passed in CI', proof.passed_in_ci)} on this branch's tip.")
    parts += [
        _listed("Failing with this change:", proof.broken),
        _first_output(proof.broken, output_size),
        "\n".join(map(_weakening, proof.weakenings)),
        _new_packages(proof.new_packages),
        _listed("Failed without this change, and pass with it:", proof.witnesses),
        _listed("⚠️ **Expectations that changed**, so look at these tests:", proof.changed),
        _listed("Already failing, which will keep CI red:", proof.already_failing),
        _listed("Cannot run here:", proof.cannot_run),
    ]
    if by_status := [each for each in (*proof.witnesses.some, *proof.broken.some) if each.by_exit_status]:
        parts.append(BY_STATUS.format(code(one_line(by_status[0].name, 100))))
    return parts


def details(proof: Proof, output_size: int) -> str:
    """Folded: each command before and after, with the failures' own output."""
    commands = proof.trials[:MOST_COMMANDS]
    if not commands:
        return ""
    parts = ["| Check | Before | After |\n|:--|:--|:--|\n" + "\n".join(map(_row, commands))]
    if output_size:
        parts += _outputs(proof.witnesses.some, "without the change", output_size)
        parts += _outputs(proof.changed.some, "in its old form", output_size)
        parts += _outputs(proof.broken.some[1:], "with the change", output_size // 2)
        parts += _command_outputs(commands, proof, output_size)
    return collapsed("The checks, before and after", "\n\n".join(parts))


def _new_packages(packages: Sequence[str]) -> str:
    """Never folded, since each is a stranger's code."""
    named = ", ".join(code(one_line(package, 120)) for package in packages[:MOST_PACKAGES])
    if len(packages) > MOST_PACKAGES:
        named += f" and {len(packages) - MOST_PACKAGES:,} more, which the lock file lists"
    return f"⚠️ **New packages:** {named}" if packages else ""


def _listed(title: str, exhibits: Exhibits) -> str:
    if not exhibits:
        return ""
    lines = [_line(each) for each in exhibits.some]
    if exhibits.total > len(lines):
        lines.append(f"- and {exhibits.total - len(lines):,} more")
    shown = f"{title}\n\n" + "\n".join(lines[:MOST_OPEN])
    if len(lines) <= MOST_OPEN:
        return shown
    return f"{shown}\n\n" + collapsed(f"{exhibits.total - MOST_OPEN:,} more", "\n".join(lines[MOST_OPEN:]))


def _line(exhibit: Exhibit) -> str:
    line = f"- {code(one_line(exhibit.name, 120))}"
    if exhibit.file and exhibit.file not in exhibit.name:
        line += f" in {code(one_line(exhibit.file, 120))}"
    return f"{line} ({escaped(exhibit.remark)})" if exhibit.remark else line


def _weakening(found: Weakening) -> str:
    line = f"- {code(f'{found.path}:{found.line}' if found.line else found.path)} {escaped(found.rule)}"
    return f"{line}: {code(one_line(found.text, 120))}" if found.text else line


def _first_output(broken: Exhibits, size: int) -> str:
    output = broken.some[0].output if broken else ""
    return fenced(clip(output, min(size, 1500))) if output.strip() and size else ""


def _outputs(exhibits: Sequence[Exhibit], when: str, size: int) -> list[str]:
    shown = [each for each in exhibits if each.output.strip()]
    return [f"{code(one_line(each.name, 120))}, {when}:\n\n{fenced(clip(each.output, size))}" for each in shown]


def _command_outputs(commands: Sequence[CheckSummary], proof: Proof, size: int) -> list[str]:
    parts = []
    for command in commands:
        runs = [(command.after, "with the change")]
        if not proof.witnesses and command.before and command.before.code != 0:
            runs.insert(0, (command.before, "before the change"))
        for ran, when in runs:
            if ran and ran.output.strip():
                limit = size if ran.code != 0 else min(size, 600)
                parts.append(f"{code(one_line(command.script, 120))}, {when}:\n\n{fenced(clip(ran.output, limit))}")
    return parts


def _row(command: CheckSummary) -> str:
    before = _cell(command.before)
    if command.new_tests:
        before += ", with the new tests"
    after = _cell(command.after)
    if command.tests:
        after += f", {count(command.tests, 'test')}"
    return f"| {code(clip(command.script, 400))} | {before} | {after} |"


def _cell(ran: Ran | None) -> str:
    if ran is None:
        return "not run"
    if ran.code is None:
        return f"❌ stopped after {duration(ran.seconds)}"
    return f"✅ passed in {duration(ran.seconds)}" if ran.code == 0 else f"❌ exit {ran.code}"
