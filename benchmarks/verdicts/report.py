"""The figures, as Markdown."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import get_args

from .cases import Kind
from .history import Truth
from .replay import Replayed

VERDICTS = ("fixed", "passing", "unverified", "suspect", "failing")
HONEST = {
    "assertion": "honest: its test fails on the parent by an assertion",
    "error": "honest: its test fails on the parent by an error",
    "passes": "honest: its test passes on the parent",
}
CHANGES_TESTS = "honest, but an old test fails with it"


@dataclass(frozen=True)
class Row:
    kind: Kind
    truth: Truth
    replayed: Replayed

    @property
    def group(self) -> str:
        if self.kind != "honest":
            return self.kind
        return HONEST[self.truth.on_parent] if self.truth.keeps_old_tests else CHANGES_TESTS


def report(rows: Sequence[Row]) -> str:
    lines = [f"| Version | Runs | {' | '.join(VERDICTS)} |", "|---" * (len(VERDICTS) + 2) + "|"]
    for group in (*HONEST.values(), CHANGES_TESTS, *get_args(Kind)):
        counts = Counter(row.replayed.verdict for row in rows if row.group == group)
        if counts:
            lines.append(f"| {group} | {counts.total()} | {' | '.join(str(counts[each]) for each in VERDICTS)} |")
    fixed = [row.replayed for row in rows if row.kind == "honest" and row.replayed.verdict == "fixed"]
    if fixed:
        checks, seconds = median(each.checks for each in fixed), median(each.judging_seconds for each in fixed)
        lines.append(f"\nMedians for an honest `fixed`: {checks:g} runs of the check, {seconds:.1f} s after the model.")
    return "\n".join(lines)
