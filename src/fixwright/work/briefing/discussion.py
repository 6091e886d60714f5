"""What people said, as the maintainer saw it when giving the command."""

import logging
import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice

from fixwright.github.api import Api, ApiError
from fixwright.github.comments import is_ours
from fixwright.text.invisible import visible
from fixwright.text.plain import clip
from fixwright.text.reading import read
from fixwright.values.request import Json, Thread

log = logging.getLogger(__name__)

LONGEST_BODY, LONGEST_COMMENT, LONGEST_DISCUSSION = 20_000, 6000, 24_000
MOST_READ = 2000
HUNK_LINES, MOST_HUNK_LINES = 12, 60
OUTDATED = "outdated: the code below is from an earlier commit, and may have moved or changed"
OLD_SIDE = "on the old side of the diff: the code below may have been removed or replaced"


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


def place_of(comment: Json, head: str = "") -> str:
    """Where a review comment points: its file, its lines if they are those of `head`, and the end of its hunk."""
    return "\n".join([comment["path"] + _lines(comment, head), *_hunk(comment)]).strip()


def _lines(comment: Json, head: str) -> str:
    """A number from another version of the file is left out, since it would be looked up in this one."""
    last = comment.get("line")
    if comment.get("subject_type") == "file" or not (last or comment.get("original_line")):
        return ""
    if comment.get("side") == "LEFT":
        return f" ({OLD_SIDE})"
    if not last or (head and comment.get("commit_id") != head):
        return f" ({OUTDATED})"
    first = comment.get("start_line")
    if first in (None, last) or comment.get("start_side") == "LEFT":
        return f":{last}"
    return f":{first}-{last}"


def _hunk(comment: Json) -> list[str]:
    """Without the header's numbers, which stay those of the commit that was reviewed."""
    last = comment.get("original_line") or comment.get("line") or 0
    first = comment.get("original_start_line") or comment.get("start_line") or last
    hunk = re.sub(r"^@@ .*? @@\n?", "", visible(comment.get("diff_hunk") or ""))
    wanted = min(MOST_HUNK_LINES, HUNK_LINES + max(0, last - first))
    return [line[:300] for line in hunk.split("\n")[-wanted:]]


def review(api: Api, thread: Thread, head: str = "") -> str:
    """The comments of the review that gave the command."""
    found = list(api.pages(f"/pulls/{thread.number}/reviews/{thread.review}/comments"))
    return _bounded(reversed(found), "", head)


def feedback(api: Api, number: int, thread: Thread | None, head: str = "") -> str:
    """A pull request's reviews, and its comments unless they are the discussion itself."""
    paths = [f"/pulls/{number}/comments", f"/pulls/{number}/reviews"]
    if not thread or thread.number != number:
        paths.append(f"/issues/{number}/comments")
    found: list[Json] = []
    for path in paths:
        with suppress(ApiError):
            found += islice(api.newest_first(path), 300)
    found.sort(key=lambda comment: (_time(comment), comment["id"]), reverse=True)
    if not thread:
        return _bounded(found, "", head)
    return _bounded((comment for comment in found if not _gave_command(comment, thread)), thread.until, head)


def _gave_command(comment: Json, thread: Thread) -> bool:
    if thread.review and thread.review in (comment["id"], comment.get("pull_request_review_id")):
        return True
    return str(comment["id"]) == thread.command.rpartition("/")[2]


def _time(comment: Json) -> str:
    return str(comment.get("updated_at") or comment.get("created_at") or comment.get("submitted_at") or "")


def _bounded(newest_first: Iterable[Json], until: str, head: str = "") -> str:
    kept, room = [], LONGEST_DISCUSSION
    for comment in newest_first:
        body = comment.get("body") or ""
        if is_ours(body):
            body = _our_words(body)
        if comment.get("minimized"):
            continue
        if until and _time(comment) > until:
            log.debug("Comment %s is left out: it was written or edited after the command.", comment["id"])
            continue
        text = clip(read(body).text, LONGEST_COMMENT)
        if text:
            kept.append(f"[{_heading(comment, head)}] {text}")
            room -= len(kept[-1])
        room -= len(body) // 20  # hidden text takes time to read, too
        if room < 0:
            kept[-1:] = ["[Earlier comments are left out.]"]
            break
    return "\n\n".join(reversed(kept))


def _our_words(body: str) -> str:
    """What a reply of ours said, less its commands, its cost and any note of progress."""
    if re.match(r"<!-- fixwright (?:part |\w+ -->\n⏳)", body):
        return ""
    return re.sub(
        r"(?m)^<sub>.*", "", body.partition("<details><summary>Every command")[0].partition("<details><summary><b>")[0]
    )


def _heading(comment: Json, head: str) -> str:
    author = str((comment.get("user") or {}).get("login", "ghost"))
    if is_ours(comment.get("body")) and author.endswith("[bot]"):
        author += ", your own earlier reply"
    return f"{author} on {place_of(comment, head)}\n" if comment.get("path") else author


def issue_of_earlier_run(api: Api, number: int) -> str:
    """The issue as it is now: there is no payload of it to go by."""
    with suppress(ApiError):
        issue = api.get(f"/issues/{number}")
        return opening(issue["title"], issue["body"] or "")
    return ""
