"""File names that work on Linux, macOS and Windows alike."""

import re
import unicodedata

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
    forbidden = re.search(r'[<>:"\\|?*]', name)
    if forbidden:
        return f"Windows allows no {forbidden[0]} in a name"
    if name.endswith((" ", ".")):
        return "Windows allows no space or dot at the end of a name"
    if _DEVICE.match(name):
        return f"Windows takes {name} for a device"
    if name == "~":
        return "a shell takes ~ for the home folder"
    return None
