"""The repository's own instructions for agents, with the files that they import."""

import posixpath
import re

from fixwright.text.plain import clip
from fixwright.text.reading import visible
from fixwright.values.change import SUBMODULE, SYMLINK
from fixwright.workspace.store import Store

NAMES = ("agents.md", "claude.md", ".claude/claude.md")
LONGEST, MOST_FILES = 30_000, 20
_CODE = re.compile(r"(?s)```.*?```|`[^`\n]*`")
_IMPORT = re.compile(r"(?<!\S)@(\S*[^\s.,;:!?)])")


def guidance(store: Store, commit: str) -> str:
    entries = store.entries(commit)
    queue, parts = [path for path in entries if len(path) < 20 and path.lower() in NAMES], dict[str, str]()
    for path in queue:  # it grows as imports are found
        text = visible((store.blobs([entries[path].id])[0] or b"")[: 4 * LONGEST].decode(errors="replace"))
        linked = entries[path].mode == SYMLINK
        if not linked:
            parts.setdefault(text.strip(), path)
        for name in [text] if linked else _IMPORT.findall(_CODE.sub("", text)):
            other = posixpath.normpath(posixpath.join(posixpath.dirname(path), name))
            if other in entries and entries[other].mode != SUBMODULE and other not in queue and len(queue) < MOST_FILES:
                queue.append(other)
    return clip("\n\n".join(f"# {path}\n{text}" for text, path in parts.items() if text), LONGEST)
