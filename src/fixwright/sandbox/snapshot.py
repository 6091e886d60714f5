"""The sources as they were when the project was installed or built, to tell later which of them have changed."""

import hashlib
import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path, PurePath

from fixwright.sandbox import folders


class Snapshot:
    def __init__(self, root: Path, leave_out: Iterable[str] = ()) -> None:
        skipped = {".git", *(name.rstrip("/") for name in leave_out)}
        names = [name for name in folders.files(root, skipped.__contains__) if name not in skipped]
        self._digests = {name: _digest(root / name) for name in names}

    def changed_in(self, tree: Path) -> list[str]:
        return sorted(
            name
            for name, digest in self._digests.items()
            if not folders.is_folder(tree, PurePath(name).parent) or _digest(tree / name) != digest
        )


def _digest(path: Path) -> bytes:
    if folders.kind(path) == stat.S_IFREG:
        with suppress(OSError), path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").digest()
    return b""
