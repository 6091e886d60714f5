"""What a check did: each of its commands, and each test that a known runner ran."""

from dataclasses import dataclass
from typing import Literal

from fixwright.values.process import Ran

TestOutcome = Literal["passed", "failed", "skipped", "hung"]
FailureKind = Literal["assertion", "error", "missing_name"]


@dataclass(frozen=True)
class TestResult:
    __test__ = False  # pytest would take it for a class of tests

    id: str  # unique in the check, and the same for the same test on another tree
    name: str  # short, for people
    file: str  # from the repository's root; empty where it cannot be known
    outcome: TestOutcome  # an expected failure is "skipped"; "hung" had started and not ended when its time ran out
    failure: FailureKind | None = None  # set when the outcome is "failed"
    missing: str = ""  # for "missing_name": the name, where it can be told
    in_test_code: bool = False  # the error was raised in a test's file, not in the code under test
    raised_in: str = ""  # the repository's file that was running innermost when it was raised, where known
    output: str = ""  # this test's own failure text, bounded
    whole_file: bool = False  # stands for a file, or a package's folder, that did not load or compile, or hung
    runner: str = ""
    selector: str = ""  # what the runner calls this test
    directory: str = "."  # where the runner ran, from the repository's root
    program: str = ""  # the shell words that start the runner, where they were seen
    command: int = 0  # its place in `CheckResult.commands`
    top_command: int = 0  # the same, counting a package's script such as `npm test` as one command

    @property
    def red(self) -> bool:
        return self.outcome in ("failed", "hung")

    def covers(self, other: "TestResult") -> bool:
        """Whether this stands for the file or package that holds the other test."""
        inside = self.file == "." or f"{other.file}/".startswith(f"{self.file}/")
        return self.whole_file and inside and (self.runner, self.top_command) == (other.runner, other.top_command)


@dataclass(frozen=True)
class CommandResult:
    script: str  # one command of the check
    ran: Ran  # its own exit status, output and time
    runners: tuple[str, ...] = ()  # the known runners that really ran, even if they found no tests
    tests: tuple[TestResult, ...] = ()
    complete: bool = True  # false if a runner stopped early, so that tests may be absent
    reached: bool = True  # false if it never started; `ran.code` is then None, and `ran.output` says why
    id: str = ""  # unique in the check, and the same for the same command on another tree


@dataclass(frozen=True)
class CheckResult:
    commands: tuple[CommandResult, ...]  # match them by `id`: the parts of `npm test` come from the tree's package.json
    ran: Ran  # the status is that of the first command that failed, or None if the time ran out
    stale: str = ""  # why the check may have run a copy of the code and not the tree's; empty if it ran the tree's
    rebuild: Ran | None = None  # how setup's builds ended when they were run again on this tree, if there are any

    @property
    def tests(self) -> tuple[TestResult, ...]:
        return tuple(test for command in self.commands for test in command.tests)
