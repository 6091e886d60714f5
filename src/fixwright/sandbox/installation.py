"""What the setup of one job has left. Jobs may want different versions of one thing, so each has its own."""

import os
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
    exported: dict[str, str] = field(default_factory=dict)
    exported_path: list[str] = field(default_factory=list)
    editable: list[str] | None = None  # with no sandbox, the repository's folders that its Python imports from

    def take_exports(self, files: Path) -> None:
        """What a step wrote to GITHUB_ENV and GITHUB_PATH."""
        self.exported.update(environment.assignments(folders.read(files / "GITHUB_ENV")))
        added = folders.read(files / "GITHUB_PATH").replace("\0", "").splitlines()
        self.exported_path[:0] = filter(None, reversed(added))


def added_to(copy: Path, original: Path) -> list[str]:
    """The top-most entries that a copy of a tree has gained."""
    found, pending = [], [PurePath()]
    for folder in pending:  # grows as it is walked
        for name in (folder / entry for entry in os.listdir(copy / folder) if entry != ".git"):
            if not folders.kind(original / name):
                found.append(name.as_posix())
            elif folders.is_folder(copy, name):
                pending.append(name)
    return found
