"""Yarn 1, and the later Yarns, whose lock is YAML."""

import re

from fixwright.ecosystems.lockers import package_json
from fixwright.ecosystems.lockers.base import Locked, LockRequest, Tooling, hosts_of, numbers
from fixwright.ecosystems.lockers.pnpm import yaml_documents

TOOL = Tooling(
    name="Yarn",
    manifests=("package.json",),
    lock="yarn.lock",
    settings=(".npmrc", ".yarnrc", ".yarnrc.yml", ".yarn/releases/*", ".yarn/plugins/*", ".yarn/patches/*"),
    out_of_date=r"Your lockfile needs to be updated|The lockfile would have been modified by this install",
    installs_into=("node_modules", ".pnp.cjs", ".pnp.loader.mjs", ".yarn/cache", ".yarn/unplugged"),
    vendored=(".yarn/cache/*.zip", ".pnp.cjs"),
)
_CLASSIC = "1"
_WRITTEN_BY = {_CLASSIC: "1", "yaml 4": "2", "yaml 5": "3", "yaml 6": "3"}
_LATER = "export YARN_ENABLE_SCRIPTS=0 YARN_ENABLE_TELEMETRY=0 YARN_ENABLE_GLOBAL_CACHE=0 YARN_ENABLE_HARDENED_MODE=0\n"
declared = package_json.declared


def locked(text: str) -> Locked:
    return _later(text) if re.search(r"(?m)^__metadata:", text) else _classic(text)


def survey(request: LockRequest) -> str:
    registry = '{ yarn config get registry || true; npm config get registry; } >"$OUT/registry"\n'
    return package_json.survey("yarn") + (registry if _is_classic(request) else "")


def relock(request: LockRequest) -> str:
    if not _is_classic(request):
        return f"{package_json.QUIET}{_LATER}{_yarn(request)} install --no-immutable --mode=update-lockfile\n"
    # With no address to copy, only the registry of the project's own settings is sure to be no mirror.
    direct = "" if _own_registry(request) else "unset NPM_CONFIG_REGISTRY npm_config_registry YARN_REGISTRY\n"
    return f"{package_json.QUIET}{direct}{_yarn(request)} install --ignore-scripts --non-interactive\n"


def without_mirror(lock: str, request: LockRequest) -> str:
    return package_json.with_registry(lock, request, _own_registry(request))


def fetch(request: LockRequest) -> str:
    if _is_classic(request):
        return f"{package_json.QUIET}{_yarn(request)} install --frozen-lockfile --ignore-scripts --non-interactive\n"
    return f"{package_json.QUIET}{_LATER}{_yarn(request)} install --immutable --mode=skip-build\n"


def place(request: LockRequest) -> str:
    return ""


def _classic(text: str) -> Locked:
    if re.search(r"(?m)^[^#\n]*[{\\]", text):  # Yarn would read these as YAML, and find more than is seen here
        raise ValueError("it is not as Yarn writes it")
    packages, outside = set(), package_json.not_of_a_registry(_downloads(text))
    for heading, body in re.findall(r"(?m)^([^\s#].*):\r?\n((?: .*\n?)*)", text):
        descriptors = [package_json.split(each.strip('" ')) for each in heading.split(",")]
        outside.update(spec for _, spec in descriptors if not package_json.is_range(spec))
        version = re.search(r'(?m)^  version "?([^"\s]+)', body)
        packages.add((descriptors[0][0], version[1] if version else ""))
    return Locked(frozenset(packages), hosts_of(_downloads(text)), frozenset(outside), _CLASSIC)


def _later(text: str) -> Locked:
    (lock,), packages, outside = yaml_documents(text), set(), set()
    version = lock.pop("__metadata")["version"]
    for entry in lock.values():
        name, source = package_json.split(entry["resolution"])
        if re.fullmatch(r"npm:[\w.+-]+", source):
            packages.add((name, entry["version"]))
        elif not re.fullmatch(r"workspace:(?!.*\.\.).*|patch:[\w@/.-]+@npm%3A[\w.+-]+#[\w!~]*builtin<.*", source):
            outside.add(source)
    return Locked(frozenset(packages), frozenset(), frozenset(outside), f"yaml {version}")


def _downloads(text: str) -> list[str]:
    return re.findall(r"""(?m)^\s+["']?resolved["']?[:\s]+["']?([^"'\s]+)""", text)


def _own_registry(request: LockRequest) -> str:
    return package_json.registry_of(_downloads(request.project.lock))


def _is_classic(request: LockRequest) -> bool:
    return request.project.locked.format == _CLASSIC


def _yarn(request: LockRequest) -> str:
    wanted = package_json.named_version(request, "yarn") or _WRITTEN_BY.get(request.project.locked.format, "")
    if not wanted and numbers(request.survey.get("version", "")) < (4,):
        wanted = "4"
    return package_json.program(request, "yarn", wanted, "yarn" if _is_classic(request) else "@yarnpkg/cli-dist")
