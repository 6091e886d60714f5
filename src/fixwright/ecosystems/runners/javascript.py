"""Jest, Vitest, Mocha and Node's own runner, each heard through its file in inside/node."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from urllib.parse import unquote

from fixwright.ecosystems.runners import events
from fixwright.ecosystems.runners.base import CheckedTree, RunnerReport, Traces
from fixwright.ecosystems.runners.events import Event
from fixwright.values.check_result import TestResult

_MISSING = re.compile(
    r"([\w$]++)\)? is not (?:a function|a constructor|defined)"
    r"|(?:Cannot find (?:module|package)|export named|Named export|Failed to (?:load url|resolve import)"
    r"|has no exported member(?: named)?) ['\"]?([^'\"\s]++)"
    r"|Property [`']([\w$]++)[`'] does not exist|Cannot spy (?:on )?the `?([\w$]++)|Package subpath '([^']++)'"
    r"|\bTS\d{4}:|Transform failed|Class extends value undefined|'instanceof' is not an object"
    r"|expected 'undefined' to (?:be|equal) 'function'|expected undefined to be a function"
    r"|Expected: \"function\"\s++Received: \"undefined\"|\+ 'undefined'\s++- 'function'|'undefined' !?==?=? 'function'"
)
_OF_UNDEFINED = re.compile(r"Cannot read properties of undefined \(reading '([^']++)'\)")
_TIME_LIMIT = re.compile(r"Exceeded timeout of \d|(?:Test|Hook) timed out in \d|^Timeout of \d++ms exceeded")
_ASSERTION = re.compile(r"Assertion|ERR_ASSERTION|^(?:Error: )?(?:expect[(.]|assert[(.]|Snapshot )")
_FRAME = re.compile(r"(?m)(?:^(?:- |\s++at (?:async )?)?|\()(?:file://)?([^\n():]{1,1000}?\.[cm]?[jt]sx?)(?=[:?]|$)")
_COLOUR = re.compile(r"\x1b\[[\d;]*+m")


@dataclass(frozen=True)
class JavaScriptRunner:
    NAME: str
    command: str  # that runs one test: `{file}` holds it, and `{name}` picks it
    name_option: str
    picks_subtests: bool = True
    HOOK: str = '. "$FIXWRIGHT_HOOKS/node.sh"; fixwright_shim node'

    def read(self, traces: Traces) -> list[RunnerReport]:
        return events.read_logs(traces, self.NAME, _explain)

    def narrowing(self, tests: Sequence[TestResult], root: str) -> str:
        return events.narrowing(tests, root)

    def how_to_run(self, test: TestResult) -> str:
        name = _picking(self.name_option, test) if self.picks_subtests or " > " not in test.selector else ""
        return self.command.format(program=test.program, file=shlex.quote(events.local_path(test)), name=name)


RUNNERS = (
    # Node 20 runs a subtest only if its parents match too.
    JavaScriptRunner("node", "{program} --test{name} {file}", "--test-name-pattern", picks_subtests=False),
    JavaScriptRunner("jest", "npx --no -- jest --runTestsByPath {file}{name}", "--testNamePattern"),
    JavaScriptRunner("vitest", "npx --no -- vitest run {file}{name}", "--testNamePattern"),
    JavaScriptRunner("mocha", "npx --no -- mocha {file}{name}", "--grep"),
)


def _explain(test: TestResult, event: Event, tree: CheckedTree) -> TestResult:
    message, output = _COLOUR.sub("", event.text("message")[:2000]), _COLOUR.sub("", test.output)
    types = event.words("types")
    frames = [unquote(path) for path in _FRAME.findall(output)]
    test = replace(test, output=output, raised_in=tree.first_known(frames, test.directory))
    if _TIME_LIMIT.search(message):
        return replace(test, outcome="hung")
    missing = _MISSING.search(message)
    if not missing and test.raised_in == test.file:  # as in `shop.RATES.high`, where RATES is new
        missing = _OF_UNDEFINED.search(message)
    if missing:
        return replace(test, failure="missing_name", missing=missing[missing.lastindex] if missing.lastindex else "")
    if test.whole_file and "SyntaxError" in f"{types} {output}":
        return replace(test, failure="missing_name")
    return replace(test, failure="assertion" if any(map(_ASSERTION.search, [*types, message])) else "error")


def _picking(option: str, test: TestResult) -> str:
    """The words that pick a test by the end of its full name."""
    if not test.selector:
        return ""
    title = re.sub(r"[\\^$.*+?()\[\]{}|/]", r"\\\g<0>", test.selector.rpartition(" > ")[2])
    return f" {option}={shlex.quote(f'{title}$')}"
