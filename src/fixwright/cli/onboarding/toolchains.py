"""Finds a repository's languages, how each is installed and tested, and the version that it wants."""

import logging
import posixpath
import re
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from fixwright.cli.onboarding.project import Project
from fixwright.ecosystems import known
from fixwright.ecosystems.base import VERSION, Scripts, Toolchain, VersionClue
from fixwright.ecosystems.folder import ProjectFolder

log = logging.getLogger(__name__)

_NOT_PROJECTS = re.compile(r"(?i)(?:^|/)(?:\.|_|docs?\b|examples?\b|samples?\b|vendor|third|test|fixtures|bench|templ)")
_MOST_FOLDERS, _MOST_PARTS = 20, 5


@dataclass(frozen=True)
class ProjectPart:
    """One language's share of a repository."""

    toolchain: Toolchain
    manager: str
    path: str  # of its folder
    scripts: Scripts

    def __str__(self) -> str:
        name = f"{self.toolchain.language} ({self.manager})"
        return name if self.path == "." else f"{name} in {self.path}/"


def recognise(project: Project) -> list[ProjectPart]:
    """The parts that have tests: at the root, or else in folders such as `backend/`. Failing that, the root's."""
    at_root = _parts(project, ".")
    tested = [part for part in at_root if part.scripts.verify]
    if tested:
        return tested
    log.debug("The root has no tests that a known toolchain runs, so its folders are searched")
    for path in _project_folders(project)[:_MOST_FOLDERS]:
        tested += [part for part in _parts(project.inside(path), path) if part.scripts.verify]
    return tested[:_MOST_PARTS] or at_root


def joined_scripts(parts: Sequence[ProjectPart]) -> Scripts:
    """One `setup` and one `verify` for all the parts."""
    return Scripts(
        _in_their_folders((part.path, part.scripts.setup) for part in parts),
        _in_their_folders((part.path, part.scripts.verify) for part in parts),
    )


def toolchain_steps(parts: Sequence[ProjectPart], project: Project) -> list[str]:
    """The workflow steps that provide the languages. They name the version, since there is no checkout to read."""
    first_parts = {part.toolchain.language: part for part in reversed(parts)}
    steps = []
    for _, part in sorted(first_parts.items()):
        version = wanted_version(part.toolchain, project, part.path)
        if version:
            steps.append(part.toolchain.step.format(version))
    return steps


def wanted_version(toolchain: Toolchain, project: Project, path: str = ".") -> str:
    """Blank if the runner's own will do."""
    folders = [project] if path == "." else [project.inside(path), project]
    sources = {
        "the repository pins it": _version_in(folders, toolchain.pins),
        "CI tests it": _version_in_ci(toolchain, project),
        "the manifest asks for it": _version_in(folders, toolchain.limits),
        "it is the default": toolchain.default_version,
    }
    for reason, version in sources.items():
        if version:
            log.debug("%s %s is chosen, as %s", toolchain.language, version, reason)
            return version
    return ""


def _parts(folder: ProjectFolder, path: str) -> list[ProjectPart]:
    parts = []
    for toolchain in known().toolchains:
        manager = toolchain.manager_of(folder)
        if manager:
            parts.append(ProjectPart(toolchain, manager.name, path, manager.scripts(folder)))
    return parts


def _project_folders(project: Project) -> list[str]:
    """The outermost folders, one or two deep, that look like a project."""
    names = {name for toolchain in known().toolchains for name in toolchain.project_files.split()}
    folders = set()
    for path in project.files:
        folder, name = posixpath.split(path)
        if name in names and path.count("/") in (1, 2) and not _NOT_PROJECTS.search(path):
            folders.add(folder)
    return sorted(folder for folder in folders if posixpath.dirname(folder) not in folders)


def _in_their_folders(scripts: Iterable[tuple[str, Sequence[str]]]) -> list[str]:
    here, joined = ".", []
    for folder, lines in scripts:
        if lines and folder != here:
            joined.append("cd " + shlex.quote(posixpath.relpath(f"/{folder}", f"/{here}")))
            here = folder
        joined += lines
    return joined


def _version_in(folders: Sequence[ProjectFolder], clues: Sequence[VersionClue]) -> str:
    for folder in folders:
        for clue in clues:
            found = re.search(clue.pattern, folder.text(*clue.files.split()), re.MULTILINE)
            if found:
                return found[1]
    return ""


def _version_in_ci(toolchain: Toolchain, project: Project) -> str:
    tested = set()
    for workflow in project.ci:
        for value in workflow.values_of_input(toolchain.ci_input):
            found = re.fullmatch(rf"{VERSION}(?:\.x)?", value)
            if found and found[1] != "3":  # `3.x` names no version
                tested.add(found[1])
    if toolchain.default_version in tested:  # the newest in a matrix is often a preview
        return toolchain.default_version
    return max(tested, key=lambda version: [int(number) for number in version.split(".")], default="")
