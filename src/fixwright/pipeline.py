"""A run: event → Plan → Result → pull request."""

import logging
from dataclasses import replace

from fixwright.plan.planner import Planner
from fixwright.publish.publisher import Publisher
from fixwright.values.errors import Failure, despite_cancellation
from fixwright.values.plan import PassedInCi, Plan, Skip
from fixwright.values.request import Request
from fixwright.values.result import Moved, Outcome, Result
from fixwright.work.worker import Worker

log = logging.getLogger(__name__)
TRIES = 4


def run(request: Request, planner: Planner, worker: Worker, publisher: Publisher) -> Outcome:
    plan = planner.plan(request)
    if isinstance(plan, Skip):
        return publisher.publish_skip(plan)
    if isinstance(plan, PassedInCi):
        return publisher.publish_ci_verdict(plan)
    _log_as_json(replace(plan, job=replace(plan.job, payload={})))
    result = worker.work(plan)
    if isinstance(result, Skip):
        return publisher.publish_skip(result)
    _log_as_json(result)
    outcome = _publish(plan, result, planner, worker, publisher)
    publisher.explain_if_unfixed(plan, outcome)
    return outcome


def _publish(plan: Plan, result: Result, planner: Planner, worker: Worker, publisher: Publisher) -> Outcome:
    """While people move the branches under a result, it is planned for again, moved and judged again."""

    def follow(moved: Moved) -> tuple[Plan, Result]:
        newer = planner.plan_again(plan, moved)
        return newer, worker.move(result, newer)

    for _ in range(TRIES):
        outcome = publisher.publish(plan, result)
        if isinstance(outcome, Outcome):
            return outcome
        try:
            plan, result = despite_cancellation(lambda: follow(outcome))  # noqa: B023
        except Failure as error:
            return publisher.set_aside(plan, result, str(error))
    return publisher.set_aside(plan, result, outcome.reason)


def _log_as_json(value: Plan | Result) -> None:
    if log.isEnabledFor(logging.DEBUG):
        from fixwright.record.formats import to_json

        log.debug("%s: %s", type(value).__name__, to_json(value))
