"""The changes in the user's checkout that a run starts from: `include_changes`, or a terminal's working tree."""

from fixwright.kit import Kit
from fixwright.settings.declaration import Settings
from fixwright.values.errors import Failure
from fixwright.values.task import Task
from fixwright.values.work import Place
from fixwright.work.guard import Guard
from fixwright.workspace.paths import matcher


def with_carried_changes(
    task: Task, place: Place, settings: Settings, kit: Kit, guard: Guard
) -> tuple[str, tuple[str, ...]]:
    """The commit to edit, and a note on each change that was left out."""
    store, checkout = kit.store, kit.checkout
    everything = task.source == "terminal" and place.mode == "none"
    if not (everything or settings.include_changes):
        return place.start, ()
    if not checkout:
        raise Failure(
            "`include_changes` needs a checkout. Add `actions/checkout` before the steps that make the changes."
        )
    named = bool if everything else matcher(settings.include_changes, "include_changes")
    paths = list(filter(named, checkout.changed_paths()))
    left_out = dict.fromkeys(filter(checkout.oversized, paths), "it is over the limit for one file")
    committed_too = place.mode != "none" and checkout.descends_from(kit.job.sha)  # by an earlier step
    since = kit.job.sha if committed_too else checkout.head
    changes = store.changes(since, checkout.snapshot(store, [path for path in paths if path not in left_out]), named)
    for change in changes:
        if guard.holds_secret(change) or (not everything and guard.paths.protects(change.path)):
            left_out[change.path] = "it is protected, or holds a credential"
    start = place.start
    if carried := [change for change in changes if change.path not in left_out]:
        tree = own = store.tree_with(since, carried)
        if since != place.start:
            tree, conflicts = store.merge(since, place.start, own)
            # What an earlier run carried gives way to what was generated now. A person's lines do not.
            stale = [path for path in conflicts if place.state.head and path not in place.state.theirs]
            kept = [path for path in conflicts if path not in stale]
            tree = store.resolved(store.resolved(tree, stale, own), kept, place.start)
            left_out |= dict.fromkeys(kept, "it conflicts with the branch")
        start = store.commit(tree, [place.start])
    return start, tuple(f"The change to `{path}` was left out: {why}." for path, why in list(left_out.items())[:20])
