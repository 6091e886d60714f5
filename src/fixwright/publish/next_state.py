"""A problem's state once a run's result is part of it."""

import time
from dataclasses import replace

from fixwright.github import pulls
from fixwright.values.checks import is_a_check
from fixwright.values.plan import Plan
from fixwright.values.result import Result
from fixwright.values.state import LedgerEntry, State, deepest

LONGEST_LEDGER = 2000


def next_state(plan: Plan, result: Result, head: str) -> State:
    """`head` is the branch's new tip, or blank if it does not move."""
    state, conclusive = result.target.state, result.changed or result.finished
    if result.refresh:
        state = replace(state, refresh=result.refresh)
    if conclusive:
        state = replace(state, failures=tuple(dict.fromkeys([*state.failures, *result.failure_ids])))
    if not result.changed and result.target.start == state.origin:
        return state if state == result.target.state else with_ledger_entry(state, plan, result)
    state = with_ledger_entry(_with_checks(state, plan), plan, result)
    if plan.asked_merge and result.target.mode == "commit":  # what the base brought is no change of ours
        return replace(state.next_round(state.base, head), head=head)
    if plan.asked_merge and plan.asked_merge.base == state.base:
        state = replace(state, origin=plan.asked_merge.commit)
    elif result.on_merge and plan.merge:
        state = replace(state, merged_with=plan.merge.commit)
    state = replace(state, head=head or state.head, runs=(*state.runs, result.run), attempts=max(1, state.attempts))
    if state.proof and not conclusive:
        return state
    return replace(state, proof=result.proof, drafted=_is_our_draft(result))


def with_ledger_entry(state: State, plan: Plan, result: Result) -> State:
    at, verdict = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()), result.proof.verdict
    trigger = "schedule" if plan.job.event == "schedule" else plan.request.source
    entry = LedgerEntry(
        at, trigger, verdict if result.changed else "no change", result.run.usage.cost_usd, result.run.url
    )
    return replace(state, ledger=(*state.whole_ledger, entry)[-LONGEST_LEDGER:])


def _with_checks(state: State, plan: Plan) -> State:
    """They hold for later runs too."""
    settings = plan.settings
    verify, setup = settings.verify or state.verify, settings.setup or state.verify_setup
    state = state.with_ci_failures(plan.request.failures, is_a_check(verify))
    state = replace(state, history=deepest(state.history, plan.checks.history))
    kind = "fix" if plan.asked_merge else settings.task  # a later failure on the branch is not one more merge
    return replace(state, kind=state.kind or kind, verify=verify, verify_setup=setup)


def _is_our_draft(result: Result) -> bool:
    """A draft that a person made stays theirs, and ours stays ours until it has been marked ready."""
    pull = result.target.pull
    return result.target.state.drafted if pull and pulls.is_draft(pull) else result.draft
