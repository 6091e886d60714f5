"""Finding where a run starts and where its commit goes, from what GitHub holds now."""

import logging
from dataclasses import replace

from fixwright.github import pulls
from fixwright.github.api import Api
from fixwright.plan.continuing import continued
from fixwright.plan.forks import target_of
from fixwright.plan.restarting import afresh
from fixwright.values.errors import Failure
from fixwright.values.plan import Pull, Target
from fixwright.values.request import Job, Request
from fixwright.values.settings import Settings
from fixwright.values.state import State
from fixwright.workspace import states
from fixwright.workspace.branches import PREFIX, branch_for, state_ref
from fixwright.workspace.checkout import Checkout
from fixwright.workspace.remote import Remote

log = logging.getLogger(__name__)


class TargetFinder:
    def __init__(self, job: Job, default_branch: str, api: Api, remote: Remote, checkout: Checkout | None) -> None:
        self._job, self._default_branch = job, default_branch
        self._api, self._remote, self._checkout = api, remote, checkout

    def find(self, request: Request, settings: Settings, catch_up: bool | None = None) -> Target:
        """`catch_up` says whether our open pull request takes in its base. By default, the event decides."""
        if request.fork:
            return target_of(request.fork, request.base, self._remote)
        if settings.publish == "none":
            return self._working_tree(request)
        ours = states.of_our_branch(self._remote, request.base)
        if request.source == "terminal" and request.commit and not self._is_on_base(request):
            raise Failure(f"This commit is not on `{request.base}` on GitHub. Push it first.")
        if settings.publish == "commit" and not ours:
            return self._their_branch(request)
        return self._pull_request(request, settings, ours, catch_up)

    def _pull_request(self, request: Request, settings: Settings, ours: State | None, catch_up: bool | None) -> Target:
        """Go on from our open one, or start another."""
        target, found = self._our_branch(request, settings, ours)
        state, last = target.state, found[0] if found else None
        ended = last if last and not target.pull and last.number > state.after_pull else None
        if target.tip and (target.pull or (not ended and (state.head or not last))):
            if catch_up is None:
                catch_up = not (request.is_command_on_issue or target.own)
            log.debug("`%s` is still open for this problem, so the run goes on from it", state.branch)
            base = target.pull.base if target.pull else state.base
            return continued(target, base, self._tip(base), catch_up, settings.refresh, self._api, self._remote)
        log.debug("Nothing is open on `%s`, so the run starts afresh", state.branch)
        base = ours.base if ours else request.base
        start = self._tip(base) if ours else self._start(request)
        return afresh(replace(target, start=start), base, last, ended, self._remote)

    def _our_branch(self, request: Request, settings: Settings, ours: State | None) -> tuple[Target, list[Pull]]:
        """The branch of this problem as it stands, and its pull requests, newest first."""
        branch = request.base if ours else self._branch_name(request, settings)
        state, lease = states.load(self._remote, state_ref(branch), State)
        if state and state.branch == state.base:  # it is of a person's branch that we once committed to
            state = None
        if state:
            branch = state.branch
        tip = self._remote.branch_tip(branch)
        found = pulls.from_branch(self._api, branch) if state or tip else []
        if not state:
            issue = request.thread.number if request.thread and not request.thread.is_pull else None
            state = State(branch, request.base, "", issue=issue)
        pull = next((pull for pull in found if pull.open), None)
        return Target(tip, state, "pull-request", tip, lease, pull, own=bool(ours)), found

    def _branch_name(self, request: Request, settings: Settings) -> str:
        branch = self._open_fix(request, settings) or branch_for(request, settings, self._default_branch)
        if branch in (request.base, self._default_branch):
            raise Failure(f"`branch` is `{branch}`, which is the base or the default branch. Name a new branch.")
        return branch

    def _open_fix(self, request: Request, settings: Settings) -> str | None:
        """A red pull request is one problem, whether its failure or a command on it came first."""
        if settings.branch or settings.shard or request.base == self._default_branch:
            return None
        if not request.is_command_on_pull and request.source != "failure":
            return None
        others = PREFIX + ("ci-" if request.is_command_on_pull else "pr-")
        return next((pull.head for pull in pulls.into(self._api, request.base) if pull.head.startswith(others)), None)

    def _tip(self, branch: str) -> str:
        tip = self._remote.branch_tip(branch)
        if not tip:
            raise Failure(f"There is no branch `{branch}` on GitHub. Push it, or set `base_branch` to one that exists.")
        return tip

    def _start(self, request: Request) -> str:
        """The event's commit, unless a person has taken it off the branch: we would push it back."""
        if request.commit and self._is_on_base(request):
            return self._obtained(request.commit)
        log.debug("The event names no commit that `%s` still holds, so the run starts from its tip", request.base)
        return self._tip(request.base)

    def _is_on_base(self, request: Request) -> bool:
        return pulls.contains(self._api, self._tip(request.base), request.commit)

    def _obtained(self, commit: str) -> str:
        if not self._remote.obtain(commit):
            raise Failure(f"GitHub no longer has the commit {commit[:12]}. Start the run again.")
        return commit

    def _working_tree(self, request: Request) -> Target:
        """The patch has to fit the checkout, so the run starts from that, unless the event names another branch."""
        if request.source == "terminal":
            assert self._checkout
            return Target(self._checkout.head, State("", request.base, self._checkout.head))
        names_another = request.base != self._default_branch and not request.commit
        if self._checkout and not names_another and self._job.event != "workflow_run":
            start = self._obtained(self._checkout.head)
        else:
            start = self._obtained(request.commit or self._tip(request.base))
        ours = states.of_branch(self._remote, request.base)
        origin = ours.origin if ours and ours.head == start and self._remote.obtain(ours.origin) else start
        return Target(start, State("", request.base, origin))

    def _their_branch(self, request: Request) -> Target:
        branch = request.base
        if branch == self._default_branch:
            raise Failure(f"`publish: commit` never writes to the default branch, `{branch}`. Use `pull-request` here.")
        tip = self._tip(branch)
        state, lease = states.load(self._remote, state_ref(branch), State)
        if state and state.head == tip and self._remote.obtain(state.origin):
            log.debug("The tip of `%s` is our own commit, so the earlier runs on it count", branch)
            return Target(tip, state, "commit", tip, lease, own=True)
        if not state:
            state = State(branch, branch, tip)
        elif state.origin != tip:
            state = state.next_round(branch, tip)
        return Target(tip, state, "commit", tip, lease)
