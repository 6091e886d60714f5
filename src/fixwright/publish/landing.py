"""Getting a run's commit and the problem's state onto GitHub together, over nobody's work."""

from contextlib import suppress
from dataclasses import dataclass, replace

from fixwright.github import pulls
from fixwright.kit import Kit
from fixwright.publish.place import locate
from fixwright.publish.report import compact
from fixwright.publish.signing import commit_for_github, merge_commit
from fixwright.settings.declaration import Settings
from fixwright.text.writing import disarmed
from fixwright.values.errors import Failure
from fixwright.values.state import State
from fixwright.values.task import Task
from fixwright.values.work import Agenda, Place, Work
from fixwright.verify.judge import Judge
from fixwright.workspace.branches import state_ref, variant
from fixwright.workspace.command import GitError

TRIES = 4


@dataclass(frozen=True)
class Landed:
    place: Place  # with the state as it is now saved
    work: Work
    commit: str = ""  # blank if the run changed nothing
    aside: str = ""  # the branch that took the commit, after a conflict


class Landing:
    def __init__(self, task: Task, agenda: Agenda, settings: Settings, kit: Kit, judge: Judge) -> None:
        self._task, self._agenda, self._settings, self._kit, self._judge = task, agenda, settings, kit, judge

    def land(self, work: Work, place: Place) -> Landed:
        kit, rebased = self._kit, False
        changed = work.tree != kit.store.tree_of(place.start)
        newer = None
        if place.mode == "commit" and changed and work.run.stop != "finished":
            newer = self._as_pull_request(place)  # a draft, not their branch
        elif place.pull and not kit.clock.cancelled:
            with suppress(Failure):  # the lease protects the branch all the same
                newer = self._look_again(place)  # the pull request may have been merged, closed or written in
        for _ in range(TRIES):
            if newer and _position(newer) == _position(place):
                state = replace(newer.state, origin=place.state.origin)
                place = replace(place, state=state, state_commit=newer.state_commit, pull=newer.pull)
            elif newer:
                tree, conflicts = kit.store.merge(place.start, newer.start, work.tree)
                declined = place.pull and newer.closed and self._task.source != "command"
                if changed and (conflicts or rebased or declined):
                    return self._aside(work, place, newer)
                rebased, work, place = newer.start != place.start, self._rebased(work, tree, newer), newer
            try:
                if landed := self._push(work, place):
                    return landed
                newer = self._look_again(place)
            except Failure as error:
                if not changed or place.mode != "commit":
                    raise
                refused = isinstance(error, GitError)  # their branch is protected, or else it is gone
                if not refused:
                    return self._aside(work, place, place)
                newer = self._as_pull_request(place)
        return self._aside(work, place, place)

    def _as_pull_request(self, place: Place) -> Place:
        self._settings = replace(self._settings, publish="pull-request")
        return self._look_again(place)

    def _look_again(self, place: Place) -> Place:
        branches = (place.state.branch, place.state.base)
        self._kit.remote.fetch([*(f"refs/heads/{name}" for name in branches), state_ref(branches[0])], again=True)
        return locate(replace(self._task, commit=""), self._settings, self._kit)

    def _rebased(self, work: Work, tree: str, place: Place) -> Work:
        store = self._kit.store
        patch = store.patch(place.start, tree)
        self._kit.record.start(place.public, store.patch(place.public, tree))
        self._judge.plan = replace(self._judge.plan, origin=place.state.origin)
        proof = self._judge.judge(store.commit(tree, [place.start]), run_checks=not self._kit.clock.cancelled)
        self._kit.record.settle(tree, patch, stop=work.run.stop, verdict=proof.verdict)
        return replace(work, tree=tree, proof=proof)

    def _push(self, work: Work, place: Place) -> Landed | None:
        kit = self._kit
        changed = work.tree != kit.store.tree_of(place.start)
        moves = changed or (place.merged and work.run.stop == "finished")
        if place.merged and not moves:  # the merge is not pushed, so the state must not speak of it
            place = replace(place, start=place.tip, merged=False, state=kit.stored(place.state.branch) or place.state)
        head = self._commits(work, place, changed) if moves else ""
        state = self._next_state(work, place, head, changed)
        ref = state_ref(state.branch)
        updates = {f"refs/heads/{state.branch}": (place.tip, head)} if moves else {}
        if state != place.state:
            updates[ref] = (place.state_commit, kit.documents.commit(state))
        try:
            if updates and not kit.remote.push(updates):
                return None
        except GitError:
            # If it is the state that the server refuses, the work must still get there.
            if len(updates) < 2 or not kit.remote.push({name: move for name, move in updates.items() if name != ref}):
                raise
        return Landed(replace(place, state=state, state_commit=kit.remote.tip(ref)), work, head if changed else "")

    def _commits(self, work: Work, place: Place, changed: bool) -> str:
        kit = self._kit
        head = merge_commit(place, self._settings, kit) if place.merged else place.start
        if not changed:
            return head
        message = disarmed(f"{work.run.subject}\n\n{work.run.summary}".strip()) + "\n"
        return commit_for_github(work.tree, [head], message, self._settings, kit)

    def _next_state(self, work: Work, place: Place, head: str, changed: bool) -> State:
        state, finished = place.state, work.run.stop == "finished"
        if refresh := self._agenda.done if finished else changed and self._agenda.cut_short:
            state = replace(state, refresh=refresh)
        if changed or finished:
            state = replace(state, failures=tuple(dict.fromkeys([*state.failures, *self._task.failure_ids])))
        if not changed and place.start == state.origin:
            return state
        run, proof = compact(work.run, self._kit.record.commands, work.proof, self._kit.clock.elapsed)
        verify, setup = self._settings.verify or state.verify, self._settings.setup or state.verify_setup
        state = state.with_breakages(self._task.breakages, bool(verify))
        state = replace(state, kind=state.kind or self._settings.task, verify=verify, verify_setup=setup)
        state = replace(state, head=head or state.head, runs=(*state.runs, run), attempts=max(1, state.attempts))
        if not (changed or finished) and state.proof:
            return state
        theirs = place.pull and pulls.is_draft(place.pull) and not state.drafted
        still = state.drafted and place.pull is not None and pulls.is_draft(place.pull)
        return replace(state, proof=proof, drafted=not theirs and (work.draft or still))

    def _aside(self, work: Work, place: Place, newer: Place) -> Landed:
        commit = self._commits(work, place, True)
        branch = variant(place.state.branch, commit)
        if not self._kit.remote.push({f"refs/heads/{branch}": ("", commit)}):
            raise Failure(f"Both `{place.state.branch}` and `{branch}` hold someone else's work.")
        state = self._next_state(work, place, commit, True)
        if newer.pull and (stored := self._kit.stored(newer.state.branch)):  # so that its cost and commands are listed
            run = replace(state.runs[-1], summary=f"This run's commit conflicts, and is on `{branch}`.")
            with suppress(Failure):
                runs = (*stored.runs, run)
                self._kit.documents.save(state_ref(stored.branch), replace(stored, runs=runs), newer.state_commit)
        return Landed(replace(place, state=state, pull=newer.pull), work, commit, branch)


def _position(place: Place) -> tuple[str, str, bool]:
    return place.tip, place.state.branch, bool(place.pull)
