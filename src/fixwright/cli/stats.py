"""`fixwright stats`: what the runs of a period came to, and what they cost."""

import json
import tempfile
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from pathlib import Path

from fixwright.cli.environment import known_secrets, read_environment
from fixwright.cli.terminal import current_checkout, on_github, show
from fixwright.github.api import Api
from fixwright.github.runner import Runner
from fixwright.publish.totals import Totals, is_ours, totals
from fixwright.text.plain import dollars
from fixwright.values.clock import Clock
from fixwright.values.errors import Failure
from fixwright.values.request import Json
from fixwright.workspace import states
from fixwright.workspace.remote import Remote
from fixwright.workspace.store import Store

VERDICTS = ("fixed", "passing", "unverified", "suspect", "failing", "no change", "unknown")


def main(arguments: Namespace) -> int:
    environ, clock = read_environment(), Clock()
    since, until = _period(arguments)
    (job, token), secrets = on_github(current_checkout(), environ), known_secrets(environ)
    pulls = list(filter(is_ours, _pulls_since(since, Api(job.api_url, job.repository, token, secrets, clock))))
    with tempfile.TemporaryDirectory(prefix="fixwright-", ignore_cleanup_errors=True) as folder:
        found = totals(
            states.every_state(Remote(Store(Path(folder)), job.url, token, secrets, clock)), pulls, since, until
        )
    title = f"Fixwright in {job.repository}, {since} to {until}"
    if arguments.json:
        print(json.dumps(asdict(found)))
    else:
        show("\n\n".join([title, _aligned(_rows(found)), _pulls_line(found)]), {"NO_COLOR": "1"})
    summary = "\n\n".join([f"## {title}", _markdown(_rows(found)), _pulls_line(found)])
    Runner("", environ.get("GITHUB_STEP_SUMMARY", ""), secrets).summarise(summary)
    return 0


def _period(arguments: Namespace) -> tuple[str, str]:
    until = arguments.until or datetime.now(UTC).date()
    if not 1 <= arguments.days <= 36_500:
        raise Failure("`--days` must be from 1 to 36,500.")
    since = arguments.since or until - timedelta(days=arguments.days - 1)
    if since > until:
        raise Failure(f"`--since` is {since}, which is after {until}. Give an earlier day, or a later `--until`.")
    return since.isoformat(), until.isoformat()


def _pulls_since(day: str, api: Api) -> Iterator[Json]:
    """They come by their last change, so reading ends after a page of older ones."""
    older = 0
    for pull in api.pages("/pulls", state="all", sort="updated", direction="desc"):
        older = older + 1 if pull["updated_at"][:10] < day else 0
        if older == 100:
            return
        yield pull


def _rows(found: Totals) -> list[list[str]]:
    verdicts = [verdict for verdict in VERDICTS if any(verdict in counts for counts in found.runs.values())]
    every = {verdict: sum(counts.get(verdict, 0) for counts in found.runs.values()) for verdict in verdicts}
    rows = [["Trigger", "Runs", *verdicts, "Cost"]]
    for trigger, counts in [*found.runs.items(), ("All", every)]:
        numbers = [sum(counts.values()), *(counts.get(verdict, 0) for verdict in verdicts)]
        rows.append(
            [trigger, *(f"{number:,}" for number in numbers), dollars(found.usd_by_trigger.get(trigger, found.usd))]
        )
    return rows


def _pulls_line(found: Totals) -> str:
    line = f"Pull requests opened in that time: {found.merged:,} merged, {found.closed:,} closed, {found.open:,} open."
    return (
        line if found.usd_per_merged is None else f"{line} That is {dollars(found.usd_per_merged)} for each merged one."
    )


def _aligned(rows: list[list[str]]) -> str:
    first, *others = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join("  ".join([row[0].ljust(first), *map(str.rjust, row[1:], others)]) for row in rows)


def _markdown(rows: list[list[str]]) -> str:
    head, *body = rows
    rule = [":--", *("--:" for _ in head[1:])]
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, rule, *body))
