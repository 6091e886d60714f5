"""What a project may ask for before anything of it comes near a network."""

from collections.abc import Sequence

from fixwright.ecosystems.lockers.base import CannotInstall, LockedProject
from fixwright.text.plain import one_line

MOST_NEW_NAMES, LONGEST_NAME, MOST_RELOCKS, MOST_INSTALLS = 8, 100, 5, 10
_ONLY = "Only names and versions from the registries that the project already uses are installed."


def check_manifests(project: LockedProject, known: Sequence[LockedProject]) -> None:
    """`known` is the same project in the commits that are trusted."""
    allowed = {each for other in known for each in other.requirements}
    for each in sorted(project.requirements - allowed):
        if not each.from_registry or len(each.name) > LONGEST_NAME:
            raise CannotInstall(f"{_quoted(f'{each.name} {each.spec}')} is not a package of the registry. {_ONLY}")
    if all(project.steering != other.steering for other in known):
        setting = min(project.steering ^ known[0].steering)
        raise CannotInstall(f"The change also alters how packages are found or built ({_quoted(setting)}). {_ONLY}")


def check_lock(project: LockedProject, known: Sequence[LockedProject], ours: bool) -> None:
    """In a lock that is `ours`, the registry itself has said where its downloads are."""
    strange = project.locked.outside.difference(*(other.locked.outside for other in known))
    if not ours:
        strange |= project.locked.hosts.difference(*(other.locked.hosts for other in known))
    if strange:
        raise CannotInstall(f"`{project.lock_path}` would take a package from {_quoted(min(strange))}. {_ONLY}")


class NetworkAllowance:
    """Each relock is a way to the network, and each new name could carry a message."""

    def __init__(self) -> None:
        self._names: set[str] = set()
        self._left = {"relock": MOST_RELOCKS, "install": MOST_INSTALLS}

    def spend(self, action: str, names: set[str]) -> list[str]:
        """Returns the names that have not been looked up before."""
        if len(self._names | names) > MOST_NEW_NAMES:
            raise CannotInstall(f"One run may look up no more than {MOST_NEW_NAMES} new packages.")
        if not self._left[action]:
            raise CannotInstall(f"This run has had to {action} as often as one run may.")
        self._left[action] -= 1
        first_time = sorted(names - self._names)
        self._names |= names
        return first_time


def _quoted(text: str) -> str:
    return "`" + one_line(text.replace("`", "'").strip(), 150) + "`"
