"""What is settled before the first model call: that the work can be delivered, and that it may be paid for."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from urllib.parse import quote

from fixwright.github import pulls
from fixwright.github.api import ApiError
from fixwright.kit import Kit
from fixwright.settings.declaration import Settings
from fixwright.values.clock import background
from fixwright.values.errors import Failure
from fixwright.values.state import Spend
from fixwright.values.task import Skip, Task
from fixwright.values.work import Claim, Place
from fixwright.workspace.branches import SPEND_REF, rivals, state_ref


def rehearse(task: Task, place: Place, settings: Settings, kit: Kit) -> None:
    """Fail now, not after paying, if the push cannot work."""
    if place.mode == "none":
        if not kit.checkout and any(kit.job.workspace.iterdir()):
            raise Failure("`publish: none` needs a checkout to edit. Add `actions/checkout` before this step.")
        return
    branch = place.state.branch
    if task.source == "terminal" and place.start == task.commit and not _is_on(place.state.base, task.commit, kit):
        raise Failure(f"This commit is not on `{place.state.base}` on GitHub. Push it first.")
    if not place.tip:
        kit.remote.fetch(rivals(branch))
        if taken := [ref.removeprefix("refs/heads/") for ref in rivals(branch) if kit.remote.tip(ref)]:
            raise Failure(f"The branch `{branch}` cannot exist beside `{taken[0]}`. Rename that, or set `branch`.")
    rules = background(lambda: _rules(branch, kit))
    kit.remote.push({f"refs/heads/{branch}": (place.tip, place.start)}, rehearse=True)
    if "required_signatures" in rules.result() and not settings.sign_commits:
        raise Failure(f"A ruleset requires signed commits on `{branch}`. Set `sign_commits: true`.")
    if rules.result() & ({"update", "pull_request"} if place.tip else {"creation"}):
        raise Failure(f"A ruleset forbids pushing to `{branch}`. Exclude that branch from it, or set `branch`.")


def _is_on(branch: str, commit: str, kit: Kit) -> bool:
    with suppress(ApiError):
        return commit == kit.tip(branch) or pulls.merge_base(kit.api, branch, commit) == commit
    return False


def _rules(branch: str, kit: Kit) -> set[str]:
    """The kinds of rule on a branch. Only the default token is sure to have no bypass."""
    with suppress(ApiError):
        if kit.job.default_token:
            return {rule["type"] for rule in kit.api.get(f"/rules/branches/{quote(branch)}")}
    return set()


def claim(task: Task, place: Place, settings: Settings, kit: Kit) -> Claim | Skip:
    """A run that a failure starts is counted, and its cost reserved, before it begins: a killed job still counts."""
    if task.source != "failure" or place.mode == "none":
        return Claim(place, settings.max_cost_usd)
    day, granted = time.strftime("%Y-%m-%d", time.gmtime()), 0.0

    def reserve(spent: float) -> float | None:
        nonlocal granted
        granted = min(settings.max_cost_usd, settings.max_daily_cost_usd - spent)
        return spent + granted if granted > 0 else None

    if not _update_spend(day, reserve, kit):
        return day_is_spent(settings)
    ref = state_ref(place.state.branch)
    stored = kit.stored(place.state.branch) if place.merged else None  # a merge counts only once it is pushed
    attempts = place.state.attempts + 1
    if not kit.documents.save(ref, replace(stored or place.state, attempts=attempts), place.state_commit):
        release(Claim(place, granted, day), 0, kit)
        return Skip("Another job has just taken up this failure.")
    return Claim(
        replace(place, state=replace(place.state, attempts=attempts), state_commit=kit.remote.tip(ref)), granted, day
    )


def day_is_spent(settings: Settings) -> Skip:
    return Skip(f"Today's budget for failures, ${settings.max_daily_cost_usd:g} (`max_daily_cost_usd`), is spent.")


def release(claim: Claim, spent: float, kit: Kit) -> None:
    """Give back what the run did not spend. If that fails, the day's budget errs on the safe side."""
    if claim.day:
        with suppress(Failure):
            _update_spend(claim.day, lambda total: max(0, total - claim.usd + spent), kit)


def _update_spend(day: str, change: Callable[[float], float | None], kit: Kit) -> bool:
    for attempt in range(8):
        kit.remote.fetch([SPEND_REF], again=attempt > 0)
        spend, lease = kit.documents.load(SPEND_REF, Spend)
        if (spend and spend.day > day) or (total := change(spend.usd if spend and spend.day == day else 0)) is None:
            return False
        if kit.documents.save(SPEND_REF, Spend(day, round(total, 6)), lease):
            return True
    raise Failure("Too many jobs are updating the day's budget at once. Run this one again.")
