"""Publishing a result, or a skip."""

import logging
from collections.abc import Callable

from fixwright.github.api import Api
from fixwright.publish import skips, unfixed
from fixwright.publish.delivery import Delivery
from fixwright.publish.fork import ForkPull
from fixwright.publish.pull import OurPull
from fixwright.publish.push import Pusher
from fixwright.record import Record
from fixwright.text.writing import sentence
from fixwright.values.clock import Clock
from fixwright.values.errors import Failure, despite_cancellation
from fixwright.values.plan import PassedInCi, Plan, Skip
from fixwright.values.request import Fork
from fixwright.values.result import Moved, Outcome, Result
from fixwright.workspace.checkout import Checkout
from fixwright.workspace.remote import Remote

log = logging.getLogger(__name__)


class Publisher:
    def __init__(
        self,
        api: Api,
        remote: Remote,
        checkout: Checkout | None,
        record: Record,
        clock: Clock,
        announce: Callable[[Outcome], None],
    ) -> None:
        """`announce` is told how the run ends if nothing more is heard from it."""
        self._api, self._remote, self._checkout = api, remote, checkout
        self._record, self._clock, self._announce = record, clock, announce

    def publish(self, plan: Plan, result: Result) -> Outcome | Moved:
        delivery = self._delivery(plan, result)
        try:
            if plan.request.fork:
                return self._to_fork(plan, plan.request.fork, result, delivery)
            if result.target.mode == "none":
                return self._to_working_tree(plan, result, delivery)
            if result.is_answer or (plan.asked_merge and not result.changed):
                Pusher(plan, self._api, self._remote, self._clock).add_to_ledger(result)
                return delivery.of_nothing()
            ours = OurPull(plan, result.target, self._api, self._remote)
            if result.finished and ours.close_if_empty(result.tree, result):
                return delivery.of_nothing()
            pushed = despite_cancellation(lambda: Pusher(plan, self._api, self._remote, self._clock).push(result))
            return pushed if isinstance(pushed, Moved) else delivery.of_push(pushed)
        except Failure as error:
            return delivery.failed(str(error))

    def set_aside(self, plan: Plan, result: Result, reason: str) -> Outcome:
        """Keep a result that has nowhere to go, on a branch of its own."""
        log.debug("The work is set aside: %s", reason)
        delivery, pusher = self._delivery(plan, result), Pusher(plan, self._api, self._remote, self._clock)
        if not result.changed:
            return delivery.of_nothing()
        try:
            return delivery.of_push(despite_cancellation(lambda: pusher.push_beside(result, reason)))
        except Failure as error:
            return delivery.failed(str(error))

    def publish_skip(self, skip: Skip) -> Outcome:
        log.debug("Skipped: %s", skip.reason)
        skipped = Outcome("skipped", skip.reason, reply=skip.reply or sentence(skip.reason))
        if not skip.plan:
            return skipped
        if skip.hand_over:
            skips.hand_over(skip.plan, self._api, self._remote)
        if skip.unfixed:
            unfixed.explain_skip(skip, skip.plan, self._api)
        return skips.keep_pull_current(skip.plan, self._api, self._remote, self._clock) or skipped

    def publish_ci_verdict(self, passed: PassedInCi) -> Outcome:
        return skips.show_ci_verdict(passed.plan, self._api, self._remote)

    def explain_if_unfixed(self, plan: Plan, outcome: Outcome) -> None:
        """Nobody watches a run that a failure started, so the pull request is told if it delivers nothing."""
        delivered_nothing = outcome.outcome in ("unchanged", "failed") and not self._clock.cancelled
        if plan.request.source == "failure" and delivered_nothing:
            unfixed.explain_outcome(outcome, plan, self._api)

    def _delivery(self, plan: Plan, result: Result) -> Delivery:
        return Delivery(plan, result, self._api, self._remote, self._record, self._clock, self._announce)

    def _to_fork(self, plan: Plan, fork: Fork, result: Result, delivery: Delivery) -> Outcome:
        if result.changed:
            outcome = delivery.to_fork(ForkPull(plan, fork, result, self._api, self._remote), fork)
        else:
            outcome = delivery.of_nothing()
        Pusher(plan, self._api, self._remote, self._clock).add_to_ledger(result)
        return outcome

    def _to_working_tree(self, plan: Plan, result: Result, delivery: Delivery) -> Outcome:
        if not result.changed or result.run.stop == "cancelled":
            return delivery.of_nothing()
        store = self._remote.store
        checkout = self._checkout or Checkout.create(plan.job.workspace, store, result.start)
        if left := checkout.apply(store, result.start, result.tree, merge=plan.request.source != "terminal"):
            names = ", ".join(left[:20])
            raise Failure(f"Some files changed during the run, so these were left alone: {names}.")
        return delivery.of_edits()
