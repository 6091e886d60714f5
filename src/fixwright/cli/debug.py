"""The debug log, which gives each decision and its reason."""

import logging
from collections.abc import Callable


class _Lines(logging.Handler):
    def __init__(self, write: Callable[[str], None]) -> None:
        super().__init__()
        self._write = write

    def emit(self, record: logging.LogRecord) -> None:
        name = record.name.removeprefix("fixwright.")
        self._write(f"debug {record.relativeCreated / 1000:6.2f} s {name}: {record.getMessage()}")


def log_decisions(write: Callable[[str], None]) -> None:
    """`write` has to redact. The libraries' own logs stay off, since they hold whole requests."""
    ours = logging.getLogger("fixwright")
    ours.setLevel(logging.DEBUG)
    ours.propagate = False
    ours.addHandler(_Lines(write))
