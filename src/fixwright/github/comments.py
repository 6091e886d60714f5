"""Our own comments: each is marked, so that we never answer it and can find it again."""

import secrets
import threading
from concurrent.futures import Future
from contextlib import suppress
from itertools import islice
from typing import Any

from fixwright.github.api import Api, ApiError
from fixwright.values.clock import background
from fixwright.values.request import Json, Thread

MARK = "<!-- fixwright"
LONGEST = 65_536
PROGRESS_SECONDS = 5, 20  # the first pause between updates, and the longest


def is_ours(body: str | None) -> bool:
    return (body or "").startswith(MARK)


def marker(name: str) -> str:
    return f"{MARK} {name} -->\n"


def post(api: Api, number: int, text: str, name: str = "", reply_to: int | None = None) -> str:
    """Add a comment, and return its API path."""
    mark = marker(name or secrets.token_hex(6))
    kind = "pulls" if reply_to else "issues"
    listing = f"/{kind}/{number}/comments"

    def find() -> Any:
        return next((c for c in islice(api.newest_first(listing), 200) if (c["body"] or "").startswith(mark)), None)

    made = api.create(f"{listing}/{reply_to}/replies" if reply_to else listing, {"body": mark + text}, find)
    return f"/{kind}/comments/{made['id']}"


def named(api: Api, number: int, name: str, by_an_app: bool) -> Json | None:
    """Our comment of this name. Anyone can imitate the mark, so the author counts too."""
    newest = islice(api.newest_first(f"/issues/{number}/comments"), 1000)
    for found in (found for found in newest if (found["body"] or "").startswith(marker(name))):
        author = found["user"] or {}
        if by_an_app and author.get("type") == "Bot":
            return dict(found)
        if not by_an_app and author.get("login") == api.get(f"{api.url}/user")["login"]:
            return dict(found)
    return None


class StatusComment:
    """The one comment that answers a command. Nothing that goes wrong with it stops the work."""

    def __init__(self) -> None:
        self._posted: Future[str] | None = None
        self._finished = threading.Event()
        self._writing = threading.Lock()
        self._name = secrets.token_hex(6)
        self._progress = ""

    def start(self, api: Api, thread: Thread, text: str) -> None:
        self._api, self._thread, self._text = api, thread, text
        self._posted = background(self._begin)
        background(self._keep_current)

    def progress(self, text: str) -> None:
        self._progress = text

    def finish(self, text: str) -> None:
        if not self._posted:
            return
        self._finished.set()
        with self._writing:
            try:
                self._edit(self._posted.result(), text)
            except ApiError as error:
                if error.status in (404, 410) or self._posted.exception():  # it was deleted, or never made
                    post(self._api, self._thread.number, text)

    def _begin(self) -> str:
        if self._thread.command:
            with suppress(ApiError):
                self._api.send("POST", f"{self._thread.command}/reactions", {"content": "eyes"})
        return post(self._api, self._thread.number, self._text, self._name, self._thread.reply_to)

    def _keep_current(self) -> None:
        shown, (pause, longest) = "", PROGRESS_SECONDS
        while self._posted and not self._finished.wait(pause):
            with self._writing, suppress(ApiError):
                if self._progress != shown and not self._finished.is_set():
                    shown, pause = self._progress, min(2 * pause, longest)
                    self._edit(self._posted.result(), f"{self._text}\n\n{shown}")

    def _edit(self, path: str, text: str) -> None:
        self._api.send("PATCH", path, {"body": marker(self._name) + text})
