"""Whether a fix for an update works by going back to the old version."""

import re

from fixwright.ecosystems.lockers.base import LockedProject, numbers
from fixwright.values.change import Weakening

RULE = "takes back the update that the pull request makes"


def pinned_back(base: LockedProject, theirs: LockedProject, ours: LockedProject) -> list[Weakening]:
    """`theirs` is the pull request, and `ours` is the same with the fix."""
    old, new, final = _versions(base), _versions(theirs), _versions(ours)
    raised = [name for name in old.keys() & new.keys() & final.keys() if new[name] > old[name]]
    names = {name for name in raised if final[name] <= old[name] or _series(final[name]) < _series(new[name])}
    taken_out = {each.name for each in theirs.requirements - base.requirements - ours.requirements}
    names |= {each.name for each in (base.requirements - theirs.requirements) & ours.requirements} & taken_out
    capped = ours.requirements - theirs.requirements
    names |= {each.name for each in capped if each.name in raised and _is_below(each.spec, new[each.name])}
    files = {each.name: path for path, declared in ours.declared.items() for each in declared.requirements}
    return [Weakening(files.get(name, ours.lock_path), 0, RULE, name) for name in sorted(names)]


def _versions(project: LockedProject) -> dict[str, tuple[int, ...]]:
    """The newest in the lock, or the least that a manifest allows if that is newer."""
    found: dict[str, tuple[int, ...]] = {}
    least = [(each.name, re.sub(r"(?:<=?|!=) *[\d.]+|\[.*?\]|;.*", "", each.spec)) for each in project.requirements]
    for name, version in (*least, *project.locked.packages):
        found[name] = max(found.get(name, ()), _padded(numbers(version)))
    return found


def _padded(version: tuple[int, ...]) -> tuple[int, ...]:
    return (*version, 0, 0, 0)[:3]


def _series(version: tuple[int, ...]) -> tuple[int, ...]:
    return version[:1] if version[0] else version[:2]


def _is_below(spec: str, version: tuple[int, ...]) -> bool:
    cap = re.search(r"<(?!=) *([\d.]+)", spec.partition(";")[0])
    return cap is not None and _padded(numbers(cap[1])) <= version
