"""The clients that `cli` builds and the stages share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from fixwright.agent.model import Model
from fixwright.github.api import Api
from fixwright.github.comments import Status
from fixwright.record import Record
from fixwright.values.clock import Clock
from fixwright.values.secrets import Secrets
from fixwright.values.state import State
from fixwright.values.task import Job
from fixwright.values.work import Outcome
from fixwright.workspace.branches import state_ref
from fixwright.workspace.checkout import Checkout
from fixwright.workspace.documents import Documents
from fixwright.workspace.remote import Remote
from fixwright.workspace.store import Store


@dataclass(frozen=True)
class Kit:
    job: Job
    inputs: Mapping[str, Any] = field(repr=False)
    environ: Mapping[str, str] = field(repr=False)  # for the sandbox to choose from
    secrets: Secrets
    clock: Clock
    record: Record
    store: Store
    checkout: Checkout | None
    api: Api  # these three are never used by a terminal run that does not publish
    remote: Remote
    documents: Documents
    status: Status
    model: Callable[[], Model]  # the first call starts loading it, and fails if there is no key
    announce: Callable[[Outcome], None]  # how the run ends if nothing more is heard from it

    @cached_property
    def default_branch(self) -> str:
        return str((self.job.payload.get("repository") or self.api.get(""))["default_branch"])

    def tip(self, branch: str) -> str:
        return self.remote.tip(f"refs/heads/{branch}")

    def stored(self, branch: str) -> State | None:
        """The state of a branch that we have pushed to."""
        state = None if branch == self.default_branch else self.documents.load(state_ref(branch), State)[0]
        return state if state and state.branch == branch else None

    def state_of(self, branch: str) -> State | None:
        """The state of a branch that we made for a pull request; `None` for anybody else's."""
        state = self.stored(branch)
        return state if state and state.base != branch else None
