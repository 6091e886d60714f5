"""What the model is told when it has finished and the result will not do."""

from fixwright.text.data import as_data
from fixwright.text.plain import one_line
from fixwright.values.proof import Proof
from fixwright.values.push_rules import PushRules
from fixwright.verify.runs import ending

RESTATE = "End with the commit subject and summary of the whole change."


def weakened(proof: Proof) -> str:
    lines = "\n".join(f"{w.path}:{w.line}: {w.rule}: {one_line(w.text)}" for w in proof.weakenings[:30])
    return (
        f"Your change weakens the tests or the checks:\n{lines}\n"
        "Undo that and fix the cause. If it has to stay, say why; the pull request will be marked as suspect.\n"
        + RESTATE
    )


def still_failing(proof: Proof) -> str:
    from fixwright.ecosystems.logs import excerpt

    failed = [(trial.script, trial.after) for trial in proof.trials if trial.after and trial.after.code != 0]
    outputs = (
        as_data(f"{one_line(script, 100)}: {ending(ran)}", excerpt([ran.output.encode()], 12_000 // len(failed)))
        for script, ran in failed
    )
    return "\n".join(["The check fails on the files that would be committed. Fix the cause.", *outputs, RESTATE])


def broken_message_rules(words: str, rules: PushRules) -> str | None:
    broken = [str(rule) for rule in rules.messages if not rule.allows(words.strip())]
    return f"GitHub would refuse this commit: its message {' and '.join(broken)}. {RESTATE}" if broken else None
