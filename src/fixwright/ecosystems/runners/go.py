"""`go test`, heard through inside/shims/go."""

import posixpath
import re
import shlex
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from fixwright.ecosystems.runners.base import RunnerReport, Traces
from fixwright.ecosystems.runners.events import events_in
from fixwright.values.check_result import TestOutcome, TestResult

NAME = "go"
HOOK = "command -v bash >/dev/null && command -v awk >/dev/null && fixwright_shim go"

_ENDINGS: dict[str, TestOutcome] = {"pass": "passed", "fail": "failed", "skip": "skipped"}
_MODULE = re.compile(r"(?m)^module (\S++) (.++)")
_UNBUILT = re.compile(r"(?m)^FAIL\s(\S++) \[(?:build|setup) failed\]")
_PLACE = re.compile(r"(?m)^\s*+([^\s:][^\n:]{0,1000}?\.go):\d")
_LOGGED = re.compile(r"(?m)^ ++\S+\.go:\d++: ")
_MISSING = re.compile(r"undefined: (?:\w++\.)?(\w++)|\.(\w++) undefined|unknown field '?(\w++)")


def read(traces: Traces) -> list[RunnerReport]:
    return [_GoRun(traces, log).report() for log in traces.logs.get(NAME, ())]


def narrowing(tests: Sequence[TestResult], root: str) -> str:
    if any(test.whole_file for test in tests):
        return ""
    return f"^({'|'.join(sorted({test.selector.partition('/')[0] for test in tests}))})$"


def how_to_run(test: TestResult) -> str:
    folder = posixpath.dirname(test.file) if test.file.endswith(".go") else test.file
    package = shlex.quote("./" + posixpath.relpath(f"/{folder}", f"/{test.directory}"))
    if test.whole_file:
        return f"go test {package}"
    return f"go test {package} -run {shlex.quote('/'.join(f'^{re.escape(n)}$' for n in test.selector.split('/')))}"


class _GoRun:
    def __init__(self, traces: Traces, log: str) -> None:
        self._tree, self._out_of_time = traces.tree, traces.ran.code is None
        self._directory = traces.tree.relative(log.partition("\n")[0]) or "."
        self._modules = sorted(_MODULE.findall(log), reverse=True)
        self._outcomes: dict[tuple[str, str], TestOutcome | None] = {}  # by package and test
        self._outputs: dict[tuple[str, str], str] = defaultdict(str)
        self._build = "\n".join(line for line in log.split("\n")[1:] if not line.startswith(("{", "module ")))
        self._test_files = cache(self._find_test_files)
        for event in events_in(log):
            key, action = (event.text("Package"), event.text("Test")), event.text("Action")
            if action == "build-output":
                self._build += event.text("Output")
            elif action == "output":
                self._outputs[key] += event.text("Output")
            elif action in ("start", "run"):
                self._outcomes.setdefault(key, None)
            elif action in _ENDINGS and self._outcomes.get(key) != "failed":
                self._outcomes[key] = _ENDINGS[action]

    def report(self) -> RunnerReport:
        unbuilt = set(_UNBUILT.findall("\n".join([self._build, *self._outputs.values()])))
        tests = [self._unbuilt(package) for package in sorted(unbuilt)]
        red = {key for key, outcome in self._outcomes.items() if key[1] and outcome in ("failed", None)}
        parents = {(package, name.rpartition("/")[0]) for package, name in red}
        explained = unbuilt | {package for package, _ in red}
        for (package, name), outcome in self._outcomes.items():
            if name:
                tests.append(self._test(package, name, outcome, has_red_inside=(package, name) in parents))
            elif outcome == "failed" and package not in explained:
                tests.append(self._explained(self._whole(package), self._outputs[package, ""]))
        panicked = any(re.search(r"(?m)^panic: ", output) for output in self._outputs.values())
        return RunnerReport(tests, not panicked and None not in self._outcomes.values())

    def _test(self, package: str, name: str, outcome: TestOutcome | None, has_red_inside: bool) -> TestResult:
        folder, output = self._folder(package), self._outputs[package, name]
        file = self._test_files(folder).get(name.partition("/")[0], folder)
        test = TestResult(
            f"{package}::{name}", name, file, outcome or "failed", selector=name, directory=self._directory
        )
        if outcome in ("passed", "skipped"):
            return test
        if outcome and has_red_inside and not _LOGGED.search(output):  # it failed only because one inside it did
            return replace(test, outcome="passed")
        around = self._outputs[package, name.partition("/")[0]] + self._outputs[package, ""]
        if not outcome and (self._out_of_time or "panic: test timed out" in output + around):
            return replace(test, outcome="hung", output=output)
        if "panic: " in around and "panic: " not in output:  # a subtest's panic is printed after its parent's end
            output += around
        return self._explained(test, output, crashed=not outcome)

    def _explained(self, test: TestResult, output: str, crashed: bool = True) -> TestResult:
        places = _PLACE.findall(output)
        panic = output.partition("panic: ")[2]
        if panic or crashed:
            raised_in = self._tree.first_known(_PLACE.findall(panic))
            return replace(test, failure="error", output=output, raised_in=raised_in)
        raised_in = self._tree.first_known(places, posixpath.dirname(test.file))
        return replace(test, failure="assertion", output=output, raised_in=raised_in)

    def _whole(self, package: str) -> TestResult:
        return TestResult(
            f"{package}::", package, self._folder(package), "failed", whole_file=True, directory=self._directory
        )

    def _unbuilt(self, package: str) -> TestResult:
        own = [
            part
            for part in re.split(r"(?m)^(?=# )", self._build)
            if re.match(rf"# \[?{re.escape(package)}(?:_test)?\b(?!/)", part)
        ]
        output = "".join(own) or self._build
        named = _MISSING.search(output)
        return replace(
            self._whole(package),
            failure="missing_name",
            missing=named[named.lastindex or 0] if named else "",
            raised_in=self._tree.first_known(_PLACE.findall(output), self._directory),
            output=output,
        )

    def _folder(self, package: str) -> str:
        for module, folder in self._modules:
            if f"{package}/".startswith(f"{module}/"):
                return self._tree.relative(folder + package[len(module) :])
        return self._directory

    def _find_test_files(self, folder: str) -> dict[str, str]:
        """The file of each test function in a package."""
        files = [f for f in self._tree.files if f.endswith("_test.go") and (posixpath.dirname(f) or ".") == folder]
        return {
            name: file for file in sorted(files) for name in re.findall(r"(?m)^func (\w++)\(", self._tree.read(file))
        }
