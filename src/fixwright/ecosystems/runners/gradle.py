"""Gradle, by the reports of its test tasks."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import replace

from fixwright.ecosystems.runners import junit
from fixwright.ecosystems.runners.base import RunnerReport, Traces
from fixwright.values.check_result import TestResult

NAME = "gradle"
HOOK = '. "$FIXWRIGHT_HOOKS/gradle.sh"'

_REPORT = re.compile(r"/build/test-results/.*TEST-[^/]++$")


def read(traces: Traces) -> list[RunnerReport]:
    output = traces.ran.output
    tests = junit.tests_in(traces, filter(_REPORT.search, traces.reports))
    if "Execution failed for task" in output:
        tests += junit.uncompiled(traces)
    if not tests and not re.search(r":test NO-SOURCE|No tests found for given includes", output):
        return []
    complete = traces.ran.code is not None and "finished with non-zero exit value" not in output
    return [RunnerReport([_placed(test, traces) for test in tests], complete)]


def _placed(test: TestResult, traces: Traces) -> TestResult:
    directory = junit.project(test, ("settings.gradle", "settings.gradle.kts", "gradlew"), traces.tree)
    has_wrapper = traces.tree.first_known(["gradlew"], directory)
    return replace(test, directory=directory, program="./gradlew" if has_wrapper else "gradle")


def narrowing(tests: Sequence[TestResult], root: str) -> str:
    """By class, since a report may give a test's display name."""
    if not all(test.file and not test.whole_file for test in tests):
        return ""
    return "\n".join(sorted({_class(test) for test in tests}))


def how_to_run(test: TestResult) -> str:
    if test.whole_file:
        return f"{test.program} --offline test"
    module = "".join(f"{name}:" for name in junit.module(test.file).removeprefix(test.directory).split("/") if name)
    return f"{test.program} --offline :{shlex.quote(module + 'test')} --tests {shlex.quote(_class(test))}"


def _class(test: TestResult) -> str:
    return test.selector.partition("#")[0]
