"""The run's private repository. It borrows the objects of the user's checkout, and never writes there."""

import itertools
import os
import shutil
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from fixwright.values.change import REGULAR, SUBMODULE, FileChange
from fixwright.workspace.command import Git, joined
from fixwright.workspace.files import Files

NAME, EMAIL = "github-actions[bot]", "41898282+github-actions[bot]@users.noreply.github.com"
# A file in the model's tree holds its blob's exact bytes, and no attribute can hide it from a diff or a search.
_ATTRIBUTES = "* -text -eol -ident -working-tree-encoding !diff !merge\n"
_DIFF = ("--binary", "--no-renames", "--no-ext-diff", "--no-textconv")


class Entry(NamedTuple):
    mode: str
    id: str


Differences = Mapping[str, tuple[Entry | None, Entry | None]]  # each path that differs, on the two sides


class Store:
    def __init__(self, scratch: Path, lender: Path | None = None) -> None:
        """`lender` is the git folder of a checkout whose objects are all present."""
        self.scratch, self.folder = scratch, scratch / "git"
        self._numbers = itertools.count()
        self._diffing = threading.Lock()  # a check may end while the model edits
        # Commits and trees are named by their ids, so no answer about one ever changes.
        self._entries: dict[str, dict[str, Entry]] = {}
        self._trees: dict[str, str] = {}
        self._differences: dict[tuple[str, str], Differences] = {}
        _lay_out(self.folder, "ref: refs/heads/none")
        self.objects = [self.folder / "objects"]
        identity = {
            f"GIT_{role}_{k}": v for role in ("AUTHOR", "COMMITTER") for k, v in (("NAME", NAME), ("EMAIL", EMAIL))
        }
        self.git = Git(scratch, identity).using(GIT_DIR=self.folder)
        if lender:
            self.git = self.git.using(GIT_ALTERNATE_OBJECT_DIRECTORIES=quoted(lender / "objects"))
            if (lender / "shallow").exists():
                shutil.copy(lender / "shallow", self.folder)
            if os.name == "posix":  # the sandbox shows another tree at the checkout's path, so it needs another name
                self.objects.append(scratch / "borrowed")
                self.objects[-1].symlink_to(lender / "objects")
                with suppress(OSError):  # a clone made with `--shared` borrows in its turn
                    lines = (lender / "objects/info/alternates").read_text().split("\n")
                    self.objects += [Path(line) for line in lines if line.startswith("/")]

    def new_path(self, purpose: str) -> Path:
        return self.scratch / f"{purpose}{next(self._numbers)}"

    def has(self, commit: str) -> bool:
        return bool(self.git("rev-parse", "-q", "--verify", f"{commit}^{{commit}}", ok=(0, 1)))

    def first_parent(self, commit: str) -> str:
        """Also where the history is cut off. Blank if there is none."""
        second_line = self.git.text("cat-file", "commit", commit).split("\n")[1]
        return second_line.removeprefix("parent ") if second_line.startswith("parent ") else ""

    def message_of(self, commit: str) -> str:
        return self.git("cat-file", "commit", commit).partition(b"\n\n")[2].decode(errors="replace")

    def cut_offs_of(self, commit: str) -> frozenset[str]:
        """The commits of its past whose parents have not been fetched."""
        cut_offs = cut_offs_in(self.folder)
        return cut_offs and cut_offs.intersection(self.git.text("rev-list", "--max-parents=0", commit).split())

    def tree_of(self, commit: str) -> str:
        if commit not in self._trees:
            self._trees[commit] = self.git.text("rev-parse", f"{commit}^{{tree}}")
        return self._trees[commit]

    def entries(self, commit: str) -> dict[str, Entry]:
        """Every file of a commit or a tree. The result is shared: do not change it."""
        if commit not in self._entries:
            rows = (row.partition("\t") for row in self.git.names("ls-tree", "-r", "-z", commit))
            self._entries[commit] = {path: Entry(facts[:6], facts[-40:]) for facts, _, path in rows}
        return self._entries[commit]

    def blobs(self, names: Sequence[str]) -> list[bytes | None]:
        """The content behind each id or `commit:path`, or `None` where there is no such file."""
        if not names:
            return []
        output, at = self.git("cat-file", "--batch", "-z", stdin=joined(list(names))), 0
        found: list[bytes | None] = []
        for name in names:
            missing = os.fsencode(f"{name} missing\n")
            if output.startswith(missing, at):
                found.append(None)
                at += len(missing)
                continue
            start = output.index(b"\n", at) + 1
            _, kind, size = output[at:start].split()
            found.append(output[start : start + int(size)] if kind == b"blob" else None)
            at = start + int(size) + 1
        return found

    def read(self, commit: str, path: str) -> bytes | None:
        return self.blobs([f"{commit}:{path}"])[0]

    def differences(self, old: str, new: str) -> Differences:
        if (old, new) not in self._differences:
            self._differences[old, new] = self._compare(old, new)
        return self._differences[old, new]

    def _compare(self, old: str, new: str) -> Differences:
        rows, found = iter(self.git.names("diff-tree", "-r", "-z", "--no-renames", old, new)), {}
        for facts, path in zip(rows, rows, strict=True):
            old_mode, new_mode, old_id, new_id, _ = facts[1:].split()
            before, after = Entry(old_mode, old_id), Entry(new_mode, new_id)
            found[path] = (before if int(old_mode) else None, after if int(new_mode) else None)
        return found

    def changes(self, old: str, new: str, wanted: Callable[[str], bool] = bool) -> list[FileChange]:
        """Each changed file with its content on both sides. Submodules are left out."""
        pairs = {
            path: sides
            for path, sides in self.differences(old, new).items()
            if wanted(path) and not any(entry and entry.mode == SUBMODULE for entry in sides)
        }
        ids = list({entry.id for sides in pairs.values() for entry in sides if entry})
        content = dict(zip(ids, self.blobs(ids), strict=True))
        return [
            FileChange(
                path,
                content[before.id] if before else None,
                content[after.id] if after else None,
                before.mode if before else REGULAR,
                after.mode if after else REGULAR,
            )
            for path, (before, after) in pairs.items()
        ]

    def patch(self, old: str, new: str) -> bytes:
        return b"" if old == new else self.git("diff-tree", "-p", *_DIFF, old, new)

    def encoded_patch(self, old: str, new: str) -> bytes:
        """A patch with its content in ASCII: git takes every file for a binary one."""
        folder, _ = self.bare_repository()
        (folder / "info/attributes").write_bytes(b"* -diff\n")
        git = self.git.using(GIT_DIR=folder, GIT_OBJECT_DIRECTORY=self.folder / "objects")
        return git("diff-tree", "-p", *_DIFF, old, new)

    def text_diff(self, old: str, new: str, only: Sequence[str] = ()) -> str:
        """For reading: it shows renames, and leaves binary content out."""
        options, paths = ("-p", "-M", "--no-ext-diff", "--no-textconv"), (f":(literal){path}" for path in only)
        return self.git("diff-tree", *options, old, new, "--", *paths).decode(errors="replace")

    def line_counts(self, old: str, new: str) -> dict[str, tuple[str, str]]:
        """Lines added and removed in each file; both are "-" for a binary one."""
        rows = (row.split("\t", 2) for row in self.git.names("diff-tree", "-r", "-z", "--numstat", old, new))
        return {path: (added, removed) for added, removed, path in rows}

    def diff(self, changes: Sequence[FileChange]) -> bytes:
        """A patch for changes that are in no tree yet. It costs the same in a repository of any size."""
        with self._diffing:
            before, after = self._sides
            try:
                for change in changes:
                    before.put(change.path, change.before, change.old_mode)
                    after.put(change.path, change.after, change.new_mode)
                return self.git("diff", "--no-index", "--no-prefix", *_DIFF, "a", "b", ok=(0, 1))
            finally:
                for change in changes:
                    before.put(change.path, None)
                    after.put(change.path, None)

    @cached_property
    def _sides(self) -> tuple[Files, Files]:
        for side in "ab":
            (self.scratch / side).mkdir()
        return Files(self.scratch / "a"), Files(self.scratch / "b")

    def index(self, tree: str | None) -> Git:
        """Git with a new index that holds this tree."""
        git = self.git.using(GIT_INDEX_FILE=self.new_path("index"))
        if tree:
            git("read-tree", tree)
        return git

    def stage(self, git: Git, changes: Sequence[FileChange]) -> None:
        written = [(self.new_path("blob"), change) for change in changes if change.after is not None]
        for file, change in written:
            file.write_bytes(change.after or b"")
        names = "".join(f"{file.name}\n" for file, _ in written).encode()
        ids = self.git.text("hash-object", "-w", "--no-filters", "--stdin-paths", stdin=names).split()
        entries: dict[str, Entry | None] = {change.path: None for change in changes}
        for (file, change), blob in zip(written, ids, strict=True):
            entries[change.path] = Entry(change.new_mode, blob)
            file.unlink()
        _set_entries(git, entries)

    def tree_with(self, tree: str | None, changes: Sequence[FileChange]) -> str:
        git = self.index(tree)
        self.stage(git, changes)
        return git.text("write-tree")

    def commit(self, tree: str, parents: Sequence[str], message: str = "Work in progress") -> str:
        options = [word for parent in parents for word in ("-p", parent)]
        return self.git.text("commit-tree", tree, *options, stdin=message.encode())

    def merge(self, base: str, ours: str, theirs: str) -> tuple[str, list[str]]:
        """The merged tree and the paths in conflict. It needs no history, so a depth-1 fetch is enough."""
        root = self.commit(f"{base}^{{tree}}", [])
        sides = [self.commit(f"{side}^{{tree}}", [root]) for side in (ours, theirs)]
        tree, *conflicts = self.git.names(
            "merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", *sides, ok=(0, 1)
        )
        return tree, conflicts

    def resolved(self, tree: str, paths: Sequence[str], side: str) -> str:
        """A merged tree with these paths as one side has them."""
        index, entries = self.index(tree), self.entries(side)
        _set_entries(index, {path: entries.get(path) for path in paths})
        return index.text("write-tree")

    def bare_repository(self) -> tuple[Path, Git]:
        """A new one, which borrows nothing."""
        folder = self.new_path("git")
        _lay_out(folder, "ref: refs/heads/none")
        return folder, Git(self.scratch).using(GIT_DIR=folder)

    def empty_repository(self) -> Git:
        """Git in a new folder, where `.gitattributes` files have their usual effect."""
        folder = self.new_path("repository")
        _lay_out(folder / ".git", "ref: refs/heads/none", exact=False)
        return Git(folder).using(GIT_DIR=folder / ".git", GIT_WORK_TREE=folder)

    def check_out(self, commit: str, exact: bool) -> tuple[Path, Git]:
        """A new folder that holds this commit as a clean HEAD: its `exact` bytes, or as `.gitattributes` has them.

        Its `.git` is for the sandbox alone. Our own git never reads it, since sandboxed code can write settings there.
        """
        folder, index = self.new_path("tree"), self.new_path("index")
        _lay_out(folder / ".git", commit, exact)
        (folder / ".git/objects/info/alternates").write_bytes(b"".join(os.fsencode(p) + b"\n" for p in self.objects))
        git = Git(folder, self.git.env).using(GIT_WORK_TREE=folder, GIT_INDEX_FILE=index)
        if not exact:
            converting = self.new_path("git")
            _lay_out(converting, commit, exact)
            git = git.using(GIT_DIR=converting, GIT_OBJECT_DIRECTORY=self.folder / "objects")
        git("read-tree", "--reset", "-u", commit)
        shutil.copy2(index, folder / ".git/index")
        if (self.folder / "shallow").exists():
            shutil.copy(self.folder / "shallow", folder / ".git")
        return folder, git


def _set_entries(git: Git, entries: dict[str, Entry | None]) -> None:
    rows = sorted(f"{e.mode} {e.id}\t{path}" if e else f"0 {'0' * 40}\t{path}" for path, e in entries.items())
    git("update-index", "-z", "--index-info", stdin=joined(rows))


def cut_offs_in(git_folder: Path) -> frozenset[str]:
    """The commits at which a shallow repository's history ends."""
    file = git_folder / "shallow"
    return frozenset(file.read_text().split() if file.exists() else ())


def quoted(path: Path) -> str:
    """A path for one of git's lists of paths, where a colon would end it."""
    return '"{}"'.format(path.as_posix().replace("\\", "\\\\").replace('"', '\\"'))


def _lay_out(folder: Path, head: str, exact: bool = True) -> None:
    for name in ("objects/info", "refs", "info"):
        (folder / name).mkdir(parents=True)
    posix = str(os.name == "posix").lower()
    files = {
        "HEAD": f"{head}\n",
        "config": f"[core]\n\trepositoryformatversion = 0\n\tfilemode = {posix}\n\tsymlinks = {posix}\n",
        "info/attributes": _ATTRIBUTES if exact else "",
    }
    for name, text in files.items():
        (folder / name).write_bytes(text.encode())
