"""A folder of a repository, as an ecosystem reads it to recognise a project."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class ProjectFolder:
    """A file that is missing or malformed reads as an empty one."""

    root: Path
    files: Sequence[str]  # those that are or can be committed, relative to `root`
    ci_scripts: str = ""  # all that the repository's CI runs, in order

    def inside(self, folder: str) -> "ProjectFolder":
        files = [path.removeprefix(f"{folder}/") for path in self.files if path.startswith(f"{folder}/")]
        return ProjectFolder(self.root / folder, files, self.ci_scripts)

    def matching(self, pattern: str) -> list[str]:
        return list(filter(re.compile(pattern).fullmatch, self.files))

    def has(self, *names: str) -> bool:
        """Whether any of these files is there."""
        return any(name in self.files for name in names)

    def text(self, *names: str) -> str:
        files = (self.root / name for name in names if self.has(name))
        return "\n".join(file.read_text("utf-8-sig", errors="replace") for file in files if file.is_file())

    def table(self, name: str, *keys: str) -> dict[str, Any]:
        """A table inside a TOML or JSON file."""
        import json
        import tomllib

        parse = json.loads if name.endswith(".json") else tomllib.loads
        try:
            found = parse(self.text(name))
        except (ValueError, RecursionError):
            return {}
        for key in keys:
            found = found.get(key) if isinstance(found, dict) else None
        return found if isinstance(found, dict) else {}
