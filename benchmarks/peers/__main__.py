"""Installs claude-code-action's engine and mini-swe-agent, and measures them beside Fixwright. Needs Linux and npm."""

import argparse
import os
import platform
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from e2e.wheels import ROOT, launcher_python

from . import measure, report
from .tools import ClaudeCodeAction, Fixwright, FixwrightWithSandbox, MiniSweAgent, Peer


def one_round(tool: Fixwright | Peer, folder: Path) -> measure.Figures:
    if isinstance(tool, FixwrightWithSandbox):
        seconds, _, run = measure.cold(tool, folder)
        if run.verdict != "fixed":
            sys.exit("The check did not run in a downloaded sandbox. Try `apt-get download bubblewrap`.")
        return {"cold with sandbox": seconds}
    figures = measure.whole_round(tool, folder)
    if isinstance(tool, Fixwright):
        figures |= {"import": measure.bare_import(folder), **measure.ordinary_comment(tool, folder / "comment")}
    return figures


def middle(key: str, values: list[float]) -> float:
    """The median, but the least of the byte counts, to which the machine's other traffic can only add."""
    return min(values) if key == "bytes" else statistics.median(values)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.peers", description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, help="Each figure is the median of this many (default 3).")
    parser.add_argument("--chart", type=Path, default=ROOT / "docs/performance.svg", help="Where the chart goes.")
    arguments = parser.parse_args()
    if missing := [name for name in ("npm", "bwrap") if not shutil.which(name)]:
        sys.exit(f"Install {' and '.join(missing)} first.")
    kinds = [Fixwright, ClaudeCodeAction, MiniSweAgent, *([FixwrightWithSandbox] if shutil.which("apt-get") else [])]
    samples, load = defaultdict(lambda: defaultdict(list)), os.getloadavg()[0]
    with tempfile.TemporaryDirectory(prefix="bench-") as name:
        scratch = Path(name)
        tools = [kind(scratch) for kind in kinds]
        for number in range(arguments.rounds):
            first = number % len(tools)
            for tool in tools[first:] + tools[:first]:
                figures = one_round(tool, scratch / "job")
                shutil.rmtree(scratch / "job")
                os.sync()  # so that one tool's files are not written out during the next one's time
                shown = ", ".join(f"{key} {value:.4g}" for key, value in figures.items())
                print(f"Round {number + 1}, {tool.name}: {shown}", file=sys.stderr, flush=True)
                for key, value in figures.items():
                    samples[tool.name][key].append(value)
    medians = {name: {key: middle(key, all_) for key, all_ in one.items()} for name, one in samples.items()}
    python = subprocess.check_output([launcher_python(), "--version"], text=True).strip()
    machine = f"{os.cpu_count()} {platform.machine()} cores, load {load:.1f} at the start, {python}"
    print(f"\nMedians of {arguments.rounds} interleaved rounds. {machine}.\n\n{report.table(medians)}")
    arguments.chart.write_text(report.chart(medians))


main()
