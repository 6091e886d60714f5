"""`cargo test`, heard through inside/shims/cargo. Stable Rust reports only in text."""

import posixpath
import re
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from fixwright.ecosystems.runners.base import CheckedTree, RunnerReport, Traces
from fixwright.values.check_result import TestOutcome, TestResult

NAME = "cargo"
HOOK = "command -v bash >/dev/null && command -v awk >/dev/null && fixwright_shim cargo"

_COLOUR = re.compile(r"\x1b(?:\[[\d;]*+m|\(B)")
_LONG_LINE = re.compile(r"(?m)^(.{1000}).++")
_TARGET = re.compile(r"(?m)^ ++(?:Running (?:unittests )?(\S++) \(.*/(\w+?)-\w++(?:\.exe)?\)|Doc-tests (\S++))$")
_TEST = re.compile(r"(?m)^test (.+?)(?: - should panic| - compile(?: fail)?)? (?:\.\.\. |has been running for)(.*)")
_OUTPUT = re.compile(r"(?ms)^---- ([^\n]+?) stdout ----\n(.*?)(?=^---- |^failures:|\Z)")
_DOCTEST = re.compile(r"(\S++) - (.*?) ?\(line \d++\)")
_PANIC = re.compile(r"panicked at (?:'.*', )?(\S+?\.rs):\d")
_ERROR_PLACE = re.compile(r"(?m)^error.*+\n *+--> (\S+?\.rs):\d")
_MISSING = re.compile(
    r"(?m)^error.*?(?:cannot find [\w ,]+|no [\w ]+? named|no field|unresolved imports?|undeclared [\w ]+)"
    r" `(?:\w++::)*+(\w++)`"
)
_OUTCOMES: dict[str, TestOutcome] = {"ok": "passed", "FAILED": "failed", "ignored": "skipped"}


def read(traces: Traces) -> list[RunnerReport]:
    return [_report(_LONG_LINE.sub(r"\1", _COLOUR.sub("", log)), traces) for log in traces.logs.get(NAME, ())]


def narrowing(tests: Sequence[TestResult], root: str) -> str:
    if any(test.whole_file or " " in test.selector for test in tests):  # a doctest cannot be picked exactly
        return ""
    return " ".join(["--exact", *sorted({test.selector for test in tests})])


def how_to_run(test: TestResult) -> str:
    if test.whole_file:
        return "cargo test --workspace"
    if " " in test.selector:
        return f"cargo test --workspace --doc -- {shlex.quote(test.selector.split()[-1])}"
    return f"cargo test --workspace -- --exact {shlex.quote(test.selector)}"


def _report(log: str, traces: Traces) -> RunnerReport:
    directory = traces.tree.relative(log.partition("\n")[0]) or "."
    build, *rest = _TARGET.split(log)
    if "error: could not compile" in build:
        return RunnerReport([_uncompiled(build, directory, traces.tree)])
    tests: list[TestResult] = []
    complete = traces.ran.code is not None
    for source, binary, documented, text in zip(*(rest[start::4] for start in range(4)), strict=True):
        target = _CargoTarget(traces.tree, directory, source or "", binary or documented)
        tests += target.tests(text, out_of_time=traces.ran.code is None)
        planned = re.search(r"(?m)^running (\d++) test", text)
        complete = complete and (not planned or "\ntest result: " in text)
    return RunnerReport(tests, complete) if rest else RunnerReport(complete=False)


def _uncompiled(output: str, directory: str, tree: CheckedTree) -> TestResult:
    """One target that does not compile keeps all from running."""
    named = _MISSING.search(output)
    return TestResult(
        f"{directory}::",
        "cargo test",
        directory,
        "failed",
        failure="missing_name",
        missing=named[1] if named else "",
        raised_in=_in_workspace(_ERROR_PLACE.findall(output), directory, tree),
        output=output[max(output.find("error"), 0) :],
        whole_file=True,
        directory=directory,
    )


def _in_workspace(paths: Sequence[str], directory: str, tree: CheckedTree) -> str:
    """rustc gives paths from the workspace's root, which is at or above where Cargo ran."""
    return tree.first_known([f"{'../' * up}{path}" for path in paths for up in range(4)], directory)


class _CargoTarget:
    """One test binary, or the doctests of one crate."""

    def __init__(self, tree: CheckedTree, directory: str, source: str, name: str) -> None:
        self._tree, self._directory, self._source, self._name = tree, directory, source, name
        self._roots = sorted(file for file in tree.files if f"/{file}".endswith(f"/{source}"))
        self._roots.sort(key=lambda root: name not in self._manifest(root).replace("-", "_").split('"')[:2])

    def _manifest(self, root: str) -> str:
        return self._tree.read(root.removesuffix(self._source) + "Cargo.toml")

    def tests(self, text: str, out_of_time: bool) -> Iterator[TestResult]:
        outputs = dict(_OUTPUT.findall(text))
        failed = re.findall(r"(?m)^    (\S.*)", text.rpartition("\nfailures:\n")[2]) if "\nfailures:\n" in text else []
        seen: Counter[str] = Counter()
        endings = dict(_TEST.findall(text))
        for name in sorted(endings, key=lambda name: (len(name), name)):  # doctests in the order of their lines
            test = self._identified(name)
            seen[test.id] += 1
            if seen[test.id] > 1:
                test = replace(test, id=f"{test.id} ({seen[test.id]})")
            outcome = "failed" if name in failed else _OUTCOMES.get(re.split(r"\W", endings[name])[0])
            if not outcome and "\ntest result: " in text:  # its own output came in between
                outcome = "passed"
            if outcome == "failed" or not (outcome or out_of_time):
                yield self._explained(test, outputs.get(name, text))
            else:
                yield replace(test, outcome=outcome or "hung")

    def _identified(self, name: str) -> TestResult:
        if doctest := _DOCTEST.fullmatch(name):  # its line moves with every edit
            file, name = (
                _in_workspace([doctest[1]], self._directory, self._tree),
                f"{doctest[1]} - {doctest[2]}".rstrip(" -"),
            )
            name = name if " " in name else f"doctest {name}"
        else:
            file = self._file_of(name)
        key = f"{self._name} {self._source}::{name}"
        return TestResult(key, name, file, "failed", selector=name, directory=self._directory)

    def _file_of(self, name: str) -> str:
        *modules, function = name.split("::")
        candidates = []
        for root in self._roots:
            for depth in range(len(modules), 0, -1):
                stem = posixpath.join(posixpath.dirname(root), *modules[:depth])
                candidates += [f"{stem}.rs", f"{stem}/mod.rs"]
            candidates.append(root)
        files = [file for file in candidates if file in self._tree.files]
        if len(self._roots) > 1:
            files.sort(key=lambda file: f"fn {function}(" not in self._tree.read(file))
        return files[0] if files else ""

    def _explained(self, test: TestResult, output: str) -> TestResult:
        raised_in = _in_workspace(_PANIC.findall(output), self._directory, self._tree)
        test = replace(test, output=output, raised_in=raised_in)
        if "Couldn't compile the test" in output:
            named = _MISSING.search(output)
            return replace(test, failure="missing_name", missing=named[1] if named else "")
        asserted = re.search(r"(?m)^assertion |'assertion failed|did not panic|did not contain expected", output)
        return replace(test, failure="assertion" if asserted else "error")
