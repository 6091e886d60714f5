"""The evidence in any language: which files, pages and words a checkout has."""

import posixpath
import re
import stat
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

from fixwright.tasks.docs.finder.outline import Module, outline
from fixwright.tasks.docs.finder.pages import PageOutline, read_page
from fixwright.tasks.docs.guard.edits import decoded
from fixwright.tasks.docs.guard.generated import says_it_is_generated
from fixwright.tasks.docs.guard.names import documentable, is_prose

_LARGEST_FILE = 2_000_000
_PAGES = (".md", ".markdown", ".mdx", ".rst")
_WORD_BYTES = bytes(byte if re.match(rb"[\w\x80-\xff]", bytes([byte])) else 32 for byte in range(256))


class Repository:
    """A checkout, read once."""

    def __init__(self, root: Path, paths: Sequence[str]) -> None:
        self.root, self.files = root, frozenset(paths)
        self.folders = {"."}
        self.opaque: set[str] = set()  # links and submodules: anything may lie behind them
        self.pages: dict[str, str] = {}
        self.modules: dict[str, Module] = {}
        self._words = Counter[bytes]()  # in how many files, prose aside, each word appears
        self._outlines: dict[str, PageOutline] = {}
        for path in sorted(paths):
            folder = posixpath.dirname(path)
            while folder and folder not in self.folders:
                self.folders.add(folder)
                folder = posixpath.dirname(folder)
            self._take_in(path, self.read(path))

    def read(self, path: str) -> bytes:
        """A tracked file's bytes; none for a link, a submodule or a very large file."""
        try:
            status = (self.root / path).lstat()
            if stat.S_ISREG(status.st_mode):
                return (self.root / path).read_bytes() if status.st_size <= _LARGEST_FILE else b""
        except OSError:
            pass
        self.opaque.add(path)
        return b""

    def _take_in(self, path: str, content: bytes) -> None:
        if path in self.opaque or b"\0" in content[:8000]:
            return
        if path.lower().endswith(_PAGES):
            self.pages[path] = decoded(content)
        elif not is_prose(path):
            self._words.update(set(content.translate(_WORD_BYTES).split()))
        if path.endswith(".py"):
            text = decoded(content)
            self.modules[path] = outline(path, text, documentable(path) and not says_it_is_generated(text))

    def page(self, path: str) -> PageOutline:
        if path not in self._outlines:
            self._outlines[path] = read_page(path, self.pages[path])
        return self._outlines[path]

    def in_pages(self, pattern: str) -> set[str]:
        """What a regular expression's one group finds in all the pages."""
        return {found for text in self.pages.values() for found in re.findall(pattern, text)}

    def uses(self, name: str) -> int:
        """How many files other than prose hold this word."""
        return self._words[name.encode(errors="replace")]

    def exists(self, path: str) -> bool:
        parts = path.split("/")
        behind_link = any("/".join(parts[:depth]) in self.opaque for depth in range(1, len(parts)))
        return path in self.files or path in self.folders or behind_link

    def is_ignored(self, path: str) -> bool:
        """Whether git ignores the path, so that a build may make it."""
        for folder, matches in self._ignore_files.items():
            inside = path.removeprefix(folder)
            if path.startswith(folder) and (matches(inside) or matches(f"{inside}/")):
                return True
        return False

    def namesakes(self, path: str) -> list[str]:
        """The files and folders with the same last name."""
        return self.by_name.get(posixpath.basename(path), [])

    def hint(self, missing: str) -> str:
        """Where the file may have gone, as words to end a message with."""
        same_name = self.namesakes(missing)
        return f" (there is {same_name[0]})" if len(same_name) == 1 else ""

    @cached_property
    def by_name(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in sorted(self.files | self.folders):
            found[posixpath.basename(path)].append(path)
        return dict(found)

    @cached_property
    def _ignore_files(self) -> dict[str, Callable[[str], bool]]:
        from pathspec import GitIgnoreSpec

        found: dict[str, Callable[[str], bool]] = {}
        for path in self.namesakes(".gitignore"):
            lines = decoded(self.read(path)).splitlines()
            sound = [line for line in lines if re.fullmatch(r"!?[\w./*-]+", line) and line.count("*") < 5]
            found[path.removesuffix(".gitignore")] = GitIgnoreSpec.from_lines(sound).match_file
        return found
