"""Telling people where a run's work went, and how the run ended."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from urllib.parse import quote

from fixwright.github import comments, pulls
from fixwright.github.api import Api
from fixwright.publish.answer import with_links
from fixwright.publish.fork import ForkPull
from fixwright.publish.proof_section import headline
from fixwright.publish.pull import OurPull
from fixwright.publish.push import Pushed
from fixwright.publish.report import PAGE, report_of
from fixwright.record import Record
from fixwright.text.writing import code, link, sentence
from fixwright.values.clock import Clock
from fixwright.values.errors import Failure
from fixwright.values.plan import Plan
from fixwright.values.request import Fork
from fixwright.values.result import Outcome, OutcomeKind, Result
from fixwright.workspace.remote import Remote

CANCELLED = "The job was cancelled."


class Delivery:
    def __init__(
        self,
        plan: Plan,
        result: Result,
        api: Api,
        remote: Remote,
        record: Record,
        clock: Clock,
        announce: Callable[[Outcome], None],
    ) -> None:
        self._plan, self._result, self._api, self._remote = plan, result, api, remote
        self._record, self._clock, self._announce = record, clock, announce
        run, target = result.run, result.target
        start = plan.start if result.on_merge else target.start
        alone = replace(
            target.state.with_ci_failures(plan.request.failures, True),
            origin=result.start if target.mode == "none" else start,
            runs=(run,),
            proof=result.proof if result.changed else None,
        )
        self._report = report_of(plan, alone, result.tree, remote.store)
        reason = CANCELLED if clock.cancelled else "The run ended before its work was delivered."
        self._outcome = Outcome("failed", reason, run.stop, result.proof.verdict)
        self._note(cost_usd=run.usage.cost_usd, turns=run.usage.turns)

    def of_edits(self) -> Outcome:
        return self._ended("edited", self._in_full("The edits are in the job's working tree."))

    def of_push(self, pushed: Pushed) -> Outcome:
        target, state = pushed.target, pushed.target.state
        if not pushed.commit and (target.mode == "commit" or target.start == state.origin):
            return self.of_nothing()
        if target.pull:
            self._note(pr_number=target.pull.number, pr_url=target.pull.url)
        self._note(branch=pushed.beside or state.branch, commit=pushed.commit or state.head)
        if pushed.commit:
            self._record.published(pushed.commit)
        if pushed.beside:
            where = link(pushed.beside, self._compare_url(state.branch, pushed.beside))
            told = f"{sentence(pushed.reason)} The work is on {where}."
            return self._ended("updated", self._in_full(told, target.pull.number if target.pull else None))
        if target.mode == "commit":
            told = self._in_full(f"Pushed {pushed.commit[:12]} to {code(state.branch)}.")
            self._tell_their_pull(state.branch, told)
            return self._ended("updated", told)
        return self._as_pull_request(pushed)

    def to_fork(self, pull: ForkPull, fork: Fork) -> Outcome:
        """`branch` stays blank: a later step would take it for one of this repository's."""
        if commit := pull.push(self._clock):
            self._note(commit=commit)
            self._record.published(commit)
            where = code(f"{fork.repository}:{fork.branch}")
            return self._ended("updated", self._in_full(f"Pushed {commit[:12]} to {where}."))
        review = link("a review", pull.review(self._report))
        return self._ended("suggested", f"The change is in {review}. {headline(self._result.proof)}.")

    def of_nothing(self) -> Outcome:
        result, run = self._result, self._result.run
        if run.stop == "finished":
            paths = self._remote.store.entries(result.start) if self._plan.job.repository else ()
            answer = with_links(run.summary, paths, f"{self._plan.job.url}/blob/{result.target.public}")
            opening = "" if result.is_answer and answer else "No change was made."
            alone = replace(self._report.state, runs=(run,))
            self._report = replace(self._report, state=alone, answer=f"{opening}\n\n{answer}".strip())
            return self._ended("unchanged", self._in_full("").strip())
        if run.stop == "cancelled" and not self._clock.cancelled:  # a person said stop
            return self._ended("unchanged", f"{sentence(run.cause)} No change was made.")
        if run.stop in ("error", "cancelled"):
            return self.failed(run.cause)
        return self.failed(f"The run stopped with no change. {run.cause}")

    def failed(self, reason: str) -> Outcome:
        branch, kept, shown = self._outcome.branch, "", ""
        if branch and not self._outcome.pr_number:
            compare = link("open the pull request", self._compare_url(self._report.state.base, branch))
            kept = f"The work is on `{branch}`."
            shown = f"The work is on {code(branch)}: {compare}, or give the command again."
        elif self._result.changed and not branch:
            kept = shown = "The work is in the `patch` output."
        self._outcome = replace(self._outcome, reason=f"{reason} {kept}".strip())
        return self._ended("failed", f"❌ {sentence(reason)} {shown}".strip())

    def _as_pull_request(self, pushed: Pushed) -> Outcome:
        target, result = pushed.target, self._result
        state = self._plan.as_reported(target.state)
        self._report = report_of(self._plan, state, result.tree, self._remote.store, as_pull=True)
        if self._clock.cancelled and not target.pull:
            return self.failed(CANCELLED)
        ours = OurPull(self._plan, target, self._api, self._remote)
        pull = ours.present(self._report, result.draft if pushed.commit or result.finished else None)
        self._note(pr_number=pull.number, pr_url=pull.url)
        if target.pull and not pushed.commit:
            return self.of_nothing()
        name = f"draft pull request {pull.number}" if result.draft else f"pull request {pull.number}"
        opening = f"{'Updated' if target.pull else 'Opened'} {link(name, pull.url)}. {headline(result.proof)}."
        reply = "\n\n".join([opening, *map(sentence, filter(None, [result.run.cause, *ours.problems]))])
        if target.pull:
            return self._ended("updated", reply, ours.problems)
        self._tell_their_pull(target.state.base, reply)
        return self._ended("opened", reply, ours.problems)

    def _note(self, **facts: object) -> None:
        self._outcome = replace(self._outcome, **facts)  # type: ignore[arg-type]
        self._announce(self._outcome)

    def _ended(self, kind: OutcomeKind, reply: str, problems: Sequence[str] = ()) -> Outcome:
        outcome, run, proof = self._outcome, self._result.run, self._result.proof
        if self._clock.cancelled and kind != "failed":
            kind, outcome = "failed", replace(outcome, reason=CANCELLED)
        if self._clock.cancelled:
            outcome = replace(outcome, stop="cancelled")
        caveats = []
        if kind != "failed":
            outcome = replace(outcome, reason="")
            caveats.append(run.cause)
        if self._result.changed:
            caveats.append(proof.reason)
        caveats += [*run.notes, *problems, *(f"{found.path}:{found.line} {found.rule}" for found in proof.weakenings)]
        summary = "\n\n".join(filter(None, [run.summary, *caveats]))
        report = "\n\n".join([self._report.pages(250_000)[0], *map(sentence, problems)])
        return replace(outcome, outcome=kind, title=run.subject, summary=summary, report=report, reply=reply)

    def _in_full(self, opening: str, elsewhere: int | None = None) -> str:
        """A reply that holds the report, for work that has no pull request of its own."""
        first, *rest = self._report.pages(PAGE - len(opening))
        reply, thread = f"{opening}\n\n{first}", self._plan.request.commanded_on
        number, pages = (thread.number, rest) if thread else (elsewhere, [reply, *rest])
        if number:
            with suppress(Failure):
                for page in pages:
                    comments.post(self._api, number, page)
        return reply

    def _tell_their_pull(self, branch: str, text: str) -> None:
        if self._plan.request.source == "failure" and branch != self._plan.default_branch:
            with suppress(Failure):
                for pull in pulls.from_branch(self._api, branch, "open")[:1]:
                    comments.post(self._api, pull.number, f"CI failed on this branch. {text}")

    def _compare_url(self, base: str, branch: str) -> str:
        return f"{self._plan.job.url}/compare/{quote(base)}...{quote(branch)}?expand=1"
