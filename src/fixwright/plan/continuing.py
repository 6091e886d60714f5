"""Going on with a branch of ours, after whatever people have done to it and to its base."""

import logging
from dataclasses import replace

from fixwright.github import pulls
from fixwright.github.api import Api
from fixwright.values.errors import Failure
from fixwright.values.plan import Target
from fixwright.values.state import State
from fixwright.workspace.remote import Remote
from fixwright.workspace.store import Store

log = logging.getLogger(__name__)


def continued(
    target: Target, base: str, base_tip: str, catch_up: bool, refreshing: bool, api: Api, remote: Remote
) -> Target:
    """`base` is the pull request's now, which a person may have changed."""
    old, retargeted = target.state, base != target.state.base
    target = replace(target, state=replace(old, base=base))
    left_behind = bool(old.origin) and not pulls.contains(api, base_tip, old.origin)
    if left_behind and target.tip == old.head and not (old.shared or old.merged_with) and remote.obtain(old.origin):
        replayed = _on_base_tip(target, base_tip, refreshing, remote.store)
        if not replayed.conflicted:
            log.debug("`%s` lacks the commit that our branch began at, so our change is replayed on it", base)
            return replace(replayed, start=remote.store.commit(replayed.start, [base_tip]), catch_up="replay")
    if left_behind and not retargeted and pulls.contains(api, target.tip, old.origin):
        raise Failure(
            f"`{base}` was rewritten, and `{old.branch}` still holds its old commits. "
            "Rebase that branch, or close its pull request to start again."
        )
    if left_behind or target.tip != old.head:
        target = replace(target, state=_as_people_left_it(target, base_tip, api, remote))
    remote.obtain(target.state.origin)
    if not catch_up or base_tip == target.state.origin:
        return target
    merged = _on_base_tip(target, base_tip, refreshing, remote.store)
    if merged.conflicted:
        return merged
    log.debug("`%s` has moved on, so it is merged into `%s`", base, old.branch)
    return replace(merged, start=remote.store.commit(merged.start, [target.tip, base_tip]), catch_up="merge")


def _as_people_left_it(target: Target, base_tip: str, api: Api, remote: Remote) -> State:
    """Someone has pushed, and may have merged or rebased; or they have chosen another base."""
    state, store = target.state, remote.store
    origin = pulls.merge_base(api, base_tip, target.tip)
    remote.obtain(origin)
    last = state.head if state.head and remote.obtain(state.head) else origin
    theirs = store.differences(last, target.tip).keys() & store.differences(origin, target.tip).keys()
    shared = state.shared or target.tip != state.head
    if state.merged_with and not pulls.contains(api, target.tip, state.merged_with):
        state = replace(state, merged_with="")
    log.debug("People have changed `%s` or its base, and it begins at %s", state.branch, origin)
    return replace(state, origin=origin, shared=shared, theirs=tuple(sorted({*state.theirs, *theirs})))


def _on_base_tip(target: Target, base_tip: str, refreshing: bool, store: Store) -> Target:
    """The target with `start` as the tree of the branch's change on the base's tip, or marked as in conflict."""
    state = target.state
    tree, conflicts = store.merge(state.origin, target.tip, base_tip)
    if conflicts:
        if not refreshing or set(conflicts) & set(state.theirs):
            log.debug("`%s` conflicts with `%s` in %s", state.branch, state.base, ", ".join(conflicts))
            return replace(target, conflicted=True)
        # Only our own text is in the way, and it described code that has changed. The refresh looks at it again.
        tree = store.resolved(tree, conflicts, base_tip)
        state = replace(state, refresh=replace(state.refresh, changed=(*state.refresh.changed, *conflicts)))
    return replace(target, start=tree, state=replace(state, origin=base_tip))
