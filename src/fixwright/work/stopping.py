"""`/claude stop`: watching the thread while the work goes on, and ending the work when a writer says so."""

import logging
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from fixwright.github.access import can_write
from fixwright.github.api import Api, ApiError
from fixwright.github.comments import is_ours
from fixwright.github.new_comments import NewComments
from fixwright.text.commands import find_command
from fixwright.values.clock import background
from fixwright.values.errors import Cancelled
from fixwright.values.plan import Plan
from fixwright.values.request import Json

log = logging.getLogger(__name__)
PAUSE_SECONDS = 15
_INTERRUPT = getattr(signal, "SIGUSR1", None)  # Windows has none, so there the work ends at the next model call


class StopWatcher:
    def __init__(self, plan: Plan, api: Api) -> None:
        self._api, self._trigger, self._thread = api, plan.settings.trigger, plan.request.commanded_on
        since = (self._thread and self._thread.until) or time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
        numbers = _threads(plan)
        self._comments = NewComments(api, numbers, since) if numbers else None
        self._judged: set[int] = set()
        self._done = threading.Event()
        self._looked_once = threading.Event()
        self._may_interrupt = False
        self.stopped_by = ""

    def start(self) -> None:
        if not self._comments:
            self._looked_once.set()
            return
        if _INTERRUPT:
            signal.signal(_INTERRUPT, self._on_interrupt)
        background(self._watch)

    def close(self) -> None:
        self._done.set()

    def raise_if_stopped(self) -> None:
        """Before each model call. The first waits for the first look, since a queued command may be stopped already."""
        self._looked_once.wait(PAUSE_SECONDS)
        if self.stopped_by:
            self._may_interrupt = False
            raise Cancelled

    @contextmanager
    def interrupting(self) -> Iterator[None]:
        """In here, a stop raises `Cancelled` at once, whatever is running."""
        self._may_interrupt = True
        try:
            if self.stopped_by:
                raise Cancelled
            yield
        finally:
            self._may_interrupt = False

    @property
    def cause(self) -> str:
        return f"`{self.stopped_by}` stopped it with `{self._trigger} stop`."

    def _on_interrupt(self, *_: object) -> None:
        if self._may_interrupt:
            self._may_interrupt = False
            raise Cancelled

    def _watch(self) -> None:
        while not self.stopped_by:
            try:
                self._look()
            finally:
                self._looked_once.set()
            if not self.stopped_by and self._done.wait(PAUSE_SECONDS):
                return
        log.debug("`%s` has said stop", self.stopped_by)
        if _INTERRUPT and not self._done.is_set():
            signal.pthread_kill(threading.main_thread().ident or 0, _INTERRUPT)

    def _look(self) -> None:
        assert self._comments
        try:
            for comment in self._comments.read():
                if comment["id"] not in self._judged and self._is_a_writers_stop(comment):
                    self.stopped_by = comment["user"]["login"]
                self._judged.add(comment["id"])
        except ApiError as error:
            log.debug("The thread could not be watched this time: %s", error)
            self._comments.forget()

    def _is_a_writers_stop(self, comment: Json) -> bool:
        body, user = comment.get("body") or "", comment.get("user") or {}
        command = None if is_ours(body) else find_command(body, self._trigger)
        if not (command and command.is_stop and user.get("type") == "User" and self._follows_our_command(comment)):
            return False
        try:
            return can_write(self._api, user["login"])
        except ApiError as error:
            if error.passing:
                raise
            return False

    def _follows_our_command(self, comment: Json) -> bool:
        """Times are in whole seconds, and the ids of comments rise."""
        ours = self._thread.command if self._thread else ""
        return not ours.startswith("/issues/comments/") or comment["id"] > int(ours.rpartition("/")[2])


def _threads(plan: Plan) -> set[int]:
    """An issue and our pull request for it are one thread. So are a person's pull request and ours into it."""
    request, target = plan.request, plan.target
    if request.source == "terminal":
        return set()
    numbers = {target.state.issue, request.their_pull}
    for holder in (request.commanded_on, target.pull, plan.red_pull):
        if holder:
            numbers.add(holder.number)
    return {number for number in numbers if number}
