"""Requirements files, and a pyproject.toml with no lock."""

import re

from fixwright.ecosystems.lockers import pyproject, wheels
from fixwright.ecosystems.lockers.base import Declared, Locked, LockRequest, Tooling

TOOL = Tooling(
    name="pip",
    manifests=("*requirements*.txt", "requirements/*.txt", "constraints*.txt", "pyproject.toml"),
)
_INDEX_OPTION = (
    r"(?:-i|--index-url|--extra-index-url|--trusted-host|--pre|--no-index)\b|(?:-f|--find-links)[ =]+https?:"
)


def declared(path: str, text: str) -> Declared:
    """Each requirements file is a group, `file PATH`."""
    if path.endswith(".toml"):
        return pyproject.declared(path, text)
    group = pyproject.CONSTRAINTS if path.rpartition("/")[2].startswith("constraints") else f"file {path}"
    joined = re.sub(r"\\\r?\n", " ", re.sub(r"(?<!\S)#.*", "", text))
    lines = {" ".join(line.split()) for line in joined.splitlines()} - {""}
    options = {line for line in lines if line.startswith("-") and not line.startswith(("-e", "--editable"))}
    return Declared(frozenset(pyproject.requirement(line, group) for line in lines - options), frozenset(options))


def locked(text: str) -> Locked:
    return Locked()


def survey(request: LockRequest) -> str:
    return wheels.survey(request)


def relock(request: LockRequest) -> str:
    return ""


def without_mirror(lock: str, request: LockRequest) -> str:
    return lock


def fetch(request: LockRequest) -> str:
    """What is installed already stays, if it still fits."""
    project = request.project
    options = [line for each in project.declared.values() for line in each.steering if re.match(_INDEX_OPTION, line)]
    wanted = [f"{each.name} {each.spec}" for each in wheels.in_use(request, project.requirements)]
    limits = [f"{each.name} {each.spec}" for each in project.requirements if each.group == pyproject.CONSTRAINTS]
    files = wheels.written(wheels.WANTED, [*sorted(options), *wanted]) + wheels.written('"$OUT/limits.txt"', limits)
    return files + wheels.with_pip('-c "$OUT/limits.txt"')


def place(request: LockRequest) -> str:
    return wheels.place(request)
