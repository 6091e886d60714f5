"""One run's work, in a private tree."""

import logging
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

from fixwright.agent.budget import Budget
from fixwright.agent.model import Model
from fixwright.github.api import Api
from fixwright.record import Record
from fixwright.tasks import task_of
from fixwright.tasks.base import FoundWork
from fixwright.values.clock import Clock
from fixwright.values.errors import Failure
from fixwright.values.plan import Plan, Skip
from fixwright.values.result import Outcome, Result
from fixwright.verify.runs import CheckRuns
from fixwright.verify.verifier import Verifier
from fixwright.work import allowance
from fixwright.work.baseline import worth_paying_for
from fixwright.work.briefing.prompt import Briefer
from fixwright.work.carried import with_carried_changes
from fixwright.work.guard import Guard
from fixwright.work.rounds import Rounds
from fixwright.work.sandboxing import open_sandbox
from fixwright.work.summary import describe_run, with_commands
from fixwright.workspace.checkout import Checkout
from fixwright.workspace.remote import Remote
from fixwright.workspace.tree import Tree

log = logging.getLogger(__name__)
UNDELIVERED = "The run ended before its work was delivered."


class Worker(ExitStack):
    """Its sandbox and its share of the day's budget last until it is closed, so that a result can be judged again."""

    def __init__(
        self,
        api: Api,
        remote: Remote,
        checkout: Checkout | None,
        record: Record,
        clock: Clock,
        environ: Mapping[str, str],
        load_model: Callable[[], Model],
        announce: Callable[[Outcome], None],
    ) -> None:
        """`announce` is told how the run ends if nothing more is heard from it."""
        super().__init__()
        self._api, self._remote, self._store, self._checkout = api, remote, remote.store, checkout
        self._record, self._clock, self._environ = record, clock, environ
        self._load_model, self._announce = load_model, announce
        self._rebased = False

    def work(self, plan: Plan) -> Result | Skip:
        notes = self._prepare(plan)
        found = task_of(plan.settings).find_work(plan, self._tree, self._api, self._remote)
        if isinstance(found, Skip):
            return replace(found, plan=plan)
        self._verifier.begin(self._tree.start)
        worthwhile = worth_paying_for(plan, self._verifier)
        if isinstance(worthwhile, Skip):
            return replace(worthwhile, plan=plan)
        reserved = allowance.reserve(worthwhile, self._remote)
        if isinstance(reserved, Skip):
            return reserved
        return self._edit(replace(worthwhile, target=reserved.target), reserved, found, notes)

    def move(self, result: Result, plan: Plan) -> Result:
        """The result on the plan's new target, judged there. Fails if it does not fit."""
        old, new, store = result.target, plan.target, self._store
        if (old.start, old.state.origin) == (new.start, new.state.origin):
            return replace(result, target=new)
        tree, conflicts = store.merge(old.start, new.start, result.tree)
        if conflicts:
            raise Failure(f"`{old.state.branch}` changed during the run, and our commit would conflict.")
        if self._rebased and result.changed and old.start != new.start:
            raise Failure(f"`{old.state.branch}` changed again while our commit was being checked on it.")
        self._rebased = self._rebased or old.start != new.start
        self._record.start(new.public, store.patch(new.public, tree))
        proof = self._verifier.judge_again(store.commit(tree, [new.start]), new.state.origin)
        return self._settled(replace(result, target=new, tree=tree, proof=proof))

    def _prepare(self, plan: Plan) -> tuple[str, ...]:
        """Make the tree, the sandbox and the verifier. Returns notes for the report."""
        target, store, secrets = plan.target, self._store, self._remote.secrets
        guard = Guard(plan, store, secrets, self._checkout)
        self._sandbox = self.enter_context(
            open_sandbox(plan.settings, plan.job.workspace, target.start, store, self._checkout, self._environ)
        )
        start, notes = with_carried_changes(plan, store, self._checkout, guard)
        self._record.start(target.public, store.patch(target.public, start))
        self._tree = Tree(store, start, plan.job.workspace, guard.objection)
        plant = partial(Tree, store, shown=plan.job.workspace, objection=guard.objection, exact=False)
        runs = CheckRuns(store, plant, self._sandbox, self._record, self._clock, secrets)
        origin = start if target.state.origin == target.start else target.state.origin
        self._verifier = Verifier(plan, origin, runs)
        return notes

    def _edit(
        self, plan: Plan, reserved: allowance.Allowance, found: FoundWork, notes: tuple[str, ...]
    ) -> Result | Skip:
        budget = Budget(plan.settings.model, reserved.usd, reserved.limited_by)
        self.callback(lambda: allowance.release(reserved, budget.usage.cost_usd, self._remote))
        rounds = Rounds(plan, self._tree, self._sandbox, self._verifier, self._record, self._clock)
        briefer = Briefer(plan, self._tree, self._api, self._remote)
        ending = rounds.run(
            lambda: briefer.brief(found, self._verifier), self._load_model, budget, self._remote.secrets
        )
        self._announce(Outcome("failed", UNDELIVERED, ending.stop, cost_usd=budget.usage.cost_usd))
        if ending.stop == "max_cost" and reserved.limited_by != "max_cost_usd" and not budget.usage.cost_usd:
            return allowance.day_is_spent(plan.settings)
        tree, proof = rounds.judge(run_checks=False)
        run = describe_run(plan, rounds.words, ending, budget.usage, (*notes, *rounds.notes), self._remote.secrets)
        failure_ids = plan.request.failure_ids
        result = self._settled(Result(plan.target, self._tree.start, tree, False, run, proof, None, failure_ids))
        if result.finished:
            return replace(result, refresh=found.done)
        return replace(result, refresh=found.cut_short if result.changed else None)

    def _settled(self, result: Result) -> Result:
        """With the patch written, and with every command so far."""
        start = result.start if result.target.mode == "none" else result.target.start
        patch, run = self._store.patch(start, result.tree), result.run
        self._record.settle(
            result.tree, patch, stop=run.stop, verdict=result.proof.verdict, cost_usd=run.usage.cost_usd
        )
        log.debug("The verdict on %s is `%s`. %s", result.tree, result.proof.verdict, result.proof.reason)
        return replace(result, changed=bool(patch), run=with_commands(run, self._record.commands, self._clock.elapsed))
