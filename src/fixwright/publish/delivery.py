"""Delivering a run's work, and saying how it ended."""

from contextlib import suppress
from dataclasses import replace

from fixwright.github import comments, pulls
from fixwright.kit import Kit
from fixwright.publish import claims
from fixwright.publish.landing import Landed, Landing
from fixwright.publish.pull import compare_url, present, report_of
from fixwright.publish.report import PAGE, compact, headline
from fixwright.settings.declaration import Settings
from fixwright.text.writing import code, link, prose, sentence
from fixwright.values.errors import Cancelled, Failure
from fixwright.values.task import Skip, Task
from fixwright.values.work import Agenda, Claim, Outcome, Place, Result, Work
from fixwright.verify.judge import Judge
from fixwright.workspace.checkout import Checkout

KEPT = "The work is in the `patch` output."


def deliver(
    work: Work, task: Task, claim: Claim, agenda: Agenda, settings: Settings, kit: Kit, judge: Judge
) -> Outcome | Skip:
    if work.run.stop == "max_cost" and claim.usd < settings.max_cost_usd and not work.run.usage.cost_usd:
        claims.release(claim, 0, kit)
        return claims.day_is_spent(settings)
    delivery, landing = _Delivery(task, settings, kit, work, claim.place), Landing(task, agenda, settings, kit, judge)
    try:
        if claim.place.mode == "none":
            return delivery.to_working_tree()
        try:
            landed = landing.land(work, claim.place)
        except Cancelled:  # it is raised only once, so this is the one quick push
            delivery.outcome = replace(delivery.outcome, stop="cancelled", reason="The job was cancelled.")
            landed = landing.land(work, claim.place)
        return delivery.to_github(landed)
    except Failure as error:
        return delivery.failed(str(error))
    finally:
        claims.release(claim, work.run.usage.cost_usd, kit)


class _Delivery:
    def __init__(self, task: Task, settings: Settings, kit: Kit, work: Work, place: Place) -> None:
        self.task, self.settings, self.kit = task, settings, kit
        run, store = work.run, kit.store
        start = work.start if place.mode == "none" else place.start
        patch = store.patch(start, work.tree)
        kit.record.settle(work.tree, patch, stop=run.stop, verdict=work.proof.verdict, cost_usd=run.usage.cost_usd)
        self.work, self.changed = work, bool(patch)
        run, proof = compact(run, kit.record.commands, work.proof, kit.clock.elapsed)
        alone = replace(place.state.with_breakages(task.breakages, True), origin=start, runs=(run,), proof=proof)
        self.report = report_of(alone if patch else replace(alone, proof=None), work.tree, settings, kit)
        reason = run.cause if run.stop == "cancelled" else "The run ended before its work was delivered."
        self.outcome = Outcome(
            "failed", reason, run.stop, proof.verdict, cost_usd=run.usage.cost_usd, turns=run.usage.turns
        )
        kit.announce(self.outcome)

    def to_working_tree(self) -> Outcome:
        kit, work = self.kit, self.work
        if not self.changed or work.run.stop == "cancelled":
            return self._nothing_delivered()
        checkout = kit.checkout or Checkout.create(kit.job.workspace, kit.store, work.start)
        if left := checkout.apply(kit.store, work.start, work.tree, merge=self.task.source != "terminal"):
            raise Failure(
                f"These files differ from what the run started with, and were left alone: {', '.join(left[:20])}."
            )
        return self._ended("edited", self._in_full("The edits are in the job's working tree."))

    def to_github(self, landed: Landed) -> Outcome:
        kit, place, work = self.kit, landed.place, landed.work
        state, finished = place.state, work.run.stop == "finished"
        self.work, self.outcome = work, replace(self.outcome, verdict=work.proof.verdict)
        if not landed.commit and (place.mode == "commit" or place.start == state.origin):
            return self._nothing_delivered()
        self.outcome = replace(self.outcome, branch=landed.aside or state.branch, commit=landed.commit or state.head)
        if place.pull:
            self.outcome = replace(self.outcome, pr_number=place.pull.number, pr_url=place.pull.url)
        kit.announce(self.outcome)
        if landed.commit:
            kit.record.published(landed.commit)
        if landed.aside:
            where = link(landed.aside, compare_url(kit, state.branch, landed.aside))
            told = (
                f"{code(state.branch)} changed during the run, and our commit would conflict. The work is on {where}."
            )
            return self._ended("updated", self._in_full(told, elsewhere=place.pull.number if place.pull else None))
        if place.mode == "commit":
            told = self._in_full(f"Pushed {landed.commit[:12]} to {code(state.branch)}.")
            self._note_on_their_pull(state.branch, told)
            return self._ended("updated", told)
        self.report = report_of(state, work.tree, self.settings, kit, as_pull=True)
        if kit.clock.cancelled and not place.pull:
            return self.failed(self.outcome.reason)
        pull, problems = present(
            place, self.report, work.draft if landed.commit or finished else None, self.settings, kit
        )
        self.outcome = replace(self.outcome, pr_number=pull.number, pr_url=pull.url)
        if place.pull and not landed.commit:
            return self._nothing_delivered()
        verb = "Updated" if place.pull else "Opened"
        named = link(f"{'draft ' * work.draft}pull request {pull.number}", pull.url)
        reply = f"{verb} {named}. {headline(work.proof)}."
        reply = "\n\n".join([reply, *map(sentence, filter(None, [work.run.cause, *problems]))])
        if not place.pull:
            self._note_on_their_pull(state.base, reply)
        return self._ended("updated" if place.pull else "opened", reply, problems)

    def failed(self, reason: str) -> Outcome:
        branch = self.outcome.branch
        if branch and not self.outcome.pr_number:
            compare = link("open the pull request", compare_url(self.kit, self.report.state.base, branch))
            kept, shown = (
                f"The work is on `{branch}`.",
                f"The work is on {code(branch)}: {compare}, or give the command again.",
            )
        else:
            kept = shown = KEPT if self.changed and not branch else ""
        self.outcome = replace(self.outcome, reason=f"{reason} {kept}".strip())
        return self._ended("failed", f"❌ {sentence(reason)} {shown}".strip())

    def _nothing_delivered(self) -> Outcome:
        run = self.work.run
        if run.stop != "finished":
            return self.failed(
                run.cause if run.stop in ("error", "cancelled") else f"The run stopped with no change. {run.cause}"
            )
        return self._ended("unchanged", f"No change was made.\n\n{prose(run.summary)}".strip()[:PAGE])

    def _ended(self, outcome: Result, reply: str, problems: list[str] | None = None) -> Outcome:
        outcome = "failed" if self.kit.clock.cancelled else outcome
        report = "\n\n".join([*self.report.pages(250_000)[:1], *map(sentence, problems or [])])
        reason = self.outcome.reason if outcome == "failed" else ""
        run, proof = self.work.run, self.work.proof
        caveats = [run.cause * (outcome != "failed"), proof.reason * self.changed, *run.notes, *(problems or [])]
        caveats += [f"{found.path}:{found.line} {found.rule}" for found in proof.weakenings]
        summary = "\n\n".join(filter(None, [run.summary, *caveats]))
        return replace(
            self.outcome, outcome=outcome, reason=reason, title=run.subject, summary=summary, report=report, reply=reply
        )

    def _in_full(self, opening: str, elsewhere: int | None = None) -> str:
        """A reply that holds the report, for work that has no pull request of its own."""
        first, *rest = self.report.pages(PAGE - len(opening))
        commanded = self.task.thread.number if self.task.source == "command" and self.task.thread else None
        if number := commanded or elsewhere:
            with suppress(Failure):
                for page in [f"{opening}\n\n{first}"] * (not commanded) + rest:
                    comments.post(self.kit.api, number, page)
        return f"{opening}\n\n{first}"

    def _note_on_their_pull(self, branch: str, text: str) -> None:
        if self.task.source == "failure" and branch != self.kit.default_branch:
            with suppress(Failure):
                for pull in pulls.from_branch(self.kit.api, branch, "open")[:1]:
                    comments.post(self.kit.api, pull.number, f"CI failed on this branch. {text}")
