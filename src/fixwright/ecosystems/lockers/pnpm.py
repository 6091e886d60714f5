"""pnpm."""

import re
from typing import Any

from fixwright.ecosystems.lockers import package_json
from fixwright.ecosystems.lockers.base import Declared, Locked, LockRequest, Tooling, flattened, hosts_of, numbers

TOOL = Tooling(
    name="pnpm",
    manifests=("package.json", "pnpm-workspace.yaml"),
    lock="pnpm-lock.yaml",
    settings=(".npmrc", "patches/*.patch"),
    out_of_date=r"ERR_PNPM_(?:OUTDATED_LOCKFILE|LOCKFILE_CONFIG_MISMATCH)",
    installs_into=("node_modules",),
)
_WRITTEN_BY = {"5.3": "6", "5.4": "7", "6.0": "8", "6.1": "8"}  # the format after those is shared from pnpm 9 on
_FLAGS = "--ignore-scripts --ignore-pnpmfile --config.confirm-modules-purge=false"


def declared(path: str, text: str) -> Declared:
    if path.endswith(".json"):
        return package_json.declared(path, text)
    (workspace,) = yaml_documents(text) or [{}]
    catalogs = {"": workspace.pop("catalog", None), **(workspace.pop("catalogs", None) or {})}
    found = list(package_json.overrides(workspace.pop("overrides", None) or {}))
    for label, catalog in catalogs.items():
        found += [package_json.requirement(name, spec, f"catalog {label}") for name, spec in (catalog or {}).items()]
    return Declared(frozenset(found), frozenset(flattened(workspace, "workspace")))


def locked(text: str) -> Locked:
    documents, packages, downloads, outside = yaml_documents(text), set(), [], set()
    for key, entry in (item for document in documents for item in (document.get("packages") or {}).items()):
        plain = re.fullmatch(r"/?((?:@[^/@]+/)?[^/@]+)[@/](\d[\w.+-]*)(?:[(_].*)?", key)
        resolution = entry.get("resolution", {})
        if plain and resolution.keys() <= {"integrity", "tarball"}:
            packages.add((plain[1], plain[2]))
            downloads.append(resolution.get("tarball"))
        else:
            outside.add(f"{key} {resolution}")
    hosts = hosts_of(filter(None, downloads))
    return Locked(frozenset(packages), hosts, frozenset(outside), documents[-1]["lockfileVersion"])


def survey(request: LockRequest) -> str:
    return package_json.survey("pnpm")


def relock(request: LockRequest) -> str:
    return f"{package_json.QUIET}{_pnpm(request)} install --lockfile-only --no-frozen-lockfile {_FLAGS}\n"


def without_mirror(lock: str, request: LockRequest) -> str:
    return lock  # it names no registry


def fetch(request: LockRequest) -> str:
    return f"{package_json.QUIET}{_pnpm(request)} install --frozen-lockfile {_FLAGS}\n"


def place(request: LockRequest) -> str:
    return ""


def yaml_documents(text: str) -> list[Any]:
    """Every value is text."""
    import yaml

    try:
        return list(filter(None, yaml.load_all(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))))
    except yaml.YAMLError as error:
        raise ValueError(str(error)) from None


def _pnpm(request: LockRequest) -> str:
    wanted = package_json.named_version(request, "pnpm") or _WRITTEN_BY.get(request.project.locked.format, "")
    if not wanted and numbers(request.survey.get("version", "")) < (9,):
        wanted = "10"
    return package_json.program(request, "pnpm", wanted)
