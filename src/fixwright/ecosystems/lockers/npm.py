"""npm, with a package-lock.json or with no lock."""

import json
from collections.abc import Iterator
from typing import Any

from fixwright.ecosystems.lockers import package_json
from fixwright.ecosystems.lockers.base import Locked, LockRequest, Tooling, hosts_of

TOOL = Tooling(
    name="npm",
    manifests=("package.json",),
    lock="package-lock.json",
    settings=(".npmrc",),
    out_of_date=r"can only install packages when your package\.json and package-lock\.json",
    installs_into=("node_modules",),
    vendored=("node_modules/*",),
)
_KEPT_FLAGS = ("--legacy-peer-deps", "--install-links", "--omit=dev", "--omit=optional", "--production")
declared = package_json.declared


def locked(text: str) -> Locked:
    lock, packages = json.loads(text), set()
    outside = package_json.not_of_a_registry(_downloads(lock))
    for path, entry in _entries(lock):
        if "node_modules/" in path and not entry.get("link"):
            packages.add((entry.get("name") or path.rpartition("node_modules/")[2], entry.get("version", "")))
        specs = [spec for key in ("dependencies", "optionalDependencies") for spec in entry.get(key, {}).values()]
        specs += [entry.get("version", ""), *entry.get("peerDependencies", {}).values()]
        outside.update(spec for spec in specs if isinstance(spec, str) and not package_json.is_range(spec))
        if ".." in path.split("/"):
            outside.add(path)
    return Locked(frozenset(packages), hosts_of(_downloads(lock)), frozenset(outside), str(lock["lockfileVersion"]))


def survey(request: LockRequest) -> str:
    return package_json.survey("npm") + 'npm config get registry >"$OUT/registry"\n'


def relock(request: LockRequest) -> str:
    flags = f"--package-lock-only --package-lock --lockfile-version={int(request.project.locked.format)}"
    if not _own_registry(request):
        flags += " --omit-lockfile-registry-resolved"
    return f"{_preamble(request)}{_npm(request, 'install')} {flags}\n"


def without_mirror(lock: str, request: LockRequest) -> str:
    return package_json.with_registry(lock, request, _own_registry(request))


def fetch(request: LockRequest) -> str:
    """`npm ci` itself would throw away what setup's install scripts have built."""
    frozen = f"{_npm(request, 'ci')} --dry-run >/dev/null\n" if request.project.lock else ""
    return f"{package_json.QUIET}{frozen}{_npm(request, 'install')} --no-save\n"


def place(request: LockRequest) -> str:
    return ""


def _npm(request: LockRequest, command: str) -> str:
    program = package_json.program(request, "npm", package_json.named_version(request, "npm"))
    return " ".join([program, command, "--ignore-scripts", *(flag for flag in _KEPT_FLAGS if flag in request.setup)])


def _preamble(request: LockRequest) -> str:
    """From version 11, npm can be told to leave alone the addresses that a new package depends on."""
    if request.before.locked.outside or not all(each.from_registry for each in request.before.requirements):
        return package_json.QUIET
    return package_json.QUIET + "export npm_config_allow_git=none npm_config_allow_remote=none\n"


def _own_registry(request: LockRequest) -> str:
    return package_json.registry_of(_downloads(json.loads(request.project.lock)))


def _downloads(lock: dict[str, Any]) -> list[str]:
    return [entry["resolved"] for _, entry in _entries(lock) if entry.get("resolved") and not entry.get("link")]


def _entries(lock: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    """The first format nests its entries, the third lists them, and the second does both."""
    yield from lock.get("packages", {}).items()
    nested = list(lock.get("dependencies", {}).items())
    for name, entry in nested:  # grows as it is walked
        yield f"node_modules/{name}", entry
        nested += entry.get("dependencies", {}).items()
