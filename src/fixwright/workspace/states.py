"""What we keep on GitHub between jobs: versioned JSON, each the only file of a commit under `refs/fixwright/state/`."""

import json
from typing import TypeVar

from fixwright.values.change import FileChange
from fixwright.values.errors import Failure
from fixwright.values.state import Spend, State
from fixwright.workspace.branches import SPEND_REF, STATES, state_ref
from fixwright.workspace.remote import Remote

FORMAT, FILE = 1, "state.json"
Stored = TypeVar("Stored", State, Spend)


def load(remote: Remote, ref: str, kind: type[Stored]) -> tuple[Stored | None, str]:
    """What the ref holds, and the commit to hold the lease on."""
    commit = remote.tip(ref)
    if not commit:
        return None, ""
    return decode(remote.store.read(commit, FILE) or b"", kind, ref), commit


def of_branch(remote: Remote, branch: str) -> State | None:
    """The state of a branch that we have pushed to."""
    state, _ = load(remote, state_ref(branch), State)
    return state if state and state.branch == branch else None


def of_our_branch(remote: Remote, branch: str) -> State | None:
    """The state of a branch that we made for a pull request; `None` for anybody else's."""
    state = of_branch(remote, branch)
    return state if state and state.base != branch else None


def every_state(remote: Remote) -> list[tuple[State, str]]:
    """Each with the time of its last change."""
    tips = {ref: tip for ref, tip in remote.tips(STATES).items() if ref != SPEND_REF}
    blobs = remote.store.blobs([f"{commit}:{FILE}" for commit, _ in tips.values()])
    return [(decode(blob or b"", State, ref), tips[ref][1]) for ref, blob in zip(tips, blobs, strict=True)]


def as_commit(remote: Remote, value: State | Spend) -> str:
    from fixwright.record.formats import to_json

    text = remote.secrets.redact(to_json(value, format=FORMAT))
    tree = remote.store.tree_with(None, [FileChange(FILE, None, text.encode())])
    return remote.store.commit(tree, [], "State")


def save(remote: Remote, state: State, lease: str) -> bool:
    """False if another job has saved it since `lease`."""
    return remote.push({state_ref(state.branch): (lease, as_commit(remote, state))})


def decode(data: bytes, kind: type[Stored], ref: str) -> Stored:
    from fixwright.record.formats import from_json

    try:
        if json.loads(data)["format"] > FORMAT:
            raise Failure(f"{ref} was written by a newer Fixwright. Upgrade this workflow to that release.")
        return from_json(kind, data)
    except (ValueError, LookupError, TypeError):
        raise Failure(f"{ref} is damaged. Delete it with `git push origin :{ref}`; the branch is kept.") from None
