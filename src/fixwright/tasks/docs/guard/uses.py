"""Which prose files a repository's own code loads or writes, as far as its literal paths tell."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from typing import NamedTuple

from fixwright.ecosystems.languages import is_test

PROSE_ENDING = r"\.(md|markdown|mdx|rst|adoc|txt)\b"
# Pages that are written for people, whatever else is done with them.
_DOCS_FOLDER = r"(^|/)(docs?|documentation|website|site|book|guides?|wiki)/"
_DOCUMENTATION = re.compile(rf"{_DOCS_FOLDER}|(^|/)content/|\A[A-Z_-]+\.\w+\Z")
_README = re.compile(r"(^|/)(readme|contributing)[^/]*\Z", re.I)
# Code that builds, checks or publishes the documentation, and is not the program.
_TOOLING = re.compile(
    rf"{_DOCS_FOLDER}|(^|/)(scripts?|tools|ci|hack|\.[^/]+)/|(^|/)(setup|conf|noxfile|tasks|build|sidebars)\.\w+\Z"
    r"|\.config\.\w+\Z|\.sh\Z"
)
_SETTINGS_FILE = re.compile(r"\.(ya?ml|toml|json|ini|cfg|xml|in|html|lock|mk)\Z|(^|/)[^/.]*\Z|(^|/)\.[^/]*\Z")
_COMMENT = re.compile(r"\s*(?:#(?!\[)|//(?!go:embed)|/?\*)|.*\bdoc ?= ?include_str")
_LITERAL = re.compile(r"""["']([\w./*{}$%@-]+)(?:\?\w+)?["']|`([\w./*-]*\$\{[\w./*{}$-]+)`|\bcat ([\w./*${}-]+)""")
_SETTING = re.compile(r"""(?i:prompt|template|instruction)[\w-]*["']? ?[:=] ?["']?(?:file://)?([\w./-]+)""")
_LOADS = re.compile(r"(?i)open|read|load|include_|embed|import .*\.md|require\(.*\.md|resource|template")
_REDIRECT = re.compile(r"(?<=\s)> ?(?:\./)?([\w./-]+)")
_WRITE = re.compile(r"""(?i:write)\w*\(|, ?["']wb?["']""")


class PathLiteral(NamedTuple):
    """A path or a pattern, and the file that holds it."""

    source: str
    parts: tuple[str, ...]


class ProseUses:
    def __init__(self, sources: Mapping[str, str]) -> None:
        """`sources` has the text of the files that mention a prose file's ending."""
        self.sources = sources
        self._files: defaultdict[str, list[PathLiteral]] = defaultdict(list)  # by name; a pattern's is blank
        self._folders: defaultdict[str, list[PathLiteral]] = defaultdict(list)
        self._writers: dict[str, str] = {}
        for source, text in sources.items():
            for line in text.splitlines():
                if len(line) < 500 and not _COMMENT.match(line):
                    self._take_in(source, line)

    def _take_in(self, source: str, line: str) -> None:
        for path in _written(source, line):
            self._writers[path] = source
        for literal in _literals(source, line):
            pattern = re.sub(r"\$?\{[^{}]*\}|\$\w+|%s", "*", literal)
            parts = tuple(part for part in pattern.split("/") if part.strip(".@*"))
            if not parts:
                continue
            if re.search(PROSE_ENDING, parts[-1]):
                name = "" if "*" in parts[-1] else parts[-1]
                self._files[name].append(PathLiteral(source, parts))
            else:
                self._folders[parts[-1]].append(PathLiteral(source, parts))

    def writer(self, page: str) -> str | None:
        """A file whose code writes the page."""
        return self._writers.get(page)

    def reader(self, page: str) -> str | None:
        """A file whose code loads the page as the program runs."""
        if _README.search(page):
            return None
        folder, name = posixpath.split(page)
        named = [literal.source for literal in self._files.get(name, ()) if _ends_with(page, literal.parts)]
        if _DOCUMENTATION.search(page):
            return next((source for source in named if self._loads_documentation(source, folder)), None)
        readers = (*named, *self._folder_readers(page))
        return next((source for source in readers if not re.search(_DOCS_FOLDER, source)), None)

    def _loads_documentation(self, source: str, folder: str) -> bool:
        if not is_the_program(source):
            return False
        text = self.sources[source]
        return posixpath.basename(folder) in text and bool(_LOADS.search(text) or _SETTINGS_FILE.search(source))

    def _folder_readers(self, page: str) -> Iterator[str]:
        """Code that takes the page by a pattern, or names its folder and puts the file's name together."""
        folder = posixpath.dirname(page)
        by_folder = self._folders.get(posixpath.basename(folder), ())
        naming_folder = {literal.source for literal in by_folder if _ends_with(folder, literal.parts)}
        for source, parts in self._files.get("", ()):
            beside = posixpath.dirname(source) == folder and not _TOOLING.search(source)
            if _ends_with(page, parts) and (parts[1:] or beside or source in naming_folder):
                yield source
        # Go embeds a folder whole.
        yield from (source for source in sorted(naming_folder) if "//go:embed" in self.sources[source])


def is_the_program(path: str) -> bool:
    """Whether the file is part of what users run, unlike a test or a script that builds the documentation."""
    return not is_test(path) and not _TOOLING.search(path)


def _literals(source: str, line: str) -> list[str]:
    if line.startswith("//go:embed "):
        return line.replace("all:", "").split()[1:]
    if _SETTINGS_FILE.search(source):
        return _SETTING.findall(line)
    found = ["".join(groups) for groups in _LITERAL.findall(line)]
    return [re.sub(r"\A(?=\.(?:md|txt|rst)\Z)", "*", literal) for literal in found]  # as in `name + ".md"`


def _written(source: str, line: str) -> list[str]:
    """The paths, from the root, that a line of a build file or a script writes whole."""
    if is_test(source) or re.search(r"\b(?:echo|printf|sed)\b", line):
        return []
    if source.endswith(("Makefile", "justfile", "package.json", ".mk", ".sh")):
        folder = "" if source.endswith(".sh") else posixpath.dirname(source)
        return [posixpath.join(folder, path) for path in _REDIRECT.findall(line)]
    if _WRITE.search(line) and ".replace(" not in line:
        return [path.removeprefix("./") for path in _literals(source, line) if "/" in path]
    return []


def _ends_with(path: str, patterns: tuple[str, ...]) -> bool:
    parts = path.split("/")
    return len(patterns) <= len(parts) and all(map(fnmatchcase, reversed(parts), reversed(patterns)))
