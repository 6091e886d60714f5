"""A review of ours, and the lines on which GitHub takes its comments."""

import re
import secrets
from collections.abc import Sequence
from itertools import islice
from typing import Any

from fixwright.github.api import Api
from fixwright.github.comments import marker
from fixwright.values.request import Json

_HUNK = re.compile(r"(?m)^@@ -\d+(?:,\d+)? \+(\d+)(?:,(\d+))? @@")


def hunks(api: Api, number: int) -> dict[str, list[range]]:
    """Each file's lines that the pull request's diff shows, counted from 0. A large or a binary file has none."""
    found = {}
    for file in api.pages(f"/pulls/{number}/files"):
        spans = [(int(first) - 1, int(size or 1)) for first, size in _HUNK.findall(file.get("patch") or "")]
        found[file["filename"]] = [range(start, start + size) for start, size in spans]
    return found


def post(api: Api, number: int, text: str, commit: str = "", comments: Sequence[Json] = ()) -> str:
    """Add a review that neither approves nor blocks, and return its address."""
    mark, listing = marker(secrets.token_hex(6)), f"/pulls/{number}/reviews"

    def find() -> Any:
        newest = islice(api.newest_first(listing), 200)
        return next((review for review in newest if (review["body"] or "").startswith(mark)), None)

    fields: dict[str, object] = {"event": "COMMENT", "body": mark + text}
    if commit:
        fields["commit_id"] = commit
    if comments:
        fields["comments"] = [{**comment, "body": mark + comment["body"]} for comment in comments]
    return str(api.create(listing, fields, find).get("html_url", ""))
