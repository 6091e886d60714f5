"""Watching threads for new comments, with one conditional request each time."""

from collections.abc import Collection
from itertools import islice

from fixwright.github.api import Api, ApiError
from fixwright.values.request import Json


class NewComments:
    def __init__(self, api: Api, numbers: Collection[int], since: str) -> None:
        self._api, self._numbers, self._since = api, numbers, since
        self._own_lists = [f"/issues/{number}/comments" for number in sorted(numbers)]
        self._lists = self._own_lists if len(numbers) == 1 else ["/issues/comments"]  # that one holds every thread's
        self._tags: dict[str, str] = {}

    def read(self) -> list[Json]:
        """The comments since the given time, or none while they stay as they were."""
        try:
            found = [comment for path in self._lists for comment in self._changed(path)]
        except ApiError as error:
            if error.status != 404 or self._lists == self._own_lists:
                raise
            self._lists = self._own_lists
            return self.read()
        here = [each for each in found if int(each["issue_url"].rpartition("/")[2]) in self._numbers]
        return [each for each in here if each["created_at"] >= self._since]

    def forget(self) -> None:
        """Have the next reading give them all again."""
        self._tags.clear()

    def _changed(self, path: str) -> list[Json]:
        """Newest first where GitHub can sort, so that a busy repository's new comments are on the first page."""
        query: dict[str, object] = {"since": self._since, "sort": "created", "direction": "desc"}
        first_time = path not in self._tags
        headers, found = self._api.get_if_changed(path, self._tags.get(path, ""), {**query, "per_page": 100})
        self._tags[path] = headers.get("etag", "")
        if 'rel="next"' not in headers.get("link", ""):
            return found or []
        if path in self._own_lists:  # a thread's own list is oldest first, so what is new is on a later page
            self._tags[path] = ""
            return list(islice(self._api.newest_first(path), 50))
        return list(self._api.pages(path, "", **query)) if first_time else list(found)
