"""Output of any size, cut down as it comes to the lines that explain a failure."""

import queue
import re
import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass, field

from fixwright.ecosystems.logs import excerpt

LIMIT = 16_000


def shortened(text: str, limit: int = LIMIT) -> str:
    data = text.encode(errors="replace")
    return text if len(data) <= limit else excerpt([data], limit)


class StreamExcerpt:
    """Short output is kept as it is. Longer output goes through `excerpt`, which pulls it on a thread of its own."""

    def __init__(self) -> None:
        self._held = b""
        self._chunks: queue.Queue[bytes | None] = queue.Queue(16)
        self._thread: threading.Thread | None = None
        self._text: str | None = None
        self._lock = threading.Lock()

    def add(self, data: bytes) -> None:
        with self._lock:
            if self._text is not None:  # from a background job
                return
            if self._thread:
                self._chunks.put(data)
                return
            self._held += data
            if len(self._held) > LIMIT:
                self._chunks.put(self._held)
                self._thread = threading.Thread(target=self._pull, daemon=True)
                self._thread.start()

    def finish(self) -> str:
        with self._lock:
            if self._text is None:
                if self._thread:
                    self._chunks.put(None)
                    self._thread.join()
                self._text = self._held.decode(errors="replace")
            return self._text

    def _pull(self) -> None:
        self._held = excerpt(iter(self._chunks.get, None), LIMIT).encode()


@dataclass
class Stretch:
    """The output of one command, and when it began and ended."""

    output: StreamExcerpt = field(default_factory=StreamExcerpt)
    began: float = field(default_factory=time.monotonic)
    ended: float | None = None


class MarkedOutput:
    """Parts one stream among commands, by the marks that inside/commands.sh prints around each."""

    def __init__(self, mark: str, labels: Iterable[str]) -> None:
        self._start = mark[:1].encode()
        self._pattern = re.compile(re.escape(mark).encode() + rb" (begin|end) ([\d.]{1,40});")
        self._longest = len(mark) + 50
        self._labels = set(labels)
        self._held = b""
        self._open = [""]
        self.stretches = {"": Stretch()}  # the first is for what no command printed

    def add(self, data: bytes) -> None:
        *marked, rest = self._pattern.split(self._held + data)
        for text, edge, label in zip(marked[::3], marked[1::3], marked[2::3], strict=True):
            self._write(text)
            self._cross(edge, label.decode())
        unfinished = rest.rfind(self._start, -self._longest)
        self._held = rest[unfinished:] if unfinished >= 0 else b""
        self._write(rest.removesuffix(self._held))

    def close(self) -> None:
        self._write(self._held)
        while self._open:
            self._end(self._open.pop())

    def _write(self, data: bytes) -> None:
        for label in self._open[-1:]:
            self.stretches[label].output.add(data)

    def _cross(self, edge: bytes, label: str) -> None:
        if edge == b"begin" and label in self._labels and label not in self.stretches:
            self.stretches[label] = Stretch()
            self._open.append(label)
        elif edge == b"end" and label in self._open:
            self._open.remove(label)
            self._end(label)

    def _end(self, label: str) -> None:
        self.stretches[label].ended = time.monotonic()
        self.stretches[label].output.finish()
