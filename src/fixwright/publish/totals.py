"""What Fixwright has done in a period and what that cost, from its states and its pull requests."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from fixwright.values.request import Json
from fixwright.values.state import LedgerEntry, State, trigger_of_branch

_FOOTER = re.compile(r"(?m)^<sub>Fixwright · (.*)</sub>\s*<!-- fixwright:end -->")
_VERDICT = re.compile(r"(?m)^### \S+ (Fixed|Passing|Failing|Suspect|Unverified):")


@dataclass(frozen=True)
class Totals:
    since: str
    until: str
    runs: dict[str, dict[str, int]]  # by trigger, and then by verdict
    usd_by_trigger: dict[str, float]
    usd: float
    merged: int
    closed: int
    open: int
    usd_per_merged: float | None


def is_ours(pull: Json) -> bool:
    """Anyone can imitate the report, but only someone with write access can have a branch here."""
    is_here = (pull["head"].get("repo") or {}).get("id") == pull["base"]["repo"]["id"]
    return is_here and bool(_FOOTER.search(pull.get("body") or ""))


def totals(states: Sequence[tuple[State, str]], pulls: Sequence[Json], since: str, until: str) -> Totals:
    """Each state comes with the time of its last change. `since` and `until` are days, and both are included."""
    runs: dict[str, Counter[str]] = {}
    usd: dict[str, float] = {}
    for entry in _entries(states, pulls):
        if since <= entry.at[:10] <= until:
            runs.setdefault(entry.trigger, Counter())[entry.verdict] += 1
            usd[entry.trigger] = usd.get(entry.trigger, 0) + entry.usd
    fates = Counter(_fate(pull) for pull in pulls if since <= pull["created_at"][:10] <= until)
    spent = sum(usd.values())
    return Totals(
        since=since,
        until=until,
        runs={trigger: dict(runs[trigger]) for trigger in sorted(runs)},
        usd_by_trigger={trigger: round(usd[trigger], 4) for trigger in sorted(usd)},
        usd=round(spent, 4),
        merged=fates["merged"],
        closed=fates["closed"],
        open=fates["open"],
        usd_per_merged=round(spent / fates["merged"], 4) if fates["merged"] else None,
    )


def _fate(pull: Json) -> str:
    return "merged" if pull.get("merged_at") else str(pull["state"])


def _entries(states: Sequence[tuple[State, str]], pulls: Sequence[Json]) -> Iterator[LedgerEntry]:
    """A state without a ledger has no dates, and holds only its newest pull request's runs."""
    opened = {url: pull["created_at"] for pull in pulls for url in _run_urls(pull)}
    known_urls, known_branches = set(), set()
    for state, changed in states:
        for entry in state.whole_ledger:
            known_urls.add(entry.url)
            known_branches.add(state.branch)
            yield entry if entry.at else replace(entry, at=opened.get(entry.url, changed))
    for pull in pulls:
        urls = _run_urls(pull)
        is_counted = known_urls.intersection(urls) if urls else pull["head"]["ref"] in known_branches
        if not is_counted:
            yield from _entries_of_report(pull)


def _entries_of_report(pull: Json) -> Iterator[LedgerEntry]:
    """Its last line has the number of runs and their cost, and only the last run's verdict is shown."""
    footer, trigger = _footer(pull), trigger_of_branch(pull["head"]["ref"])
    runs, cost = re.search(r"· (\d{1,4}) runs ·", footer), re.search(r"· \$(\d+\.\d+) ·", footer)
    verdict = _VERDICT.search(pull["body"])
    for _ in range(int(runs[1]) - 1 if runs else 0):
        yield LedgerEntry(pull["created_at"], trigger, "unknown", 0)
    yield LedgerEntry(
        pull["created_at"], trigger, verdict[1].lower() if verdict else "unknown", float(cost[1]) if cost else 0
    )


def _footer(pull: Json) -> str:
    return str(_FOOTER.findall(pull["body"])[-1])


def _run_urls(pull: Json) -> list[str]:
    return re.findall(r"\(<([^<>]+)>\)", _footer(pull))
