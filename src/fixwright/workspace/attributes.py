"""What `.gitattributes` asks of a file's stored form: its line ends, its encoding and its filter."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from fixwright.values.change import FileChange
from fixwright.workspace.command import Git, joined
from fixwright.workspace.files import Files
from fixwright.workspace.store import Store

# A filter is a program in each person's own settings. The repository holds only its name, so one that is not named
# for tidying counts as encrypting.
_TIDIES = re.compile(
    r"(?i)^lfs$|^nb|ipynb|jupyter|notebook|strip|clean|format|fmt|prettier|indent|tabs|space|keyword|sort|^rcs"
)
_ENCRYPTS = re.compile(r"(?i)crypt|cipher|secret|vault|sops|gpg|seal")
_NO_BEARING_ON_FILTERS = re.compile(
    r"[-!]?(?:text|eol|crlf|binary|diff|merge|whitespace|ident|(?:linguist|export|gitlab)-[\w-]+)(?:=.*)?"
)


@dataclass(frozen=True)
class FileAttributes:
    """Each is blank where nothing is said, and else "set", "unset" or a value."""

    text: str = ""
    eol: str = ""
    encoding: str = ""
    filter: str = ""

    @property
    def encrypted(self) -> bool:
        return _may_encrypt(self.filter)


def _may_encrypt(name: str) -> bool:
    if name in ("", "set", "unset"):
        return False
    return bool(_ENCRYPTS.search(name)) or not _TIDIES.search(name)


def is_attributes_file(path: str) -> bool:
    return path.endswith(".gitattributes") and posixpath.basename(path) == ".gitattributes"


def ask_git(git: Git, paths: Sequence[str]) -> dict[str, FileAttributes]:
    if not paths:
        return {}
    names = ("text", "eol", "working-tree-encoding", "filter")
    rows = git.names("check-attr", "-z", "--stdin", *names, stdin=joined(list(paths)))
    values = ["" if value == "unspecified" else value for value in rows[2::3]]
    return {path: FileAttributes(*values[4 * n : 4 * n + 4]) for n, path in enumerate(paths)}


class Attributes:
    """One set of `.gitattributes` files, by path."""

    def __init__(self, store: Store, files: Mapping[str, bytes]) -> None:
        self._store, self._files = store, files

    @classmethod
    def at(cls, store: Store, commit: str) -> "Attributes":
        ids = {path: entry.id for path, entry in store.entries(commit).items() if is_attributes_file(path)}
        blobs = store.blobs(list(ids.values()))
        return cls(store, {path: blob or b"" for path, blob in zip(ids, blobs, strict=True)})

    def after(self, changes: Sequence[FileChange]) -> "Attributes":
        edited = {change.path: change.after or b"" for change in changes if is_attributes_file(change.path)}
        if not edited:
            return self
        return Attributes(self._store, {path: text for path, text in {**self._files, **edited}.items() if text})

    def of(self, paths: Sequence[str]) -> dict[str, FileAttributes]:
        if not self._files:
            return dict.fromkeys(paths, FileAttributes())
        return ask_git(self._git, paths)

    def encrypted(self, paths: Sequence[str]) -> set[str]:
        if not any(map(_names_encryption, self._files.values())):
            return set()
        return {path for path, found in self.of(paths).items() if found.encrypted}

    def alters_encryption(self, change: FileChange) -> bool:
        """Whether this change could alter which files are encrypted, those that people have yet to write included."""
        if not is_attributes_file(change.path):
            return False
        before, after = change.before or b"", change.after or b""
        if not any(map(_names_encryption, [*self._files.values(), after])):
            return False
        return change.old_mode != change.new_mode or _filter_rules(before) != _filter_rules(after)

    @cached_property
    def _git(self) -> Git:
        git = self._store.empty_repository()
        for path, content in self._files.items():
            Files(git.folder).put(path, content)
        return git


def _rules(content: bytes) -> list[list[str]]:
    """Each line as its pattern and its attributes."""
    lines = (line.split() for line in content.decode(errors="replace").split("\n"))
    return [words for words in lines if words and not words[0].startswith("#")]


def _filter_rules(content: bytes) -> list[list[str]]:
    """The lines that set or unset a filter, or may do so through a macro."""
    return [words for words in _rules(content) if not all(map(_NO_BEARING_ON_FILTERS.fullmatch, words[1:]))]


def _names_encryption(content: bytes) -> bool:
    settings = (word.partition("=") for words in _rules(content) for word in words[1:])
    return any(name == "filter" and _may_encrypt(value) for name, _, value in settings)
