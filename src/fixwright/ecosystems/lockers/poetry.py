"""Poetry."""

import re
import tomllib
from typing import Any

from fixwright.ecosystems.lockers import pyproject, wheels
from fixwright.ecosystems.lockers.base import Locked, LockRequest, Tooling, hosts_of, numbers
from fixwright.ecosystems.lockers.groups import groups_in_use

TOOL = Tooling(
    name="Poetry",
    manifests=("pyproject.toml",),
    lock="poetry.lock",
    settings=("poetry.toml",),
    out_of_date=r"pyproject\.toml changed significantly since|poetry\.lock is not (?:consistent|up to date) with",
)
_ENVIRONMENT = "poetry env info --path --no-plugins"
# Poetry has no setting against building a source archive to learn its metadata. It builds in a new virtualenv, and
# with a creator that does not exist none can be made.
_NO_BUILDS = """\
unset VIRTUAL_ENV
export VIRTUALENV_CREATOR=only-wheels-are-allowed POETRY_VIRTUALENVS_CREATE=false POETRY_KEYRING_ENABLED=false
export POETRY_VIRTUALENVS_PATH=/tmp/no-virtualenvs POETRY_NO_INTERACTION=1
"""
declared = pyproject.declared


def locked(text: str) -> Locked:
    lock, packages, indexes, outside = tomllib.loads(text), set(), [], set()
    for package in lock.get("package", []):
        source = package.get("source", {})
        if _is_from_registry(package):
            packages.add((pyproject.normal(package["name"]), package["version"]))
            indexes += [source["url"]] if source else []
        else:
            outside.add(f"{source['url']} {source.get('reference', '')}".strip())
    return Locked(frozenset(packages), hosts_of(indexes), frozenset(outside), lock["metadata"]["lock-version"])


def survey(request: LockRequest) -> str:
    return f'{wheels.survey(request, _ENVIRONMENT)}poetry --version --no-plugins >"$OUT/version" || true\n'


def relock(request: LockRequest) -> str:
    keep = " --no-update" if _wanted_version(request) < (2,) else ""
    return f"{_preamble(request)}poetry lock --no-plugins{keep}\n"


def without_mirror(lock: str, request: LockRequest) -> str:
    return lock  # it knows only the sources in pyproject.toml


def fetch(request: LockRequest) -> str:
    """Poetry's own installer starts the environment's interpreter as it goes, so pip fetches what the lock names."""
    used = groups_in_use(request)
    packages = list(filter(_is_from_registry, tomllib.loads(request.project.lock).get("package", [])))
    indexes = sorted({f"--extra-index-url {each['source']['url']}" for each in packages if "source" in each})
    if indexes and all("source" in each for each in packages):
        indexes[0] = indexes[0].replace("--extra-", "--")
    pins = [_pin(each, used) for each in packages if _groups(each, used)]
    return wheels.written(wheels.WANTED, [*indexes, *pins]) + wheels.with_pip("--no-deps")


def place(request: LockRequest) -> str:
    return wheels.place(request, _ENVIRONMENT)


def _is_from_registry(package: dict[str, Any]) -> bool:
    return bool(package.get("source", {}).get("type", "legacy") == "legacy")


def _groups(package: dict[str, Any], used: set[str]) -> list[str]:
    return [group for group in package.get("groups", ["main"]) if group == "main" or f"group {group}" in used]


def _pin(package: dict[str, Any], used: set[str]) -> str:
    markers = package.get("markers", "")
    if isinstance(markers, dict):
        each_group = [markers.get(group) for group in _groups(package, used)]
        markers = " or ".join(f"({each})" for each in each_group) if all(each_group) else ""
    for extra in (group.removeprefix("extra ") for group in used if group.startswith("extra ")):
        markers = markers.replace(f'extra == "{extra}"', 'python_version >= "0"')
    words = [f"{package['name']}=={package['version']}", f"; {markers}" if markers else ""]
    line = " ".join([*words, *(f"--hash={file['hash']}" for file in package.get("files", []))])
    if not pyproject.requirement(line, "").from_registry:
        raise ValueError(f"poetry.lock has an entry that is no plain version: `{line[:80]}`.")
    return line


def _wanted_version(request: LockRequest) -> tuple[int, ...]:
    written_by = re.match(r"#.* by Poetry (\S+)", request.project.lock)
    return numbers(written_by[1] if written_by else request.survey.get("version", ""))


def _preamble(request: LockRequest) -> str:
    wanted = _wanted_version(request)
    if wanted == numbers(request.survey.get("version", "")):
        return _NO_BUILDS
    return (
        f"{wheels.BASE} -I -m venv /tmp/poetry\n"
        f"/tmp/poetry/bin/pip install --quiet --only-binary :all: poetry=={'.'.join(map(str, wanted))}\n"
        f"PATH=/tmp/poetry/bin:$PATH\n{_NO_BUILDS}"
    )
