"""What a skipped run still sees to, at no cost."""

import logging
from contextlib import suppress
from dataclasses import replace

from fixwright.github import comments, pulls
from fixwright.github.api import Api, ApiError
from fixwright.publish.commits import Committer
from fixwright.publish.pull import OurPull
from fixwright.publish.report import report_of
from fixwright.text.plain import count
from fixwright.text.writing import code
from fixwright.values.clock import Clock
from fixwright.values.plan import Plan, Target
from fixwright.values.result import Outcome
from fixwright.workspace import states
from fixwright.workspace.branches import state_ref
from fixwright.workspace.remote import Remote

log = logging.getLogger(__name__)


def hand_over(plan: Plan, api: Api, remote: Remote) -> None:
    """Say once that the attempts are used up."""
    target, state = plan.target, plan.target.state
    if not states.save(remote, replace(state, handed_over=True), target.state_commit):
        return
    again = f"{code(f'{plan.settings.trigger} fix')} with a hint tries again."
    text = f"CI still fails after {count(state.attempts, 'attempt')}, so this needs a person. {again}"
    with suppress(ApiError):
        for pull in [target.pull] if target.pull else pulls.from_branch(api, state.branch, "open")[:1]:
            comments.post(api, pull.number, text)


def keep_pull_current(plan: Plan, api: Api, remote: Remote, clock: Clock) -> Outcome | None:
    """Bring the docs branch up to its base, and open a pull request that an earlier run could not."""
    target, state = plan.target, plan.target.state
    if target.mode != "pull-request" or not (state.runs and state.proof):
        return None
    pull = OurPull(plan, target, api, remote)
    if pull.close_if_empty(remote.store.tree_of(target.start), None):
        return None
    if target.catch_up and plan.settings.refresh:
        log.debug("`%s` has moved on, so it is merged into the docs branch", state.base)
        _push_catch_up(target, Committer(plan.settings, api, remote, clock), remote)
    if target.pull:
        return None
    log.debug("An earlier run pushed `%s` and opened no pull request, so one is opened", state.branch)
    last, report = state.runs[-1], report_of(plan, plan.as_reported(state), target.start, remote.store, as_pull=True)
    opened = pull.present(report, last.is_draft(state.proof))
    outcome = Outcome("opened", "", last.stop, state.proof.verdict, opened.number, opened.url, state.branch)
    return replace(outcome, commit=remote.branch_tip(state.branch), report=report.pages()[0])


def show_ci_verdict(plan: Plan, api: Api, remote: Remote) -> Outcome:
    """Store the verdict that CI has settled, and rewrite the pull request, unless the branch has moved."""
    target, state, ref = plan.target, plan.target.state, state_ref(plan.target.state.branch)
    assert state.proof and target.pull
    stored = states.as_commit(remote, state)
    if not remote.push({f"refs/heads/{state.branch}": (target.tip, target.tip), ref: (target.state_commit, stored)}):
        return Outcome("skipped", f"`{state.branch}` or its state changed after the run that passed.")
    ours = OurPull(plan, replace(target, state_commit=stored), api, remote)
    report = report_of(plan, plan.as_reported(state), target.tip, remote.store, as_pull=True)
    pull = ours.present(report, None if state.runs[-1].is_draft(state.proof) else False)
    reason = " ".join([f"What had failed passes in CI, so pull request {pull.number} is `fixed`.", *ours.problems])
    return Outcome("skipped", reason, "", state.proof.verdict, pull.number, pull.url, state.branch, target.tip)


def _push_catch_up(target: Target, committer: Committer, remote: Remote) -> None:
    state = replace(target.state, head=committer.caught_up(target))
    remote.push(
        {
            f"refs/heads/{state.branch}": (target.tip, state.head),
            state_ref(state.branch): (target.state_commit, states.as_commit(remote, state)),
        }
    )
