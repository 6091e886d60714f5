"""The person's pull request whose CI is being mended, and the merge with its base that CI tested."""

import logging
from dataclasses import replace

from fixwright.github import pulls
from fixwright.github.api import Api, ApiError
from fixwright.values.plan import BaseMerge, Plan, Pull
from fixwright.workspace.remote import Remote

log = logging.getLogger(__name__)


def with_red_pull(plan: Plan, api: Api, remote: Remote) -> Plan:
    request, state = plan.request, plan.target.state
    plan = replace(plan, red_pull=None, their_origin="", merge=None)
    is_red = request.source == "failure" or request.failures or state.red_steps
    pull = _their_pull(plan, api) if is_red else None
    if not pull:
        return plan
    base_tip = remote.branch_tip(pull.base)
    merge = _merge_that_ci_tested(plan, pull, base_tip, api, remote)
    their_origin = merge.commit if merge else _fork(base_tip, state.origin, api, remote)
    if not their_origin:
        return plan
    log.debug("The failure is of pull request %d, which is compared with %s", pull.number, their_origin)
    if request.source == "failure" and not (plan.target.own and plan.target.pull):
        request = replace(request, their_pull=pull.number)  # a push's run, or another CI system, does not name it
    return replace(plan, request=request, red_pull=pull, their_origin=their_origin, merge=merge)


def _their_pull(plan: Plan, api: Api) -> Pull | None:
    try:
        return pulls.of_branch(api, plan.target.state.base, plan.request.their_pull, plan.default_branch)
    except ApiError as error:
        if error.status != 403 or plan.target.mode == "pull-request":
            raise
        log.debug("The token cannot read pull requests, which a job that opens none need not")
        return None


def _merge_that_ci_tested(plan: Plan, pull: Pull, base_tip: str, api: Api, remote: Remote) -> BaseMerge | None:
    """None if the branch holds that commit of the base anyway. A merge that we have pushed is kept to."""
    target, state = plan.target, plan.target.state
    if target.mode == "none":  # the patch has to fit the checkout
        return None
    commits = [state.merged_with, *(failure.merged_with for failure in plan.request.failures)]
    for commit in dict.fromkeys(filter(None, commits)):
        # The job's log names the commit, and the tested code can write anything there.
        if not pulls.contains(api, base_tip, commit):
            log.debug("`%s` does not hold %s, so that is not merged in", pull.base, commit)
            continue
        fork = _fork(commit, state.origin, api, remote)
        if fork in ("", commit) or not remote.obtain(commit):
            continue
        origin = _merged(fork, state.origin, commit, remote)
        start = origin if target.start == state.origin else target.start
        if commit != state.merged_with and target.start != state.origin:
            start = _merged(fork, target.start, commit, remote)
        if origin and start:
            log.debug("CI tested the branch merged with %s of `%s`, so the work is done on that", commit, pull.base)
            return BaseMerge(pull.base, commit, fork, origin, start)
        log.debug("The branch conflicts with %s of `%s`, so the work is done on the branch alone", commit, pull.base)
    return None


def _fork(base: str, head: str, api: Api, remote: Remote) -> str:
    """Blank if the two have no common ancestor, or the base is gone."""
    fork = pulls.common_ancestor(api, base, head) if base else ""
    return fork if fork and remote.obtain(fork) else ""


def _merged(fork: str, head: str, base: str, remote: Remote) -> str:
    """Blank if they conflict."""
    tree, conflicts = remote.store.merge(fork, head, base)
    return "" if conflicts else remote.store.commit(tree, [head, base], "Merge the base")
