"""The changes in the user's checkout that a run starts from: `include_changes`, or a terminal's working tree."""

from fixwright.values.change import FileChange
from fixwright.values.errors import Failure
from fixwright.values.plan import Plan
from fixwright.work.guard import Guard
from fixwright.workspace.checkout import Checkout
from fixwright.workspace.paths import matcher
from fixwright.workspace.store import Store


def with_carried_changes(
    plan: Plan, store: Store, checkout: Checkout | None, guard: Guard
) -> tuple[str, tuple[str, ...]]:
    """The commit to edit, and a note on each change that was left out."""
    target, patterns = plan.target, plan.settings.include_changes
    everything = plan.request.source == "terminal" and target.mode == "none"
    if not (everything or patterns):
        return plan.start, ()
    if not checkout:
        raise Failure(
            "`include_changes` needs a checkout. Add `actions/checkout` before the steps that make the changes."
        )
    named = bool if everything else matcher(patterns, "include_changes")
    paths = list(filter(named, checkout.changed_paths()))
    left_out = dict.fromkeys(filter(checkout.oversized, paths), "it is over the limit for one file")
    left_out |= dict.fromkeys(checkout.unencrypted(paths), "its git filter is not set up here")
    committed_too = target.mode != "none" and checkout.descends_from(plan.job.sha)  # by an earlier step
    since = plan.job.sha if committed_too else checkout.head
    changes = store.changes(since, checkout.snapshot(store, [path for path in paths if path not in left_out]), named)
    for change in changes:
        if reason := guard.objection_to_carrying(change, to_publish=not everything):
            left_out[change.path] = reason
    start, conflicts = _on_target([change for change in changes if change.path not in left_out], since, plan, store)
    left_out |= dict.fromkeys(conflicts, "it conflicts with the branch")
    return start, tuple(f"The change to `{path}` was left out: {why}." for path, why in list(left_out.items())[:20])


def _on_target(changes: list[FileChange], since: str, plan: Plan, store: Store) -> tuple[str, list[str]]:
    """A commit with the changes made to `since`, on top of the target; and the paths that had to be left out."""
    if not changes:
        return plan.start, []
    tree = generated = store.tree_with(since, changes)
    state, kept = plan.target.state, []
    if since != plan.start:
        tree, conflicts = store.merge(since, plan.start, generated)
        # What an earlier run carried gives way to what was generated now. A person's lines do not.
        stale = [path for path in conflicts if state.head and path not in state.theirs]
        kept = [path for path in conflicts if path not in stale]
        tree = store.resolved(store.resolved(tree, stale, generated), kept, plan.start)
    return store.commit(tree, [plan.start]), kept
