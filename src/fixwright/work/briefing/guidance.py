"""The repository's own instructions for agents, with the files that they import."""

import logging
import posixpath
import re

from fixwright.text.data import as_data
from fixwright.text.invisible import visible
from fixwright.text.plain import MARKDOWN_CODE, clip
from fixwright.values.change import LFS_POINTER, SUBMODULE, SYMLINK
from fixwright.workspace.attributes import Attributes
from fixwright.workspace.store import Store

NAMES = ("agents.md", "claude.md", ".claude/claude.md")
LONGEST, MOST_FILES = 30_000, 20
_IMPORT = re.compile(r"(?<!\S)@(\S*[^\s.,;:!?)])")


def guidance(store: Store, commit: str) -> str:
    """The root's."""
    return _with_imports(
        [path for path in store.entries(commit) if len(path) < 20 and path.lower() in NAMES], store, commit
    )


class FolderGuidance:
    """A folder's own instructions, given once, when the model first works there."""

    def __init__(self, store: Store, commit: str) -> None:
        self._store, self._commit, self._room = store, commit, LONGEST
        self._waiting: dict[str, list[str]] = {}
        for path in store.entries(commit):
            folder, _, name = path.rpartition("/")
            if folder and name.lower() in NAMES and path.lower() not in NAMES:
                self._waiting.setdefault(folder.removesuffix("/.claude"), []).append(path)

    def for_call(self, target: str) -> str:
        """`target` is a call's path, or its command."""
        advice = ""
        for folder in sorted(folder for folder in self._waiting if folder in target):
            if self._room > 0 and re.search(rf"(?<![\w.-]){re.escape(folder)}(?![\w.-])", target):
                text = clip(_with_imports(self._waiting.pop(folder), self._store, self._commit), self._room)
                self._room -= len(text)
                advice += f"\n\nThe maintainers' conventions for {folder}/:\n{as_data(folder, text)}" if text else ""
        return advice


def _with_imports(queue: list[str], store: Store, commit: str) -> str:
    if not queue:
        return ""
    entries = store.entries(commit)
    attributes = Attributes.at(store, commit)
    parts: dict[str, str] = {}
    for path in queue:  # it grows as imports are found
        content = store.blobs([entries[path].id])[0] or b""
        if entries[path].mode == SYMLINK:
            named = [content.decode(errors="replace")]
        else:
            text = _readable(path, content, attributes)
            parts.setdefault(text.strip(), path)
            named = _IMPORT.findall(MARKDOWN_CODE.sub("", text))
        for name in named:
            other = posixpath.normpath(posixpath.join(posixpath.dirname(path), name))
            if other in entries and entries[other].mode != SUBMODULE and other not in queue and len(queue) < MOST_FILES:
                queue.append(other)
    return clip("\n\n".join(f"# {path}\n{text}" for text, path in parts.items() if text), LONGEST)


def _readable(path: str, content: bytes, attributes: Attributes) -> str:
    if b"\0" in content or content.startswith(LFS_POINTER) or attributes.encrypted([path]):
        logging.getLogger(__name__).debug("%s stays out of the prompt: it is encrypted, binary or in Git LFS.", path)
        return ""
    return visible(content[: 4 * LONGEST].decode(errors="replace"))
