"""Opening our pull request, bringing it up to date with the state, and closing it when nothing is left in it."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

from fixwright.github import comments, pulls
from fixwright.github.api import Api, ApiError
from fixwright.publish.next_state import with_ledger_entry
from fixwright.publish.report import Report
from fixwright.text.plain import one_line
from fixwright.text.summaries import REPORT_PLACE
from fixwright.text.writing import code, disarmed
from fixwright.values.errors import Failure
from fixwright.values.plan import Plan, Pull, Target
from fixwright.values.result import Result
from fixwright.workspace import states
from fixwright.workspace.branches import state_ref
from fixwright.workspace.remote import Remote

log = logging.getLogger(__name__)
BEGIN, END = "<!-- fixwright:begin (what is between these marks is rewritten by each run) -->", "<!-- fixwright:end -->"
SETTING = "Allow GitHub Actions to create and approve pull requests"


class OurPull:
    def __init__(self, plan: Plan, target: Target, api: Api, remote: Remote) -> None:
        self._plan, self._target, self._api, self._remote = plan, target, api, remote
        self.problems: list[str] = []  # what could not be done to it

    def present(self, report: Report, draft: bool | None) -> Pull:
        """A `draft` of `None` leaves that as it is."""
        pull = self._target.pull
        blank = self._target.state.runs[0].template.replace(REPORT_PLACE, BEGIN + END, 1)
        body, rest = _body(pull.body if pull else blank, report)
        if not pull:
            pull = self._open(body, bool(draft))
            self._ask_for_attention(pull)
            if pull.body != body:  # another job has just opened it
                report = self._with_latest_state(report)
                body, rest = _body(pull.body, report)
        if pull.body != body:
            with self._trying("Updating the description"):
                pulls.edit(self._api, pull, body=body)
        self._set_draft(pull, draft, report.state.drafted)
        if rest:
            with self._trying("Listing the rest of the commands"):
                self._continue_in_comments(pull.number, rest)
        return pull

    def close_if_empty(self, tree: str, result: Result | None) -> bool:
        """A step's pull request, once its base has all of its changes. Nobody has declined them."""
        target, state = self._target, self._target.state
        if self._plan.request.source != "step" or not target.pull or state.shared:
            return False
        if tree != self._remote.store.tree_of(state.origin):
            return False
        log.debug("Nothing in pull request %d differs from its base, so it is closed", target.pull.number)
        pulls.edit(self._api, target.pull, state="closed")
        fresh = state.next_round(state.base, state.origin, target.pull.number)
        if result:
            fresh = with_ledger_entry(replace(fresh, refresh=result.refresh or fresh.refresh), self._plan, result)
        states.save(self._remote, fresh, target.state_commit)
        with suppress(ApiError):
            comments.post(self._api, target.pull.number, f"Nothing here differs from {code(state.base)} any more.")
        return True

    @contextmanager
    def _trying(self, chore: str) -> Iterator[None]:
        try:
            yield
        except ApiError as error:
            self.problems.append(f"{chore} failed. {error}")

    def _open(self, body: str, draft: bool) -> Pull:
        state = self._target.state
        title = one_line(disarmed(state.runs[0].subject), 200)
        try:
            return pulls.create(self._api, state.branch, state.base, title, body, draft)
        except ApiError as error:
            raise Failure(self._why_not_opened(error)) from None

    def _why_not_opened(self, error: ApiError) -> str:
        base = self._target.state.base
        if "not permitted to create" in error.message:
            return f'Actions may not open pull requests here. Turn on "{SETTING}" in Settings, Actions, General.'
        if error.status == 403:
            return f"The token cannot open pull requests. Give the job `pull-requests: write`. ({error.message})"
        if error.status == 422:
            self._remote.fetch([f"refs/heads/{base}"], again=True)
            if not self._remote.branch_tip(base):
                return f"The branch `{base}` was deleted during the run."
        return str(error)

    def _ask_for_attention(self, pull: Pull) -> None:
        settings = self._plan.settings
        for problem in pulls.add_labels(self._api, pull, settings.labels):
            self.problems.append(f"Adding the labels failed for {problem}")
        for problem in pulls.request_reviews(self._api, pull, settings.reviewers):
            self.problems.append(f"Requesting the reviews failed for {problem}")

    def _with_latest_state(self, report: Report) -> Report:
        remote, branch = self._remote, self._target.state.branch
        remote.fetch([state_ref(branch)], again=True)
        state = states.of_branch(remote, branch)
        if state and remote.obtain(state.head) and remote.obtain(state.origin):
            state = self._plan.as_reported(state)
            return replace(report, state=state, files=remote.store.line_counts(state.origin, state.head))
        return report

    def _set_draft(self, pull: Pull, draft: bool | None, drafted_by_us: bool) -> None:
        if draft and not pulls.is_draft(pull):
            log.debug("The run stopped early or its verdict is bad, so the pull request becomes a draft")
            with self._trying("Making it a draft"):
                pulls.make_draft(self._api, pull)
        elif draft is False and drafted_by_us:
            log.debug("We made the pull request a draft and the reason is gone, so it is marked ready")
            with self._trying("Marking it ready"):
                pulls.make_ready(self._api, pull)
                with suppress(Failure):  # from now on a draft is a person's doing
                    states.save(self._remote, replace(self._target.state, drafted=False), self._target.state_commit)

    def _continue_in_comments(self, number: int, pages: Sequence[str]) -> None:
        """Each page has one comment, which later runs rewrite. A mark can be imitated, so the author counts too."""
        api = self._api
        existing = [found for found in api.pages(f"/issues/{number}/comments") if comments.is_ours(found["body"])]
        if existing:
            us = (api.get(f"/issues/{number}").get("user") or {}).get("login")
            existing = [found for found in existing if (found["user"] or {}).get("login") == us]
        for index, page in enumerate(pages, 2):
            mark = comments.marker(f"part {index}")
            old = next((found for found in existing if found["body"].startswith(mark)), None)
            if not old:
                comments.post(api, number, page, f"part {index}")
            elif old["body"] != mark + page:
                api.send("PATCH", f"/issues/comments/{old['id']}", {"body": mark + page})


def _body(old: str, report: Report) -> tuple[str, list[str]]:
    """Our part is replaced whole, or appended if its marks are gone. What a person wrote stays."""
    end = old.rfind(END)
    begin = old.rfind(BEGIN, 0, max(end, 0))
    if begin >= 0:
        before, after = old[:begin], old[end + len(END) :]
    else:
        before, after = f"{old}\n\n" if old else "", ""
    ours, *rest = report.pages(comments.LONGEST - len(before + after) - 500)
    return f"{before}{BEGIN}\n\n{ours}\n\n{END}{after}", rest
