"""What the checks showed of a change. It is stored in the state, so a new field needs a default."""

from dataclasses import dataclass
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


@dataclass(frozen=True)
class Proof:
    verdict: Verdict
    reason: str = ""  # why it is unverified
    trials: tuple[CheckSummary, ...] = ()
    weakenings: tuple[Weakening, ...] = ()
    passed_in_ci: str = ""  # the address of the run that settled the verdict

    @property
    def calls_for_draft(self) -> bool:
        return self.verdict in ("failing", "suspect")
