"""The gateway: every read and write of a private tree goes through here, and none leaves it."""

import os
import re
import shutil
import stat
import subprocess
from collections.abc import Iterator
from concurrent.futures import wait
from contextlib import contextmanager, suppress
from pathlib import Path

from fixwright.values.change import EXECUTABLE, REGULAR, SYMLINK
from fixwright.values.clock import background
from fixwright.values.errors import Refusal

LARGEST = 20_000_000
_GIT_FOLDER = re.compile(r"(?i)(?:^|[/\\])(?:\.git|git~1)[. ]*(?:$|[/\\:])")
_IGNORED_BY_MACOS = re.compile("[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]")
_BY_HANDLE = os.open in os.supports_dir_fd  # not on Windows, where no sandboxed process can move things either
_SAFELY = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)


class Files:
    def __init__(self, root: Path, shown: Path | None = None) -> None:
        """The model knows `root` by the name `shown`."""
        self.root, self.shown = Path(os.path.realpath(root)), shown or root

    def resolve(self, typed: str, follow: bool = True) -> str:
        """The repository path that `typed` names, with links resolved; "." is the root."""
        if not typed or len(typed) > 4000 or re.search("[\0\ud800-\udfff]", typed):
            raise Refusal("That is not a usable path. Give one relative to the repository's root.")
        outside = Refusal(f"{typed} is outside the repository. Use a path under {self.shown}, or relative to it.")
        named = Path(os.path.normpath(self.shown / typed))
        if not named.is_relative_to(self.shown):
            raise outside
        inner = self.root / named.relative_to(self.shown)
        real = Path(os.path.realpath(inner)) if follow else Path(os.path.realpath(inner.parent), inner.name)
        if not real.is_relative_to(self.root):
            raise outside
        path = real.relative_to(self.root).as_posix()
        if is_gits_own(path) or is_gits_own(str(inner.relative_to(self.root))):
            raise Refusal(f"{typed} is git's own data, which is off limits. Work on the repository's files.")
        return path

    def get(self, path: str) -> tuple[bytes, str] | None:
        """The content and mode of a file or a link; `None` if there is neither."""
        try:
            with self._parent(path) as (folder, name):
                found = os.stat(name, dir_fd=folder, follow_symlinks=False)
                if stat.S_ISLNK(found.st_mode):
                    return os.fsencode(os.readlink(name, dir_fd=folder)), SYMLINK
                if not stat.S_ISREG(found.st_mode):
                    return None
                if found.st_size > LARGEST:
                    raise Refusal(f"{path} is over {LARGEST // 10**6} MB, the limit for one file. Leave it as it is.")
                with open(os.open(name, os.O_RDONLY | _SAFELY, dir_fd=folder), "rb") as file:
                    return file.read(found.st_size) or b"", EXECUTABLE if found.st_mode & 0o100 else REGULAR
        except (FileNotFoundError, NotADirectoryError):
            return None

    def put(self, path: str, content: bytes | None, mode: str = REGULAR) -> None:
        """Make `path` hold exactly this, or nothing, whatever was in its way."""
        absent = (FileNotFoundError, NotADirectoryError) if content is None else ()
        with suppress(*absent), self._parent(path, make=content is not None) as (folder, name):
            with suppress(FileNotFoundError):
                if not stat.S_ISDIR(os.stat(name, dir_fd=folder, follow_symlinks=False).st_mode):
                    os.unlink(name, dir_fd=folder)
                elif content is not None:
                    shutil.rmtree(name, dir_fd=folder)
            if content is not None and mode == SYMLINK and _BY_HANDLE:
                os.symlink(os.fsdecode(content), name, dir_fd=folder)
            elif content is not None:
                flags, rights = os.O_WRONLY | os.O_CREAT | os.O_EXCL | _SAFELY, 0o755 if mode == EXECUTABLE else 0o644
                with open(os.open(name, flags, rights, dir_fd=folder), "wb") as file:
                    file.write(content)

    @contextmanager
    def _parent(self, path: str, make: bool = False) -> Iterator[tuple[int | None, str]]:
        """Open the folder above `path` a step at a time, so that a link swapped in meanwhile leads nowhere."""
        if not _BY_HANDLE:
            if make:
                (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            yield None, str(self.root / path)
            return
        *above, name = path.split("/")
        folder = os.open(self.root, os.O_RDONLY)
        try:
            for part in above:
                if make:
                    _make_folder(part, folder)
                outer, folder = folder, os.open(part, os.O_RDONLY | os.O_DIRECTORY | _SAFELY, dir_fd=folder)
                os.close(outer)
            yield folder, name
        finally:
            os.close(folder)


def is_gits_own(path: str) -> bool:
    """Whether some file system would take a part of this path for `.git`."""
    return bool(_GIT_FOLDER.search(_IGNORED_BY_MACOS.sub("", path)))


def _make_folder(name: str, inside: int) -> None:
    with suppress(FileNotFoundError):
        if stat.S_ISDIR(os.stat(name, dir_fd=inside, follow_symlinks=False).st_mode):
            return
        os.unlink(name, dir_fd=inside)
    os.mkdir(name, dir_fd=inside)


def discard(folder: Path, patience: float = 0) -> None:
    """Start deleting a private folder. With `patience` the program is about to end, and `rm` does what is left."""
    deleted = background(lambda: _delete(folder))
    if patience and not wait([deleted], patience if os.name == "posix" else None).done:
        quiet = subprocess.DEVNULL
        subprocess.Popen(["/bin/rm", "-rf", folder], stdin=quiet, stdout=quiet, stderr=quiet, env={}, cwd="/")


def _delete(folder: Path) -> None:
    """Also what sandboxed code or git made read-only."""
    shutil.rmtree(folder, ignore_errors=True)
    if folder.exists():
        for parent, folders, files in os.walk(folder):
            for path in (Path(parent, name) for name in folders + files):
                with suppress(OSError):
                    if not path.is_symlink():
                        path.chmod(0o700)
        shutil.rmtree(folder, ignore_errors=True)
