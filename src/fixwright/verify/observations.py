"""One run of a check as things that passed or failed: each test, and each command that its tests do not explain."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Literal

from fixwright.values.check_result import CheckResult, CommandResult, TestResult

Status = Literal["passed", "failed", "hung", "skipped"]


@dataclass(frozen=True)
class Observation:
    key: str  # the same for the same test or command on another tree
    name: str
    status: Status
    output: str
    command: CommandResult = field(compare=False, repr=False)  # itself, or the one that ran the test
    test: TestResult | None = None  # None for a command
    remark: str = ""  # for the report

    @property
    def red(self) -> bool:
        return self.status in ("failed", "hung")

    @property
    def passed(self) -> bool:
        return self.status == "passed"

    @property
    def file(self) -> str:
        return self.test.file if self.test else ""

    @property
    def is_whole_file(self) -> bool:
        return self.test is not None and self.test.whole_file

    @property
    def family(self) -> str:
        """What all the cases of a test with parameters share."""
        return self.key.partition("[")[0]

    @property
    def neighbourhood(self) -> str:
        """Its file, or where the runner names none, its module or class."""
        return self.file or re.sub(r"(?:::|[.#])[^:.#]*$", "", self.key)


class ObservedRun:
    def __init__(self, result: CheckResult) -> None:
        self.result = result
        self.commands = [_of_command(command) for command in result.commands]
        self.tests = [_of_test(test, command) for command in result.commands for test in command.tests]
        self._by_key = {each.key: each for each in (*self.commands, *self.tests)}
        self._unloaded = [each for each in self.tests if each.is_whole_file]
        self._by_file: dict[str, list[Observation]] = defaultdict(list)
        self._by_family: dict[tuple[str, str], list[Observation]] = defaultdict(list)
        for each in self.tests:
            self._by_file[each.file].append(each)
            self._by_family[each.file, each.family].append(each)

    @property
    def red(self) -> list[Observation]:
        return [each for each in self._by_key.values() if each.red]

    @property
    def code(self) -> int | None:
        return self.result.ran.code

    @property
    def cut_short(self) -> bool:
        return self.code is None

    @property
    def seconds(self) -> float:
        return self.result.ran.seconds

    def command(self, name: str) -> CommandResult | None:
        """By its id. Trees may have different commands, since a package's scripts are among them."""
        return next((command for command in self.result.commands if command.id == name), None)

    def in_file(self, file: str) -> list[Observation]:
        return self._by_file.get(file, [])

    def cases_of(self, test: Observation) -> list[Observation]:
        return self._by_family.get((test.file, test.family), [])

    def find(self, other: Observation) -> Observation | None:
        """What became of something that another run saw. A file that did not load stands for its tests."""
        if other.key in self._by_key:
            return self._by_key[other.key]
        if not other.test:
            return None
        if not other.is_whole_file:
            return next((each for each in self._unloaded if each.test and each.test.covers(other.test)), None)
        inside = [each for each in self.tests if each.test and other.test.covers(each.test)]
        ran = [each for each in inside if each.status != "skipped"]
        return next((each for each in ran if each.red), ran[0] if ran else None)

    def passes(self, other: Observation) -> bool:
        found = self.find(other)
        return found is not None and found.passed

    def fails(self, other: Observation) -> bool:
        found = self.find(other)
        return found is not None and found.red


def _of_test(test: TestResult, command: CommandResult) -> Observation:
    return Observation(test.id, test.name, test.outcome, test.output, command, test)


def _of_command(command: CommandResult) -> Observation:
    status: Status = "failed"
    if not command.reached or any(test.red for test in command.tests):
        status = "skipped"  # it says nothing of its own
    elif command.ran.code == 0:
        status = "passed"
    elif command.ran.code is None:
        status = "hung"
    return Observation(f"command {command.id}", command.script.strip(), status, command.ran.output, command)
