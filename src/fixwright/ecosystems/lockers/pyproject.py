"""Python requirements, and the pyproject.toml that pip, uv and Poetry all read."""

import re
import tomllib
from collections.abc import Iterator
from typing import Any

from fixwright.ecosystems.lockers.base import MAIN, Declared, Requirement, flattened

CONSTRAINTS = "constraints"  # a group that installs nothing, and only limits versions
_UV_LISTS = {
    "dev-dependencies": "group dev",
    "constraint-dependencies": CONSTRAINTS,
    "override-dependencies": CONSTRAINTS,
}
_FROM_REGISTRY = re.compile(
    r"(?P<name>[A-Za-z0-9][\w.-]*+)(?<!\.whl)(?<!\.zip)(?<!\.gz)(?<!\.tgz)(?<!\.tar)(?<!\.bz2)(?<!\.xz)"
    r"(?P<spec> *+(?:\[[\w ,.-]*+\])?(?:[ (,]*+[<>=!~]=?=? *+[\w.*+!]++)*+[ ,)]*+"
    r"(?:;(?:[\w .<>=!~()]|'[\w .*+-]*+'|\"[\w .*+-]*+\")*+)?(?: *+--hash[= ]\w++:\w++)*+)",
    re.ASCII,
)
_POETRY_KEYS = {"version", "extras", "optional", "python", "platform", "markers", "allow-prereleases", "source"}


def normal(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def requirement(line: str, group: str) -> Requirement:
    found = _FROM_REGISTRY.fullmatch(line.strip())
    if not found or re.search(r" -(?!-hash)", line):  # pip takes that for an option, even inside quotes
        return Requirement("", line.strip(), group, from_registry=False)
    return Requirement(normal(found["name"]), found["spec"].strip(), group)


def declared(path: str, text: str) -> Declared:
    """Its groups are `main`, `extra NAME` and `group NAME`."""
    document = tomllib.loads(text)
    project, tools = document.get("project", {}), document.get("tool", {})
    uv, poetry = tools.get("uv", {}), tools.get("poetry", {})
    lists = [(MAIN, project.get("dependencies", []))]
    lists += [(f"extra {name}", lines) for name, lines in project.get("optional-dependencies", {}).items()]
    lists += [(f"group {name}", lines) for name, lines in document.get("dependency-groups", {}).items()]
    lists += [(group, uv.pop(key, [])) for key, group in _UV_LISTS.items()]
    found = [requirement(line, group) for group, lines in lists for line in lines if isinstance(line, str)]
    return Declared(frozenset([*found, *_of_poetry(poetry)]), frozenset(_steering(document)))


def _steering(document: dict[str, Any]) -> Iterator[str]:
    """The build backend counts, and its settings do where metadata is dynamic, since a tool may then ask it."""
    tools, backend = document.get("tool", {}), document.get("build-system", {})
    dynamic = document.get("project", {}).get("dynamic")
    yield from flattened(backend, "build-system")
    yield from flattened(dynamic, "project.dynamic")
    for name, table in tools.items():
        if name == "poetry":
            yield from flattened(
                {key: table.get(key) for key in ("source", "requires-plugins", "build")}, "tool.poetry"
            )
        elif name == "uv" or (dynamic and normal(name) in normal(str(backend or "setuptools"))):
            yield from flattened(table, f"tool.{name}")


def _of_poetry(poetry: dict[str, Any]) -> Iterator[Requirement]:
    tables = [(MAIN, poetry.get("dependencies", {})), ("group dev", poetry.get("dev-dependencies", {}))]
    tables += [(f"group {name}", group.get("dependencies", {})) for name, group in poetry.get("group", {}).items()]
    for group, table in tables:
        for name, value in table.items():
            choices = value if isinstance(value, list) else [value]
            if name != "python":
                plain = requirement(name, group).from_registry and all(map(_is_poetry_version, choices))
                yield Requirement(normal(name), str(value), group, plain)


def _is_poetry_version(choice: Any) -> bool:
    if isinstance(choice, dict):
        return choice.keys() <= _POETRY_KEYS and _is_poetry_version(choice.get("version", "*"))
    return bool(re.fullmatch(r"[\w .,*^~<>=!|+-]*", choice))
