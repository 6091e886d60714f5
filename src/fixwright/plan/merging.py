"""Planning a run whose task is to merge a pull request's base into it."""

import logging
from dataclasses import replace

from fixwright.ecosystems.lockers.projects import is_lock
from fixwright.github import pulls
from fixwright.github.api import Api
from fixwright.settings.config import Config
from fixwright.tasks import conflicts, known_tasks, task_of
from fixwright.values.errors import Failure
from fixwright.values.plan import AskedMerge, Plan, Skip
from fixwright.values.request import Request
from fixwright.workspace.merging import merge_of
from fixwright.workspace.remote import Remote

log = logging.getLogger(__name__)


def with_task_of_words(request: Request, config: Config, api: Api, remote: Remote) -> Request:
    """On a pull request that conflicts, "please rebase" is the task `conflicts`."""
    if request.task != "fix" and request.task in known_tasks(config):
        return request
    if not (request.thread and request.pull_base and conflicts.is_asked_for(request.words, request.pull_base)):
        return request
    head = request.fork.commit if request.fork else pulls.get(api, request.thread.number).sha
    merge = _merge(head, request.pull_base, remote.branch_tip(request.pull_base), api, remote)
    if not (merge and merge.conflicts):
        log.debug("The pull request has no conflict, so the request is taken as it is worded")
        return request
    log.debug("The request asks only for the conflicts to be resolved, so that is the task")
    return replace(request, task=conflicts.TASK.name, instructions="", plain=False)


def with_asked_merge(plan: Plan, api: Api, remote: Remote) -> Plan | Skip:
    """The plan with git's merge as the place to start, if that is the task."""
    base, target = plan.request.pull_base, plan.target
    if not task_of(plan.settings).merges_base:
        return plan
    if reason := _reason_not_to_merge(plan):
        return Skip(reason)
    merge = _merge(target.start, base, remote.branch_tip(base), api, remote)
    if not merge:
        return Skip(f"The pull request has no history in common with `{base}`. Give it another base.")
    if merge.fork == merge.commit:
        return Skip(f"The pull request already holds all of `{base}`, so there is nothing to merge.")
    return _starting_from(merge, plan)


def with_same_merge(plan: Plan, old: AskedMerge, api: Api, remote: Remote) -> Plan:
    """The same commit of the base, merged into what the branch has become. Fails if that takes other work."""
    merge = _merge(plan.target.start, old.base, old.commit, api, remote)
    if not merge or merge.fork == merge.commit or plan.request.base == old.base:
        raise Failure(f"The pull request was merged with `{old.base}`, or rewritten, during the run.")
    if reason := _reason_not_to_merge(plan):
        raise Failure(reason)
    if not set(merge.conflicts) <= set(old.conflicts):
        raise Failure("The pull request changed during the run, and has new conflicts.")
    return _starting_from(merge, plan)


def _reason_not_to_merge(plan: Plan) -> str | None:
    target = plan.target
    if not plan.request.pull_base:
        return f"There is no base to merge. Comment `{plan.settings.trigger} conflicts` on an open pull request."
    if target.mode == "none":
        return "A merge is a commit, and `publish: none` makes none. Add `--commit` to the command."
    if not plan.may_merge:
        return f"A ruleset forbids merge commits on `{target.state.branch}`, and we never force a push. Rebase by hand."
    if target.mode == "pull-request" and not target.own and target.start != target.state.origin:
        return f"The merge would join our other work on `{target.state.branch}`. Merge or close that first."
    return None


def _merge(head: str, base: str, commit: str, api: Api, remote: Remote) -> AskedMerge | None:
    fork = pulls.common_ancestor(api, commit, head) if commit else ""
    if not (fork and remote.obtain(fork) and remote.obtain(head)):
        return None
    return merge_of(remote.store, fork, head, base, commit)


def _starting_from(merge: AskedMerge, plan: Plan) -> Plan:
    """Our own pull request's verdict is of its whole change. `setup` never runs on a change of ours."""
    log.debug("`%s` is merged in at %s, with %d conflicts", merge.base, merge.commit, len(merge.conflicts))
    target = plan.target
    if target.own and target.mode == "pull-request":
        merge = replace(merge, origin=merge.commit)
    setup_commit = plan.setup_commit or (merge.commit if target.own else "")
    if not setup_commit and any(is_lock(conflict.path) for conflict in merge.conflicts):
        setup_commit = merge.head  # a lock with lines from both sides may not install
    settings = replace(plan.settings, include_changes=())
    return replace(plan, settings=settings, merge=merge, red_pull=None, their_origin="", setup_commit=setup_commit)
