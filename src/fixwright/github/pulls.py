"""Pull requests."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import islice
from urllib.parse import quote

from fixwright.github.api import Api, ApiError
from fixwright.values.plan import Pull
from fixwright.values.request import Json

DRAFT_MARK = "[Draft] "  # for repositories that have no drafts


def pull_from(found: Json) -> Pull:
    head, base = found["head"], found["base"]
    source = head.get("repo") or {}
    return Pull(
        number=found["number"],
        url=found.get("html_url", ""),
        node_id=found.get("node_id", ""),
        title=found.get("title") or "",
        body=found.get("body") or "",
        base=base["ref"],
        head=head["ref"],
        sha=head["sha"],
        open=found.get("state", "open") == "open",
        merged=bool(found.get("merged_at")),
        draft=bool(found.get("draft")),
        fork=source.get("id") != base["repo"]["id"],
        head_repository=source.get("full_name") or "",
        pushed_at=source.get("pushed_at") or "",
        takes_edits=bool(source and found.get("maintainer_can_modify")),
    )


def get(api: Api, number: int) -> Pull:
    return pull_from(api.get(f"/pulls/{number}"))


def from_branch(api: Api, branch: str, state: str = "all") -> list[Pull]:
    return _listed(api, head=f"{api.repository.partition('/')[0]}:{branch}", state=state)


def of_branch(api: Api, branch: str, number: int | None, default_branch: str) -> Pull | None:
    """The open pull request from a person's branch. `number` is the one that the event named, if it did."""
    if number:
        return get(api, number)
    return None if branch == default_branch else next(iter(from_branch(api, branch, "open")), None)


def into(api: Api, base: str) -> list[Pull]:
    return _listed(api, base=base, state="open")


def _listed(api: Api, **query: str) -> list[Pull]:
    """This repository's own, newest first."""
    found = api.get("/pulls", **query, per_page=100)
    return sorted((pull for pull in map(pull_from, found) if not pull.fork), key=lambda pull: -pull.number)


def merge_base(api: Api, base: str, head: str) -> str:
    return str(api.get(f"/compare/{quote(base)}...{quote(head)}", per_page=1)["merge_base_commit"]["sha"])


def common_ancestor(api: Api, base: str, head: str) -> str:
    """Blank if they have none, or GitHub does not have one of them."""
    try:
        return merge_base(api, base, head)
    except ApiError as error:
        if error.status in (404, 422):
            return ""
        raise


def contains(api: Api, tip: str, commit: str) -> bool:
    """Whether `commit` is in the history of `tip`."""
    return bool(tip) and (tip == commit or common_ancestor(api, tip, commit) == commit)


def changed_files(api: Api, number: int) -> list[str]:
    with suppress(ApiError):
        return [file["filename"] for file in islice(api.pages(f"/pulls/{number}/files"), 300)]
    return []


def create(api: Api, branch: str, base: str, title: str, body: str, draft: bool) -> Pull:
    def existing() -> Pull | None:
        return next((pull for pull in from_branch(api, branch, "open") if pull.base == base), None)

    fields = {"head": branch, "base": base, "title": title, "body": body, "draft": draft}
    try:
        made = api.create("/pulls", fields, existing)
    except ApiError as error:
        if draft and "draft pull requests are not supported" in error.message.lower():
            return create(api, branch, base, DRAFT_MARK + title, body, False)
        if "already exists" not in error.message or not (made := existing()):
            raise
    return made if isinstance(made, Pull) else pull_from(made)


def is_draft(pull: Pull) -> bool:
    return pull.draft or pull.title.startswith(DRAFT_MARK)


def edit(api: Api, pull: Pull, **fields: str) -> None:
    api.send("PATCH", f"/pulls/{pull.number}", fields)


def make_draft(api: Api, pull: Pull) -> None:
    try:
        api.mutate("convertPullRequestToDraft", pull.node_id)
    except ApiError:
        edit(api, pull, title=(DRAFT_MARK + pull.title)[:256])


def make_ready(api: Api, pull: Pull) -> None:
    if pull.draft:
        api.mutate("markPullRequestReadyForReview", pull.node_id)
    if pull.title.startswith(DRAFT_MARK):
        edit(api, pull, title=pull.title.removeprefix(DRAFT_MARK))


def add_labels(api: Api, pull: Pull, labels: Sequence[str]) -> list[str]:
    """Returns what went wrong, for each label that could not be added."""
    return _each(labels, lambda some: api.send("POST", f"/issues/{pull.number}/labels", {"labels": some}))


def request_reviews(api: Api, pull: Pull, reviewers: Sequence[str]) -> list[str]:
    """Returns what went wrong, for each reviewer who could not be asked."""
    path = f"/pulls/{pull.number}/requested_reviewers"
    names = [name.removeprefix("@") for name in reviewers]
    people = [name for name in names if "/" not in name]
    problems = _each(people, lambda some: api.send("POST", path, {"reviewers": some}))
    for team in (name for name in names if "/" in name):
        try:
            api.send_once("POST", path, {"team_reviewers": [team.partition("/")[2]]})
        except ApiError as error:
            problems.append(
                f"`{team}`: {error} A team takes a `github_token` that can read the organisation's members."
            )
    return problems


def _each(names: Sequence[str], send: Callable[[list[str]], object]) -> list[str]:
    """All at once, and else one by one: GitHub refuses the whole list for one bad name."""
    if not names:
        return []
    try:
        send(list(names))
    except ApiError as error:
        if len(names) == 1 or error.passing:
            return [f"{', '.join(f'`{name}`' for name in names)}: {error}"]
        return [problem for name in names for problem in _each([name], send)]
    return []
