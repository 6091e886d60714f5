"""What the work came to, and how the run ended."""

from dataclasses import dataclass
from typing import Literal

from fixwright.values.plan import Target
from fixwright.values.proof import Proof
from fixwright.values.state import Refresh, Run

OutcomeKind = Literal["opened", "updated", "suggested", "edited", "unchanged", "skipped", "failed"]


@dataclass(frozen=True)
class Result:
    """All that publishing needs."""

    target: Target  # what `tree` was built on
    start: str  # the commit that the model saw; it may hold changes from the checkout
    tree: str
    changed: bool
    run: Run
    proof: Proof
    refresh: Refresh | None = None  # how far the docs refresh has now got
    failure_ids: tuple[str, ...] = ()
    is_answer: bool = False  # to a question, which leaves any pull request of ours as it is
    on_merge: bool = False  # `tree` holds the plan's merge too, which is pushed under our commit

    @property
    def draft(self) -> bool:
        return self.run.is_draft(self.proof)

    @property
    def finished(self) -> bool:
        return self.run.stop == "finished"


@dataclass(frozen=True)
class Moved:
    """A result cannot go where it was planned to."""

    target: Target
    reason: str
    as_pull_request: bool = False  # it must not go straight onto a person's branch
    catch_up: bool = False  # it must sit on the base's present tip


@dataclass(frozen=True)
class Outcome:
    outcome: OutcomeKind
    reason: str = ""
    stop: str = ""
    verdict: str = ""
    pr_number: int | None = None
    pr_url: str = ""
    branch: str = ""
    commit: str = ""
    cost_usd: float = 0
    turns: int = 0
    title: str = ""
    summary: str = ""  # plain text, for a terminal
    report: str = ""  # Markdown, for the job summary
    reply: str = ""  # Markdown, for whoever gave the command
