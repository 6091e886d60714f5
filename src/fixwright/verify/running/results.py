"""Puts together the result of each command from its output, its status and its runners' traces."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from fixwright.ecosystems.languages import is_test
from fixwright.ecosystems.runners import FALLBACK, RUNNERS
from fixwright.values.check_result import CommandResult, TestResult
from fixwright.values.process import Ran
from fixwright.verify.running.outline import Part
from fixwright.verify.running.output import MarkedOutput, shortened
from fixwright.verify.running.traces import Leavings

_TEST_OUTPUT = 4000
_LONGEST_NAME = 200


class Assembly:
    def __init__(self, leavings: Leavings, output: MarkedOutput, ran: Ran, only: Sequence[TestResult]) -> None:
        self._leavings, self._stretches, self._ran, self._only = leavings, output.stretches, ran, only
        self._seen: Counter[str] = Counter()

    def whole(self, script: str) -> tuple[CommandResult, ...]:
        """For a step that ran as one piece."""
        ran = replace(self._ran, output=self._stretches[""].output.finish())
        return self._numbered([self._result(script.strip(), "0", ran)])

    def by_parts(self, parts: Sequence[Part]) -> tuple[CommandResult, ...]:
        if parts[0].label not in self._stretches:  # the shell did not start
            ran = replace(self._ran, output=self._stretches[""].output.finish())
            return self._numbered([CommandResult(parts[0].command.text, ran), *self._results(parts[1:], "")])
        results = list(self._results(parts, ""))
        if self._ran.code != 0 and all(result.ran.code == 0 for result in results if result.reached):
            last = max(index for index, result in enumerate(results) if result.reached or index == 0)
            said = results[last].ran.output + self._stretches[""].output.finish()  # by a trap, as the shell ended
            results[last] = replace(results[last], ran=replace(results[last].ran, code=self._ran.code, output=said))
        return self._numbered(results)

    def _results(self, parts: Sequence[Part], caller: str) -> Iterator[CommandResult]:
        for part in parts:
            script = caller + part.command.text
            if part.left_out or part.label not in self._stretches:
                yield CommandResult(script, Ran(None, self._why_not(part), 0.0), reached=False)
            else:
                yield from self._reached(part, script)

    def _reached(self, part: Part, script: str) -> list[CommandResult]:
        stretch = self._stretches[part.label]
        code = self._leavings.status(part.label)
        seconds = (stretch.ended or stretch.began) - stretch.began
        ran = Ran(self._ran.code if code is None else code, stretch.output.finish(), seconds)
        if not part.script or part.script.parts[0].label not in self._stretches:
            return [self._result(script, part.label, ran)]
        inner = list(self._results(part.script.parts, f"{script} › "))
        if len(inner) == 1:
            inner = [replace(inner[0], script=script)]
        if ran.code != 0 and all(result.ran.code == 0 for result in inner if result.reached):
            inner.append(CommandResult(script, ran))  # the package manager itself failed
        return inner

    def _why_not(self, part: Part) -> str:
        if part.left_out:
            return "Not run: the chosen tests do not need it."
        if self._ran.code is None:
            return "Not run: the time ran out first."
        return "Not run: an earlier command that it depends on failed, or ended the script."

    def _result(self, script: str, label: str, ran: Ran) -> CommandResult:
        traces = self._leavings.of(label, ran)
        reports = [(runner.NAME, report) for runner in RUNNERS for report in runner.read(traces)]
        reports = reports or [(FALLBACK.NAME, report) for report in FALLBACK.read(traces)]
        top = int(label.partition(".")[0])
        tests = [self._finished(test, runner, top) for runner, report in reports for test in report.tests]
        return CommandResult(
            script,
            ran,
            runners=tuple(dict.fromkeys(runner for runner, _ in reports)),
            tests=tuple(test for test in tests if not self._was_filtered(test)),
            complete=all(report.complete for _, report in reports) and not self._leavings.overflowed,
        )

    def _finished(self, test: TestResult, runner: str, top: int) -> TestResult:
        root = self._leavings.tree.root  # differs from tree to tree with `sandbox: off`
        return replace(
            test,
            id=self._unique(f"{top}:{runner}:{test.id.replace(root, '')}"),
            name=test.name[:_LONGEST_NAME],
            runner=runner,
            top_command=top,
            output=shortened(test.output, _TEST_OUTPUT),
            in_test_code=test.outcome == "failed" and (test.raised_in in ("", test.file) or is_test(test.raised_in)),
        )

    def _was_filtered(self, test: TestResult) -> bool:
        """Some runners call a test skipped when a filter passes over it."""
        if not self._only or test.outcome != "skipped":
            return False
        return not any(wanted.id == test.id or wanted.covers(test) for wanted in self._only)

    def _numbered(self, results: Sequence[CommandResult]) -> tuple[CommandResult, ...]:
        return tuple(
            replace(result, id=self._unique(result.script), tests=tuple(replace(t, command=at) for t in result.tests))
            for at, result in enumerate(results)
        )

    def _unique(self, name: str) -> str:
        self._seen[name] += 1
        return name if self._seen[name] == 1 else f"{name} #{self._seen[name]}"
