"""The user's own checkout. It is only read, except that `apply` puts an accepted patch on it."""

from collections.abc import Sequence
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

    def changes(self, store: Store, paths: Sequence[str]) -> list[FileChange]:
        """How these files differ from HEAD, as `git add` would store them. The objects go to `store`."""
        if not paths:
            return []
        git = self.git.using(
            GIT_INDEX_FILE=store.new_path("index"),
            GIT_OBJECT_DIRECTORY=store.folder / "objects",
            GIT_ALTERNATE_OBJECT_DIRECTORIES=quoted(self.git_folder / "objects"),
        )
        git("read-tree", self.head)
        small = [
            path for path in paths if not (self.root / path).is_file() or (self.root / path).stat().st_size <= LARGEST
        ]
        git("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=joined(small))
        return store.changes(self.head, git.text("write-tree", "--missing-ok"))

    def apply(self, store: Store, start: str, tree: str) -> list[str]:
        """Bring the files from `start` to `tree`. Those that no longer match `start` are left alone, and returned."""
        changes = store.changes(start, tree)
        now = store.tree_with(self.head, self.changes(store, [change.path for change in changes]))
        moved = store.differences(start, now)
        fit = [change for change in changes if change.path not in moved]
        if fit:
            self.git("apply", "--whitespace=nowarn", stdin=store.patch(start, store.tree_with(start, fit)))
        return [change.path for change in changes if change.path in moved]

    @classmethod
    def create(cls, folder: Path, store: Store, commit: str) -> "Checkout":
        """Fill an empty workspace with one commit, for later steps to use."""
        git = Git(folder)
        git("init", "-q", "--template=")
        git("fetch", "-q", "--depth=1", "--no-tags", str(store.folder), commit)
        git("checkout", "-q", "--detach", commit)
        return cls(folder, folder / ".git", commit)
