"""A map of the repository that fits a budget."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from fixwright.work.briefing.pointers.languages import is_sidelined, is_source

FEW = 12  # the names that stand for a folder too long to list


@dataclass
class _Folder:
    names: list[str] = field(default_factory=list)
    children: list[str] = field(default_factory=list)
    files: int = 0  # here and below, as is `sources`
    sources: int = 0


def file_map(paths: Sequence[str], limit: int = 2_000) -> str:
    """One line a folder, within `limit` characters: `src/: a.py b.py` when opened, `assets/ (312 files)` when not.

    Folders open for as long as there is room, those with the most source first.
    """
    tree = _tree(paths)
    whole = {path: _listing(path, folder.names, len(folder.names)) for path, folder in tree.items() if folder.names}
    if _size(whole.values()) <= limit + 1:
        return "\n".join(whole[path] for path in sorted(whole))
    lines = _opened_to_fit(tree, whole, limit)
    if _size(lines.values()) > limit + 1:
        return ""
    return "\n".join(lines[path] for path in sorted(lines))


def _opened_to_fit(tree: dict[str, _Folder], whole: dict[str, str], limit: int) -> dict[str, str]:
    """Each shown folder's line. `whole` has the line that lists all of a folder's files."""
    lines = {"": _count("", tree[""])}
    queue = [(0.0, "", False)]
    while queue:
        priority, path, is_open = heapq.heappop(queue)
        room = limit + 1 - _size(line for other, line in lines.items() if other != path)
        more = {path: whole[path]} if is_open else _open(path, tree, room if path else room * 2 // 3)
        if _size(more.values()) > room:
            continue
        del lines[path]
        lines |= more
        children = more.keys() - {path}
        for child in children:
            heapq.heappush(queue, (-_interest(child, tree[child]), child, False))
        if not is_open and len(tree[path].names) > FEW and len(children) == len(tree[path].children):
            heapq.heappush(queue, (priority / 3, path, True))  # the rest of its names can wait
    return lines


def _tree(paths: Sequence[str]) -> dict[str, _Folder]:
    """Every folder by its path, which ends in a slash; the root's is empty."""
    tree: dict[str, _Folder] = defaultdict(_Folder, {"": _Folder()})
    for path in paths:
        cut = path.rfind("/") + 1
        tree[path[:cut]].names.append(path[cut:])
    for path in list(tree):
        while path and _parent(path) not in tree:
            path = _parent(path)
            tree[path] = _Folder()
    for path in sorted(tree, reverse=True):  # children before their parent
        folder = tree[path]
        folder.files += len(folder.names)
        folder.sources += sum(map(is_source, folder.names))
        if path:
            parent = tree[_parent(path)]
            is_corridor = not folder.names and len(folder.children) == 1
            parent.children.append(folder.children[0] if is_corridor else path)
            parent.files += folder.files
            parent.sources += folder.sources
    return tree


def _parent(path: str) -> str:
    return path[: path.rfind("/", 0, -1) + 1]


def _interest(path: str, folder: _Folder) -> float:
    sidelined = path.startswith(".") or is_sidelined(path)
    return folder.sources / (folder.sources + 20) / (20 if sidelined else 1) + 0.001 / path.count("/")


def _open(path: str, tree: dict[str, _Folder], room: int) -> dict[str, str]:
    """The lines for a folder's own files and its subfolders; of these only a few, if all would not fit."""
    folder = tree[path]
    children = folder.children
    if sum(len(child) + 12 for child in children) > (room // 2 if path else room):
        children = heapq.nlargest(FEW, reversed(children), key=lambda child: _interest(child, tree[child]))
    lines = {child: _count(child, tree[child]) for child in children}
    hidden = len(folder.children) - len(children)
    if hidden or folder.names:
        lines[path] = _listing(path, folder.names, FEW) + (f" (+{hidden} folders)" if hidden else "")
    return lines


def _listing(path: str, names: Sequence[str], most: int) -> str:
    shown = names
    if len(names) > most:
        shown = heapq.nsmallest(most, names, key=lambda name: (not is_source(name), name[0] == ".", "test" in name))
    more = [f"(+{len(names) - most} files)"] if len(names) > most else []
    return " ".join([f"{_quoted(path) or './'}:", *map(_quoted, sorted(shown)), *more])


def _count(path: str, folder: _Folder) -> str:
    noun = "file" if folder.files == 1 else "files"
    return f"{_quoted(path) or './'} ({folder.files} {noun})"


def _quoted(name: str) -> str:
    return name if name.isprintable() and " " not in name else repr(name)


def _size(lines: Iterable[str]) -> int:
    return sum(len(line) + 1 for line in lines)
