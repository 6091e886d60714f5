"""Changing files in the user's checkout: all of them or none, and never part of one.

Every new content is first written in full under a spare name, so a full disk or a read-only folder stops the work
before anything has changed. Files then change by renames alone, which an error takes back. A process that is killed
outright leaves each file as it was or wholly edited, and perhaps some spare files.
"""

import os
import signal
import stat
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from fixwright.values.errors import Cancelled
from fixwright.workspace.names import folded, with_folders

SPARE = ".fixwright-"  # how a spare file's name begins


@dataclass(frozen=True)
class OnDisk:
    content: bytes  # of a link, its target
    mode: int  # as `stat` gives it


@dataclass(frozen=True)
class Write:
    path: str
    old: OnDisk | None
    new: OnDisk | None


def on_disk(root: Path, path: str) -> OnDisk | None:
    """The file or the link at `path`. What lies behind a link is not at that path."""
    if not holds_file(root, path):
        return None
    file = root / path
    content = os.fsencode(os.readlink(file)) if file.is_symlink() else file.read_bytes()
    return OnDisk(content, file.lstat().st_mode)


def holds_file(root: Path, path: str) -> bool:
    file = root / path
    return nearest_folder(root, path) == file.parent and (file.is_symlink() or file.is_file())


def nearest_folder(root: Path, path: str) -> Path:
    """The deepest real folder on the way to `path`."""
    folder = root
    for part in path.split("/")[:-1]:
        if not is_folder(folder / part):
            break
        folder /= part
    return folder


def is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def write_all(root: Path, writes: Sequence[Write]) -> None:
    """Raises `OSError` once it has put back all that it can."""
    with _signals_held() as arrived:
        with ExitStack() as undo:
            batch = _Batch(root, writes, undo)
            for write in writes:
                batch.prepare(write)
                if arrived:
                    raise Cancelled
            batch.carry_out()
            undo.pop_all()
        batch.tidy()


class _Batch:
    def __init__(self, root: Path, writes: Sequence[Write], undo: ExitStack) -> None:
        self._root, self._undo = root, undo
        self._written = [write for write in writes if write.new]
        self._deleted = [write for write in writes if not write.new]
        self._new_files = {folded(write.path) for write in self._written}
        self._spares: dict[str, Path] = {}  # where a new content waits, or where a deleted file goes

    def prepare(self, write: Write) -> None:
        # A folder that gives way to a file cannot hold the spares of what was in it.
        outermost = next((name for name in with_folders(write.path) if folded(name) in self._new_files), write.path)
        spare = self._spares[write.path] = _spare_in(nearest_folder(self._root, outermost))
        if write.new:
            self._on_error(spare.unlink)
            _fill(spare, write.new, self._root / write.path if write.old else None)

    def carry_out(self) -> None:
        """Deletions come last unless they are in the way, so that a moved file always has one of its names."""
        needed = {folded(name) for write in self._written for name in with_folders(write.path)}
        later = []
        for write in self._deleted:
            if folded(write.path) in needed or self._new_files.intersection(map(folded, with_folders(write.path))):
                self._set_aside(write)
            else:
                later.append(write)
        for write in self._written:
            self._place(write)
        for write in later:
            self._set_aside(write)

    def tidy(self) -> None:
        for write in self._deleted:
            with suppress(OSError):
                self._spares[write.path].unlink()
                for folder in reversed(with_folders(write.path)[:-1]):
                    if self._root / folder != Path.cwd():
                        (self._root / folder).rmdir()

    def _set_aside(self, write: Write) -> None:
        self._expect(write.path, write.old)
        os.rename(self._root / write.path, self._spares[write.path])
        self._on_error(lambda: self._move(self._spares[write.path], write.path, None))

    def _place(self, write: Write) -> None:
        file = self._root / write.path
        for name in with_folders(write.path)[:-1]:
            if not is_folder(self._root / name):
                (self._root / name).mkdir()
                self._on_error((self._root / name).rmdir)
        if is_folder(file):
            for folder, _, _ in os.walk(file, topdown=False):
                os.rmdir(folder)
                self._on_error(Path(folder).mkdir)
        self._move(self._spares[write.path], write.path, write.old)
        self._on_error(lambda: self._take_back(write))

    def _take_back(self, write: Write) -> None:
        file, spare = self._root / write.path, self._spares[write.path]
        self._expect(write.path, write.new)
        if write.old:
            _fill(spare, write.old, file)
            os.replace(spare, file)
        else:
            file.unlink()

    def _move(self, spare: Path, path: str, expected: OnDisk | None) -> None:
        self._expect(path, expected)
        os.replace(spare, self._root / path)

    def _expect(self, path: str, expected: OnDisk | None) -> None:
        """The user's editor may save at any moment."""
        found = on_disk(self._root, path)
        if (found and found.content) != (expected and expected.content):
            raise FileExistsError(0, "Another program has just changed it", str(self._root / path))

    def _on_error(self, step: Callable[[], object]) -> None:
        self._undo.callback(_attempt, step)


def _attempt(step: Callable[[], object]) -> None:
    with suppress(OSError):
        step()


def _spare_in(folder: Path) -> Path:
    return folder / f"{SPARE}{os.urandom(8).hex()}"


def _fill(spare: Path, wanted: OnDisk, replaced: Path | None) -> None:
    """The file takes the owner of the one that it replaces, where that is allowed."""
    if stat.S_ISLNK(wanted.mode):
        os.symlink(os.fsdecode(wanted.content), spare)
        return
    rights = stat.S_IMODE(wanted.mode)
    with open(spare, "xb", opener=lambda name, flags: os.open(name, flags, rights)) as file:
        file.write(wanted.content)
        file.flush()
        os.fsync(file.fileno())
    if replaced:
        if os.name == "posix":
            owner = replaced.lstat()
            with suppress(PermissionError):
                os.chown(spare, owner.st_uid, owner.st_gid)
        spare.chmod(rights)


@contextmanager
def _signals_held() -> Iterator[list[int]]:
    """Note the signals that would end the program, and deliver them afterwards."""
    arrived: list[int] = []

    def deliver() -> None:
        if arrived:
            signal.raise_signal(arrived[0])

    with ExitStack() as stack:
        stack.callback(deliver)
        if threading.current_thread() is threading.main_thread():
            for number in signal.Signals:
                if number.name in ("SIGINT", "SIGTERM", "SIGHUP") and signal.getsignal(number) != signal.SIG_IGN:
                    handler = signal.signal(number, lambda caught, _: arrived.append(caught))
                    stack.callback(signal.signal, number, handler)
        yield arrived
