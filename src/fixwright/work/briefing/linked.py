"""The issues and pull requests of this repository that the request links."""

import re
from collections.abc import Collection
from contextlib import suppress

from fixwright.github.api import Api, ApiError
from fixwright.text.plain import clip
from fixwright.text.reading import read
from fixwright.values.request import Job
from fixwright.work.briefing.discussion import opening

MOST, LONGEST = 5, 8000


def linked_issues(texts: list[str], known: Collection[int | None], job: Job, api: Api) -> list[tuple[str, str]]:
    """`texts` are Markdown, the most telling first. They and what they link may be anybody's."""
    numbers = [number for text in texts for number in _numbers(text, job) if number not in known]
    found = []
    for number in list(dict.fromkeys(numbers))[:MOST]:
        with suppress(ApiError):
            found.append((number, api.get(f"/issues/{number}")))
    pieces = []
    for number, issue in found:
        kind = "pull request" if issue.get("pull_request") else "issue"
        text = clip(opening(issue["title"], issue.get("body") or ""), LONGEST // len(found))
        pieces.append((f"linked {kind} {number}, which is {issue['state']}", text))
    return pieces


def _numbers(markdown: str, job: Job) -> list[int]:
    """Only those that a reader sees, outside code."""
    address = rf"{re.escape(job.url)}/(?:issues|pull)/"
    reference = re.compile(rf"(?ia)(?:{address}|(?<![\w/&])(?:{re.escape(job.repository)})?#|\bGH-)([1-9]\d{{0,8}})\b")
    if not reference.search(markdown):
        return []
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", " ", markdown)
    return [int(number) for number in reference.findall(read(prose).text)]
