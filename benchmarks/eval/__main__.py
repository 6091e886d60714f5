"""Runs Fixwright on each case, and reports the share solved, the turns and the dollars. Needs ANTHROPIC_API_KEY.

Each case is first confirmed against its reference fix, so that no money goes on one that this machine cannot judge.
"""

import argparse
import os
import sys
from collections.abc import Sequence
from fnmatch import fnmatchcase

from .suite import Case, all_cases
from .trial import CannotRun, Trial, attempt, confirm


def confirm_all(cases: Sequence[Case]) -> bool:
    confirmed = 0
    for case in cases:
        try:
            confirm(case, os.environ)
        except CannotRun as reason:
            print(f"{case.name}: not confirmed: {reason}", flush=True)
        else:
            print(f"{case.name}: fails before the reference fix, passes after", flush=True)
            confirmed += 1
    print(f"\nConfirmed {confirmed} of {len(cases)}.")
    return confirmed == len(cases)


def attempt_all(cases: Sequence[Case], options: Sequence[str]) -> bool:
    trials: list[Trial] = []
    print("| Case | Result | Stop | Verdict | Turns | Dollars |\n|---|---|---|---|---|---|")
    for case in cases:
        try:
            confirm(case, os.environ)
            trial = attempt(case, options, os.environ)
        except CannotRun as reason:
            cells = [f"not run: {reason}".replace("|", "\\|"), "", "", "", ""]
        else:
            trials.append(trial)
            result = "solved" if trial.solved else "not solved"
            cells = [result, trial.stop, trial.verdict, trial.turns, f"{trial.cost_usd:.4f}"]
        print("|", " | ".join(map(str, [case.name, *cells])), "|", flush=True)
    print(f"\n{summary(trials)} Not run: {len(cases) - len(trials)}.")
    return bool(trials)


def summary(trials: Sequence[Trial]) -> str:
    if not trials:
        return "No case ran."
    count, solved = len(trials), sum(trial.solved for trial in trials)
    turns, dollars = sum(trial.turns for trial in trials), sum(trial.cost_usd for trial in trials)
    return (
        f"Solved {solved} of {count} ({solved / count:.0%}), with {turns / count:.1f} turns"
        f" and ${dollars / count:.4f} a case, ${dollars:.2f} in all."
    )


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.eval", description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"], metavar="CASE", help="names, or globs such as 'go-*'")
    parser.add_argument("--model", help="Fixwright's default if not given")
    parser.add_argument("--max-cost-usd", type=float, default=1, help="for each case (default: 1)")
    parser.add_argument("--confirm", action="store_true", help="only confirm the cases; needs no key")
    given = parser.parse_args()
    known = all_cases()
    for pattern in given.patterns:
        if not any(fnmatchcase(case.name, pattern) for case in known):
            parser.error(f"no case matches {pattern}")
    cases = [case for case in known if any(fnmatchcase(case.name, pattern) for pattern in given.patterns)]
    if given.confirm:
        return 0 if confirm_all(cases) else 1
    if not os.environ.get("ANTHROPIC_API_KEY"):
        parser.error("set ANTHROPIC_API_KEY, or pass --confirm")
    options = ["--max-cost-usd", str(given.max_cost_usd), *(["--model", given.model] if given.model else [])]
    return 0 if attempt_all(cases, options) else 1


if __name__ == "__main__":
    sys.exit(main())
