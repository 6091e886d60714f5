"""Measures Fixwright beside claude-code-action and mini-swe-agent, then its wait, and its bill with a slow check.

It takes about 16 minutes, and needs Linux and npm.
"""

import argparse
import os
import platform
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from e2e.wheels import ROOT, launcher_python

from . import expiry, measure, report, wait
from .tools import ClaudeCodeAction, Fixwright, FixwrightFromLock, FixwrightWithSandbox, MiniSweAgent, Peer, Release

PARTS = ("peers", "wait", "expiry")


def one_round(tool: Fixwright | Peer, folder: Path) -> measure.Figures:
    if isinstance(tool, FixwrightFromLock):
        return {"cold from the lock": measure.cold(tool, folder)[0]}
    if isinstance(tool, FixwrightWithSandbox):
        seconds, _, run = measure.cold(tool, folder)
        if run.verdict != "fixed":
            sys.exit("The check did not run in a downloaded sandbox. Try `apt-get download bubblewrap`.")
        return {"cold with sandbox": seconds}
    figures = measure.whole_round(tool, folder)
    if isinstance(tool, Fixwright):
        figures |= measure.floors(folder) | measure.ordinary_comment(tool, folder / "comment")
    return figures


def beside_the_peers(release: Release, scratch: Path, rounds: int) -> report.Samples:
    tools = [Fixwright(release), ClaudeCodeAction(scratch), MiniSweAgent(scratch), FixwrightFromLock(release)]
    if shutil.which("apt-get"):
        tools.append(FixwrightWithSandbox(release, scratch))
    samples: report.Samples = defaultdict(lambda: defaultdict(list))
    for number in range(rounds):
        first = number % len(tools)
        for tool in tools[first:] + tools[:first]:
            figures = one_round(tool, scratch / "job")
            shutil.rmtree(scratch / "job")
            os.sync()  # so that one tool's files are not written out during the next one's time
            shown = ", ".join(f"{key} {value:.4g}" for key, value in figures.items())
            print(f"Round {number + 1}, {tool.name}: {shown}", file=sys.stderr, flush=True)
            for key, value in figures.items():
                samples[tool.name][key].append(value)
    return samples


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.peers", description=__doc__)
    parser.add_argument("--rounds", type=int, default=9, help="Each figure is the median of this many (default 9).")
    parser.add_argument("--chart", type=Path, default=ROOT / "docs/performance.svg", help="Where the chart goes.")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--recorded", nargs="+", type=Path, default=[], help="Runs of a real model, for the bill.")
    arguments = parser.parse_args()
    if missing := [name for name in ("npm", "bwrap") if not shutil.which(name)]:
        sys.exit(f"Install {' and '.join(missing)} first.")
    python = subprocess.check_output([launcher_python(), "--version"], text=True).strip()
    print(f"{os.cpu_count()} {platform.machine()} cores, load {os.getloadavg()[0]:.1f} at the start, {python}.")
    with tempfile.TemporaryDirectory(prefix="bench-", ignore_cleanup_errors=True) as name:
        scratch = Path(name)
        release = Release(scratch)
        print(f"The registry answers in {release.latency * 1000:.0f} ms, at {release.rate / 1e6:.0f} MB/s.", flush=True)
        slow_runs = expiry.Runs(Fixwright(release), scratch, arguments.recorded) if "expiry" in arguments.only else None
        if "wait" in arguments.only:
            print(f"\n{wait.table(Fixwright(release), scratch)}", flush=True)
        if "peers" in arguments.only:
            samples = beside_the_peers(release, scratch, arguments.rounds)
            print(f"\nMedians of {arguments.rounds} interleaved rounds.\n\n{report.table(samples)}", flush=True)
            arguments.chart.write_text(report.chart(samples))
        if slow_runs:
            print(f"\n{slow_runs.table()}")


main()
