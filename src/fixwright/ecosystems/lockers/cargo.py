"""Cargo. Build scripts and macros run when the check compiles them, which is offline."""

import tomllib
from collections.abc import Iterator
from typing import Any

from fixwright.ecosystems.lockers.base import Declared, Locked, LockRequest, Requirement, Tooling, flattened

TOOL = Tooling(
    name="Cargo",
    manifests=("Cargo.toml",),
    lock="Cargo.lock",
    settings=(".cargo/config.toml", ".cargo/config", "rust-toolchain", "rust-toolchain.toml"),
    out_of_date=r"Cargo\.lock (?:needs to be updated but|because) --(?:locked|frozen) was passed",
    vendored=("vendor/*/Cargo.toml",),
    placeholders=("*.rs",),
)
_SECTIONS = ("dependencies", "dev-dependencies", "build-dependencies", "dev_dependencies", "build_dependencies")
_ELSEWHERE = {"git", "path", "registry", "registry-index"}
_ASIDE = 'export CARGO_HOME="$OUT/cargo" CARGO_NET_GIT_FETCH_WITH_CLI=true\n'


def declared(path: str, text: str) -> Declared:
    manifest = tomllib.loads(text)
    workspace = manifest.get("workspace", {})
    tables = [manifest, workspace, *manifest.get("target", {}).values()]
    steering = {key: manifest.get(key) for key in ("patch", "replace", "cargo-features")}
    steering |= {"members": workspace.get("members"), "workspace": manifest.get("package", {}).get("workspace")}
    found = [each for table in tables for each in _requirements(table)]
    return Declared(frozenset(found), frozenset(flattened(steering, "cargo")))


def locked(text: str) -> Locked:
    lock = tomllib.loads(text)
    fetched = [each for each in lock.get("package", []) if "source" in each]
    sources = {each["source"] for each in fetched}
    registries = {source for source in sources if source.startswith(("registry+", "sparse+"))}
    packages = frozenset((each["name"], each["version"]) for each in fetched)
    return Locked(packages, frozenset(registries), frozenset(sources - registries), str(lock.get("version", "")))


def survey(request: LockRequest) -> str:
    return ""


def relock(request: LockRequest) -> str:
    return f"{_ASIDE}cargo update --workspace\n"


def without_mirror(lock: str, request: LockRequest) -> str:
    return lock  # a replaced source keeps its own name


def fetch(request: LockRequest) -> str:
    return f"{_ASIDE}cargo fetch --locked\n"


def place(request: LockRequest) -> str:
    target = '"${CARGO_HOME:-$HOME/.cargo}"'
    return f'[ -d "$OUT/cargo/registry" ] || exit 0\nmkdir -p {target}\ncp -R "$OUT/cargo/registry" {target}\n'


def _requirements(table: dict[str, Any]) -> Iterator[Requirement]:
    for section in _SECTIONS:
        for name, value in table.get(section, {}).items():
            details = value if isinstance(value, dict) else {}
            yield Requirement(details.get("package", name), str(value), section, not _ELSEWHERE & details.keys())
