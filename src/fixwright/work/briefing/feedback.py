"""What the model is told when it has finished and the result will not do."""

from fixwright.text.data import as_data
from fixwright.text.plain import one_line
from fixwright.values.proof import Exhibits, Proof
from fixwright.values.push_rules import PushRules

RESTATE = "End with the commit subject and summary of the whole change."


def weakened(proof: Proof) -> str:
    lines = []
    for found in proof.weakenings:
        place = f"{found.path}:{found.line}" if found.line else found.path
        lines.append(f"{place}: {found.rule}: {one_line(found.text)}")
    advice = "Undo that and fix the cause. If it has to stay, say why; the pull request will be marked as suspect."
    return "\n".join(["Your change weakens the tests or the checks:", *lines, advice, RESTATE])


def still_failing(proof: Proof) -> str:
    if proof.broken:
        opening = "The check fails on the files that would be committed. Fix the cause."
        return "\n".join([opening, *_outputs(proof.broken), RESTATE])
    opening = (
        "The check fails as it did before, and no test shows that your change mends anything. "
        "If these failures belong to the task, fix them. If not, add a test that fails without your change."
    )
    return "\n".join([opening, *_outputs(proof.already_failing), RESTATE])


def not_installed(complaint: str) -> str:
    advice = "Your change's dependencies could not be installed. Choose others if you can, or else say so."
    return "\n".join([advice, as_data("why", complaint), RESTATE])


def broken_message_rules(words: str, rules: PushRules) -> str | None:
    broken = [str(rule) for rule in rules.messages if not rule.allows(words.strip())]
    return f"GitHub would refuse this commit: its message {' and '.join(broken)}. {RESTATE}" if broken else None


def _outputs(red: Exhibits) -> list[str]:
    pieces, others = [], []
    for each in red.some:
        name = " ".join(filter(None, [each.name, each.file and f"in {each.file}", each.remark]))
        if each.output:
            pieces.append(as_data(name, each.output))
        else:
            others.append(name)
    if red.total > len(red.some):
        others.append(f"and {red.total - len(red.some):,} more")
    if others:
        pieces.append(as_data("what fails too", "\n".join(others)))
    return pieces
