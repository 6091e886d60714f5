"""The model edits, the checks judge, and a failure goes back to the model."""

import logging
from collections.abc import Callable

from fixwright.agent.budget import Budget
from fixwright.agent.conversation import Conversation, Ending
from fixwright.agent.model import Model
from fixwright.agent.tools.dispatcher import Dispatcher
from fixwright.agent.tools.editor import editor
from fixwright.agent.tools.files import files
from fixwright.agent.tools.search import search
from fixwright.agent.tools.shell import shell
from fixwright.record import Record
from fixwright.sandbox import Sandbox
from fixwright.tasks import task_of
from fixwright.text.plain import count
from fixwright.values.clock import Clock
from fixwright.values.errors import Cancelled, Failure
from fixwright.values.plan import Plan
from fixwright.values.proof import Proof
from fixwright.values.secrets import Secrets
from fixwright.values.state import Command
from fixwright.verify.aside import CANCELLED
from fixwright.work import merging
from fixwright.work.briefing import feedback
from fixwright.work.briefing.guidance import FolderGuidance
from fixwright.work.briefing.prompt import Briefing
from fixwright.work.early_check import EarlyCheck
from fixwright.work.first_check import FirstCheck
from fixwright.work.stopping import StopWatcher
from fixwright.workspace.tree import Tree

log = logging.getLogger(__name__)
RETRIES = 3
NOT_NEEDED = "stopped, as there is no change to judge"
RELOCKED = "Bring the lock file up to date\n\nIt did not fit its manifest, so the install failed. No model was called."
OWN_FIX = "Apply the failed step's own changes\n\nThe step passes once its writes are committed. No model was called."


class Rounds:
    def __init__(
        self,
        plan: Plan,
        tree: Tree,
        sandbox: Sandbox,
        first_check: FirstCheck,
        record: Record,
        clock: Clock,
        stop: StopWatcher,
    ) -> None:
        self._plan, self._tree, self._sandbox, self._first_check = plan, tree, sandbox, first_check
        self._record, self._clock, self._stop, self._task = record, clock, stop, task_of(plan.settings)
        self._verifier, self._relocker = first_check.verifier, first_check.relocker
        can_check_early = bool(plan.checks.steps) and self._task.keeps_changes and sandbox.keeps_apart
        self._early_check = EarlyCheck(tree, first_check) if can_check_early else None
        self._judged: tuple[str, Proof] | None = None
        self.words = ""  # the subject and the summary
        self.notes: list[str] = []

    def run(
        self, brief: Callable[[], Briefing], load_model: Callable[[], Model], budget: Budget, secrets: Secrets
    ) -> Ending:
        try:
            with self._stop.interrupting():
                if self._merges_cleanly() or self._mend_locks() or self._apply_own_fix():
                    return Ending("finished")
                self._first_check.wait_briefly()
                return self._with_model(brief(), load_model(), budget, secrets)
        except Cancelled:
            return Ending("cancelled", self._stop.cause if self._stop.stopped_by else "The job was cancelled.")
        except (Failure, OSError) as error:
            return Ending("error", str(error))
        finally:
            self._first_check.call_off(CANCELLED)
            if self._early_check:
                self._early_check.call_off(CANCELLED)

    @property
    def may_answer(self) -> bool:
        """Whether the request may be a question, so that no change is as good an end as any."""
        return self._plan.request.plain or not self._task.keeps_changes

    def judge(self, run_checks: bool = True) -> tuple[str, Proof]:
        """The tree with every change that is kept, and its proof."""
        tree = self._tree
        if run_checks:
            self._let_checks_end()
        if run_checks and self._task.keeps_changes:
            self._relocker.sync(tree)
        snapshot = tree.snapshot() if self._task.keeps_changes else tree.store.tree_of(tree.start)
        if not self._judged or self._judged[0] != snapshot:
            self._judged = snapshot, self._verifier.judge(tree.store.commit(snapshot, [tree.start]), run_checks)
        return self._judged

    def _let_checks_end(self) -> None:
        if self._early_check:
            self._early_check.finish()
        self._first_check.has_ended(None)

    def _with_model(self, briefing: Briefing, model: Model, budget: Budget, secrets: Secrets) -> Ending:
        self.notes += briefing.notes
        talk = Conversation(model, self._tools(), briefing.system, self._plan.settings, budget, self._clock, secrets)
        talk.before_request, talk.news = self._stop.raise_if_stopped, self._first_check.news
        talk.check_seconds = self._first_check.seconds
        if self._early_check:
            talk.meanwhile = self._early_check.meanwhile
        try:
            return self._converse(talk, briefing)
        finally:
            self._take_stock(talk)

    def _is_unchanged(self) -> bool:
        start = self._tree.store.tree_of(self._tree.start)
        return not self._task.keeps_changes or self._tree.snapshot() == start

    def _merges_cleanly(self) -> bool:
        merge = self._plan.asked_merge
        locks = merging.locks_to_remake(self._plan)
        if not merge or len(merge.conflicts) > len(locks) or self.judge()[1].verdict == "failing":
            return False
        log.debug("Git's merge has no conflict and the check does not fail on it, so no model is called")
        self.words = merging.RELOCKED if locks else merging.CLEAN
        return True

    def _mend_locks(self) -> bool:
        """A lock that is out of date is mended first, and that may be the whole fix."""
        if not (self._first_check.has_ended() and self._first_check.mended_locks):
            return False
        if self._asks_for_more() or not (self._plan.request.failures or self._plan.request.source == "failure"):
            return False
        proof = self.judge()[1]
        if proof.calls_for_draft or proof.already_failing:
            return False
        log.debug("Nothing fails once the lock is up to date, so no model is called")
        self.words = RELOCKED
        return True

    def _asks_for_more(self) -> bool:
        """Than that what fails should pass."""
        request, thread = self._plan.request, self._plan.request.thread
        return bool(request.instructions or (thread and (thread.review or thread.reply_to)) or self.may_answer)

    def _apply_own_fix(self) -> bool:
        """A formatter's own writes may be the whole fix."""
        request = self._plan.request
        steps = [failure.check for failure in request.failures if failure.check]
        if self._asks_for_more() or not steps or len(steps) < len(request.failures):
            return False
        changes = self._verifier.own_fix(self._tree.start, steps)
        if not changes:
            return False
        log.debug("The failed step passes with its own writes, so no model is called")
        wanted = {each.path: None if each.after is None else (each.after, each.new_mode) for each in changes}
        diff = self._relocker.write(self._tree, wanted)
        self._record.add(Command("keep", "the failed step's own changes", count(len(changes), "file")), diff)
        self.words = OWN_FIX
        self.judge()
        return True

    def _tools(self) -> Dispatcher:
        tools = [editor(self._tree), search(self._tree, self._sandbox, self._first_check.is_set_up), files(self._tree)]
        if self._plan.settings.shell and self._sandbox.expected():
            tools.append(shell(self._tree, self._sandbox, self._clock, self._before_command))
        folders = FolderGuidance(self._tree.store, self._plan.trusted_commit or self._tree.start)
        return Dispatcher(tools, self._record, folders.for_call)

    def _before_command(self, reopen: Callable[[], None]) -> list[str]:
        self._first_check.is_set_up(None)
        if not self._sandbox.keeps_apart:
            self._first_check.has_ended(None)
        return self._relocker.before_command(self._tree, reopen)

    def _converse(self, talk: Conversation, briefing: Briefing) -> Ending:
        ending = self._send_back_faults(talk, talk.send(briefing.text, briefing.pictures))
        self._keep_words(talk)
        complaint = feedback.broken_message_rules(self.words, self._plan.push_rules)
        if complaint and ending.stop == "finished" and not self._is_unchanged():
            ending = talk.send(complaint)
            self.judge()
        return ending

    def _send_back_faults(self, talk: Conversation, ending: Ending) -> Ending:
        if self.may_answer and not self._first_check.has_ended() and self._is_unchanged():
            log.debug("The model has answered, so nobody waits for the first check")
            self._first_check.call_off(NOT_NEEDED)
            return ending
        self._let_checks_end()
        red_from_the_start = any(baseline.failing for baseline in self._verifier.baselines)
        retries = 0 if red_from_the_start and not self._task.can_mend_checks else RETRIES
        warned, last = False, ""
        while True:
            snapshot, proof = self.judge()
            if ending.stop != "finished" or snapshot == last or (self.may_answer and self._is_unchanged()):
                return ending
            if proof.weakenings and not warned:
                message, warned = feedback.weakened(proof), True
            elif retries and (complaint := self._relocker.complaint(self._tree)):
                message, retries = feedback.not_installed(complaint), retries - 1
            elif proof.verdict == "failing" and retries:
                message, retries = feedback.still_failing(proof), retries - 1
            else:
                return ending
            log.debug("The verdict so far is `%s`, which goes back to the model", proof.verdict)
            self._keep_words(talk)
            ending, last = talk.send(message), snapshot

    def _keep_words(self, talk: Conversation) -> None:
        """A bare "Done." after a retry must not replace the summary."""
        if "\n" in talk.words.strip() or len(talk.words) > len(self.words) // 2:
            self.words = talk.words

    def _take_stock(self, talk: Conversation) -> None:
        self._keep_words(talk)
        if dropped := self._tree.dropped:
            names = [f"`{path}`" for path in dropped[:10]]
            if len(dropped) > len(names):
                names.append("and more")
            self.notes.append(f"Made in the shell and not kept: {', '.join(names)}.")
        if talk.pictures_dropped:
            self.notes.append("The model could not read the images, so it went without.")
