"""The model edits, the judge checks, and a failure goes back to the model."""

import re
from collections.abc import Callable

from fixwright.agent.budget import Budget
from fixwright.agent.conversation import Conversation, Ending
from fixwright.agent.tools.dispatcher import Dispatcher
from fixwright.agent.tools.editor import editor
from fixwright.agent.tools.files import files
from fixwright.agent.tools.search import search
from fixwright.agent.tools.shell import shell
from fixwright.kit import Kit
from fixwright.settings.declaration import Settings
from fixwright.text.data import as_data
from fixwright.text.plain import clip, count, one_line, printable
from fixwright.values.errors import Cancelled, Failure
from fixwright.values.state import Command, Proof, Run
from fixwright.values.task import Task
from fixwright.values.work import Briefing, Outcome, Work
from fixwright.verify.trials import ending as how_it_ended
from fixwright.work.bench import Bench

ROUNDS = 3
RESTATE = "End with the commit subject and summary of the whole change."
OWN_FIX = "Apply the failed step's own changes\n\nThe step passes once its writes are committed. No model was called."
CANCELLED = Ending("cancelled", "The job was cancelled.")


def repair(task: Task, settings: Settings, kit: Kit, bench: Bench, usd: float, brief: Callable[[], Briefing]) -> Work:
    limit = "max_cost_usd" if usd == settings.max_cost_usd else "max_daily_cost_usd"
    rounds = _Rounds(task, settings, kit, bench, Budget(settings.model, usd, limit))
    try:
        ending = rounds.own_fix() or rounds.with_model(brief())
    except Cancelled:
        ending = CANCELLED
    except (Failure, OSError) as error:
        ending = Ending("error", str(error))
    return rounds.work(ending)


class _Rounds:
    def __init__(self, task: Task, settings: Settings, kit: Kit, bench: Bench, budget: Budget) -> None:
        self.task, self.settings, self.kit, self.bench, self.budget = task, settings, kit, bench, budget
        self.words, self.notes = "", list(bench.notes)
        self.judged: tuple[str, Proof] | None = None

    def own_fix(self) -> Ending | None:
        """A formatter's own writes may be the whole fix."""
        steps = [breakage.check for breakage in self.task.breakages if breakage.check]
        reviewed = self.task.thread and (self.task.thread.review or self.task.thread.reply_to)
        asked_for_more = self.task.instructions or reviewed or len(steps) < len(self.task.breakages)
        if asked_for_more or not (changes := self.bench.judge.own_fix(self.bench.tree.start, steps)):
            return None
        diff = self.bench.tree.apply({c.path: None if c.after is None else (c.after, c.new_mode) for c in changes})
        self.kit.record.add(Command("keep", "the failed step's own changes", count(len(changes), "file")), diff)
        self.words = OWN_FIX
        self.judge()
        return Ending("finished")

    def with_model(self, briefing: Briefing) -> Ending:
        kit, tree, sandbox = self.kit, self.bench.tree, self.bench.sandbox
        tools = [editor(tree), search(tree), files(tree)]
        if self.settings.shell and sandbox.expected():
            tools.append(shell(tree, sandbox, kit.clock))
        dispatcher = Dispatcher(tools, kit.record)
        talk = Conversation(
            kit.model(), dispatcher, briefing.system, self.settings, self.budget, kit.clock, kit.secrets
        )
        reserve = min(1.5 * self.bench.judge.seconds, kit.clock.left_for_work / 3)
        self.notes += briefing.notes
        try:
            ending = talk.send(briefing.text, briefing.pictures, reserve)
            # Documentation cannot be expected to mend a check that was already failing.
            futile = self.settings.guard == "docs" and any(baseline.failing for baseline in self.bench.judge.baselines)
            retries, warned, last = 0 if futile else ROUNDS, False, ""
            while True:
                snapshot, proof = self.judge()
                if ending.stop != "finished" or snapshot == last:
                    return ending
                if proof.weakenings and not warned:
                    message, warned = _weakened(proof), True
                elif proof.verdict == "failing" and retries:
                    message, retries = _still_failing(proof), retries - 1
                else:
                    return ending
                self.words, last = talk.words, snapshot
                ending = talk.send(f"{message}\n{RESTATE}", reserve=reserve)
        finally:
            # A bare "Done." after a retry must not replace the summary.
            self.words = (
                talk.words if "\n" in talk.words.strip() or len(talk.words) > len(self.words) // 2 else self.words
            )
            if dropped := tree.dropped:
                names = ", ".join(f"`{path}`" for path in dropped[:10]) + ", and more" * (len(dropped) > 10)
                self.notes.append(f"Made in the shell and not kept: {names}.")
            self.notes += ["The model could not read the images, so it went without."] * talk.pictures_dropped

    def judge(self, run_checks: bool = True) -> tuple[str, Proof]:
        snapshot = self.bench.tree.snapshot()
        if not self.judged or self.judged[0] != snapshot:
            commit = self.kit.store.commit(snapshot, [self.bench.tree.start])
            self.judged = snapshot, self.bench.judge.judge(commit, run_checks)
        return self.judged

    def work(self, ending: Ending) -> Work:
        kit, usage = self.kit, self.budget.usage
        kit.announce(
            Outcome("failed", "The run ended before its work was delivered.", ending.stop, cost_usd=usage.cost_usd)
        )
        snapshot, proof = self.judge(run_checks=False)
        subject, summary = _subject_and_summary(kit.secrets.redact(printable(self.words)), ending.stop == "finished")
        prompt = "" if self.task.source == "terminal" else self.settings.prompt  # a workflow's is in the repository
        run = Run(
            subject=subject or kit.secrets.redact(_fallback_subject(self.task, self.settings)),
            summary=clip(summary, 6000),
            stop=ending.stop,
            cause=ending.cause,
            model=self.settings.model,
            usage=usage,
            seconds=kit.clock.elapsed,
            url=kit.job.run_url,
            commands=(),
            notes=tuple(self.notes),
            request=clip(kit.secrets.redact(f"{self.task.instructions}\n{prompt}".strip()), 6000),
        )
        return Work(self.bench.tree.start, snapshot, run, proof)


def _weakened(proof: Proof) -> str:
    lines = "\n".join(f"{w.path}:{w.line}: {w.rule}: {one_line(w.text)}" for w in proof.weakenings[:30])
    return (
        f"Your change weakens the tests or the checks:\n{lines}\n"
        "Undo that and fix the cause. If it has to stay, say why; the pull request will be marked as suspect."
    )


def _still_failing(proof: Proof) -> str:
    from fixwright.ecosystems.logs import excerpt

    failed = [(trial.script, trial.after) for trial in proof.trials if trial.after and trial.after.code != 0]
    outputs = (
        as_data(f"{one_line(script, 100)}: {how_it_ended(ran)}", excerpt([ran.output.encode()], 12_000 // len(failed)))
        for script, ran in failed
    )
    return "\n".join(["The check fails on the files that would be committed. Fix the cause.", *outputs])


def _subject_and_summary(words: str, finished: bool) -> tuple[str, str]:
    first, _, rest = words.strip().partition("\n")
    subject = re.sub(r"(?i)^[#*\s]*(?:(?:commit )?subject:)?[*\s]*|[*.\s]+$", "", first)
    if finished and rest.strip() and " " in subject and len(subject) <= 80 and not subject.endswith(":"):
        return subject, rest.strip()
    return "", words.strip()


def _fallback_subject(task: Task, settings: Settings) -> str:
    if settings.refresh and not task.instructions:
        return "Refresh the documentation"
    if task.source == "failure" or (task.breakages and not task.instructions):
        return one_line(f"Fix the failing check{f' on {task.base}' * bool(task.base)}", 72)
    about = task.thread.title if task.thread and not (task.thread.is_pull and task.instructions) else ""
    if about:
        return one_line(f"{settings.task.capitalize()}: {about}", 72)
    asked = (task.instructions or settings.prompt or settings.brief or "Fix the failing check").split("\n")[0]
    return one_line(asked[0].upper() + asked[1:], 72).rstrip(".")
