"""What is remembered about a problem between jobs. Changing a field here changes a stored format."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from fixwright.values.failure import CiFailure
from fixwright.values.process import Step
from fixwright.values.proof import Proof

Stop = Literal["finished", "max_turns", "max_cost", "timeout", "stuck", "refusal", "context", "error", "cancelled"]


@dataclass(frozen=True)
class Command:
    name: str
    target: str
    result: str
    ok: bool = True
    output: str = ""


@dataclass(frozen=True)
class Usage:
    turns: int = 0
    input_tokens: int = 0  # cached ones included
    cached_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float = 0


@dataclass(frozen=True)
class Run:
    subject: str
    summary: str
    stop: Stop
    cause: str  # of an early stop
    model: str
    usage: Usage
    seconds: float
    url: str
    commands: tuple[Command, ...]
    notes: tuple[str, ...] = ()
    request: str = ""  # the commenter's words and the prompt, for the run that goes on from this one
    template: str = ""  # the repository's pull request template, filled in, for the run that opens one

    def is_draft(self, proof: Proof) -> bool:
        return self.stop != "finished" or proof.calls_for_draft


@dataclass(frozen=True)
class Refresh:
    """How far the docs refresh has got."""

    commit: str = ""  # of the base branch, at the last finished refresh
    changed: tuple[str, ...] = ()  # files that changed before that commit and still wait
    backlog: bool = False
    seen: tuple[str, ...] = ()  # findings that are never offered again
    pending: tuple[str, ...] = ()  # findings offered to a run that was cut short
    scope: str = ""  # a digest of the settings that said what to look at


@dataclass(frozen=True)
class RedStep:
    """A step that failed in CI, as a later run of its workflow names it. All is blank for another CI system."""

    workflow: str
    job: str
    step: str
    merged_with: str = ""


@dataclass(frozen=True)
class LedgerEntry:
    """What `fixwright stats` counts of one run."""

    at: str  # in UTC, as ISO 8601; blank for a run from before the ledger
    trigger: str
    verdict: str  # or "no change", or "unknown"
    usd: float
    url: str = ""


def trigger_of_branch(branch: str) -> str:
    """For a run from before the ledger, which says only where it went."""
    kind = branch.removeprefix("fixwright/").partition("-")[0]
    return {"issue": "command", "pr": "command", "ci": "failure"}.get(kind, "step")


@dataclass(frozen=True)
class State:
    branch: str
    base: str
    origin: str  # the last commit before any of ours
    head: str = ""  # the last commit that we pushed
    issue: int | None = None
    after_pull: int = 0  # pull requests up to this number belong to earlier rounds
    drafted: bool = False  # the pull request is a draft of our making
    shared: bool = False  # someone else has pushed to the branch
    theirs: tuple[str, ...] = ()  # the files that they changed
    kind: str = ""  # the task of the first run
    verify: str = ""  # these two hold for a later run that has none of its own
    verify_setup: str = ""
    runs: tuple[Run, ...] = ()
    proof: Proof | None = None
    checks: tuple[Step, ...] = ()  # taken from failed steps; they hold for later runs too
    setup: tuple[Step, ...] = ()
    unchecked: tuple[str, ...] = ()  # why a failed step is not among the checks
    links: tuple[tuple[str, str], ...] = ()  # the failed runs, by name and address
    red_steps: tuple[RedStep, ...] = ()  # what has to pass in CI for that to settle the verdict
    history: int = 1  # as in `Checks`
    merged_with: str = ""  # a commit that we merged into the branch, from the base of the person's pull request
    attempts: int = 0
    handed_over: bool = False
    failures: tuple[str, ...] = ()
    declined: tuple[str, ...] = ()  # failures whose fix a person closed, and the changes that they closed
    closed: tuple[str, ...] = ()  # what those pull requests proposed, in words
    refresh: Refresh = field(default_factory=Refresh)
    ledger: tuple[LedgerEntry, ...] = ()  # the runs of every round, with those that changed nothing

    @property
    def whole_ledger(self) -> tuple[LedgerEntry, ...]:
        """A state from before the ledger has the runs of one round, and the last one's verdict."""
        if self.ledger or not self.runs:
            return self.ledger
        trigger = trigger_of_branch(self.branch)
        entries = [LedgerEntry("", trigger, "unknown", run.usage.cost_usd, run.url) for run in self.runs]
        return (*entries[:-1], replace(entries[-1], verdict=self.proof.verdict if self.proof else "unknown"))

    def next_round(self, base: str, origin: str, after_pull: int = 0) -> "State":
        """With only what outlasts a pull request."""
        state = State(self.branch, base, origin, issue=self.issue, after_pull=after_pull, ledger=self.whole_ledger)
        return replace(state, declined=self.declined, closed=self.closed, refresh=self.refresh)

    def with_ci_failures(self, failures: Sequence[CiFailure], has_verify: bool) -> "State":
        """`verify` stands in for another CI system's check, whose command is unknown, but never for a workflow step."""
        checks, setup, unchecked, links = list(self.checks), list(self.setup), list(self.unchecked), list(self.links)
        red_steps = list(self.red_steps)
        for failure in failures:
            red_steps += [
                RedStep(failure.workflow, job, failure.step, failure.merged_with) for job in failure.jobs or [""]
            ]
            setup += failure.setup
            links.append((failure.name, failure.url))
            if failure.check:
                checks.append(failure.check)
            elif not (failure.external and has_verify):
                unchecked.append(failure.obstacle)
        return replace(
            self,
            checks=_distinct(checks),
            setup=_distinct(setup),
            unchecked=tuple(dict.fromkeys(unchecked)),
            links=tuple(dict.fromkeys(links))[-10:],
            red_steps=tuple(dict.fromkeys(red_steps)),
            history=deepest(self.history, *(failure.history for failure in failures)),
        )


def deepest(*depths: int) -> int:
    """Of history, where 0 is all of it."""
    return max(depths) if all(depths) else 0


def _distinct(steps: Sequence[Step]) -> tuple[Step, ...]:
    """The newest of each."""
    return tuple({step.identity: step for step in steps}.values())


@dataclass(frozen=True)
class Spend:
    """What runs that a failure started have spent or reserved on one UTC day."""

    day: str
    usd: float = 0
