"""What npm, pnpm and Yarn have in common."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from fixwright.ecosystems.lockers.base import Declared, LockRequest, Requirement, flattened

SECTIONS = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")
_STEERING = ("packageManager", "devEngines", "volta", "workspaces", "pnpm", "installConfig", "dependenciesMeta")
_NAME = r"(?:@\w[\w.-]*/)?\w[\w.-]*"
_RANGE = r"(?!\.)(?!.*\.(?:tgz|tar|gz)\s*$)[\w .*^~<>=|+-]*"  # npm takes `.` for a folder and `a.tgz` for a file
_INSIDE = rf"workspace:{_RANGE}|catalog:[\w-]*|\${_NAME}"  # these refer to another entry of the project's own
QUIET = """\
export npm_config_ignore_scripts=true npm_config_audit=false npm_config_fund=false npm_config_update_notifier=false
export COREPACK_ENABLE_AUTO_PIN=0 COREPACK_ENABLE_DOWNLOAD_PROMPT=0
"""


def declared(path: str, text: str) -> Declared:
    manifest = json.loads(text)
    pnpm_overrides = manifest.get("pnpm", {}).pop("overrides", {})
    found = [requirement(name, spec, key) for key in SECTIONS for name, spec in manifest.get(key, {}).items()]
    for table in (manifest.get("overrides", {}), manifest.get("resolutions", {}), pnpm_overrides):
        found += overrides(table)
    steering = [line for key in _STEERING for line in flattened(manifest.get(key), key)]
    return Declared(frozenset(found), frozenset(steering))


def overrides(table: dict[str, Any], parent: str = "") -> Iterator[Requirement]:
    """A key selects a package, and ends in its name and perhaps a range."""
    for key, spec in table.items():
        selector = parent if key == "." else key
        if isinstance(spec, dict):
            yield from overrides(spec, selector)
        else:
            named = re.search(rf"(?:^|[/>])({_NAME})(?:@[^@/]*)?$", selector[-300:])
            yield requirement(named[1] if named else selector, str(spec), f"overrides {parent} {key}")


def requirement(name: str, spec: str, group: str) -> Requirement:
    alias = re.fullmatch(rf"npm:({_NAME})(?:@(.*))?", spec)
    if alias and re.fullmatch(_NAME, name):
        return Requirement(alias[1], spec, f"{group} {name}", is_range(alias[2] or ""))
    return Requirement(name, spec, group, bool(re.fullmatch(_NAME, name)) and is_range(spec))


def is_range(spec: str) -> bool:
    return bool(re.fullmatch(f"(?i)(?:npm:(?:{_NAME}@?)?)?{_RANGE}|{_INSIDE}", spec))


def split(descriptor: str) -> tuple[str, str]:
    """`name@spec`, where the name may begin with a scope."""
    name, _, spec = descriptor[1:].partition("@")
    return descriptor[:1] + name, spec


def named_version(request: LockRequest, tool: str) -> str:
    """The version that `packageManager` asks for."""
    manifest = json.loads(request.project.manifests.get(request.project.path("package.json"), "{}"))
    found = re.match(rf"{tool}@(\d[\w.-]*)", str(manifest.get("packageManager", "")))
    return found[1] if found else ""


def survey(tool: str) -> str:
    return f'{QUIET}{tool} --version >"$OUT/version" || true\n'


def program(request: LockRequest, tool: str, wanted: str, package: str = "") -> str:
    """The installed tool, if it is of the `wanted` version or major version, and else that one from the registry."""
    installed = request.survey.get("version", "")
    if installed and (not wanted or f"{installed}.".startswith(f"{wanted}.")):
        return tool
    return f"npm exec --yes --prefix /tmp --package={package or tool}@{wanted or 'latest'} -- {tool}"


def not_of_a_registry(downloads: Iterable[str]) -> set[str]:
    return {address for address in downloads if not re.match(r"https?://.*/-/", address)}


def registry_of(addresses: Iterable[str]) -> str:
    """The registry that most of these downloads come from. A scope may have its own, so it counts last."""
    found = [re.match(r"(https?://.*?/)(@[^/]+/)?[^/]+/-/", address) for address in addresses]
    plain = Counter(each[1] for each in found if each and not each[2])
    counted = plain or Counter(each[1] for each in found if each)
    return counted.most_common(1)[0][0] if counted else ""


def with_registry(lock: str, request: LockRequest, own: str) -> str:
    for used in request.registries:
        if own and f'"{used}' not in request.project.lock:
            lock = lock.replace(f'"{used}', f'"{own}')
    return lock
