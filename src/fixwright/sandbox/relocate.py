"""Pointing what was installed for one copy of the repository at another, for `sandbox: off`.

An editable install holds absolute paths. Left alone, it would have a check test the real checkout and not the change.
"""

import os
import re
import stat
from collections.abc import Sequence
from pathlib import Path

from fixwright.sandbox import folders

_NAMES_PATHS = (  # globs in a virtualenv
    *("bin/*", "Scripts/*", "pyvenv.cfg"),
    *(
        f"{packages}/{glob}"
        for packages in ("lib/*/site-packages", "Lib/site-packages")
        for glob in ("*.pth", "*.egg-link", "_*editable*.py", "*.dist-info/direct_url.json")
    ),
)

# Prints the folders from which a Python imports its editable installs.
EDITABLE_FOLDERS = """
import importlib.metadata, json, sys, urllib.parse
found = list(sys.path)
for package in importlib.metadata.distributions():
    source = json.loads(package.read_text("direct_url.json") or "{}")
    if source.get("dir_info", {}).get("editable"):
        found.append(urllib.parse.unquote(urllib.parse.urlsplit(source["url"]).path))
print("\\n".join(path for path in found if "site-packages" not in path))
"""


def repoint(text: str, origins: Sequence[Path], tree: Path) -> str:
    roots = sorted((str(root) for root in (*origins, tree)), key=len, reverse=True)
    return re.sub(rf"(?<![\w.-])(?:{'|'.join(map(re.escape, roots))})(?![\w.-])", lambda _: str(tree), text)


def relocate(copy: Path, origin: Path, tree: Path) -> None:
    """Rewrite the text files of a copied virtualenv that name `origin`."""
    if folders.kind(copy) != stat.S_IFDIR or not folders.kind(copy / "pyvenv.cfg"):
        return
    for path in (path for glob in _NAMES_PATHS for path in copy.glob(glob)):
        plain = folders.is_folder(copy, path.parent.relative_to(copy)) and folders.kind(path) == stat.S_IFREG
        if plain and path.stat().st_size < 1 << 20 and b"\0" not in (old := path.read_bytes()):
            new = repoint(old.decode(errors="surrogateescape"), [origin], tree).encode(errors="surrogateescape")
            if new != old and os.access(path, os.W_OK):
                path.write_bytes(new)
