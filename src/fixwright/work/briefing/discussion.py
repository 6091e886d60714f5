"""What people said, as the maintainer saw it when giving the command."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import islice

from fixwright.github.api import Api, ApiError
from fixwright.github.comments import is_ours
from fixwright.text.plain import clip
from fixwright.text.reading import read, visible
from fixwright.values.task import Json, Thread

LONGEST_BODY, LONGEST_COMMENT, LONGEST_DISCUSSION = 20_000, 6000, 24_000
MOST_READ = 2000
HUNK_LINES = 12


def opening(title: str, body: str) -> str:
    return f"{visible(title)}\n\n{clip(read(body).text, LONGEST_BODY)}".strip()


def comments(api: Api, thread: Thread) -> str:
    """The discussion up to the command. When it is too long, the newest part is kept."""
    on_issue = thread.command.startswith("/issues/comments/")
    if thread.comments == 0 and not on_issue:
        return ""
    found = islice(api.newest_first(f"/issues/{thread.number}/comments"), MOST_READ)
    if on_issue:
        command = int(thread.command.rpartition("/")[2])
        return _bounded((comment for comment in found if comment["id"] < command), thread.until)
    if not thread.until and thread.comments:  # a label has no time of its own, but the payload counts the comments
        return _bounded(list(found)[-thread.comments :], "")
    return _bounded(found, thread.until)


def place_of(comment: Json) -> str:
    """Where a review comment points: its file, its lines, and the end of its hunk."""
    last = comment.get("line") or comment.get("original_line")
    first = comment.get("start_line") or comment.get("original_start_line") or last
    lines = f":{last}" if first == last else f":{first}-{last}"
    hunk = visible(comment.get("diff_hunk") or "").split("\n")[-min(60, HUNK_LINES + (last or 0) - (first or 0)) :]
    return "\n".join([f"{comment['path']}{lines if last else ''}", *(line[:300] for line in hunk)]).strip()


def review(api: Api, thread: Thread) -> str:
    """The comments of the review that gave the command."""
    return _bounded(reversed(list(api.pages(f"/pulls/{thread.number}/reviews/{thread.review}/comments"))), "")


def feedback(api: Api, number: int, thread: Thread | None) -> str:
    """A pull request's reviews, and its comments unless they are the discussion itself."""
    found: list[Json] = []
    lists = [f"/pulls/{number}/comments", f"/pulls/{number}/reviews"]
    for path in lists if thread and thread.number == number else [*lists, f"/issues/{number}/comments"]:
        with suppress(ApiError):
            found += islice(api.newest_first(path), 300)
    if thread:
        own = {thread.review, int(thread.command.rpartition("/")[2] or 0)} - {None}
        found = [
            c for c in found if c["id"] not in own and c.get("pull_request_review_id") not in {thread.review} - {None}
        ]
    found.sort(key=lambda comment: (_time(comment), comment["id"]), reverse=True)
    return _bounded(found, thread.until if thread else "")


def _time(comment: Json) -> str:
    return str(comment.get("updated_at") or comment.get("created_at") or comment.get("submitted_at") or "")


def _bounded(newest_first: Iterable[Json], until: str) -> str:
    kept, room = [], LONGEST_DISCUSSION
    for comment in newest_first:
        # One that was edited after the command is not what the maintainer read.
        if is_ours(comment.get("body")) or comment.get("minimized") or (until and _time(comment) > until):
            continue
        if text := clip(read(comment.get("body") or "").text, LONGEST_COMMENT):
            place = f" on {place_of(comment)}\n" if comment.get("path") else ""
            kept.append(f"[{(comment.get('user') or {}).get('login', 'ghost')}{place}] {text}")
            room -= len(kept[-1])
        if (room := room - len(comment.get("body") or "") // 20) < 0:  # hidden text takes time to read, too
            kept[-1:] = ["[Earlier comments are left out.]"]
            break
    return "\n\n".join(reversed(kept))


def changed_files(api: Api, number: int) -> list[str]:
    with suppress(ApiError):
        return [file["filename"] for file in islice(api.pages(f"/pulls/{number}/files"), 300)]
    return []


def issue_of_earlier_run(api: Api, number: int) -> str:
    """The issue as it is now: there is no payload of it to go by."""
    with suppress(ApiError):
        issue = api.get(f"/issues/{number}")
        return opening(issue["title"], issue["body"] or "")
    return ""
