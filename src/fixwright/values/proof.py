"""What the checks showed of a change. It is stored in the state, so a new field needs a default."""

from dataclasses import dataclass, field
from typing import Literal

from fixwright.values.change import Weakening
from fixwright.values.process import Ran

Verdict = Literal["fixed", "passing", "failing", "suspect", "unverified"]


@dataclass(frozen=True)
class CheckSummary:
    """One command of a check, before and after the change. `None` means that it was not run on that tree."""

    script: str
    before: Ran | None = None
    after: Ran | None = None
    new_tests: bool = False  # `before` ran with the change's tests and without the rest of it
    tests: int = 0  # that ran with the change


@dataclass(frozen=True)
class Exhibit:
    """A test, or a command that stands for itself."""

    name: str
    file: str = ""
    remark: str = ""
    output: str = ""  # of its failure
    by_exit_status: bool = False  # it is a suite of tests whose runner we do not know


@dataclass(frozen=True)
class Exhibits:
    """The first few, and how many there are."""

    some: tuple[Exhibit, ...] = ()
    total: int = 0

    def __bool__(self) -> bool:
        return self.total > 0


@dataclass(frozen=True)
class PackageFindings:
    """What became of a change's dependencies. It is not stored."""

    followed: frozenset[str] = frozenset()  # the manifests whose changes were installed
    problems: tuple[str, ...] = ()  # why the checks ran without the change's dependencies
    new: tuple[str, ...] = ()
    pinned_back: tuple[Weakening, ...] = ()
    mended: tuple[tuple[str, str], ...] = ()  # each lock that an install refused and now takes, with that refusal


@dataclass(frozen=True)
class Proof:
    verdict: Verdict
    reason: str = ""  # why it is unverified
    trials: tuple[CheckSummary, ...] = ()
    weakenings: tuple[Weakening, ...] = ()
    passed_in_ci: str = ""  # the address of the run that settled the verdict
    witnesses: Exhibits = field(default_factory=Exhibits)
    broken: Exhibits = field(default_factory=Exhibits)  # red with the change, and not set aside
    changed: Exhibits = field(default_factory=Exhibits)  # existing tests that do not pass in their old form
    already_failing: Exhibits = field(default_factory=Exhibits)
    cannot_run: Exhibits = field(default_factory=Exhibits)
    blinded: bool = False  # a check that ran at the start cannot judge the change
    new_packages: tuple[str, ...] = ()  # each with its version

    @property
    def calls_for_draft(self) -> bool:
        return self.verdict in ("failing", "suspect") or (self.verdict == "unverified" and self.blinded)
