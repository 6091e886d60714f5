"""What people have done during the run that bears on where its work may go."""

from contextlib import suppress
from dataclasses import replace

from fixwright.github import pulls
from fixwright.github.api import Api, ApiError
from fixwright.values.errors import Failure
from fixwright.values.plan import BaseMerge, Plan, Target
from fixwright.values.result import Moved
from fixwright.workspace.remote import Remote


def as_it_is_now(plan: Plan, target: Target, api: Api, remote: Remote) -> Target | Moved:
    """The target with its pull request as it now reads, if the work can still go there."""
    if target.pull:
        with suppress(ApiError):  # the lease protects the branch all the same
            target = replace(target, pull=pulls.get(api, target.pull.number))
    if target.pull and not (target.pull.open and target.pull.base == target.state.base):
        return Moved(target, f"Pull request {target.pull.number} was ended, or given another base.")
    if plan.request.their_pull:
        with suppress(ApiError):
            if not pulls.get(api, plan.request.their_pull).open:
                return Moved(target, f"Pull request {plan.request.their_pull} was ended.")
    return moved_branches(target, api, remote) or target


def moved_branches(target: Target, api: Api, remote: Remote) -> Moved | None:
    """A base may move on. But a push brings its history along, so the base must still hold what we started from."""
    state = target.state
    remote.fetch([f"refs/heads/{name}" for name in (state.branch, state.base)], again=True)
    if target.mode == "pull-request" and not _holds(state.base, state.origin, api, remote):
        return Moved(target, f"`{state.base}` no longer holds the commit that the work began at.", catch_up=True)
    if remote.branch_tip(state.branch) != target.tip:
        return Moved(target, f"`{state.branch}` changed during the run.")
    return None


def would_bring_back(plan: Plan, target: Target, api: Api, remote: Remote) -> bool:
    """Whether a commit on this target would publish again something that a person has removed from GitHub."""
    state = target.state
    remote.fetch([f"refs/heads/{name}" for name in (state.branch, state.base)], again=True)
    needed = {state.origin: state.base}
    if target.public == target.tip:
        needed[target.tip] = state.branch
    gone = [commit for commit, branch in needed.items() if not _holds(branch, commit, api, remote)]
    if not gone:
        return False
    numbers = filter(None, [target.pull.number if target.pull else None, plan.request.their_pull])
    merged = [pull.sha for pull in (pulls.get(api, number) for number in numbers) if pull.merged]
    return not all(any(pulls.contains(api, head, commit) for head in merged) for commit in gone)


def lost_merged_commit(merge: BaseMerge, api: Api, remote: Remote) -> bool:
    remote.fetch([f"refs/heads/{merge.base}"], again=True)
    return not _holds(merge.base, merge.commit, api, remote)


def _holds(branch: str, commit: str, api: Api, remote: Remote) -> bool:
    """False too where that cannot be found out."""
    with suppress(Failure):
        return pulls.contains(api, remote.branch_tip(branch), commit)
    return False
