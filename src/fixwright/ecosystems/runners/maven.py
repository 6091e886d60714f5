"""Maven, by the reports of Surefire and Failsafe."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import replace

from fixwright.ecosystems.runners import junit
from fixwright.ecosystems.runners.base import RunnerReport, Traces
from fixwright.values.check_result import TestResult

NAME = "maven"
HOOK = '. "$FIXWRIGHT_HOOKS/maven.sh"'

_REPORT = re.compile(r"/(?:surefire|failsafe)-reports/TEST-[^/]++$")
_STOPPED = re.compile(r"(?m)\. SKIPPED$|forked VM terminated")
_TOLERANT = "-Dsurefire.failIfNoSpecifiedTests=false -DfailIfNoTests=false"


def read(traces: Traces) -> list[RunnerReport]:
    output = traces.ran.output
    tests = junit.tests_in(traces, filter(_REPORT.search, traces.reports))
    if "maven" in output:
        tests += junit.uncompiled(traces)
    if not tests and not re.search(r"No tests (?:to run|were executed)|Tests run: 0,", output):
        return []
    complete = traces.ran.code is not None and not _STOPPED.search(output)
    return [
        RunnerReport(
            [replace(test, directory=junit.project(test, ["pom.xml"], traces.tree)) for test in tests], complete
        )
    ]


def narrowing(tests: Sequence[TestResult], root: str) -> str:
    """Surefire takes `-Dtest` for itself, so an integration test that is Failsafe's must not be named."""
    names = sorted({_method(test) for test in tests})
    if not all(re.fullmatch(r"[\w.$]*Test\w*+#\w++", name) for name in names):
        return ""
    return f"-Dtest={','.join(names)} {_TOLERANT}"


def how_to_run(test: TestResult) -> str:
    return "mvn -o test" if test.whole_file else f"mvn -o test -Dtest={shlex.quote(_method(test))} {_TOLERANT}"


def _method(test: TestResult) -> str:
    return re.split(r"[(\[{]", test.selector)[0]
