"""Setup and checks that run on a thread of their own, and can be called off."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import wait
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Generic, TypeVar

from fixwright.values.clock import background
from fixwright.values.errors import Cancelled

T = TypeVar("T")
CANCELLED = "cancelled"
StopCommand = Callable[[str], None]  # ends the command under way, and puts this reason on the record


class Aside(Generic[T]):
    def __init__(self, work: Callable[[], T]) -> None:
        self._lock = threading.Lock()
        self._stop: StopCommand | None = None
        self._is_called_off = False
        self._future = background(lambda: self._run(work))

    def has_ended(self, patience: float | None = 0) -> bool:
        """Waits this many seconds for the end, or with None until it comes."""
        return bool(wait([self._future], patience).done)

    def result(self) -> T:
        return self._future.result()

    def call_off(self, reason: str) -> None:
        """The command under way is stopped, and no other starts."""
        with self._lock:
            stop, self._stop, self._is_called_off = self._stop, None, True
        if stop:
            stop(reason)

    def now_running(self, stop: StopCommand | None) -> None:
        with self._lock:
            if self._is_called_off:
                raise Cancelled
            self._stop = stop

    def _run(self, work: Callable[[], T]) -> T:
        _current.set(self.now_running)
        return work()


_current: ContextVar[Callable[[StopCommand | None], None]] = ContextVar("aside", default=lambda stop: None)


@contextmanager
def stoppable(stop: StopCommand) -> Iterator[None]:
    """Around one command, on any thread. Raises `Cancelled` if the command was stopped."""
    now_running = _current.get()
    now_running(stop)
    try:
        yield
    except Cancelled:
        stop(CANCELLED)
        raise
    finally:
        now_running(None)
