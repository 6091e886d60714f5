"""Getting a run's commit and the problem's state onto GitHub together, over nobody's work."""

import logging
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from fixwright.github import pulls
from fixwright.github.api import Api, ApiError
from fixwright.publish import meanwhile
from fixwright.publish.commits import Committer
from fixwright.publish.next_state import next_state, with_ledger_entry
from fixwright.values.clock import Clock
from fixwright.values.errors import Failure
from fixwright.values.plan import Plan, Target
from fixwright.values.result import Moved, Result
from fixwright.values.state import State
from fixwright.workspace import states
from fixwright.workspace.branches import branch_for, state_ref, variant
from fixwright.workspace.command import GitError
from fixwright.workspace.remote import Remote

log = logging.getLogger(__name__)
Updates = Mapping[str, tuple[str, str]]  # each ref's old and new commit


@dataclass(frozen=True)
class Pushed:
    target: Target  # with the state as it is now saved
    commit: str = ""  # blank if the run changed nothing
    beside: str = ""  # the branch that took the commit, and why, if the target's could not
    reason: str = ""


class Pusher:
    def __init__(self, plan: Plan, api: Api, remote: Remote, clock: Clock) -> None:
        self._plan, self._api, self._remote, self._clock = plan, api, remote, clock
        self._committer = Committer(plan.settings, api, remote, clock)

    def push(self, result: Result) -> Pushed | Moved:
        target = result.target
        if self._plan.asked_merge and result.changed and result.draft:
            return self.push_beside(result, f"The merge is not fit to go onto `{self._plan.request.base}`.")
        if target.mode == "commit" and result.changed and result.draft:
            return Moved(target, "Work that would be a draft does not go onto a person's branch.", as_pull_request=True)
        now = self._as_it_is_now(result)
        if isinstance(now, Moved):
            return now
        result = replace(result, target=now)
        try:
            return self._push(result)
        except GitError as error:
            if not result.changed or "[remote rejected]" not in error.detail:
                raise
            return self._after_refusal(result, error)

    def push_beside(self, result: Result, reason: str) -> Pushed:
        """Keep work that cannot go on its branch, on a new one."""
        target, remote = result.target, self._remote
        if meanwhile.would_bring_back(self._plan, target, self._api, remote):
            raise Failure(f"{reason} The commits that the work began from have been removed, so it was not pushed.")
        commit = self._head_for(result)
        branch = variant(target.state.branch, commit)
        if not remote.push({f"refs/heads/{branch}": ("", commit)}):
            raise Failure(f"Both `{target.state.branch}` and `{branch}` hold someone else's work.")
        pull = None
        with suppress(Failure):
            pull = next(iter(pulls.from_branch(self._api, target.state.branch, "open")), None)
            if pull:
                self._list_run(result, f"{reason} This run's commit is on `{branch}`.")
            else:
                self.add_to_ledger(result)
        state = next_state(self._plan, result, commit)
        return Pushed(replace(target, state=state, pull=pull), commit, branch, reason)

    def add_to_ledger(self, result: Result) -> None:
        """For a run that leaves nothing else to store. Its reply matters more, so nothing here can fail the job."""
        plan, remote, state = self._plan, self._remote, result.target.state
        if plan.request.fork:  # not even the name of one of its commits is stored
            state = State(branch_for(plan.request, plan.settings, plan.default_branch), state.base, "")
        ref = state_ref(state.branch)
        with suppress(Failure):
            for attempt in range(3 if result.run.usage.cost_usd else 0):
                remote.fetch([ref], again=attempt > 0)
                stored, lease = states.load(remote, ref, State)
                if states.save(remote, with_ledger_entry(stored or state, plan, result), lease):
                    return

    def _head_for(self, result: Result) -> str:
        target, merge, committer = result.target, self._plan.merge, self._committer
        if not (result.on_merge and merge):
            return committer.head_for(result)
        if meanwhile.lost_merged_commit(merge, self._api, self._remote):
            raise Failure(f"`{merge.base}` no longer holds the commit that the fix rests on, so it was not pushed.")
        if self._plan.asked_merge:
            return committer.merged(self._plan.asked_merge, result)
        their_base = replace(target.state, base=merge.base, origin=merge.commit)
        merging = Target(merge.start, their_base, tip=committer.caught_up(target), catch_up="merge")
        return committer.head_for(
            replace(result, target=replace(target, start=committer.caught_up(merging), catch_up=""))
        )

    def _as_it_is_now(self, result: Result) -> Target | Moved:
        target = result.target
        if not result.changed and target.start == target.state.origin:  # only the state is pushed
            return target
        if self._clock.cancelled:
            return meanwhile.moved_branches(target, self._api, self._remote) or target
        return meanwhile.as_it_is_now(self._plan, target, self._api, self._remote)

    def _push(self, result: Result) -> Pushed | Moved:
        target, ref = result.target, state_ref(result.target.state.branch)
        updates, head = {}, ""
        if result.changed or (target.catch_up and result.finished):
            head = self._head_for(result)
            updates[f"refs/heads/{target.state.branch}"] = (target.tip, head)
        elif target.catch_up:  # it is not pushed, so the state must not speak of it
            stored = states.of_branch(self._remote, target.state.branch) or target.state
            target = replace(target, start=target.tip, catch_up="", state=stored)
        state = next_state(self._plan, replace(result, target=target), head)
        if state != target.state:
            updates[ref] = (target.state_commit, states.as_commit(self._remote, state))
        else:
            self.add_to_ledger(result)
        log.debug("Pushing %s", ", ".join(updates) or "nothing, as neither the branch nor the state has changed")
        if updates and not self._update(updates, ref):
            return Moved(result.target, f"`{state.branch}` or its state changed during the run.")
        if result.changed and self._came_too_late(target, head):
            self._update({name: (self._remote.tip(name), old) for name, (old, _) in updates.items()}, ref)
            return Moved(result.target, "The pull request was ended just before the push, which has been taken back.")
        return Pushed(replace(target, state=state, state_commit=self._remote.tip(ref)), head if result.changed else "")

    def _update(self, updates: Updates, state: str) -> bool:
        try:
            return self._remote.push(updates)
        except GitError:
            # If it is the state that the server refuses, the work must still get there.
            branch = {name: move for name, move in updates.items() if name != state}
            if len(updates) < 2 or not self._remote.push(branch):
                raise
            log.debug("GitHub refused the state, so the branch was pushed without it")
            return True

    def _came_too_late(self, target: Target, head: str) -> bool:
        """No lease covers a pull request, so it is looked at once more after the push."""
        number = self._plan.request.their_pull if target.mode == "commit" else target.pull and target.pull.number
        if not number or self._clock.cancelled:
            return False
        with suppress(ApiError):
            pull = pulls.get(self._api, number)
            return not pull.open and pull.sha != head
        return False

    def _after_refusal(self, result: Result, error: GitError) -> Pushed | Moved:
        target = result.target
        log.debug("The push was refused: %s", error)
        if target.mode == "commit":
            return Moved(target, f"`{target.state.branch}` is protected.", as_pull_request=True)
        if "create or update workflow" in error.detail:
            if self._remote.branch_tip(target.state.base) == target.state.origin:
                raise error
            return Moved(
                target, f"A workflow on `{target.state.base}` has changed since the work began.", catch_up=True
            )
        if not target.tip:
            raise error
        if "merge queue" in error.detail:
            return self.push_beside(result, f"`{target.state.branch}` is in the merge queue, and takes no commits.")
        return self.push_beside(result, f"GitHub refused the push to `{target.state.branch}`.")

    def _list_run(self, result: Result, summary: str) -> None:
        """So that the pull request's next report has its cost and its commands."""
        ref = state_ref(result.target.state.branch)
        self._remote.fetch([ref], again=True)
        if stored := states.of_branch(self._remote, result.target.state.branch):
            stored = with_ledger_entry(stored, self._plan, result)
            runs = (*stored.runs, replace(result.run, summary=summary))
            states.save(self._remote, replace(stored, runs=runs), self._remote.tip(ref))
