"""What a change of dependencies puts on top of what setup installed."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from fixwright.sandbox.dependencies import Dependency
from fixwright.values.process import Step


@dataclass(frozen=True)
class Update:
    """It applies to one tree's sandboxes and is thrown away with them, so other trees keep what setup left."""

    replaced: tuple[PurePath, ...]  # setup's entries in the tree that are not shown
    dependencies: tuple[Dependency, ...]  # what is shown instead
    files: Path  # shown read-only, at its own path
    step: Step | None  # runs offline, before anything else


def updated(installed: Sequence[Dependency], updates: Sequence[Update]) -> list[Dependency]:
    replaced = {name for update in updates for name in update.replaced}
    kept = [item for item in installed if item.name not in replaced]
    return [*(item for update in updates for item in update.dependencies), *kept]
