"""unittest, Django's runner and the doctests that they run, heard through inside/python/fixwright_unittest.py."""

import posixpath
import shlex
from dataclasses import replace

from fixwright.ecosystems.runners import events, python_errors
from fixwright.ecosystems.runners.base import RunnerReport, Traces
from fixwright.values.check_result import TestResult

NAME = "unittest"
HOOK = python_errors.HOOK
narrowing = events.narrowing


def read(traces: Traces) -> list[RunnerReport]:
    return [
        replace(report, tests=[replace(test, name=_short(test)) for test in report.tests])
        for report in events.read_logs(traces, NAME, python_errors.explain)
    ]


def _short(test: TestResult) -> str:
    return ".".join(test.selector.split(".")[-2:]) or test.file


def how_to_run(test: TestResult) -> str:
    path = events.local_path(test)
    module = path.removesuffix(".py").removesuffix("/__init__").split("/")
    if not test.selector:
        return f"{test.program} {shlex.quote('.'.join(module))}"
    # Discovery may have put a folder on the path, and the test's name starts from there.
    depth = next((n for n in range(len(module)) if f"{test.selector}.".startswith(".".join([*module[n:], ""]))), 0)
    folder = posixpath.join("", *module[:depth])
    prefix = f"PYTHONPATH={shlex.quote(folder)}${{PYTHONPATH:+:$PYTHONPATH}} " if folder else ""
    names = test.selector.split(".")[len(module) - depth :]
    if len(names) < 2 or not names[-1].startswith("test"):  # a doctest, which no name loads
        return ""
    return f"{prefix}{test.program} {shlex.quote(test.selector)}"
