"""Beginning a new pull request for a problem, and what is remembered of the last one."""

import logging
from dataclasses import replace

from fixwright.text.plain import clip
from fixwright.values.plan import Pull, Target
from fixwright.values.state import State
from fixwright.workspace.branches import fingerprint, variant
from fixwright.workspace.remote import Remote

log = logging.getLogger(__name__)
MOST_DECLINED, MOST_CLOSED = 1000, 5


def afresh(target: Target, base: str, last: Pull | None, ended: Pull | None, remote: Remote) -> Target:
    """`last` is the branch's newest pull request. It is also `ended` if no run has yet seen that it is."""
    old = target.state
    state = old.next_round(base, target.start, last.number if last else 0)
    closed_at = ""
    if ended and not ended.merged:
        log.debug("A person closed pull request %d, so what it proposed counts as declined", ended.number)
        state, closed_at = _with_declined(state, old, remote), old.origin or ended.sha
    elif not ended and old.origin == target.start:
        state = replace(state, attempts=old.attempts, failures=() if old.head else old.failures)
    tip = target.tip
    if tip and not _may_be_replaced(tip, old, last, ended):
        log.debug("`%s` holds a person's commits, so another branch is used", old.branch)
        state, tip = replace(state, branch=variant(old.branch, tip)), ""
    former_head = old.head or (last.sha if last else "")
    return replace(target, state=state, tip=tip, closed_at=closed_at, former_head=former_head)


def _may_be_replaced(tip: str, old: State, last: Pull | None, ended: Pull | None) -> bool:
    """Whether the leftover branch holds nothing of a person's that has not been merged."""
    if tip == old.head and not old.shared:
        return True
    if not last or tip != last.sha:
        return False
    return last.merged or not (ended or old.head)


def _with_declined(state: State, old: State, remote: Remote) -> State:
    """What a person closed is not proposed again."""
    changes = []
    if old.head and remote.obtain(old.origin) and remote.obtain(old.head):
        changes = remote.store.changes(old.origin, old.head)
    pending = old.refresh.pending
    changed = tuple(path for path in old.refresh.changed if path not in pending)
    proposed = [clip(f"{run.subject}\n{run.summary}", 600) for run in old.runs[:1]]
    return replace(
        state,
        declined=(*old.declined, *old.failures, *map(fingerprint, changes))[-MOST_DECLINED:],
        closed=(*old.closed, *proposed)[-MOST_CLOSED:],
        refresh=replace(old.refresh, seen=(*old.refresh.seen, *pending), changed=changed, pending=()),
    )
