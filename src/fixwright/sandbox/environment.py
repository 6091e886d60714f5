"""The variables that sandboxed commands get."""

import os
import re
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from itertools import takewhile

from fixwright.sandbox import tables
from fixwright.values.tool_access import ToolAccess


def search_path(environ: Mapping[str, str]) -> list[str]:
    return [entry for entry in environ.get("PATH", os.defpath).split(os.pathsep) if entry]


def without_password(addresses: str) -> str:
    """One address or a list of them, less each `user:password@`."""
    words = re.split(r"(\s+|[,|](?=https?://))", addresses)
    for index, word in enumerate(words):
        if "@" in word:
            scheme = re.match(r"[\w+=-]+://", word)
            words[index] = (scheme[0] if scheme else "") + word.rpartition("@")[2]
    return "".join(words)


def allowed(environ: Mapping[str, str], tools: ToolAccess, *, online: bool) -> dict[str, str]:
    """The part of the job's environment that holds no credential."""
    plain = (*tools.variables, *tools.path_variables, *tables.CERTIFICATES)
    addresses = (*tools.registries, *(tables.PROXIES if online else ()))
    return {
        "LANG": "C.UTF-8",
        **{name: value for name, value in environ.items() if any(fnmatchcase(name, glob) for glob in plain)},
        **{name: without_password(environ[name]) for name in addresses if name in environ},
        **tables.ALWAYS,
        **({} if online else tools.offline),
    }


def assignments(text: str) -> Iterator[tuple[str, str]]:
    """What a step wrote to GITHUB_ENV: `NAME=value` lines and `NAME<<END` blocks."""
    lines = iter(text.replace("\0", "").split("\n"))
    for line in lines:
        if found := re.match(r"([^=<]+)(=|<<)(.*)", line):
            name, sign, value = found.groups()
            yield name, value if sign == "=" else "\n".join(takewhile(value.__ne__, lines))
