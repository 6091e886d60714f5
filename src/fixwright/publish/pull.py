"""Opening our pull request, or bringing it up to date with the state."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from urllib.parse import quote

from fixwright.github import comments, pulls
from fixwright.github.api import ApiError
from fixwright.kit import Kit
from fixwright.publish.report import Report
from fixwright.settings.declaration import Settings
from fixwright.text.plain import one_line
from fixwright.text.writing import disarmed
from fixwright.values.errors import Failure
from fixwright.values.state import State
from fixwright.values.work import Place, Pull
from fixwright.work.guard import kind_objection
from fixwright.workspace.branches import state_ref

BEGIN, END = "<!-- fixwright:begin (what is between these marks is rewritten by each run) -->", "<!-- fixwright:end -->"
SETTING = "Allow GitHub Actions to create and approve pull requests"
ONLY = {"docs": "Only comments and documentation changed: the code is the same.", "tests": "Only tests changed."}
HELD_CI = "CI waits on a pull request that the default token opens: choose “Approve workflows to run” to start it."


def report_of(state: State, tree: str, settings: Settings, kit: Kit, as_pull: bool = False) -> Report:
    changes = kit.store.changes(state.origin, tree) if settings.guard in ONLY else []
    held = changes and not any(kind_objection(settings.guard, change) for change in changes)
    remarks = [ONLY[settings.guard]] if held else []
    remarks += [HELD_CI] * (as_pull and kit.job.default_token)
    return Report(state, kit.store.line_counts(state.origin, tree), settings.trigger, remarks, closes=as_pull)


def compare_url(kit: Kit, base: str, branch: str) -> str:
    return f"{kit.job.url}/compare/{quote(base)}...{quote(branch)}?expand=1"


def present(place: Place, report: Report, draft: bool | None, settings: Settings, kit: Kit) -> tuple[Pull, list[str]]:
    """The pull request, and what could not be done to it. A `draft` of `None` leaves that as it is."""
    state, pull = place.state, place.pull
    body, rest = _body(pull.body if pull else "", report)
    chores: dict[str, Callable[[], object]] = {}
    if not pull:
        pull = made = _open(state, body, bool(draft), kit)
        if settings.labels:
            chores["Adding the labels"] = lambda: pulls.add_labels(kit.api, made, settings.labels)
        if settings.reviewers:
            chores["Requesting the reviews"] = lambda: pulls.request_reviews(kit.api, made, settings.reviewers)
    if pull.body != body:  # also when another job has just opened it
        if not place.pull:
            kit.remote.fetch([state_ref(state.branch)], again=True)
            state = kit.stored(state.branch) or state
            if kit.remote.obtain(state.head) and kit.remote.obtain(state.origin):
                report = replace(report, state=state, files=kit.store.line_counts(state.origin, state.head))
            body, rest = _body(pull.body, report)
        chores["Updating the description"] = lambda: pulls.edit(kit.api, pull, body=body)
    if draft and not pulls.is_draft(pull):
        chores["Making it a draft"] = lambda: pulls.make_draft(kit.api, pull)
    elif draft is False and state.drafted:
        chores["Marking it ready"] = lambda: _make_ready(pull, place, kit)
    if rest:
        chores["Listing the rest of the commands"] = lambda: continue_in_comments(pull.number, rest, "part", kit)
    problems = []
    for name, chore in chores.items():
        try:
            chore()
        except ApiError as error:
            problems.append(f"{name} failed. {error}")
    return pull, problems


def _body(old: str, report: Report) -> tuple[str, list[str]]:
    """Our part is replaced whole, or appended if its marks are gone. What a person wrote stays."""
    end = old.rfind(END)
    begin = old.rfind(BEGIN, 0, max(end, 0))
    before, after = (old[:begin], old[end + len(END) :]) if begin >= 0 else (f"{old}\n\n" if old else "", "")
    ours, *rest = report.pages(comments.LONGEST - len(before + after) - 500)
    return f"{before}{BEGIN}\n\n{ours}\n\n{END}{after}", rest


def _open(state: State, body: str, draft: bool, kit: Kit) -> Pull:
    title = one_line(disarmed(state.runs[0].subject), 200)
    try:
        return pulls.create(kit.api, state.branch, state.base, title, body, draft)
    except ApiError as error:
        if "not permitted to create" in error.message:
            raise Failure(
                f'Actions may not open pull requests here. Turn on "{SETTING}" in Settings, Actions, General.'
            ) from None
        if error.status == 422:
            kit.remote.fetch([f"refs/heads/{state.base}"], again=True)
            if not kit.tip(state.base):
                raise Failure(f"The branch `{state.base}` was deleted during the run.") from None
        if error.status == 403:
            raise Failure(
                f"The token cannot open pull requests. Give the job `pull-requests: write`. ({error.message})"
            ) from None
        raise


def _make_ready(pull: Pull, place: Place, kit: Kit) -> None:
    pulls.make_ready(kit.api, pull)
    with suppress(Failure):  # from now on a draft is a person's doing
        kit.documents.save(state_ref(place.state.branch), replace(place.state, drafted=False), place.state_commit)


def continue_in_comments(number: int, pages: Sequence[str], name: str, kit: Kit) -> None:
    """Each page has one comment, which later runs rewrite. Anyone can imitate a mark, so the author must be ours."""
    existing = [c for c in kit.api.pages(f"/issues/{number}/comments") if comments.is_ours(c["body"])]
    author = (kit.api.get(f"/issues/{number}").get("user") or {}).get("login") if existing else None
    for index, page in enumerate(pages, 2):
        mark = comments.marker(f"{name} {index}")
        ours = [c for c in existing if c["body"].startswith(mark) and (c["user"] or {}).get("login") == author]
        if not ours:
            comments.post(kit.api, number, page, f"{name} {index}")
        elif ours[0]["body"] != mark + page:
            kit.api.send("PATCH", f"/issues/comments/{ours[0]['id']}", {"body": mark + page})
