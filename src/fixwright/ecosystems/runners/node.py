"""Node's own test runner, heard through inside/node/node-test.cjs."""

import shlex

from fixwright.ecosystems.runners import events, javascript
from fixwright.ecosystems.runners.base import RunnerReport, Traces
from fixwright.values.check_result import TestResult

NAME = "node"
HOOK = javascript.HOOK
narrowing = events.narrowing


def read(traces: Traces) -> list[RunnerReport]:
    return events.read_logs(traces, NAME, javascript.explain)


def how_to_run(test: TestResult) -> str:
    file = shlex.quote(events.local_path(test))
    if " > " in test.selector:  # Node 20 runs a subtest only if its parents match too
        return f"{test.program} --test {file}"
    return f"{test.program} --test{javascript.name_option('--test-name-pattern', test)} {file}"
