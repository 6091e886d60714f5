"""The repository's own instructions for agents, with the files that they import."""

import logging
import posixpath
import re

from fixwright.text.invisible import visible
from fixwright.text.plain import clip
from fixwright.values.change import LFS_POINTER, SUBMODULE, SYMLINK
from fixwright.workspace.attributes import Attributes
from fixwright.workspace.store import Store

NAMES = ("agents.md", "claude.md", ".claude/claude.md")
LONGEST, MOST_FILES = 30_000, 20
_CODE = re.compile(r"(?s)```.*?```|`[^`\n]*`")
_IMPORT = re.compile(r"(?<!\S)@(\S*[^\s.,;:!?)])")


def guidance(store: Store, commit: str) -> str:
    entries = store.entries(commit)
    queue = [path for path in entries if len(path) < 20 and path.lower() in NAMES]
    if not queue:
        return ""
    attributes = Attributes.at(store, commit)
    parts: dict[str, str] = {}
    for path in queue:  # it grows as imports are found
        content = store.blobs([entries[path].id])[0] or b""
        if entries[path].mode == SYMLINK:
            named = [content.decode(errors="replace")]
        else:
            text = _readable(path, content, attributes)
            parts.setdefault(text.strip(), path)
            named = _IMPORT.findall(_CODE.sub("", text))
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
