"""One run's work, in a private tree."""

import logging
from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial

from fixwright.agent.budget import Budget
from fixwright.agent.model import Model
from fixwright.github.api import Api
from fixwright.record import Record
from fixwright.tasks import task_of
from fixwright.tasks.base import FoundWork
from fixwright.values.clock import Clock, background
from fixwright.values.errors import Cancelled, Failure, despite_cancellation
from fixwright.values.plan import BaseMerge, Plan, Skip, Target
from fixwright.values.proof import Proof
from fixwright.values.result import Outcome, Result
from fixwright.verify.aside import CANCELLED
from fixwright.work import allowance, merging
from fixwright.work.baseline import worth_paying_for
from fixwright.work.briefing.prompt import Briefer
from fixwright.work.carried import with_carried_changes
from fixwright.work.first_check import FirstCheck
from fixwright.work.guard import Guard
from fixwright.work.habits import Habits
from fixwright.work.judging import PlannedRuns, judge_moved, verifier_for
from fixwright.work.past import ChecksPast, ShellsPast
from fixwright.work.relocking import Installer, Relocker
from fixwright.work.rounds import Rounds
from fixwright.work.sandboxing import open_sandbox
from fixwright.work.stopping import StopWatcher
from fixwright.work.summary import describe_run, with_commands
from fixwright.workspace.checkout import Checkout
from fixwright.workspace.history import History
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
        if skip := merging.handed_back(plan, self._store):
            return skip
        plan, notes = self._prepare(plan)
        found = task_of(plan.settings).find_work(plan, self._tree, self._api, self._remote)
        if isinstance(found, Skip):
            return replace(found, plan=plan)
        self._stop = self.enter_context(closing(StopWatcher(plan, self._api)))
        self._stop.start()
        habits = background(partial(Habits.of, plan, self._remote))
        try:
            with self._stop.interrupting():
                self._first_check.start()
                self._stop.raise_if_stopped()
        except Cancelled:
            if not self._stop.stopped_by:
                raise
            return Skip(self._stop.cause)
        worthwhile = worth_paying_for(plan, self._verifier)
        if isinstance(worthwhile, Skip):
            return replace(worthwhile, plan=plan)
        reserved = allowance.reserve(worthwhile, self._remote)
        if isinstance(reserved, Skip):
            return replace(reserved, plan=plan) if reserved.unfixed else reserved
        plan = replace(worthwhile, target=reserved.target)
        budget = Budget(plan.settings.model, reserved.usd, reserved.limited_by)
        self.callback(lambda: allowance.release(reserved, budget.usage.cost_usd, self._remote))
        result = self._edit(plan, budget, found, habits.result())
        if result.run.stop == "max_cost" and reserved.limited_by != "max_cost_usd" and not budget.usage.cost_usd:
            return replace(allowance.day_is_spent(plan.settings), plan=plan)
        return replace(result, run=replace(result.run, notes=(*notes, *result.run.notes)))

    def move(self, result: Result, plan: Plan) -> Result:
        """The result on the plan's new target, judged there. Fails if it does not fit."""
        old, new, store = self._judged_for, plan.target, self._store
        if _ground(old) == _ground(plan):
            return replace(result, target=new)
        tree, conflicts = store.merge(old.start, plan.start, self._edited)
        branch, moved = old.target.state.branch, old.target.start != new.start
        if conflicts:
            raise Failure(f"`{branch}` changed during the run, and our commit would conflict.")
        if self._rebased and result.changed and moved:
            raise Failure(f"`{branch}` changed again while our commit was being checked on it.")
        self._rebased = self._rebased or moved
        self._record.start(new.public, store.patch(new.public, tree))
        self._past.compare_with(plan.their_origin, new.state.origin)
        self._relocker.their_origin = plan.their_origin
        proof = judge_moved(self._verifier, plan, store.commit(tree, [plan.start]))
        return self._settled(plan, replace(result, target=new, tree=tree, proof=proof, on_merge=False))

    def _prepare(self, plan: Plan) -> tuple[Plan, tuple[str, ...]]:
        """Make the tree, the sandbox and the verifier. Returns the plan as it can be kept, and notes for the report."""
        store, secrets, workspace = self._store, self._remote.secrets, plan.job.workspace
        guard, history = Guard(plan, store, secrets, self._checkout), History(self._remote, self._checkout)
        before_command = ShellsPast(history, plan.start, self._clock).before
        trusted = plan.setup_commit or plan.start  # its submodules say what is shown of the checkout
        sandbox = open_sandbox(plan.settings, workspace, trusted, store, self._checkout, self._environ, before_command)
        self._sandbox = self.enter_context(sandbox)
        start, notes = with_carried_changes(plan, store, self._checkout, guard)
        self._record.start(plan.target.public, store.patch(plan.target.public, start))
        self._past = ChecksPast(plan, history, self._remote, self._clock)
        plan = self._past.begin(plan, start)
        relocker = self._relocker = self._relocker_for(plan, start)
        self._tree = Tree(store, start, workspace, lambda change: guard.objection(change) or relocker.objection(change))

        def plant(commit: str) -> Tree:
            tree = self._past.show_in(Tree(store, commit, workspace, guard.objection, exact=False))
            relocker.furnish(tree.root, commit)
            return tree

        runs = PlannedRuns(store, plant, self._sandbox, self._record, self._clock, secrets)
        self._verifier = verifier_for(plan, start, runs, relocker)
        self._verifier.packages = relocker.findings
        self._first_check = FirstCheck(plan, self._tree, self._verifier, relocker)
        self.callback(self._first_check.call_off, CANCELLED)
        return plan, notes

    def _relocker_for(self, plan: Plan, start: str) -> Relocker:
        installed = plan.setup_commit or (start if plan.origin == plan.start else plan.origin)
        trusted = plan.trusted_commit or installed
        installer = Installer(self._store, installed, trusted, plan.checks, self._sandbox, self._record, self._clock)
        return Relocker(installer, self._sandbox, self._record, merging.locks_to_remake(plan), plan.their_origin)

    def _edit(self, plan: Plan, budget: Budget, found: FoundWork, habits: Habits) -> Result:
        tree, secrets = self._tree, self._remote.secrets
        rounds = Rounds(plan, tree, self._sandbox, self._first_check, self._record, self._clock, self._stop)
        brief = partial(Briefer(plan, tree, habits, self._api, secrets).brief, found, self._verifier)
        ending = rounds.run(brief, self._load_model, budget, secrets)
        self._stop.close()
        self._announce(Outcome("failed", UNDELIVERED, ending.stop, cost_usd=budget.usage.cost_usd))
        edited, proof = rounds.judge(run_checks=False)
        changed = edited != self._store.tree_of(tree.start)
        run = replace(
            describe_run(plan, rounds.words, changed, ending, budget.usage, habits, secrets), notes=tuple(rounds.notes)
        )
        result = self._settled(plan, Result(plan.target, tree.start, edited, False, run, proof))
        is_answer = rounds.may_answer and not result.changed
        result = replace(result, failure_ids=plan.request.failure_ids, is_answer=is_answer)
        if result.finished:
            return replace(result, refresh=found.done)
        return replace(result, refresh=found.cut_short if result.changed else None)

    def _alone_if_it_holds(self, plan: Plan, merge: BaseMerge, result: Result) -> Result:
        """Work that was done on a pull request's merge goes onto its branch without the merge, if it holds there."""
        target, store, proof = plan.target, self._store, result.proof
        tree, conflicts = store.merge(merge.start, target.start, result.tree)
        if conflicts:
            log.debug("The change does not apply without `%s`, so it goes on top of the merge", merge.base)
            return replace(result, on_merge=True)
        if tree != store.tree_of(target.start) and not proof.calls_for_draft:
            alone = despite_cancellation(lambda: self._judge_alone(tree, merge, target))
            log.debug("Without `%s`, the change is `%s`", merge.base, alone.verdict)
            if alone.calls_for_draft or alone.verdict not in ("fixed", "passing", proof.verdict):
                if plan.may_merge:
                    return replace(result, on_merge=True)
                proof = alone
        self._record.start(target.public, store.patch(target.public, tree))
        return replace(result, tree=tree, proof=proof)

    def _judge_alone(self, tree: str, merge: BaseMerge, target: Target) -> Proof:
        try:
            self._past.compare_with(merge.fork, target.state.origin)
            return self._verifier.judge_again(self._store.commit(tree, [target.start]), target.state.origin)
        except Failure as error:
            return Proof("unverified", str(error))

    def _settled(self, plan: Plan, result: Result) -> Result:
        """As it is to be delivered, with the patch written, and with every command so far."""
        self._judged_for, self._edited = plan, result.tree
        if plan.asked_merge:
            result = merging.as_merge(plan, plan.asked_merge, result, self._store)
        elif plan.merge and plan.start != plan.target.start:
            result = self._alone_if_it_holds(plan, plan.merge, result)
        start = result.start if result.target.mode == "none" else result.target.start
        patch, run = self._store.patch(start, result.tree), result.run
        self._record.settle(
            result.tree, patch, stop=run.stop, verdict=result.proof.verdict, cost_usd=run.usage.cost_usd
        )
        log.debug("The verdict on %s is `%s`. %s", result.tree, result.proof.verdict, result.proof.reason)
        changed = result.changed if plan.asked_merge else bool(patch)
        return replace(result, changed=changed, run=with_commands(run, self._record.commands, self._clock.elapsed))


def _ground(plan: Plan) -> tuple[str, str, str]:
    """What a verdict was measured on."""
    return plan.target.start, plan.target.state.origin, plan.merge.commit if plan.merge else ""
