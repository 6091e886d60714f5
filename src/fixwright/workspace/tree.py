"""A private checkout of one commit, and the changes to it that have been accepted."""

import hashlib
import os
import posixpath
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from fixwright.values.change import REGULAR, SUBMODULE, SYMLINK, FileChange
from fixwright.values.errors import Refusal
from fixwright.workspace.command import GitError, joined
from fixwright.workspace.files import LARGEST, Files, discard
from fixwright.workspace.store import Store

Objection = Callable[[FileChange], str | None]
Wanted = dict[str, tuple[bytes, str] | None]  # content and mode by path; None deletes


@dataclass(frozen=True)
class Absorbed:
    """What a sandboxed command did to the tree."""

    accepted: list[FileChange]
    diff: bytes
    undone: list[str]  # why, for each change that was put back


class Tree:
    def __init__(self, store: Store, start: str, shown: Path, objection: Objection, exact: bool = True) -> None:
        self.store, self.start, self._objection = store, start, objection
        self.root, self._git = store.check_out(start, exact)
        self.files = Files(self.root, shown)
        self._original = store.entries(start)
        self._changed: dict[str, FileChange] = {}  # against `start`
        self._unstaged: set[str] = set()
        self._loose: list[str] = []
        self._has_attributes = any(path.endswith(".gitattributes") for path in self._original)

    @property
    def paths(self) -> list[str]:
        if not self._changed:
            return list(self._original)
        return sorted(path for path in self._original.keys() | self._changed.keys() if self.tracks(path))

    def tracks(self, path: str) -> bool:
        return self._changed[path].after is not None if path in self._changed else path in self._original

    def under(self, folder: str) -> list[str]:
        return [path for path in self.paths if folder == "." or path.startswith(f"{folder}/")]

    def resolve(self, typed: str, follow: bool = True) -> str:
        path = self.files.resolve(typed, follow)
        for part in (path, *_above(path)):
            if part in self._original and self._original[part].mode == SUBMODULE:
                raise Refusal(f"{part} is a submodule, which is another repository. Say what should change there.")
        return path

    def read(self, path: str) -> bytes | None:
        """A tracked regular file's content, for the program's own use."""
        try:
            found = self.files.get(path) if self.tracks(path) else None
        except (Refusal, OSError):
            return None
        return found[0] if found and found[1] != SYMLINK else None

    def grep(self, arguments: Sequence[str], limit: int = 8_000_000) -> bytes:
        """Search the accepted files. The index is searched, not the folder, which a running command could change."""
        self._stage()
        return self._git.head("grep", "--cached", "-I", *arguments, limit=limit, seconds=60)

    def apply(self, wanted: Wanted) -> bytes:
        """Make all of these changes or none, and return their diff."""
        steps = self._steps(wanted)
        for path, content in wanted.items():
            if content and not self.tracks(path):
                self._admit(path, wanted)
        for step in steps:
            if problem := self._problem(step):
                raise Refusal(problem)
        diff = self.store.diff(steps) if steps else b""
        for step in sorted(steps, key=lambda step: step.after is not None):
            self.files.put(step.path, step.after, step.new_mode)
        self._accept(steps)
        return diff

    def absorb(self, foreign: Sequence[str] = ()) -> Absorbed:
        """Accept what a command changed in tracked files, by the same rules as an edit, and put back the rest.

        `foreign` is what the sandbox put in the tree, such as dependencies.
        """
        self._stage()
        rows = self._git.names("ls-files", "-z", "-t", "--modified", "--others", "--exclude-standard")
        wanted: Wanted = {}
        problems: dict[str, str] = {}
        deleted = [path for path, change in self._changed.items() if change.after is None]  # and may be back
        for path in (*(row[2:] for row in rows if row[0] != "?"), *deleted):
            if path not in self._original or self._original[path].mode != SUBMODULE:
                try:
                    wanted[path] = self.files.get(path)
                except (Refusal, OSError) as error:
                    wanted[path], problems[path] = None, str(error)
        accepted, undone = [], []
        for step in self._steps(wanted):
            if problem := problems.get(step.path) or self._problem(step):
                undone.append(problem)
                self.files.put(step.path, step.before, step.old_mode)
            else:
                accepted.append(step)
        diff = self.store.diff(accepted) if accepted else b""
        self._accept(accepted)
        theirs = tuple(f"{path}/" for path in foreign)
        self._loose = [row[2:] for row in rows if row[0] == "?" and not f"{row[2:]}/".startswith(theirs)]
        return Absorbed(accepted, diff, undone)

    @property
    def dropped(self) -> list[str]:
        """The new files that commands have made, which are not delivered."""
        return [path for path in self._loose if not self.tracks(path) and os.path.lexists(self.root / path)]

    def untracked(self) -> list[str]:
        """The top-most entries that git does not track, ignored ones and the content of submodules included."""
        submodules = [path for path, entry in self._original.items() if entry.mode == SUBMODULE]
        for path in submodules:
            self.files.put(f"{path}/.git", None)  # it points into this tree's `.git`, which is thrown away
        return [*self._git.names("ls-files", "-z", "--others", "--directory"), *(f"{path}/" for path in submodules)]

    def snapshot(self) -> str:
        """The id of the tree with every accepted change."""
        if not self._changed:
            return self.store.tree_of(self.start)
        self._stage()
        return self._git.text("write-tree")

    def discard(self) -> None:
        discard(self.root)

    def _steps(self, wanted: Wanted) -> list[FileChange]:
        """The changes from what is accepted now to what is wanted."""
        current: Wanted = {}
        unread = []
        for path in wanted:
            if change := self._changed.get(path):
                current[path] = None if change.after is None else (change.after, change.new_mode)
            elif path not in self._original:
                current[path] = None
            elif (content := self.read(path)) is not None and _blob_id(content) == self._original[path].id:
                current[path] = (content, self._original[path].mode)
            else:
                unread.append(path)
        for path, blob in zip(unread, self.store.blobs([self._original[path].id for path in unread]), strict=True):
            current[path] = (blob or b"", self._original[path].mode)
        sides = ((path, current[path] or (None, REGULAR), new or (None, REGULAR)) for path, new in wanted.items())
        return [FileChange(path, old[0], new[0], old[1], new[1]) for path, old, new in sides if old != new]

    def _whole(self, step: FileChange) -> FileChange:
        earlier = self._changed.get(step.path, step)
        return replace(step, before=earlier.before, old_mode=earlier.old_mode)

    def _problem(self, step: FileChange) -> str | None:
        whole = self._whole(step)
        if len(step.after or b"") > LARGEST:
            return f"{step.path} would be over {LARGEST // 10**6} MB, the limit for one file. Make it smaller."
        return None if (whole.before, whole.old_mode) == (whole.after, whole.new_mode) else self._objection(whole)

    def _admit(self, path: str, wanted: Wanted) -> None:
        """Refuse a new file that git would not, or could not, commit."""
        if not path.isprintable() or any(len(part.encode()) > 255 for part in path.split("/")):
            raise Refusal("That name is too long or holds a control character. Choose a plainer one.")
        if re.search(r"^~/|\\|[ .](?:/|$)", path):
            raise Refusal(f"{path} is not a portable name. Give a path from the root, with forward slashes.")
        folder = posixpath.dirname(path)
        with suppress(OSError):
            for twin in (posixpath.join(folder, other) for other in os.listdir(self.root / folder)):
                if twin != path and twin.lower() == path.lower() and self.tracks(twin) and wanted.get(twin, True):
                    raise Refusal(f"{path} differs from {twin} only in case. Edit that file, or choose another name.")
        for other in (*_above(path), *(self.under(path) if (self.root / path).exists() else ())):
            if self.tracks(other) and wanted.get(other, True):
                raise Refusal(f"{path} clashes with {other}: one name cannot be a file and a folder. Choose another.")
        name = joined([f"./{path}"])
        try:
            ignored = self._git("check-ignore", "--no-index", "-z", "--stdin", stdin=name, ok=(0, 1))
        except GitError:
            raise Refusal(f"git cannot track {path}. Choose another path.") from None
        if ignored and path not in self._original:
            raise Refusal(f"{path} is ignored by .gitignore, so it would not be delivered. Choose another path.")
        if self._has_attributes and self._git.names("check-attr", "-z", "--stdin", "filter", stdin=name)[2] == "lfs":
            raise Refusal(
                f"{path} would be stored in Git LFS, which is not available here. Choose another kind of file."
            )

    def _accept(self, steps: Sequence[FileChange]) -> None:
        self._unstaged.update(step.path for step in steps)
        self._changed.update({step.path: self._whole(step) for step in steps})

    def _stage(self) -> None:
        if waiting := [self._changed[path] for path in self._unstaged if path in self._changed]:
            Path(self._git.env["GIT_INDEX_FILE"] + ".lock").unlink(missing_ok=True)  # left by a cancelled command
            self.store.stage(self._git, waiting)
            self._unstaged.clear()


def _above(path: str) -> list[str]:
    return [str(parent) for parent in PurePosixPath(path).parents][:-1]


def _blob_id(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()
