"""File operations on folders that sandboxed code has written to. None of them follows a symbolic link."""

import os
import shutil
import stat
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path, PurePath


def kind(path: Path) -> int:
    """The `stat.S_IF*` type of the entry itself, or 0 if there is none."""
    try:
        return stat.S_IFMT(path.lstat().st_mode)
    except OSError:
        return 0


def is_folder(root: Path, name: PurePath, *, create: bool = False) -> bool:
    """Whether `name` is a real folder all the way down from `root`."""
    for part in name.parts:
        root /= part
        if create and not kind(root):
            with suppress(OSError):
                root.mkdir()
        if kind(root) != stat.S_IFDIR:
            return False
    return True


def clear_way(root: Path, name: PurePath) -> None:
    """Remove the link, if there is one, that would lead `name` out of `root`."""
    for part in name.parts:
        if kind(root) != stat.S_IFDIR:
            return
        root.chmod(0o755)
        root /= part
        if kind(root) == stat.S_IFLNK:
            root.unlink()


def copy(source: Path, target: Path, cancelled: Callable[[], bool]) -> None:
    """Copy files, folders and links with their times. Sockets, pipes and what we may not read are left out."""
    pending = [(source, target)]
    while pending:
        if cancelled():
            raise InterruptedError("the sandbox is closed")
        old, new = pending.pop()
        found = kind(old)
        with suppress(PermissionError, FileNotFoundError):
            if found == stat.S_IFDIR:
                new.mkdir()
                pending += [(old / name, new / name) for name in os.listdir(old)]
            elif found in (stat.S_IFREG, stat.S_IFLNK):
                shutil.copy2(old, new, follow_symlinks=False)


def unlock(root: Path, cancelled: Callable[[], bool] = bool) -> list[str]:
    """List every folder, outer ones first, and give back the owner's rights, which overlayfs and Go take away."""
    found = [str(root)] if kind(root) == stat.S_IFDIR else []
    for folder in found:
        if cancelled():
            break
        with suppress(OSError):
            mode = os.lstat(folder).st_mode
            if mode & 0o700 != 0o700:
                os.chmod(folder, mode | 0o700)
            with os.scandir(folder) as entries:
                found += [entry.path for entry in entries if entry.is_dir(follow_symlinks=False)]
    return found


def remove(path: Path, cancelled: Callable[[], bool] = bool) -> None:
    with suppress(OSError):
        path.unlink()
    for folder in reversed(unlock(path, cancelled)):
        if cancelled():
            return
        shutil.rmtree(folder, ignore_errors=True)


def read(path: Path, limit: int = 1 << 20) -> str:
    """The start of a regular file, and nothing for anything else."""
    with suppress(OSError):
        if kind(path) == stat.S_IFREG:
            with path.open(encoding="utf-8", errors="replace") as file:
                return file.read(limit)
    return ""


def read_within(root: Path, name: str) -> str:
    """As `read`, for a name that may lead out of `root` or through a link."""
    path = PurePath(name)
    if path.anchor or ".." in path.parts or "\0" in name or not is_folder(root, path.parent):
        return ""
    return read(root / path)


def files(root: Path, skip: Callable[[str], bool]) -> Iterator[str]:
    """The regular files under `root`, by their paths from it. `skip` is asked about each folder's path."""
    pending = [""] if kind(root) == stat.S_IFDIR else []
    while pending:
        folder = pending.pop()
        with suppress(OSError), os.scandir(root / folder) as entries:
            for entry in entries:
                if entry.is_file(follow_symlinks=False):
                    yield folder + entry.name
                elif entry.is_dir(follow_symlinks=False) and not skip(folder + entry.name):
                    pending.append(f"{folder}{entry.name}/")
