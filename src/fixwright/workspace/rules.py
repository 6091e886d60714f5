"""What a private tree asks of every change, so that any clone of the result is sound."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

from fixwright.values.change import SYMLINK, FileChange
from fixwright.workspace.attributes import Attributes, FileAttributes
from fixwright.workspace.command import Git, GitError, joined
from fixwright.workspace.content import encoding_objection, with_stored_line_ends
from fixwright.workspace.files import LARGEST, is_gits_own
from fixwright.workspace.names import Names, with_folders
from fixwright.workspace.store import Store

Objection = Callable[[FileChange], str | None]
_INSTEAD = "Leave it, and say in your summary what a maintainer should change there."


class TreeRules:
    """A step is a change to what has been accepted so far. Its whole is the same change, seen from the start."""

    def __init__(self, store: Store, start: str, git: Git, objection: Objection) -> None:
        self._store, self._start, self._git, self._objection = store, start, git, objection
        self._original = store.entries(start)
        self.changed: dict[str, FileChange] = {}  # each accepted whole
        self._names: Names | None = None

    @cached_property
    def encrypted(self) -> set[str]:
        """The starting files whose stored form may be ciphertext."""
        return self._attributes.encrypted(list(self._original))

    def review(self, steps: Sequence[FileChange]) -> tuple[list[FileChange], dict[str, str]]:
        """The steps as git would store them, and why for each path that is refused."""
        if not steps:
            return [], {}
        attributes = self._attributes.after(steps).of([step.path for step in steps])
        stored = [self._as_stored(step, attributes[step.path]) for step in steps]
        # A step that also changes `.gitattributes` is held to the filters that were there before it.
        encrypted = self._attributes.encrypted(list(attributes))
        encrypted.update(path for path in attributes if attributes[path].encrypted)
        found = {
            step.path: self._problem(self._whole(step), attributes[step.path], step.path in encrypted)
            for step in stored
        }
        problems = {path: problem for path, problem in found.items() if problem}
        return stored, problems | self._misnamed([step for step in stored if step.path not in problems])

    def accept(self, steps: Sequence[FileChange]) -> None:
        if steps:
            self._attributes = self._attributes.after(steps)
        for step in steps:
            self.changed[step.path] = self._whole(step)
            if self._names:
                self._names.mark(step.path, step.after is not None)

    @cached_property
    def _attributes(self) -> Attributes:
        return Attributes.at(self._store, self._start)

    def _whole(self, step: FileChange) -> FileChange:
        earlier = self.changed.get(step.path, step)
        return replace(step, before=earlier.before, old_mode=earlier.old_mode)

    def _as_stored(self, step: FileChange, attributes: FileAttributes) -> FileChange:
        if step.after is None or step.new_mode == SYMLINK:
            return step
        return replace(step, after=with_stored_line_ends(self._whole(step).before or b"", step.after, attributes))

    def _problem(self, whole: FileChange, attributes: FileAttributes, encrypted: bool) -> str | None:
        path = whole.path
        if len(whole.after or b"") > LARGEST:
            return f"{path} would be over {LARGEST // 10**6} MB, the limit for one file. Make it smaller."
        if (whole.before, whole.old_mode) == (whole.after, whole.new_mode):
            return None
        if is_gits_own(path):
            return f"{path} is a name for git's own data. Choose another."
        if encrypted:
            return f"{path} is under a git filter that may encrypt it, which cannot run here. {_INSTEAD}"
        if self._attributes.alters_encryption(whole):
            return f"{path} decides which files a git filter encrypts, and this could alter that. {_INSTEAD}"
        if whole.before is None and attributes.filter == "lfs":
            return f"{path} would be stored in Git LFS, which is not available here. Choose another kind of file."
        return self._objection(whole) or encoding_objection(whole, attributes)

    def _misnamed(self, steps: Sequence[FileChange]) -> dict[str, str]:
        """The new files that git would not, or could not, commit and check out everywhere."""
        new = [step.path for step in steps if step.before is None]
        if not new:
            return {}
        problems = self._untrackable([path for path in new if path not in self._original])
        names = self._current_names()
        for step in steps:
            if step.after is None:
                names.mark(step.path, False)
        for path in new:
            problem = names.objection(path, self._established) or problems.get(path)
            if problem:
                problems[path] = problem
            else:
                names.mark(path, True)
        for step in steps:  # nothing is accepted yet
            names.mark(step.path, step.before is not None)
        return problems

    def _current_names(self) -> Names:
        if not self._names:
            self._names = Names(self._original)
            for path, change in self.changed.items():
                self._names.mark(path, change.after is not None)
        return self._names

    @cached_property
    def _established(self) -> set[str]:
        return {name for path in self._original for name in with_folders(path)}

    def _untrackable(self, paths: Sequence[str]) -> dict[str, str]:
        names = joined([f"./{path}" for path in paths])
        try:
            ignored = self._git.names("check-ignore", "--no-index", "-z", "--stdin", stdin=names, ok=(0, 1))
        except GitError:
            return {path: f"git cannot track {path}. Choose another path." for path in paths}
        return {
            name[2:]: f"{name[2:]} is ignored by .gitignore, so it would not be delivered. Choose another path."
            for name in ignored
        }
