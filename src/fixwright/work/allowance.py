"""What a run may spend. One that a failure starts is counted and reserved first, so that a killed job counts too."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from fixwright.values.errors import Failure
from fixwright.values.plan import Plan, Skip, Target
from fixwright.values.settings import Settings
from fixwright.values.state import Spend
from fixwright.workspace import states
from fixwright.workspace.branches import SPEND_REF, state_ref
from fixwright.workspace.remote import Remote


@dataclass(frozen=True)
class Allowance:
    target: Target  # with the attempt counted
    usd: float
    limited_by: str = "max_cost_usd"
    day: str = ""  # the day whose budget holds a reservation of `usd`


def reserve(plan: Plan, remote: Remote) -> Allowance | Skip:
    target, settings = plan.target, plan.settings
    if plan.request.source != "failure" or target.mode == "none":
        return Allowance(target, settings.max_cost_usd)
    day, granted = time.strftime("%Y-%m-%d", time.gmtime()), 0.0

    def take(spent: float) -> float | None:
        nonlocal granted
        granted = min(settings.max_cost_usd, settings.max_daily_cost_usd - spent)
        return spent + granted if granted > 0 else None

    if not _update_spend(day, take, remote):
        return day_is_spent(settings)
    limited_by = "max_cost_usd" if granted == settings.max_cost_usd else "max_daily_cost_usd"
    allowance = Allowance(target, granted, limited_by, day)
    counted = _count_attempt(target, remote)
    if not counted:
        release(allowance, 0, remote)
        return Skip("Another job has just taken up this failure.")
    return replace(allowance, target=counted)


def release(allowance: Allowance, spent: float, remote: Remote) -> None:
    """Give back what the run did not spend. If that fails, the day's budget errs on the safe side."""
    if allowance.day:
        with suppress(Failure):
            _update_spend(allowance.day, lambda total: max(0, total - allowance.usd + spent), remote)


def day_is_spent(settings: Settings) -> Skip:
    budget = f"${settings.max_daily_cost_usd:g} (`max_daily_cost_usd`)"
    return Skip(f"Today's budget for failures, {budget}, is spent.", unfixed=True)


def _count_attempt(target: Target, remote: Remote) -> Target | None:
    """None if another job has changed the state meanwhile."""
    state, attempts = target.state, target.state.attempts + 1
    stored = states.of_branch(remote, state.branch) if target.catch_up else None  # a merge counts once it is pushed
    if not states.save(remote, replace(stored or state, attempts=attempts), target.state_commit):
        return None
    return replace(target, state=replace(state, attempts=attempts), state_commit=remote.tip(state_ref(state.branch)))


def _update_spend(day: str, change: Callable[[float], float | None], remote: Remote) -> bool:
    for attempt in range(8):
        remote.fetch([SPEND_REF], again=attempt > 0)
        spend, lease = states.load(remote, SPEND_REF, Spend)
        if spend and spend.day > day:
            return False
        total = change(spend.usd if spend and spend.day == day else 0)
        if total is None:
            return False
        if remote.push({SPEND_REF: (lease, states.as_commit(remote, Spend(day, round(total, 6))))}):
            return True
    raise Failure("Too many jobs are updating the day's budget at once. Run this one again.")
