"""Telling which of a command's deletions were moves."""

import posixpath
from collections import Counter
from collections.abc import Mapping

from fixwright.values.change import FileChange
from fixwright.workspace.store import Store


def find_moves(store: Store, gone: Mapping[str, bytes], appeared: Mapping[str, bytes]) -> dict[str, str]:
    """The new path of each file that is `gone`: one with much the same content, or else the only one of its name."""
    if not gone or not appeared:
        return {}
    old, new = (
        store.tree_with(None, [FileChange(path, None, content) for path, content in side.items() if content])
        for side in (gone, appeared)
    )
    rows = store.git.names("diff-tree", "-r", "-z", "--name-status", "--find-renames=40%", "--diff-filter=R", old, new)
    moves = dict(zip(rows[1::3], rows[2::3], strict=True))
    _follow_folders(moves, gone, appeared)
    unclaimed = appeared.keys() - moves.values()
    namesakes = Counter(map(posixpath.basename, unclaimed))
    by_name = {posixpath.basename(path): path for path in unclaimed}
    for path in sorted(gone.keys() - moves.keys()):
        name = posixpath.basename(path)
        if namesakes.pop(name, 0) == 1:
            moves[path] = by_name[name]
    return moves


def _follow_folders(moves: dict[str, str], gone: Mapping[str, bytes], appeared: Mapping[str, bytes]) -> None:
    """A file with nothing to know it by, such as an empty `__init__.py`, goes where the rest of its folder went."""
    folders: dict[str, str] = {}
    for old, new in moves.items():
        while posixpath.basename(old) == posixpath.basename(new) and "/" in old:
            old, new = posixpath.dirname(old), posixpath.dirname(new)
            folders[f"{old}/"] = posixpath.join(new, "")
    unclaimed = appeared.keys() - moves.values()
    for path in sorted(gone.keys() - moves.keys()):
        places = (new + path.removeprefix(old) for old, new in folders.items() if path.startswith(old))
        place = next((place for place in places if place in unclaimed), None)
        if place:
            moves[path] = place
            unclaimed.remove(place)
