"""What a skipped run still sees to, at no cost: a pull request that was never opened, and the docs branch's base."""

from dataclasses import replace

from fixwright.kit import Kit
from fixwright.publish.pull import present, report_of
from fixwright.publish.signing import merge_commit
from fixwright.settings.declaration import Settings
from fixwright.values.task import Skip
from fixwright.values.work import Outcome, Place
from fixwright.workspace.branches import state_ref


def keep_up(skip: Skip, place: Place, settings: Settings, kit: Kit) -> Outcome | Skip:
    state = place.state
    if place.mode != "pull-request" or not (state.runs and state.proof):
        return skip
    if place.merged and settings.refresh:
        merged = replace(state, head=merge_commit(place, settings, kit))
        branch = {f"refs/heads/{state.branch}": (place.tip, merged.head)}
        kit.remote.push({**branch, state_ref(state.branch): (place.state_commit, kit.documents.commit(merged))})
    if place.pull:
        return skip
    last, report = state.runs[-1], report_of(state, place.start, settings, kit, as_pull=True)
    pull, _ = present(place, report, last.is_draft(state.proof), settings, kit)
    head, verdict = kit.tip(state.branch), state.proof.verdict
    return Outcome(
        "opened", "", last.stop, verdict, pull.number, pull.url, state.branch, head, report=report.pages()[0]
    )
