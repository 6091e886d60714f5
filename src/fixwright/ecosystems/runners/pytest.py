"""pytest, heard through inside/python/fixwright_pytest.py."""

import shlex
from collections.abc import Sequence

from fixwright.ecosystems.runners import events, python_errors
from fixwright.ecosystems.runners.base import RunnerReport, Traces
from fixwright.values.check_result import TestResult

NAME = "pytest"
HOOK = python_errors.HOOK


def read(traces: Traces) -> list[RunnerReport]:
    return events.read_logs(traces, NAME, python_errors.explain)


def narrowing(tests: Sequence[TestResult], root: str) -> str:
    if any(test.file.endswith("conftest.py") or not test.file.endswith(".py") for test in tests if test.whole_file):
        return ""  # it stands for a folder of tests
    return events.narrowing(tests, root)


def how_to_run(test: TestResult) -> str:
    path = events.local_path(test).removesuffix("conftest.py") or "."
    return f"{test.program} {shlex.quote(f'{path}::{test.selector}' if test.selector else path)}"
