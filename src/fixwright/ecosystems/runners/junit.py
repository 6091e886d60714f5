"""JUnit XML, which Maven and Gradle always write and many other runners can."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from xml.etree import ElementTree

from fixwright.ecosystems.runners.base import CheckedTree, RunnerReport, Traces
from fixwright.values.check_result import TestResult

NAME = "junit"
HOOK = ""

_COPIED_DATA = re.compile(r"/(?:resources|fixtures?|testdata|test-classes)/")
_JVM_SOURCE = re.compile(r"\.(?:java|kt|groovy|scala)$")
_JVM_FRAME = re.compile(r"(?m)^\s++at (?:\S*/)?([\w.$]+)\.[^.(\n]++\(")
_TIME_LIMIT = re.compile(r"TestTimedOutException|TimeoutException: .* timed out after")
_MISSING = re.compile(
    r"NoSuchMethod|NoSuchField|NoClassDefFound|ClassNotFound|ImportError|ModuleNotFound|NameError|ReferenceError"
    r"|AttributeError|NoMethodError|LoadError|is not a function|Cannot find module|Call to undefined"
)
_ERROR = re.compile(r"(?:^|\.)(?!Assertion|\w*Expectation)\w+(?:Exception|Error)$")
_COMPILE_ERROR = re.compile(r"(?m)^(?:\[ERROR\] |e: (?:file://)?| *+)(/.+?\.(?:java|kt)):(?:\[\d|\d++: error|\d++:\d)")
_SYMBOL = re.compile(r"symbol: ++\w++ (\w++)|Unresolved reference:? '?(\w++)")


def read(traces: Traces) -> list[RunnerReport]:
    tests = tests_in(traces, [path for path in traces.reports if not _COPIED_DATA.search(path)])
    return [RunnerReport(tests, traces.ran.code is not None)] if tests else []


def narrowing(tests: Sequence[TestResult], root: str) -> str:
    return ""


def how_to_run(test: TestResult) -> str:
    return ""


def tests_in(traces: Traces, paths: Iterable[str]) -> list[TestResult]:
    classes = _Classes(traces.tree)
    return [_test(case, classes, traces.tree) for path in sorted(paths) for case in _cases(traces.reports[path])]


def uncompiled(traces: Traces) -> list[TestResult]:
    """What the command's output says of Java or Kotlin that does not compile: one result for its module."""
    output = traces.ran.output
    file = traces.tree.first_known(_COMPILE_ERROR.findall(output))
    if not file:
        return []
    named = _SYMBOL.search(output)
    test = TestResult(f"{module(file)}::", file, module(file) or ".", "failed", "missing_name", whole_file=True)
    return [replace(test, missing=named[named.lastindex or 0] if named else "", raised_in=file, output=output)]


def module(file: str) -> str:
    """The folder that holds a source file's `src`."""
    return f"/{file}".rpartition("/src/")[0][1:]


def project(test: TestResult, marks: Sequence[str], tree: CheckedTree) -> str:
    """The outermost folder above a test that holds one of these files."""
    parts = test.file.split("/")
    found = tree.first_known(
        [posixpath.join(*parts[:depth], mark) for depth in range(len(parts) + 1) for mark in marks]
    )
    return posixpath.dirname(found) or "."


def _cases(text: str) -> Iterator[ElementTree.Element]:
    if "<testcase" not in text or "<!ENTITY" in text:
        return
    try:
        root = ElementTree.fromstring(text)
    except (ElementTree.ParseError, ValueError):
        return
    if root.tag in ("testsuites", "testsuite"):
        yield from root.iter("testcase")


class _Classes:
    """Finds the source file of a class."""

    def __init__(self, tree: CheckedTree) -> None:
        self._by_name: dict[str, list[str]] = {}
        for file in sorted(filter(_JVM_SOURCE.search, tree.files)):
            self._by_name.setdefault(posixpath.basename(file).partition(".")[0], []).append(file)

    def file_of(self, name: str) -> str:
        path = "/" + name.partition("$")[0].replace(".", "/")
        files = self._by_name.get(posixpath.basename(path), [])
        return next((file for file in files if _JVM_SOURCE.sub("", f"/{file}").endswith(path)), "")


def _test(case: ElementTree.Element, classes: _Classes, tree: CheckedTree) -> TestResult:
    owner, name = case.get("classname", ""), case.get("name", "")
    file = tree.first_known([case.get("file", ""), owner]) or classes.file_of(owner)
    short = f"{owner.rpartition('.')[2]}.{name}" if _JVM_SOURCE.search(file) else name
    test = TestResult(f"{owner}::{name}", short, file, "passed", selector=f"{owner}#{name}")
    problem = next((child for child in case if child.tag in ("failure", "error")), None)
    if problem is None:
        return test if case.find("skipped") is None else replace(test, outcome="skipped")

    kind, message, trace = problem.get("type", ""), problem.get("message", ""), (problem.text or "").strip()
    summary = f"{kind}: {message or trace[:200]}"
    frames = filter(None, map(classes.file_of, _JVM_FRAME.findall(trace)))
    output = trace if message in trace else f"{message}\n{trace}"
    test = replace(test, outcome="failed", output=output, raised_in=next(frames, ""))
    if _TIME_LIMIT.search(summary):
        return replace(test, outcome="hung")
    if _MISSING.search(summary):
        return replace(test, failure="missing_name")
    is_error = problem.tag == "error" or _ERROR.search(kind)
    return replace(test, failure="error" if is_error else "assertion")
