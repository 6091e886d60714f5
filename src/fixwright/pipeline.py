"""A run: event → Plan → Result → pull request."""

from fixwright.plan.planner import Planner
from fixwright.publish.publisher import Publisher
from fixwright.values.errors import Failure, despite_cancellation
from fixwright.values.plan import Plan, Skip
from fixwright.values.result import Moved, Outcome, Result
from fixwright.values.task import Request
from fixwright.work.worker import Worker

TRIES = 4


def run(request: Request, planner: Planner, worker: Worker, publisher: Publisher) -> Outcome:
    plan = planner.plan(request)
    if isinstance(plan, Skip):
        return publisher.publish_skip(plan)
    result = worker.work(plan)
    if isinstance(result, Skip):
        return publisher.publish_skip(result)
    return _publish(plan, result, planner, worker, publisher)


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
