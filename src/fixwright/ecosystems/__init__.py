"""What we know of each language and its tools: one module or package each, whose `ECOSYSTEM` fills in `base.Ecosystem`.

To add one, write its module (`ruby.py` is a small one, `go.py` a full one) and name it in `MODULES`.
"""

from dataclasses import fields
from functools import cache
from importlib import import_module
from itertools import chain
from typing import Any

from fixwright.ecosystems.base import Ecosystem, KnownAction
from fixwright.values.tool_access import ToolAccess

# Where two modules have a pattern for the same thing, the earlier one wins.
MODULES = (
    "general",
    "python",
    "node",
    "go",
    "rust",
    "java",
    "c",
    "ruby",
    "dotnet",
    "php",
)


@cache
def known() -> Ecosystem:
    """All the ecosystems as one, since a repository, a script or a log may mix any of them."""
    ecosystems = [import_module(f"{__name__}.{name}").ECOSYSTEM for name in MODULES]
    joined: dict[str, Any] = {}
    for field in fields(Ecosystem):
        values = [getattr(ecosystem, field.name) for ecosystem in ecosystems]
        if isinstance(field.default, str):
            joined[field.name] = " ".join(values)
        else:
            joined[field.name] = tuple(chain.from_iterable(values))
    return Ecosystem(**joined)


def tool_access() -> ToolAccess:
    """What the sandbox has to let in for all of them."""
    tools = known()
    return ToolAccess(
        toolchains=tools.toolchain_paths.split(),
        caches=tools.cache_paths.split(),
        installed=tools.installed_files.split(),
        variables=tools.variables.split(),
        registries=tools.registry_variables.split(),
        offline=dict(tools.offline_variables),
    )


def known_action(uses: str) -> KnownAction | None:
    name = uses.partition("@")[0].lower()
    return next((action for action in known().actions if name in action.names.lower().split()), None)
