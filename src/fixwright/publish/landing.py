"""Getting a run's commit and the problem's state onto GitHub together, over nobody's work."""

from dataclasses import dataclass, replace

from fixwright.checks.judge import Judge
from fixwright.github import pulls
from fixwright.kit import Kit
from fixwright.publish.place import locate
from fixwright.publish.report import compact
from fixwright.publish.signing import signed
from fixwright.rules.branches import state_ref, variant
from fixwright.settings.declaration import Settings
from fixwright.text.writing import disarmed
from fixwright.values.errors import Failure
from fixwright.values.state import State
from fixwright.values.task import Task
from fixwright.values.work import Agenda, Place, Work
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
        # While the model worked, the pull request may have been merged, closed or written in.
        stale = bool(place.pull) and not kit.clock.cancelled
        if place.mode == "commit" and work.run.stop != "finished" and work.tree != kit.store.tree_of(place.start):
            self._settings, stale = replace(self._settings, publish="pull-request"), True  # a draft, not their branch
        for _ in range(TRIES):
            if stale:
                newer = self._look_again(place)
                if (newer.tip, newer.state.branch, bool(newer.pull)) == (
                    place.tip,
                    place.state.branch,
                    bool(place.pull),
                ):
                    state = replace(newer.state, origin=place.state.origin)
                    place = replace(place, state=state, state_commit=newer.state_commit, pull=newer.pull)
                else:
                    tree, conflicts = kit.store.merge(place.start, newer.start, work.tree)
                    if conflicts or rebased:
                        return self._aside(work, place, newer)
                    rebased, work, place = newer.start != place.start, self._rebased(work, tree, newer), newer
            if landed := self._push(work, place):
                return landed
            stale = True
        return self._aside(work, place, place)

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
        kit, head = self._kit, place.start
        sign = self._settings.sign_commits and not kit.clock.cancelled
        if place.merged and sign:
            message = kit.store.git.text("log", "-1", "--format=%B", head)
            head = signed(kit.store.tree_of(head), kit.store.parents(head), message, kit)
        if not changed:
            return head
        message = disarmed(f"{work.run.subject}\n\n{work.run.summary}".strip()) + "\n"
        return signed(work.tree, [head], message, kit) if sign else kit.store.commit(work.tree, [head], message)

    def _next_state(self, work: Work, place: Place, head: str, changed: bool) -> State:
        state, finished = place.state, work.run.stop == "finished"
        if refresh := self._agenda.done if finished else self._agenda.cut_short:
            state = replace(state, refresh=refresh)
        if changed or finished:
            state = replace(state, failures=tuple(dict.fromkeys([*state.failures, *self._task.failure_ids])))
        if not changed and place.start == state.origin:
            return state
        run, proof = compact(work.run, self._kit.record.commands, work.proof, self._kit.clock.elapsed)
        state = state.with_breakages(self._task.breakages, bool(self._settings.verify))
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
        return Landed(replace(place, state=state, pull=newer.pull), work, commit, branch)
