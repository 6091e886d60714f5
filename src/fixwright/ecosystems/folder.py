"""A folder of a repository, as an ecosystem reads it to recognise a project."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

ReadFile = Callable[[str], bytes | None]  # a file of the repository, or None if there is none


@dataclass(frozen=True)
class ProjectFolder:
    """A file that is missing or malformed reads as an empty one."""

    read: ReadFile
    files: Collection[str]  # those that are or can be committed, relative to the folder
    ci_scripts: str = ""  # all that the repository's CI runs, in order

    def inside(self, folder: str) -> "ProjectFolder":
        files = [path.removeprefix(f"{folder}/") for path in self.files if path.startswith(f"{folder}/")]
        return ProjectFolder(lambda path: self.read(f"{folder}/{path}"), files, self.ci_scripts)

    def matching(self, pattern: str) -> list[str]:
        return list(filter(re.compile(pattern).fullmatch, self.files))

    def has(self, *names: str) -> bool:
        """Whether any of these files is there."""
        return any(name in self.files for name in names)

    def text(self, *names: str) -> str:
        contents = (self.read(name) or b"" for name in names if self.has(name))
        return "\n".join(each.decode("utf-8-sig", errors="replace").replace("\r\n", "\n") for each in contents)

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
