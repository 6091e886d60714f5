"""Every decision that is made before work starts."""

from dataclasses import dataclass, field, replace
from typing import Literal

from fixwright.values.checks import Checks
from fixwright.values.push_rules import PushRules
from fixwright.values.request import Job, Request
from fixwright.values.settings import Settings
from fixwright.values.state import State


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
    head_repository: str = ""
    pushed_at: str = ""  # to any branch of that repository
    takes_edits: bool = False


@dataclass(frozen=True)
class Target:
    """Where a run starts, and where its commit goes."""

    start: str  # the parent of this run's commit
    state: State
    mode: Literal["pull-request", "commit", "fork", "none"] = "none"
    tip: str = ""  # what the remote branch holds, if it exists
    state_commit: str = ""  # likewise for the state
    pull: Pull | None = None  # our open pull request
    own: bool = False  # the event happened on our own commits
    # `start` is not pushed yet: it merges the base into `tip`, or replays our change on a base that was rewritten.
    catch_up: Literal["", "merge", "replay"] = ""
    conflicted: bool = False  # the base has moved, and cannot be merged in
    closed_at: str = ""  # where our last pull request started, if a person closed it without merging it
    former_head: str = ""  # our last commit in an earlier round

    @property
    def public(self) -> str:
        """The commit nearest to `start` that others can fetch."""
        if self.catch_up == "merge":
            return self.tip
        return self.state.origin if self.catch_up == "replay" else self.start


@dataclass(frozen=True)
class BaseMerge:
    """A person's red pull request merged with its base, which is what CI tested and where the work is done."""

    base: str  # the branch
    commit: str  # of that branch
    fork: str  # where the pull request left it
    origin: str  # the state's, with `commit` merged in
    start: str  # the target's, likewise; the same commit if our branch holds the merge already


@dataclass(frozen=True)
class Conflict:
    path: str
    message: str  # git's own


@dataclass(frozen=True)
class AskedMerge(BaseMerge):
    """A merge that is itself the task. `start` is git's own, with its markers, and is never pushed."""

    head: str  # what `commit` is merged into
    conflicts: tuple[Conflict, ...]
    branch_side: str  # `start` with only the pull request's lines where there are markers
    base_side: str  # likewise with the base's


@dataclass(frozen=True)
class Plan:
    """It holds no credential, and a secret in a script is written as the workflow wrote it."""

    job: Job
    request: Request
    settings: Settings
    target: Target
    default_branch: str = ""
    trusted_commit: str = ""  # whose instructions for agents are obeyed; blank in a terminal, for the working tree
    checks: Checks = field(default_factory=Checks)
    push_rules: PushRules = field(default_factory=PushRules)
    their_origin: str = ""  # where the person's pull request whose CI is being mended left its base
    refused_changes: tuple[str, ...] = ()  # fingerprints of changes that a person closed
    red_pull: Pull | None = None  # the pull request of `their_origin`
    may_merge: bool = True  # no ruleset forbids merge commits
    merge: BaseMerge | None = None  # with one, `their_origin` is its `commit`, unless it is the task
    setup_commit: str = ""  # where `setup` runs, if not on `origin`

    @property
    def asked(self) -> str:
        """What people wrote about the work: the command, the workflow's prompt, and the issue."""
        thread = self.request.thread
        issue = [thread.title, thread.body] if thread else []
        return "\n".join([self.request.instructions, self.settings.prompt, *issue])

    @property
    def asked_merge(self) -> AskedMerge | None:
        return self.merge if isinstance(self.merge, AskedMerge) else None

    @property
    def start(self) -> str:
        """The commit that is edited, but for changes from the checkout."""
        return self.merge.start if self.merge else self.target.start

    @property
    def origin(self) -> str:
        """The same without any of our changes."""
        return self.merge.origin if self.merge else self.target.state.origin

    def as_reported(self, state: State) -> State:
        """What we merged into the branch from the base of a person's pull request is not our change."""
        if self.merge and self.merge.commit == state.merged_with:
            return replace(state, origin=self.merge.origin)
        return state


@dataclass(frozen=True)
class PassedInCi:
    """CI has settled the verdict of our pull request. The plan's state has the new one."""

    plan: Plan


@dataclass(frozen=True)
class Skip:
    """Why nothing is paid for."""

    reason: str
    reply: str = ""  # Markdown for whoever gave the command, if the reason is not enough
    plan: Plan | None = None  # as far as it got, once the target is known
    hand_over: bool = False  # the attempts are used up, and a person has to be told
    unfixed: bool = False  # a failure stays as it is, and its pull request is told why
    flaky: bool = False  # it passes here, so CI is run again
