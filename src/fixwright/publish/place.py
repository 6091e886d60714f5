"""Finding where a run starts and where its commit goes, from what GitHub holds now."""

from dataclasses import replace

from fixwright.github import pulls
from fixwright.kit import Kit
from fixwright.settings.declaration import Settings
from fixwright.values.errors import Failure
from fixwright.values.state import State
from fixwright.values.task import Task
from fixwright.values.work import Place, Pull
from fixwright.workspace.branches import PREFIX, branch_for, state_ref, variant


def locate(task: Task, settings: Settings, kit: Kit) -> Place:
    if settings.publish == "none":
        return _in_working_tree(task, kit)
    ours = kit.state_of(task.base)
    if settings.publish == "commit" and not ours:
        return _on_their_branch(task, kit)
    branch = (
        task.base
        if ours
        else _open_fix(task, settings, kit) or branch_for(task, settings, task.base == kit.default_branch)
    )
    if not ours and branch in (task.base, kit.default_branch):
        raise Failure(f"`branch` is `{branch}`, which is the base or the default branch. Name a new branch.")
    state, lease = kit.documents.load(state_ref(branch), State)
    state = state if state and state.branch != state.base else None
    branch = state.branch if state else branch
    tip = kit.tip(branch)
    found = pulls.from_branch(kit.api, branch) if state or tip else []
    pull = next((pull for pull in found if pull.open), None)
    ended = found[0] if found and not pull and found[0].number > (state.after_pull if state else 0) else None
    base = pull.base if pull else ours.base if ours else task.base
    state = state or State(
        branch, base, "", issue=task.thread.number if task.thread and not task.thread.is_pull else None
    )
    place = Place(tip, replace(state, base=base), "pull-request", tip, lease, pull, own=bool(ours))
    if tip and (pull or (not ended and (state.head or not found))):
        return _continued(place, task, settings, kit)
    start = _start(base, "" if ours else task.commit, kit)
    return _afresh(place, start, found[0] if found else None, ended)


def _open_fix(task: Task, settings: Settings, kit: Kit) -> str | None:
    """A red pull request is one problem, whether its failure or a command on it came first."""
    on_pull = task.source == "command" and task.thread and task.thread.is_pull
    if (
        settings.branch
        or settings.shard
        or task.base == kit.default_branch
        or not (on_pull or task.source == "failure")
    ):
        return None
    others = PREFIX + ("ci-" if on_pull else "pr-")
    return next((pull.head for pull in pulls.into(kit.api, task.base) if pull.head.startswith(others)), None)


def _start(base: str, commit: str, kit: Kit) -> str:
    tip = kit.tip(base)
    if not tip:
        raise Failure(f"There is no branch `{base}` on GitHub. Push it, or set `base_branch` to one that exists.")
    if commit and commit != tip and not kit.remote.obtain(commit):
        raise Failure(f"GitHub no longer has the commit {commit[:12]}. Start the run again.")
    return commit or tip


def _in_working_tree(task: Task, kit: Kit) -> Place:
    """The patch has to fit the checkout, so the run starts from that, unless the event names another branch."""
    elsewhere = task.source != "terminal" and task.base != kit.default_branch and not task.commit
    if kit.checkout and not elsewhere and kit.job.event != "workflow_run":
        start = kit.checkout.head
        if not kit.store.has(start):
            _start(task.base, start, kit)
    else:
        start = _start(task.base, task.commit, kit)
    ours = task.source != "terminal" and kit.stored(task.base)
    origin = ours.origin if ours and ours.head == start and kit.remote.obtain(ours.origin) else start
    return Place(start, State("", task.base, origin))


def _on_their_branch(task: Task, kit: Kit) -> Place:
    if task.base == kit.default_branch:
        raise Failure(f"`publish: commit` never writes to the default branch, `{task.base}`. Use `pull-request` here.")
    tip = _start(task.base, "", kit)
    state, lease = kit.documents.load(state_ref(task.base), State)
    if state and state.head == tip and kit.remote.obtain(state.origin):
        return Place(tip, state, "commit", tip, lease, own=True)
    fresh = State(task.base, task.base, tip)
    if state:
        fresh = replace(state if state.origin == tip else fresh, refresh=state.refresh)
    return Place(tip, fresh, "commit", tip, lease)


def _continued(place: Place, task: Task, settings: Settings, kit: Kit) -> Place:
    state = place.state
    if place.tip != state.head:  # someone has pushed, and may have merged or rebased
        origin = pulls.merge_base(kit.api, _start(state.base, "", kit), place.tip)
        kit.remote.obtain(origin)
        last = state.head if state.head and kit.remote.obtain(state.head) else origin
        theirs = kit.store.differences(last, place.tip).keys() & kit.store.differences(origin, place.tip).keys()
        state = replace(state, origin=origin, shared=True, theirs=tuple(sorted({*state.theirs, *theirs})))
    kit.remote.obtain(state.origin)
    place = replace(place, state=state)
    on_issue = task.source == "command" and task.thread and not task.thread.is_pull
    if on_issue or place.own or (base := _start(state.base, "", kit)) == state.origin:
        return place
    tree, conflicts = kit.store.merge(state.origin, place.tip, base)
    if conflicts:
        if set(conflicts) & set(state.theirs) or not settings.refresh:
            return replace(place, conflicted=True)
        # Only our own text is in the way, and it described code that has changed. The refresh looks at it again.
        tree = kit.store.resolved(tree, conflicts, base)
        state = replace(state, refresh=replace(state.refresh, changed=(*state.refresh.changed, *conflicts)))
    merge = kit.store.commit(tree, [place.tip, base])
    return replace(place, start=merge, state=replace(state, origin=base), merged=True)


def _afresh(place: Place, start: str, last: Pull | None, ended: Pull | None) -> Place:
    old = place.state
    state = State(old.branch, old.base, start, issue=old.issue, declined=old.declined, refresh=old.refresh)
    state = replace(state, after_pull=last.number if last else 0)
    if closed := bool(ended and not ended.merged):  # what a person closed is not proposed again
        pending = old.refresh.pending
        changed = tuple(path for path in old.refresh.changed if path not in pending)
        refresh = replace(old.refresh, seen=(*old.refresh.seen, *pending), changed=changed, pending=())
        state = replace(state, declined=(*old.declined, *old.failures)[-300:], refresh=refresh)
    elif not ended and old.origin == start:
        state = replace(state, attempts=old.attempts, failures=() if old.head else old.failures)
    tip = place.tip
    only_ours = tip == old.head and not old.shared
    settled = last and tip == last.sha and (last.merged or (not ended and not old.head))
    if tip and not (only_ours or settled):
        state, tip = replace(state, branch=variant(old.branch, tip)), ""
    return replace(
        place, start=start, state=state, tip=tip, closed=closed, former_head=old.head or (last.sha if last else "")
    )
