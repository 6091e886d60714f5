"""A private checkout of one commit, and the changes to it that have been accepted."""

import hashlib
import logging
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from fixwright.values.change import REGULAR, SUBMODULE, SYMLINK, FileChange
from fixwright.values.errors import Refusal
from fixwright.workspace.files import Files, discard
from fixwright.workspace.moves import find_moves
from fixwright.workspace.names import with_folders
from fixwright.workspace.rules import Objection, TreeRules
from fixwright.workspace.store import Store

log = logging.getLogger(__name__)
Wanted = dict[str, tuple[bytes, str] | None]  # content and mode by path; None deletes


@dataclass(frozen=True)
class Absorbed:
    """What a sandboxed command did to the tree."""

    accepted: list[FileChange]
    diff: bytes
    undone: list[str]  # why, for each change that was put back


class Tree:
    def __init__(self, store: Store, start: str, shown: Path, objection: Objection, exact: bool = True) -> None:
        self.store, self.start = store, start
        self.root, self._git = store.check_out(start, exact)
        self.files = Files(self.root, shown)
        self._original = store.entries(start)
        self._rules = TreeRules(store, start, self._git, objection)
        self._changed = self._rules.changed
        self._unstaged: set[str] = set()
        self._loose: list[str] = []
        self._snapshot = ""  # until the next change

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
        for part in with_folders(path):
            if part in self._original and self._original[part].mode == SUBMODULE:
                raise Refusal(f"{part} is a submodule, which is another repository. Say what should change there.")
        return path

    def encrypted(self, path: str) -> bool:
        """Whether this file may be ciphertext, which `read` and `grep` pass over."""
        return path in self._rules.encrypted

    def read(self, path: str) -> bytes | None:
        """A tracked regular file's content, for the program's own use."""
        try:
            found = self.files.get(path) if self.tracks(path) and not self.encrypted(path) else None
        except (Refusal, OSError):
            return None
        return found[0] if found and found[1] != SYMLINK else None

    def grep(self, arguments: Sequence[str], limit: int = 8_000_000) -> bytes:
        """Search the accepted files. The index is searched, not the folder, which a running command could change."""
        self._stage()
        left_out = [f":(exclude,literal){path}" for path in self._rules.encrypted]
        return self._git.head("grep", "--cached", "-I", *arguments, *left_out, limit=limit, seconds=60)

    def apply(self, wanted: Wanted) -> bytes:
        """Make all of these changes or none, and return their diff."""
        steps, problems = self._rules.review(self._steps(wanted))
        if problems:
            raise Refusal(next(iter(problems.values())))
        diff = self._diff(steps)
        self._write({step.path: _new_side(step) for step in steps})
        self._accept(steps)
        return diff

    def absorb(self, foreign: Sequence[str] = ()) -> Absorbed:
        """Accept what a command changed in tracked files, by the same rules as an edit, and put back the rest.

        A move is accepted whole or put back. `foreign` is what the sandbox put in the tree, such as dependencies.
        """
        self._stage()
        rows = self._git.names("ls-files", "-z", "-t", "--modified", "--others", "--exclude-standard")
        theirs = tuple(f"{path}/" for path in foreign)
        self._loose = [row[2:] for row in rows if row[0] == "?" and not f"{row[2:]}/".startswith(theirs)]
        wanted, problems = self._found(row[2:] for row in rows if row[0] != "?")
        steps = self._steps(wanted)
        moves = self._moves([step for step in steps if step.path not in problems], foreign)
        arrivals = {new: self.files.get(new) for new in moves.values() if new not in wanted}
        steps += self._steps(arrivals)
        accepted = self._sift(steps, moves, problems)
        written = {step.path: step.after for step in steps}
        corrections = {step.path: _new_side(step) for step in accepted if step.after != written[step.path]}
        for step in steps:
            if step.path in problems and step.path not in arrivals:
                corrections[step.path] = None if step.before is None else (step.before, step.old_mode)
        self._write(corrections)
        diff = self._diff(accepted)
        self._accept(accepted)
        return Absorbed([step for step in accepted if _alters(step)], diff, list(problems.values()))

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
        if not self._snapshot:
            self._stage()
            self._snapshot = self._git.text("write-tree")
        return self._snapshot

    def discard(self) -> None:
        discard(self.root)

    def _steps(self, wanted: Wanted) -> list[FileChange]:
        """The changes from what is accepted now to what is wanted."""
        current: Wanted = {}
        unread = []
        for path in wanted:
            if path in self._changed:
                current[path] = _new_side(self._changed[path])
            elif path not in self._original:
                current[path] = None
            elif (content := self.read(path)) is not None and _blob_id(content) == self._original[path].id:
                current[path] = (content, self._original[path].mode)
            else:
                unread.append(path)
        for path, blob in zip(unread, self.store.blobs([self._original[path].id for path in unread]), strict=True):
            current[path] = (blob or b"", self._original[path].mode)
        return [_step(path, current[path], new) for path, new in wanted.items() if current[path] != new]

    def _found(self, modified: Iterable[str]) -> tuple[Wanted, dict[str, str]]:
        """What the folder holds at these paths and at the deleted ones, which may be back, or why it is unread."""
        found: Wanted = {}
        problems: dict[str, str] = {}
        deleted = [path for path, change in self._changed.items() if change.after is None]
        for path in (*modified, *deleted):
            if path not in self._original or self._original[path].mode != SUBMODULE:
                try:
                    found[path] = self.files.get(path)
                except (Refusal, OSError) as error:
                    found[path], problems[path] = None, str(error)
        return found, problems

    def _moves(self, steps: Sequence[FileChange], foreign: Sequence[str]) -> dict[str, str]:
        """Where each deleted file went. An ignored file or a tracked one counts only if it is an exact copy."""
        gone = {step.path: step.before or b"" for step in steps if step.after is None}
        if not gone:
            return {}
        largest = 3 * max(map(len, gone.values())) + 1000
        moves = find_moves(self.store, gone, self._contents(p for p in self._loose if self._size(p) <= largest))
        rest = {path: content for path, content in gone.items() if content and path not in moves}
        if rest:
            moves |= find_moves(self.store, rest, self._copies(set(rest.values()), steps, foreign))
        for old, new in moves.items():
            log.debug("%s went and %s is like it, so the two count as one move.", old, new)
        return moves

    def _copies(self, contents: set[bytes], steps: Sequence[FileChange], foreign: Sequence[str]) -> dict[str, bytes]:
        """The ignored files and the changed ones that hold one of these contents."""
        sizes = set(map(len, contents))
        not_theirs = [f":(exclude,literal){path}" for path in foreign]
        ignored = self._git.names("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--", *not_theirs)
        found = self._contents(path for path in ignored if self._size(path) in sizes)
        found |= {step.path: step.after for step in steps if step.after}
        return {path: content for path, content in found.items() if content in contents}

    def _size(self, path: str) -> int:
        try:
            return (self.root / path).lstat().st_size
        except OSError:
            return 0

    def _contents(self, paths: Iterable[str]) -> dict[str, bytes]:
        contents = {}
        for path in paths:
            with suppress(Refusal, OSError):
                found = self.files.get(path)
                if found:
                    contents[path] = found[0]
        return contents

    def _sift(self, steps: list[FileChange], moves: dict[str, str], problems: dict[str, str]) -> list[FileChange]:
        """The steps that can be accepted together. The reasons against the others are added to `problems`."""
        while True:
            accepted, refused = self._rules.review([step for step in steps if step.path not in problems])
            if not refused:
                return accepted
            problems |= refused
            for old, new in moves.items():
                if new in problems:
                    problems.setdefault(
                        old, f"{old} is back, as it cannot move to {new}. The files tool can delete it."
                    )
                elif old in problems:
                    problems[new] = f"{new} is not accepted, as {old} cannot move there."

    def _diff(self, steps: Sequence[FileChange]) -> bytes:
        changes = list(filter(_alters, steps))
        return self.store.diff(changes) if changes else b""

    def _write(self, wanted: Wanted) -> None:
        """Deletions go first, as they may make room."""
        for path in sorted(wanted, key=lambda path: wanted[path] is not None):
            content, mode = wanted[path] or (None, REGULAR)
            self.files.put(path, content, mode)

    def _accept(self, steps: Sequence[FileChange]) -> None:
        if steps:
            self._snapshot = ""
        self._unstaged.update(step.path for step in steps)
        self._rules.accept(steps)

    def _stage(self) -> None:
        waiting = [self._changed[path] for path in self._unstaged if path in self._changed]
        if waiting:
            Path(self._git.env["GIT_INDEX_FILE"] + ".lock").unlink(missing_ok=True)  # left by a cancelled command
            self.store.stage(self._git, waiting)
            self._unstaged.clear()


def _step(path: str, old: tuple[bytes, str] | None, new: tuple[bytes, str] | None) -> FileChange:
    before, old_mode = old or (None, REGULAR)
    after, new_mode = new or (None, REGULAR)
    return FileChange(path, before, after, old_mode, new_mode)


def _new_side(change: FileChange) -> tuple[bytes, str] | None:
    return None if change.after is None else (change.after, change.new_mode)


def _alters(step: FileChange) -> bool:
    return (step.before, step.old_mode) != (step.after, step.new_mode)


def _blob_id(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()
