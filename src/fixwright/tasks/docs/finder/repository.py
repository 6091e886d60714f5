"""The evidence in any language: which files, pages and words a checkout has."""

import posixpath
import re
import stat
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path

from fixwright.ecosystems.documenting import doc_rules
from fixwright.ecosystems.languages import is_test, parse
from fixwright.tasks.docs.finder.declarations import DeclarationReader, SourceFile
from fixwright.tasks.docs.finder.outline import Module, in_library, outline, without_prose
from fixwright.tasks.docs.finder.pages import PageOutline, read_page
from fixwright.tasks.docs.guard.edits import decoded
from fixwright.tasks.docs.guard.generated import says_it_is_generated
from fixwright.tasks.docs.guard.names import documentable, is_prose, left_alone
from fixwright.values.change import FileChange

_LARGEST_FILE = 2_000_000
_PAGES = (".md", ".markdown", ".mdx", ".rst")
_COMMENT_LINE = re.compile(rb"\n[ \t]*+(?://|/\*|\* ).*")
_WORD_BYTES = bytes(byte if re.match(rb"[\w\x80-\xff]", bytes([byte])) else 32 for byte in range(256))


class Repository:
    """A checkout, read once."""

    def __init__(self, root: Path, paths: Sequence[str], changes: Iterable[FileChange] = ()) -> None:
        """`changes` are those to the code since the last refresh."""
        self.root, self.files = root, frozenset(paths)
        self.folders = {"."}
        self.opaque: set[str] = set()  # links and submodules: anything may lie behind them
        self.pages: dict[str, str] = {}
        self.modules: dict[str, Module] = {}
        self.sources: dict[str, SourceFile] = {}  # in the other languages that we read, tests aside
        self.declared: set[str] = set()  # the names that all those declare
        self.former_names = {name for change in changes for name in _names_in(change.path, change.before or b"")}
        self.package_words: dict[str, set[bytes]] = {}  # those in the code of each package that files name themselves
        self._code_words: set[bytes] = set()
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
        if reader := _reader(path, content):
            self._take_in_source(reader.source_file(path, _is_ours(path, decoded(content))), _words_of(reader.code()))
        elif path.endswith(".py"):
            self._take_in_module(path, decoded(content))
        elif path.lower().endswith(_PAGES):
            self.pages[path] = decoded(content)
        elif not is_prose(path):
            self._words.update(_words_of(_COMMENT_LINE.sub(b"", content)))

    def _take_in_module(self, path: str, text: str) -> None:
        module = self.modules[path] = outline(path, text, _is_ours(path, text))
        self._words.update(_words_of(without_prose(text).encode()))
        if module.in_library:
            self.declared.update(item.short_name for item in module.walk())

    def _take_in_source(self, source: SourceFile, words: set[bytes]) -> None:
        self.sources[source.path] = source
        self._words.update(words)
        self._code_words |= words
        if source.package:
            self.package_words.setdefault(source.package, set()).update(words)
        if in_library(source.path):
            self.declared.update(source.members, (item.short_name for item in source.declarations))

    def page(self, path: str) -> PageOutline:
        if path not in self._outlines:
            self._outlines[path] = read_page(path, self.pages[path])
        return self._outlines[path]

    def in_pages(self, pattern: str) -> set[str]:
        """What a regular expression's one group finds in all the pages."""
        return {found for text in self.pages.values() for found in re.findall(pattern, text)}

    def uses(self, name: str) -> int:
        """How many files other than prose hold this word. Comments do not count."""
        return self._words[name.encode(errors="replace")]

    def in_code(self, name: str, package: str = "") -> bool:
        """Whether `sources`, or one package of them, have this word outside comments."""
        words = self.package_words[package] if package else self._code_words
        return _words_of(name.encode(errors="replace")) <= words

    @staticmethod
    def is_own_library(path: str) -> bool:
        return in_library(path) and not left_alone(path)

    @cached_property
    def mentioned(self) -> set[str]:
        """The names that pages write as code."""
        return self.in_pages(r"`[\w.:#~]*?(\w++)[(`]")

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


def _words_of(content: bytes) -> set[bytes]:
    return set(content.translate(_WORD_BYTES).split())


def _is_ours(path: str, text: str) -> bool:
    return documentable(path) and not says_it_is_generated(text)


def _reader(path: str, content: bytes) -> DeclarationReader | None:
    """The text is parsed in the form that the guard parses, so that both find the same errors."""
    rules = doc_rules(path)
    if not rules or not rules.declarations or is_test(path) or ".min." in path:
        return None
    parsed = parse(path, f"{decoded(content)}\n\n".encode())
    return DeclarationReader(parsed, rules) if parsed else None


def _names_in(path: str, content: bytes) -> list[str]:
    if not in_library(path):
        return []
    if path.endswith(".py"):
        return [item.short_name for item in outline(path, decoded(content), ours=False).walk()]
    reader = _reader(path, content)
    if not reader:
        return []
    source = reader.source_file(path, ours=False)
    return [*source.members, *(item.short_name for item in source.declarations)]
