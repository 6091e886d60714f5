"""What of this machine the languages' tools need in the sandbox. `ecosystems/base` says what each part holds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class ToolAccess:
    toolchains: Sequence[str]
    caches: Sequence[str]
    installed: Sequence[str]
    variables: Sequence[str]
    registries: Sequence[str]
    offline: Mapping[str, str]

    @property
    def path_variables(self) -> set[str]:
        """Those that name one of the folders, and so have to be let in with it."""
        return {path[1:].partition("/")[0] for path in (*self.toolchains, *self.caches) if path.startswith("$")}
