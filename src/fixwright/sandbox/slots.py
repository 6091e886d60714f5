"""Which commands run at the same time. Offline sandboxes share no port and no file, but they do share the cores."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass


@dataclass(eq=False)
class Slot:
    alone: bool
    had_company: bool = False


class Slots:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._taken: set[Slot] = set()

    @contextmanager
    def take(self, *, alone: bool) -> Iterator[Slot]:
        """Waits for a command that must be alone, and with `alone` for every other too."""
        slot = Slot(alone)
        try:
            with self._changed:
                self._changed.wait_for(lambda: not any(alone or other.alone for other in self._taken))
                for other in self._taken:
                    other.had_company = slot.had_company = True
                self._taken.add(slot)
            yield slot
        finally:
            with self._changed:
                self._taken.discard(slot)
                self._changed.notify_all()
