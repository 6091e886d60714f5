"""The run's time limit, and work that goes on meanwhile."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import TypeVar

T = TypeVar("T")
DELIVERY_SHARE, DELIVERY_SECONDS = 0.2, 120


@dataclass
class Clock:
    """`limit` is known only once the settings are read, and a cancellation shortens it."""

    limit: float = 1800
    cancelled: bool = False
    started: float = field(default_factory=time.monotonic)

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self.started

    @property
    def left(self) -> float:
        return self.limit - self.elapsed

    @property
    def left_for_work(self) -> float:
        return self.left - min(self.limit * DELIVERY_SHARE, DELIVERY_SECONDS)

    def patience(self, seconds: float) -> float:
        """How long one network call may take. A late delivery beats none, unless the runner is about to kill us."""
        return max(0.1, min(seconds, self.left)) if self.cancelled else min(seconds, max(self.left, 30))


def background(work: Callable[[], T]) -> Future[T]:
    """Run `work` on a thread that never holds up the program's exit."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future
