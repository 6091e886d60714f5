"""What happened, and what we are asked to do about it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from fixwright.values.failure import CiFailure

Json = Mapping[str, Any]
FAILED = ("failure", "timed_out", "error")  # the conclusions of a run, a check or a status that is red
TESTS_THE_BRANCH = ("push", "pull_request")  # on other events, a run may check out something else


@dataclass(frozen=True)
class Job:
    """Where this run takes place. In a terminal there is no event, and a repository only when publishing."""

    workspace: Path
    repository: str = ""  # owner/name
    server_url: str = ""
    api_url: str = ""
    event: str = ""
    payload: Json = field(default_factory=dict)
    actor: str = ""
    sha: str = ""
    ref: str = ""
    workflow_path: str = ""
    workflow_commit: str = ""
    run_url: str = ""
    default_token: bool = False
    app_token: bool = False  # the job's own or another App's: GitHub signs commits only for those

    @property
    def url(self) -> str:
        return f"{self.server_url}/{self.repository}"


@dataclass(frozen=True)
class Thread:
    """An issue or a pull request, as the event's payload has it."""

    number: int
    title: str
    body: str
    author: str
    is_pull: bool
    comments: int | None  # how many there were at the event, if the payload says
    until: str = ""  # when the command was given; later text is not shown
    command: str = ""  # the API path of what holds the command
    command_text: str = ""
    reply_to: int | None = None  # the first comment of a review thread
    review: int | None = None


@dataclass(frozen=True)
class Fork:
    """The branch of a pull request from another repository."""

    number: int
    repository: str  # owner/name; blank if it has been deleted
    branch: str
    commit: str  # its tip when the command was given
    takes_edits: bool  # its author allows edits by maintainers
    left_at: str = ""  # where it left its base


@dataclass(frozen=True)
class Request:
    """What an event asks for."""

    source: Literal["command", "step", "failure", "success", "terminal"]
    base: str = ""  # the branch to work from; the default branch if blank
    commit: str = ""  # the commit to work from; the tip of `base` if blank
    task: str = ""  # a comment's own task; until the config file is read, its first word
    instructions: str = ""
    words: str = ""  # the instructions with that word left in
    plain: bool = False  # the comment names no task, so it may be a question
    requester: Json | None = None  # the account that must have write access
    thread: Thread | None = None
    directly: bool = False  # `--commit`
    their_pull: int | None = None  # the person's open pull request whose branch `base` is
    pull_base: str = ""  # where the open pull request that the event is on is to be merged
    fork: Fork | None = None  # what is worked on; `base` is then the base of its pull request
    failures: tuple[CiFailure, ...] = ()
    failure_ids: tuple[str, ...] = ()  # by which a later job knows the same failure

    @property
    def commanded_on(self) -> Thread | None:
        """The issue or pull request where a person gave the command."""
        return self.thread if self.source == "command" else None

    @property
    def is_command_on_pull(self) -> bool:
        return self.commanded_on is not None and self.commanded_on.is_pull

    @property
    def is_command_on_issue(self) -> bool:
        return self.commanded_on is not None and not self.commanded_on.is_pull
