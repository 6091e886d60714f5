"""The user's own checkout. It is only read, except that `apply` puts an accepted patch on it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from fixwright.values.change import FileChange
from fixwright.values.errors import Failure
from fixwright.workspace.command import Git, GitError, joined
from fixwright.workspace.files import LARGEST
from fixwright.workspace.store import Store, quoted


@dataclass(frozen=True)
class Checkout:
    root: Path
    git_folder: Path
    head: str  # blank before the first commit

    @classmethod
    def find(cls, folder: Path) -> "Checkout | None":
        where = ("--path-format=absolute", "--show-toplevel", "--git-common-dir")
        try:
            lines = (
                Git(folder, isolated=False).text("rev-parse", *where, "-q", "--verify", "HEAD", ok=(0, 1)).split("\n")
            )
        except GitError:
            return None
        if len(head := "".join(lines[2:])) > 40:
            raise Failure("This repository uses SHA-256 objects, which GitHub does not host. Use a SHA-1 clone.")
        return cls(Path(lines[0]), Path(lines[1]), head)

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

    def snapshot(self, store: Store, paths: Sequence[str]) -> str:
        """HEAD's tree with these files as `git add` would store them. The objects go to `store`."""
        if not paths:
            return self.head
        git = self.git.using(
            GIT_INDEX_FILE=store.new_path("index"),
            GIT_OBJECT_DIRECTORY=store.folder / "objects",
            GIT_ALTERNATE_OBJECT_DIRECTORIES=quoted(self.git_folder / "objects"),
        )
        git("read-tree", self.head)
        git("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=joined(list(paths)))
        return git.text("write-tree", "--missing-ok")

    def apply(self, store: Store, start: str, tree: str, merge: bool) -> list[str]:
        """Bring the files from `start` to `tree`, and return those that were left alone.

        A file that no longer matches `start` is one of those, unless `merge` is set and the two changes are apart.
        """
        paths = store.differences(start, tree).keys()
        now = self.snapshot(store, list(paths))
        left = [path for path in store.differences(start, now) if path in paths]
        if merge and left:
            tree, conflicts = store.merge(start, now, tree)
            left = [path for path in conflicts if path in paths]
        changes = store.changes(now, tree, lambda path: path in paths and path not in left)
        found = {
            change.path: _as_found(self.root / change.path) for change in changes if change.before and change.after
        }
        if changes:
            self.git("apply", "--whitespace=nowarn", stdin=store.diff(changes))
        for change in changes:
            if (was := found.get(change.path)) and change.old_mode == change.new_mode:
                _restore(self.root / change.path, change, *was)
        return left

    @classmethod
    def create(cls, folder: Path, store: Store, commit: str) -> "Checkout":
        """Fill an empty workspace with one commit, for later steps to use."""
        git = Git(folder)
        git("init", "-q", "--template=")
        git("fetch", "-q", "--depth=1", "--no-tags", str(store.folder), commit)
        git("checkout", "-q", "--detach", commit)
        return cls(folder, folder / ".git", commit)


def _as_found(file: Path) -> tuple[bytes, int] | None:
    return None if file.is_symlink() else (file.read_bytes(), file.stat().st_mode)


def _restore(file: Path, change: FileChange, content: bytes, mode: int) -> None:
    """git writes a file anew, with the line ends and the permissions that it would choose, not those it had."""
    before, after = change.before or b"", change.after or b""
    if content == before:
        file.write_bytes(after)
    elif content == before.replace(b"\n", b"\r\n"):
        file.write_bytes(re.sub(rb"\r?\n", b"\r\n", after))
    file.chmod(mode)
