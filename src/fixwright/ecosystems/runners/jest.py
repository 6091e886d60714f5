"""Jest, heard through inside/node/jest.cjs."""

import shlex

from fixwright.ecosystems.runners import events, javascript
from fixwright.ecosystems.runners.base import RunnerReport, Traces
from fixwright.values.check_result import TestResult

NAME = "jest"
HOOK = javascript.HOOK
narrowing = events.narrowing


def read(traces: Traces) -> list[RunnerReport]:
    return events.read_logs(traces, NAME, javascript.explain)


def how_to_run(test: TestResult) -> str:
    file = shlex.quote(events.local_path(test))
    return f"npx --no -- jest --runTestsByPath {file}{javascript.name_option('--testNamePattern', test)}"
