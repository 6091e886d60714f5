"""Where work goes, the work itself, and how the run ended."""

from dataclasses import dataclass
from typing import Literal

from fixwright.values.state import Proof, Refresh, Run, State

Result = Literal["opened", "updated", "edited", "unchanged", "skipped", "failed"]


@dataclass(frozen=True)
class Pull:
    number: int
    url: str
    node_id: str
    title: str
    body: str
    base: str
    head: str
    sha: str
    open: bool
    merged: bool
    draft: bool
    fork: bool


@dataclass(frozen=True)
class Place:
    start: str  # the parent of this run's commit
    state: State
    mode: Literal["pull-request", "commit", "none"] = "none"
    tip: str = ""  # what the remote branch holds, if it exists
    state_commit: str = ""  # likewise for the state
    pull: Pull | None = None  # our open pull request
    own: bool = False  # the event happened on our own commits
    merged: bool = False  # `start` is a merge of the base into `tip`, and is not pushed yet
    conflicted: bool = False  # the base has moved, and cannot be merged in
    closed: bool = False  # a person closed our last pull request without merging it
    former_head: str = ""  # our last commit in an earlier round

    @property
    def public(self) -> str:
        """The commit nearest to `start` that others can fetch."""
        return self.tip if self.merged else self.start


@dataclass(frozen=True)
class Claim:
    """The right to spend on a run."""

    place: Place
    usd: float
    day: str = ""  # the day whose budget holds a reservation of `usd`


@dataclass(frozen=True)
class Agenda:
    """The documentation work that the program found."""

    text: str = ""
    done: Refresh | None = None  # the progress if this run finishes
    cut_short: Refresh | None = None


@dataclass(frozen=True)
class Picture:
    media_type: str
    data: bytes


@dataclass(frozen=True)
class Briefing:
    system: str
    text: str
    pictures: tuple[Picture, ...] = ()
    notes: tuple[str, ...] = ()  # for the report


@dataclass(frozen=True)
class Work:
    start: str  # the commit that the model saw; it may hold changes from the checkout
    tree: str
    run: Run
    proof: Proof

    @property
    def draft(self) -> bool:
        return self.run.is_draft(self.proof)


@dataclass(frozen=True)
class Outcome:
    outcome: Result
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
