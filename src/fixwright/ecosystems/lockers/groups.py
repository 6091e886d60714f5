"""Which of a Python project's lists of requirements its setup installs.

A package that is added to any other list would be missing in CI, so it must be missing here too.
"""

import posixpath
import re

from fixwright.ecosystems.lockers.base import MAIN, LeftToAPerson, LockRequest
from fixwright.ecosystems.lockers.pyproject import CONSTRAINTS

_THE_PROJECT = r"""\b(?:uv (?:sync|run)|poetry (?:install|sync))\b|pip3? install\b[^\n;&]* ["']?\./?(?:[\["'\s]|$)"""
_A_FILE = r"(?: -r|--requirement|pip[ -]sync)[ =]*"
_DEFAULT_GROUPS = r"(?m)\b(?:uv (?:sync|run)|poetry (?:install|sync))\b(?!.*--(?:no-dev|no-default|without|only))"


def groups_in_use(request: LockRequest) -> set[str]:
    """Raises LeftToAPerson if the change adds to another."""
    groups = {each.group for each in (*request.before.requirements, *request.project.requirements)} - {CONSTRAINTS}
    used = {group for group in groups if _is_named(group, request) or _seems_installed(group, request)}
    for each in sorted(request.project.requirements - request.before.requirements):
        if each.group in groups - used:
            raise LeftToAPerson(f"Setup does not install `{each.group}`.")
    return used


def _is_named(group: str, request: LockRequest) -> bool:
    kind, _, name = group.partition(" ")
    if kind == "file":
        return name in _named_files(request)
    word = rf"\b{re.escape(name)}\b"
    patterns = {
        MAIN: _THE_PROJECT,
        "extra": rf"--all-extras|(?:--extras?|-E)[ =][\"']?{word}|\[[\w, -]*{word}[\w, -]*\]",
        "group": rf"--all-groups|(?:--group|--with|--only)[ =][\w,-]*{word}",
    }
    scripts = f"{request.setup}\n{request.check}"
    return bool(re.search(patterns[kind], scripts) or (group == "group dev" and re.search(_DEFAULT_GROUPS, scripts)))


def _named_files(request: LockRequest) -> list[str]:
    """The requirements files that setup names, and those that they include."""
    project = request.project
    named = re.findall(rf"{_A_FILE}[\"']?([\w./-]+)", request.setup)
    files = [posixpath.normpath(path) for name in named for path in (name, project.path(name))]
    for file in files:  # grows as it is walked
        options = project.declared[file].steering if file in project.declared else ()
        included = [name for line in options for name in re.findall(rf"{_A_FILE}(\S+)", f" {line}")]
        files += {posixpath.normpath(posixpath.join(file, "..", name)) for name in included} - set(files)
    return files


def _seems_installed(group: str, request: LockRequest) -> bool:
    """For a setup that does not say, such as `make deps`, and for the groups that a tool takes by default."""
    if group == MAIN and request.survey.get("local"):
        return True
    if re.search(f"{_THE_PROJECT}|{_A_FILE}", request.setup) and not group.startswith("group "):
        return False
    had = {each.name for each in request.before.requirements if each.group == group and ";" not in each.spec} - {""}
    return bool(had) and had <= set(request.survey.get("installed", "").split())
