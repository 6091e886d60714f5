"""A command on a fork's pull request, whose author is a stranger, as is every byte of their branch."""

import logging
from dataclasses import replace

from fixwright.github import forks, pulls
from fixwright.github.api import Api
from fixwright.tasks import task_of
from fixwright.values.errors import Failure
from fixwright.values.plan import Plan, Pull, Skip, Target
from fixwright.values.process import Step
from fixwright.values.request import Fork, Request, Thread
from fixwright.values.secrets import Secrets
from fixwright.values.settings import Settings
from fixwright.values.state import State
from fixwright.workspace import states
from fixwright.workspace.remote import Remote

log = logging.getLogger(__name__)


def on_fork(request: Request, thread: Thread, pull: Pull, api: Api) -> Request | Skip:
    """The request, held to the commit that the commenter saw."""
    if thread.review or thread.reply_to:
        return Skip("A review on a fork's pull request cannot be served. Give the command in an ordinary comment.")
    if forks.may_have_moved(api, pull, thread.until):
        return Skip(
            f"The fork was pushed to after the command, so `{pull.sha[:12]}` may not be what you saw. "
            "Look at the pull request as it is now, and give the command again."
        )
    fork = Fork(pull.number, pull.head_repository, pull.head, pull.sha, pull.takes_edits)
    return replace(request, base=pull.base, pull_base=pull.base, fork=fork)


def confined(request: Request, settings: Settings) -> tuple[Request, Settings] | Skip:
    """Whatever the workflow says, the fork's code has no network, and nothing is put together with it."""
    if settings.publish == "none" and task_of(settings).keeps_changes:
        return Skip("`publish: none` would leave a fork's code for later steps. Give the command to another workflow.")
    log.debug("The pull request is a fork's, so its code runs offline in the sandbox, or not at all")
    return request, replace(settings, sandbox="offline", include_changes=(), sign_commits=False)


def target_of(fork: Fork, base: str, remote: Remote) -> Target:
    """No branch of ours is named, as none may hold the fork's commits."""
    if not remote.obtain(fork.commit):
        raise Failure(f"GitHub no longer has the commit {fork.commit[:12]}. Give the command again.")
    return Target(fork.commit, State("", base, fork.commit), "fork")


def with_trusted_setup(plan: Plan, api: Api, remote: Remote) -> Plan:
    """`setup` runs on the base. Its author picks a pull request's base, so one of the model's branches will not do."""
    fork, base = plan.request.fork, plan.request.base
    if not fork:
        return plan
    commit = plan.trusted_commit if states.of_our_branch(remote, base) else remote.branch_tip(base)
    left_at = pulls.common_ancestor(api, remote.branch_tip(base), fork.commit)
    fork = replace(fork, left_at=left_at if left_at and remote.obtain(left_at) else "")
    plan = replace(plan, request=replace(plan.request, fork=fork), setup_commit=commit)
    return _without_secret_scripts(plan, remote.secrets)


def _without_secret_scripts(plan: Plan, secrets: Secrets) -> Plan:
    """The fork's code runs under a check, and can read whatever `setup` has written."""

    def is_clean(step: Step) -> bool:
        text = "\n".join([step.script, *step.env.values()])
        return secrets.reveal(text) == text and not secrets.found_in(text.encode())

    checks, unchecked = plan.checks, list(plan.checks.unchecked)
    steps, setup = tuple(filter(is_clean, checks.steps)), tuple(filter(is_clean, checks.setup))
    for name, is_whole in (("verify", steps == checks.steps), ("setup", setup == checks.setup)):
        if not is_whole:
            unchecked.append(f"`{name}` holds a secret, which a fork's code could read, so it was not run.")
    return replace(plan, checks=replace(checks, steps=steps, setup=setup, unchecked=tuple(unchecked)))
