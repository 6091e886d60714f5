"""Installed dependencies and generated sources: which they are, and how they get into a tree."""

import os
import re
import shutil
import stat
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path, PurePath

from fixwright.sandbox import folders, tables


@dataclass(frozen=True)
class Dependency:
    name: PurePath  # relative to the repository's root
    source: Path
    origin: Path  # where the root was when this was installed
    asked_for: bool = False  # by name, so it is placed even if the tree lacks its parent

    def mountable(self, tree: Path) -> bool:
        return folders.kind(self.source) == stat.S_IFDIR and not any(
            fnmatchcase(self.name.name, glob) and folders.kind(tree / self.name.parent / beside)
            for glob, beside in tables.REBUILT.items()
        )

    @property
    def is_virtualenv(self) -> bool:
        return os.path.exists(self.source / "pyvenv.cfg")


def _names(root: Path, entries: Iterable[str | PurePath]) -> Iterator[PurePath]:
    """The entries that exist under `root`, with no link on the way to them."""
    for name in map(PurePath, entries):
        inside = name.parts and not name.anchor and not {"..", ".git"} & {part.lower() for part in name.parts}
        if inside and folders.is_folder(root, name.parent) and folders.kind(root / name):
            yield name


def _listed(path: Path, name: PurePath, globs: Sequence[str]) -> bool:
    folder = os.path.isdir(path)
    return any(folder == glob.endswith("/") and name.match(glob) for glob in globs) or (
        folder and any(os.path.exists(path / mark) for mark in tables.DEPENDENCY_MARKS)
    )


class Dependencies:
    """Those of the real checkout, until setup leaves its own."""

    def __init__(
        self,
        workspace: Path,
        store: Path,
        loose: Callable[[], Sequence[str]],
        asked_for: Sequence[PurePath],
        globs: Sequence[str],
    ) -> None:
        self._workspace, self._store, self._loose, self._asked_for = workspace, store, loose, asked_for
        self._globs = globs
        self._kept: dict[PurePath, Dependency] = {}
        self._replaced: set[PurePath] = set()

    @cached_property
    def installed(self) -> list[Dependency]:
        """What earlier steps left in the real checkout."""
        root = self._workspace
        loose = list(self._loose())
        # git names only the top of a folder that is untracked as a whole, such as .yarn/
        deeper = [
            entry + rest
            for top, _, rest in (glob.partition("/") for glob in self._globs)
            for entry in loose
            if rest and f"/{entry}".endswith(f"/{top}/")
        ]
        return [
            *(
                Dependency(name, root / name, root)
                for name in _names(root, loose)
                if _listed(root / name, name, self._globs)
            ),
            *(Dependency(name, root / name, root, True) for name in _names(root, [*deeper, *self._asked_for])),
        ]

    def current(self) -> list[Dependency]:
        earlier = {item.name: item for item in self.installed if item.name not in self._replaced}
        merged = earlier | self._kept
        return [item for name, item in sorted(merged.items()) if not any(up in merged for up in name.parents)]

    def program_folders(self) -> list[PurePath]:
        """That of the outermost virtualenv, then each `node_modules/.bin`, outer ones first."""
        items = sorted(self.current(), key=lambda item: (len(item.name.parts), item.name.name != ".venv"))
        virtualenvs = [item.name / ("Scripts" if os.name == "nt" else "bin") for item in items if item.is_virtualenv]
        return [*virtualenvs[:1], *(item.name / ".bin" for item in items if item.name.name == "node_modules")]

    def keep(self, tree: Path, names: Sequence[str], given: Iterable[PurePath]) -> None:
        """Take what setup left in `tree`, in place of what it was `given`."""
        for name in given:
            self._replaced.add(name)
            self._kept.pop(name, None)
        for name in _names(tree, names):
            if name.name != "__pycache__":
                target = Path(tempfile.mkdtemp(prefix="kept-", dir=self._store)) / name.name
                folders.unlock(tree / name)
                shutil.move(tree / name, target)
                self._kept[name] = Dependency(name, target, tree)


def missing_from(tree: Path, dependencies: Sequence[Dependency]) -> Iterator[Dependency]:
    """What `tree` has room for. Where it has a folder of the same name, the two are merged and the tree wins."""
    pending = list(dependencies)
    for item in pending:
        if not folders.is_folder(tree, item.name.parent, create=item.asked_for):
            continue
        there = folders.kind(tree / item.name)
        if not there:
            yield item
        elif there == stat.S_IFDIR == folders.kind(item.source):
            with suppress(OSError):
                children = os.listdir(item.source)
                pending += [Dependency(item.name / name, item.source / name, item.origin) for name in children]


def hide_from_git(tree: Path, names: Iterable[PurePath]) -> None:
    """Keep `git status` in the tree as clean as it would be without these entries."""
    lines = ["/" + re.sub(r"[\\*?\[ ]", r"\\\g<0>", name.as_posix()).replace("\n", "?") for name in names]
    exclude = tree / ".git/info/exclude"
    if not lines or not folders.is_folder(tree, PurePath(".git")):
        return
    if folders.is_folder(tree, PurePath(".git/info"), create=True) and folders.kind(exclude) in (0, stat.S_IFREG):
        with suppress(OSError), exclude.open("ab") as file:
            file.write(os.fsencode("\n".join(["", *lines, ""])))
