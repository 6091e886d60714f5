"""Gathers what a check left behind. Sandboxed code wrote it, so its size is bounded and no link is followed."""

import re
from collections import defaultdict
from pathlib import Path

from fixwright.ecosystems.runners.base import CheckedTree, Traces
from fixwright.sandbox import folders
from fixwright.sandbox.views import View
from fixwright.values.process import Ran

_LOG = re.compile(r"([\d.]{1,40})_([a-z]{1,20})_(\d{1,10})_(\d{1,10})\.log")
_ROOM = 64 << 20  # characters, for all of one check
_MOST_FILES = 20_000
_NOT_OURS = {".git", "node_modules", "site-packages", "__pycache__"}


def files_in(folder: Path) -> list[str]:
    """Less those of dependencies."""
    return list(folders.files(folder, lambda path: path.rpartition("/")[2] in _NOT_OURS))


def modified(path: Path) -> int:
    try:
        return path.lstat().st_mtime_ns
    except OSError:
        return 0


class Leavings:
    def __init__(self, view: View, started: int) -> None:
        """`started` is the time, on the clock of the file system, before which a report is stale."""
        self._view, self._room = view, _ROOM
        self.overflowed = False
        written = {at: files_in(folder) for at, folder in view.written().items()}
        self.tree = CheckedTree(view.tree, view.root.as_posix(), frozenset(written[view.root]))
        self._logs: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        self._reports: dict[str, dict[str, str]] = defaultdict(dict)
        names = sorted(folders.files(view.files, lambda path: True))

        logs = sorted(filter(None, map(_LOG.fullmatch, names)), key=lambda log: (int(log[3]), int(log[4])))
        self.overflowed = len(logs) > _MOST_FILES
        for log in logs[:_MOST_FILES]:
            self._logs[log[1]][log[2]].append(self._read(view.files / log[0]))

        began = [
            (modified(view.files / name), name.removesuffix(".began")) for name in names if name.endswith(".began")
        ]
        for at, folder in view.written().items():
            for name in sorted(name for name in written[at] if name.endswith(".xml")):
                time = modified(folder / name)
                if time > started:
                    _, label = max((each for each in began if each[0] < time), default=(0, "0"))
                    self._reports[label][f"{at.as_posix()}/{name}"] = self._read(folder / name)

    def of(self, label: str, ran: Ran) -> Traces:
        return Traces(self.tree, ran, self._logs[label], self._reports[label])

    def status(self, label: str) -> int | None:
        text = folders.read(self._view.files / f"{label}.status", 8).strip()
        return int(text) if text.isdecimal() else None

    def _read(self, path: Path) -> str:
        text = folders.read(path, self._room + 1)
        self.overflowed = self.overflowed or len(text) > self._room
        self._room = max(self._room - len(text), 0)
        return text
