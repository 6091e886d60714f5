"""File names that work on Linux, macOS and Windows alike."""

import posixpath
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Container, Iterable

from fixwright.text.plain import printable

_DEVICE = re.compile(r"(?i)(?:con|prn|aux|nul|conin\$|conout\$|com[1-9¹²³]|lpt[1-9¹²³]) *(?:\.|$)")


def with_folders(path: str) -> list[str]:
    """`a`, `a/b` and `a/b/c`, for `a/b/c`."""
    parts = path.split("/")
    return ["/".join(parts[:depth]) for depth in range(1, len(parts) + 1)]


def folded(path: str) -> str:
    """The same for names that a file system may take for one: they differ in case, or in how an accent is stored."""
    return unicodedata.normalize("NFD", unicodedata.normalize("NFD", path).casefold())


def flaw(name: str) -> str | None:
    """Why some system cannot have a file or a folder of this name."""
    if not name.isprintable():
        return "it holds a control character or an invisible one"
    if len(name.encode()) > 255:
        return "it is too long"
    forbidden = re.search(r'[<>:"\\?*]', name)
    if forbidden:
        return f"Windows allows no {forbidden[0]} in a name"
    if name.endswith((" ", ".")):
        return "Windows allows no space or dot at the end of a name"
    if _DEVICE.match(name):
        return f"Windows takes {name} for a device"
    if name == "~":
        return "a shell takes ~ for the home folder"
    return None


class Names:
    """The files and folders of a tree, to tell whether a new file fits among them."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._files: set[str] = set()
        self._uses: Counter[str] = Counter()  # how many files are at each name, or under it
        self._spellings: defaultdict[str, set[str]] = defaultdict(set)
        for path in paths:
            self.mark(path, True)

    def mark(self, path: str, present: bool) -> None:
        if present == (path in self._files):
            return
        self._files ^= {path}
        for name in with_folders(path):
            if name not in self._uses:
                self._spellings[folded(name)].add(name)
            self._uses[name] += 1 if present else -1

    def objection(self, path: str, established: Container[str]) -> str | None:
        """The `established` names are the repository's own, so their flaws are not held against them."""
        for name in with_folders(path):
            if name in self._files or (name == path and self._uses[name]):
                return f"{path} clashes with {name}: one name cannot be a file and a folder. Choose another."
            if self._uses[name]:
                continue
            problem = flaw(posixpath.basename(name))
            if problem and name not in established:
                return f"{printable(path)} is not a portable name: {problem}. Choose a plainer path from the root."
            for twin in sorted(self._spellings.get(folded(name), ())):
                if self._uses[twin] and not (name in established and twin in established):
                    return (
                        f"{name} differs from {twin} only in case or in how an accent is stored, so macOS or Windows "
                        f"takes them for one. Use {twin}, or choose another name."
                    )
        return None
