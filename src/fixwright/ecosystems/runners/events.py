"""The log that our hooks in Python and Node write: one event on each line, in JSON."""

import json
import posixpath
import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from fixwright.ecosystems.runners.base import CheckedTree, RunnerReport, Traces
from fixwright.values.check_result import TestOutcome, TestResult

_LONGEST_FIELD = 33_000
_BY_SEVERITY: tuple[TestOutcome, ...] = ("passed", "skipped", "failed", "hung")


@dataclass(frozen=True)
class Event:
    """Its fields, whatever was written, as the types that they should be."""

    fields: dict[str, Any]

    def text(self, name: str) -> str:
        value = self.fields.get(name)
        return str(value)[:_LONGEST_FIELD].encode(errors="replace").decode() if isinstance(value, str | int) else ""

    def words(self, name: str) -> list[str]:
        values = self.fields.get(name)
        return [Event({name: value}).text(name) for value in values] if isinstance(values, list) else []

    def flag(self, name: str) -> bool:
        return self.fields.get(name) is True


# Gives a failed test its kind of failure, from the event that ended it.
Explain = Callable[[TestResult, Event, CheckedTree], TestResult]


def events_in(log: str) -> Iterator[Event]:
    for line in log.split("\n"):
        with suppress(ValueError, RecursionError):
            if line.startswith("{"):
                yield Event(json.loads(line))


def read_logs(traces: Traces, runner: str, explain: Explain) -> list[RunnerReport]:
    reports = []
    for log in traces.logs.get(runner, ()):
        events = list(events_in(log))
        if any(event.text("event") in ("run", "end") for event in events):
            reports.append(_Replay(traces, events[0], explain).report(events))
    return reports


def narrowing(tests: Sequence[TestResult], root: str) -> str:
    if not all(test.file for test in tests):
        return ""
    return json.dumps([{"file": f"{root}/{test.file}", "selector": test.selector} for test in tests])


def local_path(test: TestResult) -> str:
    """The test's file, from where its runner ran."""
    return posixpath.relpath(f"/{test.file}", f"/{test.directory}")


@dataclass
class _LogEntry:
    start: Event
    end: Event | None = None


def _severity(event: Event | None) -> int:
    outcome = event.text("outcome") if event else ""
    return _BY_SEVERITY.index(outcome) if outcome in _BY_SEVERITY else -1


class _Replay:
    def __init__(self, traces: Traces, header: Event, explain: Explain) -> None:
        self._tree, self._explain = traces.tree, explain
        self._directory = traces.tree.relative(header.text("directory")) or "."
        self._program = shlex.join(self._portable(word) for word in header.words("program"))
        self._out_of_time = traces.ran.code is None or header.flag("limited")
        self._files: dict[tuple[str, str], dict[tuple[str, str], list[_LogEntry]]] = {}

    def report(self, events: Sequence[Event]) -> RunnerReport:
        for event in events:
            self._apply(event)
        tests = []
        for file in self._files.values():
            entries = [entry for runs in file.values() for entry in runs]
            unended = [entry for entry in entries if not entry.end]
            # A file's own start says something only when no test in it was running.
            tests += [self._result(e) for e in entries if e.end or len(unended) == 1 or not e.start.flag("whole")]
        return RunnerReport(tests, any(event.text("event") == "done" and event.flag("complete") for event in events))

    def _apply(self, event: Event) -> None:
        kind = event.text("event")
        file = self._files.setdefault((event.text("file"), event.text("project")), {})
        runs = file.setdefault((event.text("selector"), event.text("serial")), [])
        if kind == "reset":
            file.clear()
        elif kind == "drop":
            del runs[-1:]
        elif kind == "start" or (kind == "end" and not runs):
            runs.append(_LogEntry(event))
        if kind == "end" and _severity(event) > _severity(runs[-1].end):
            runs[-1].end = event

    def _result(self, entry: _LogEntry) -> TestResult:
        event = entry.end or entry.start
        file, selector, project = self._tree.relative(event.text("file")), event.text("selector"), event.text("project")
        test = TestResult(
            id=f"{file}::{selector} [{project}]" if project else f"{file}::{selector}",
            name=selector or file,
            file=file,
            outcome=_BY_SEVERITY[_severity(entry.end)] if entry.end else "hung",
            output=event.text("output"),
            whole_file=event.flag("whole"),
            selector=selector,
            directory=self._directory,
            program=self._program,
        )
        if not entry.end and not self._out_of_time:
            return replace(test, outcome="failed", failure="error", output="The process ended while this was running.")
        return self._explain(test, event, self._tree) if test.outcome == "failed" else test

    def _portable(self, word: str) -> str:
        """A path in the tree holds for any tree."""
        inside = self._tree.relative(word) if word.startswith("/") else ""
        return "./" + posixpath.relpath(f"/{inside}", f"/{self._directory}") if inside else word
