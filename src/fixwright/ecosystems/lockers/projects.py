"""Finding the projects of a commit, and telling what a change does to their packages."""

import posixpath
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from fixwright.ecosystems.lockers import LOCKERS, npm, pip
from fixwright.ecosystems.lockers.base import LockedProject, Locker

ReadFiles = Callable[[Sequence[str]], list[bytes | None]]
_OTHER_LOCKS = {  # a manifest beside or below one of these belongs to a tool that has no module here
    "package.json": ("bun.lock", "bun.lockb", "npm-shrinkwrap.json", "deno.lock", "package.json"),
    "pyproject.toml": ("pdm.lock", "Pipfile.lock", "pixi.lock", "requirements.lock"),
}


def is_named(path: str, globs: Iterable[str]) -> bool:
    name = posixpath.basename(path)
    return any(fnmatchcase(f"/{path}", f"*/{glob}") if "/" in glob else fnmatchcase(name, glob) for glob in globs)


def is_lock(path: str) -> bool:
    return any(posixpath.basename(path) == locker.TOOL.lock for locker in LOCKERS) and not is_fixture(path)


def projects_of(touched: Iterable[str], paths: Collection[str], read: ReadFiles) -> list[LockedProject]:
    """The projects that the `touched` manifests and locks belong to. `paths` are all of the commit's files."""
    homes = dict.fromkeys(filter(None, (_home(path, paths) for path in touched)))
    return [project_at(locker, folder, paths, read) for locker, folder in homes]


def project_at(locker: Locker, folder: str, paths: Collection[str], read: ReadFiles) -> LockedProject:
    project = LockedProject(locker, folder)
    near = [path for path in paths if path.endswith((".json", ".toml", ".txt", ".yaml", ".mod"))]
    names = [path for path in near if is_named(path, locker.TOOL.manifests) and _home(path, paths) == (locker, folder)]
    names += [project.lock_path] if project.lock_path in paths else []
    texts = {name: (data or b"").decode("utf-8-sig", "replace") for name, data in zip(names, read(names), strict=True)}
    lock = texts.pop(project.lock_path, "")
    return replace(project, manifests=texts, lock=lock)


def new_packages(before: LockedProject, after: LockedProject) -> list[str]:
    """Those that a manifest asks for come first."""
    asked = {each.name: each.spec for each in after.requirements if each.from_registry}
    versions = {**asked, **dict(sorted(after.locked.packages))}
    names = sorted(versions.keys() - before.names, key=lambda name: (name not in asked, name))
    return [f"{name} {versions[name].partition(' --hash')[0]}".strip() for name in names]


def is_fixture(path: str) -> bool:
    """A test's sample of a project."""
    from fixwright.ecosystems.languages import is_test

    return any(word in path for word in ("fixtures", "testdata", "resources")) and is_test(path)


def _home(path: str, paths: Collection[str]) -> tuple[Locker, str] | None:
    """The nearest lock at or above a manifest decides."""
    lockers = [each for each in LOCKERS if is_named(path, (*each.TOOL.manifests, each.TOOL.lock))]
    if not lockers or is_fixture(path):
        return None
    folders = [str(parent) if parent.name else "" for parent in PurePosixPath(path).parents]
    for folder in folders:
        for locker in lockers:
            if locker.TOOL.lock and posixpath.join(folder, locker.TOOL.lock) in paths:
                return locker, folder
    others = [posixpath.join(up, name) for up in folders for name in _OTHER_LOCKS.get(posixpath.basename(path), ())]
    if any(other in paths for other in others if other != path):
        return None
    if pip in lockers:
        return pip, folders[1] if posixpath.basename(folders[0]) == "requirements" else folders[0]
    return (npm, folders[0]) if npm in lockers else None
