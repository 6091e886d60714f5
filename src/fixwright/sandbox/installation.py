"""What the setup of one job has left. Jobs may want different versions of one thing, so each has its own."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from fixwright.sandbox import environment, folders
from fixwright.sandbox.dependencies import Dependencies
from fixwright.sandbox.layer import Layer
from fixwright.values.process import Step


@dataclass
class Installation:
    dependencies: Dependencies  # inside the tree
    layer: Layer | None = None  # outside it; made when it is first needed
    steps: list[Step] = field(default_factory=list)
    has_failed: bool = False
    exported: dict[str, str] = field(default_factory=dict)
    exported_path: list[str] = field(default_factory=list)
    editable: list[str] | None = None  # with no sandbox, the repository's folders that its Python imports from

    def take_exports(self, files: Path) -> None:
        """What a step wrote to GITHUB_ENV and GITHUB_PATH."""
        self.exported.update(environment.assignments(folders.read(files / "GITHUB_ENV")))
        added = folders.read(files / "GITHUB_PATH").replace("\0", "").splitlines()
        self.exported_path[:0] = filter(None, reversed(added))


def entries_of(tree: Path) -> set[PurePath]:
    return set(_walk(tree, lambda _: True))


def added_to(tree: Path, before: set[PurePath]) -> list[str]:
    """The top-most entries that a tree has gained."""
    return [name.as_posix() for name in _walk(tree, before.__contains__) if name not in before]


def _walk(tree: Path, enter: Callable[[PurePath], bool]) -> Iterator[PurePath]:
    pending = [PurePath()]
    for folder in pending:  # grows as it is walked
        for name in (folder / entry for entry in os.listdir(tree / folder) if entry != ".git"):
            yield name
            if enter(name) and folders.is_folder(tree, name):
                pending.append(name)
