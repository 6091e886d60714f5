"""The user's own checkout. It is only read, except that `apply` puts an accepted patch on it."""

import logging
import os
import stat
import tempfile
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from fixwright.values.change import EXECUTABLE, SYMLINK, FileChange
from fixwright.values.errors import Failure
from fixwright.workspace.attributes import ask_git
from fixwright.workspace.command import Git, GitError, joined
from fixwright.workspace.content import with_line_ends_of
from fixwright.workspace.files import LARGEST
from fixwright.workspace.names import folded, with_folders
from fixwright.workspace.store import Store, quoted
from fixwright.workspace.writing import OnDisk, Write, holds_file, is_folder, nearest_folder, on_disk, write_all

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Checkout:
    root: Path
    git_folder: Path
    head: str  # blank before the first commit

    @classmethod
    def find(cls, folder: Path) -> "Checkout | None":
        where = ("--path-format=absolute", "--show-toplevel", "--git-common-dir")
        try:
            output = Git(folder, isolated=False).text("rev-parse", *where, "-q", "--verify", "HEAD", ok=(0, 1))
        except GitError:
            return None
        lines = output.split("\n")
        head = "".join(lines[2:])
        if len(head) > 40:
            raise Failure("This repository uses SHA-256 objects, which GitHub does not host. Use a SHA-1 clone.")
        return cls(Path(lines[0]), Path(lines[1]), head)

    @classmethod
    def create(cls, folder: Path, store: Store, commit: str) -> "Checkout":
        """Fill an empty workspace with one commit, for later steps to use."""
        git = Git(folder)
        git("init", "-q", "--template=")
        git("fetch", "-q", "--depth=1", "--no-tags", str(store.folder), commit)
        git("checkout", "-q", "--detach", commit)
        return cls(folder, folder / ".git", commit)

    @property
    def git(self) -> Git:
        return Git(self.root, isolated=False)

    @property
    def partial(self) -> bool:
        """Whether it was cloned with a filter, and so lacks objects."""
        return any((self.git_folder / "objects/pack").glob("*.promisor"))

    @property
    def branch(self) -> str:
        return self.git.text("symbolic-ref", "-q", "HEAD", ok=(0, 1)).removeprefix("refs/heads/")

    @property
    def origin_url(self) -> str:
        return self.git.text("config", "remote.origin.url", ok=(0, 1))

    def untracked(self) -> list[str]:
        return self.git.names("ls-files", "-z", "--others", "--directory")

    def changed_paths(self) -> list[str]:
        """What differs from HEAD, staged or not, with the new files that are not ignored."""
        rows = self.git.names("status", "--porcelain", "-z", "-uall", "--no-renames", "--ignore-submodules=all")
        return [row[3:] for row in rows if not row.endswith("/")]

    def descends_from(self, commit: str) -> bool:
        return bool(commit) and self.git.text("merge-base", commit, self.head, ok=(0, 1, 128)) == commit

    def submodule_contents(self, submodules: Iterable[str]) -> list[str]:
        """What the job has checked out of these, less git's own data."""
        found = (entry for path in submodules for entry in (self.root / path).glob("*") if entry.name != ".git")
        return [entry.relative_to(self.root).as_posix() for entry in found]

    def oversized(self, path: str) -> bool:
        return (self.root / path).is_file() and (self.root / path).stat().st_size > LARGEST

    def unencrypted(self, paths: Sequence[str]) -> list[str]:
        """The files that `git add` would store in plain text here, because their filter is not set up."""
        found = ask_git(self.git, paths)
        return [path for path in found if found[path].encrypted and found[path].filter not in self._filters]

    def snapshot(self, store: Store, paths: Sequence[str]) -> str:
        """HEAD's tree with these files as `git add` would store them, less the `unencrypted`, which stay as they are.

        The objects go to `store`.
        """
        if not paths:
            return self.head
        present = {path for path in paths if holds_file(self.root, path)}
        deleted = [path for path in paths if path not in present and path not in self._unwatched]
        git = self._git_on(store, self.head)
        git("update-index", "--force-remove", "-z", "--stdin", stdin=joined(deleted))
        added = sorted(present.difference(self.unencrypted(list(present))))
        git("update-index", "--add", "--replace", "-z", "--stdin", stdin=joined(added))
        return git.text("write-tree", "--missing-ok")

    def objection(self, change: FileChange) -> str | None:
        """Why `apply` could not put this change on the checkout without harm."""
        try:
            reason = self._out_of_reach(change) or self._loss(change)
        except (OSError, GitError) as error:
            reason = f"it cannot be read ({error})"
        if not reason:
            return None
        return (
            f"{change.path} cannot be changed in the user's checkout: {reason}. "
            "Leave it, and say in your summary what should change there."
        )

    def apply(self, store: Store, start: str, tree: str, merge: bool) -> list[str]:
        """Bring the files from `start` to `tree`, and return those that were left alone.

        A file that no longer matches `start` is one of those, unless `merge` is set and the two changes are apart.
        While any is left alone, no file is deleted: it could be the other half of a move.
        """
        try:
            writes, left = self.writes(store, start, tree, merge)
            write_all(self.root, writes)
        except OSError as error:
            where = os.path.dirname(error.filename or "") or self.root
            raise Failure(
                f"The edits could not be written in {where} ({error.strerror}), and none of your work is lost. "
                "Mend that, then run `git apply` on the run's patch."
            ) from None
        return left

    def writes(self, store: Store, start: str, tree: str, merge: bool) -> tuple[list[Write], list[str]]:
        """What `apply` would write, and what it would leave alone."""
        sides = store.differences(start, tree)
        aliases = self._aliases([path for path in sides if not sides[path][1]], sides)
        now = self.snapshot(store, [path for path in sides if path not in aliases])
        left = {path for path in store.differences(start, now) if path in sides}
        if merge and left:
            tree, conflicts = store.merge(start, now, tree)
            left = {path for path in conflicts if path in sides}
        changes = store.changes(now, tree, lambda path: path in sides and path not in left)
        found = {change.path: on_disk(self.root, change.path) for change in changes if change.before is not None}
        converted = self._converted(changes, found)
        old, new = (self._checked_out(store, side, converted) for side in (now, tree))
        writes = []
        for change in changes:
            write = _write_for(change, found.get(change.path), old.get(change.path), new.get(change.path))
            if write:
                writes.append(write)
            else:
                log.debug("%s is left alone: git does not store all that it holds, or it is not there.", change.path)
                left.add(change.path)
        return self._unobstructed(writes, left)

    def _converted(self, changes: Sequence[FileChange], found: Mapping[str, OnDisk | None]) -> list[str]:
        """The files whose working form only git can tell. A file in another encoding may so far hold only ASCII."""
        attributes = ask_git(self.git, [change.path for change in changes])
        return [
            change.path
            for change in changes
            if attributes[change.path].encoding or not _as_stored(found.get(change.path), change.before)
        ]

    def _unobstructed(self, writes: list[Write], left: set[str]) -> tuple[list[Write], list[str]]:
        deleted = {write.path for write in writes if not write.new}
        for write in writes:
            if write.new and not write.old and not deleted.issuperset(self._in_the_way(write.path, deleted)):
                log.debug("%s is left alone: something of the user's is in its place.", write.path)
                left.add(write.path)
        if left and deleted:
            return self._unobstructed([write for write in writes if write.new], left | deleted)
        return [write for write in writes if write.path not in left], sorted(left)

    def _aliases(self, deleted: Iterable[str], paths: Iterable[str]) -> set[str]:
        """The paths that this file system takes for one of the `deleted`, as when a name changes only its case."""
        twins = {folded(path): path for path in deleted}
        aliases = set()
        for path in paths:
            twin = twins.get(folded(path), path)
            if twin == path or not (holds_file(self.root, path) and holds_file(self.root, twin)):
                continue
            if os.path.samestat((self.root / path).lstat(), (self.root / twin).lstat()):
                aliases.add(path)
        return aliases

    def _in_the_way(self, path: str, deleted: Collection[str] = ()) -> list[str]:
        """What would have to go for a new file to have this path."""
        depth = len(nearest_folder(self.root, path).relative_to(self.root).parts)
        first = with_folders(path)[depth]
        if is_folder(self.root / first):
            inside = (entry for entry in (self.root / first).rglob("*") if not is_folder(entry))
            return [entry.relative_to(self.root).as_posix() for entry in inside]
        if os.path.lexists(self.root / first) and not self._aliases(deleted, [first]):
            return [first]
        return []

    def _out_of_reach(self, change: FileChange) -> str | None:
        if not os.access(nearest_folder(self.root, change.path), os.W_OK):
            return "its folder is read-only"
        if change.before is None:
            in_the_way = self._in_the_way(change.path)
            ignored = (
                self.git.names("check-ignore", "-z", "--stdin", stdin=joined(in_the_way), ok=(0, 1))
                if in_the_way
                else []
            )
            return f"the ignored file {ignored[0]} is in its place" if ignored else None
        if change.after is None and change.path in self._unwatched and not holds_file(self.root, change.path):
            return "it is outside the sparse checkout, so it cannot be deleted or moved"
        return None

    def _loss(self, change: FileChange) -> str | None:
        """What the working file holds that the run has not seen, and that writing it anew would erase."""
        path = change.path
        found = on_disk(self.root, path)
        if not found or change.before is None or _as_stored(found, change.before):
            return None
        with tempfile.TemporaryDirectory(prefix="fixwright-") as folder:
            store = Store(Path(folder), self.git_folder)
            now = self.snapshot(store, [path])
            stored = store.read(now, path)
            if path in self._unwatched and stored != change.before:
                return "it has changes that git was told to overlook (skip-worktree or assume-unchanged)"
            if not _can_be_rewritten(found, stored, self._checked_out(store, now, [path]).get(path)):
                return "it holds content that a git filter strips, such as a notebook's outputs, which would be lost"
        return None

    def _checked_out(self, store: Store, tree: str, paths: Sequence[str]) -> dict[str, OnDisk | None]:
        """These files of a tree as the user's git would write them, through its filters and conversions."""
        paths = [path for path in paths if path in store.entries(tree)]
        if not paths:
            return {}
        folder = store.new_path("converted")
        folder.mkdir()
        git = self._git_on(store, tree)
        git("checkout-index", f"--prefix={folder.as_posix()}/", "-z", "--stdin", stdin=joined(paths))
        return {path: on_disk(folder, path) for path in paths}

    def _git_on(self, store: Store, tree: str) -> Git:
        """The user's git and its settings, with an index and objects of our own."""
        git = replace(self.git, config=(("core.sparseCheckout", "false"), ("core.safecrlf", "false"))).using(
            GIT_INDEX_FILE=store.new_path("index"),
            GIT_OBJECT_DIRECTORY=store.folder / "objects",
            GIT_ALTERNATE_OBJECT_DIRECTORIES=quoted(self.git_folder / "objects"),
        )
        git("read-tree", tree)
        return git

    @cached_property
    def _unwatched(self) -> set[str]:
        """The files that `git status` passes over: outside a sparse checkout, skip-worktree or assume-unchanged."""
        return {row[2:] for row in self.git.names("ls-files", "-z", "-v") if row[0] == "S" or row[0].islower()}

    @cached_property
    def _filters(self) -> set[str]:
        keys = self.git.names(
            "config", "-z", "--name-only", "--get-regexp", r"^filter\..*\.(clean|process)$", ok=(0, 1)
        )
        return {key.removeprefix("filter.").rpartition(".")[0] for key in keys}


def _as_stored(found: OnDisk | None, stored: bytes | None) -> bool:
    """Whether a working file is the stored one, line ends apart."""
    return found is not None and stored in (found.content, found.content.replace(b"\r\n", b"\n"))


def _can_be_rewritten(found: OnDisk, stored: bytes | None, checked_out: OnDisk | None) -> bool:
    return _as_stored(found, stored) or (checked_out is not None and _as_stored(found, checked_out.content))


def _write_for(change: FileChange, found: OnDisk | None, old: OnDisk | None, new: OnDisk | None) -> Write | None:
    """`None` if it cannot be done without loss. `old` and `new` are the two sides as git would check them out."""
    if not found:
        return Write(change.path, None, new) if new else None
    if not _can_be_rewritten(found, change.before, old):
        return None
    if change.after is None:
        return Write(change.path, found, None)
    content, was = (new.content, old.content) if old and new else (change.after, change.before)
    if found.content != was and b"\r\n" in found.content and change.new_mode != SYMLINK:
        content = with_line_ends_of(found.content, content)
    return Write(change.path, found, OnDisk(content, _mode_after(change, found.mode)))


def _mode_after(change: FileChange, mode: int) -> int:
    """The user's permissions stay, but for the change itself."""
    if change.old_mode == change.new_mode:
        return mode
    if change.new_mode == SYMLINK:
        return stat.S_IFLNK
    if change.old_mode == SYMLINK:
        mode = stat.S_IFREG | 0o644
    executable_by_readers = (mode & 0o444) >> 2
    return mode | executable_by_readers if change.new_mode == EXECUTABLE else mode & ~0o111
