"""uv."""

import re
import shlex
import tomllib
from collections import Counter

from fixwright.ecosystems.lockers import pyproject, wheels
from fixwright.ecosystems.lockers.base import LeftToAPerson, Locked, LockRequest, Tooling, hosts_of, numbers
from fixwright.ecosystems.lockers.groups import groups_in_use

_OUT_OF_DATE = "The lockfile at `uv.lock` needs to be updated"
TOOL = Tooling(
    name="uv",
    manifests=("pyproject.toml",),
    lock="uv.lock",
    settings=("uv.toml",),
    out_of_date=re.escape(_OUT_OF_DATE),
)
# For a lock's format: the first release that wrote it, and the last. A later one would rewrite every entry.
_WRITTEN_BY = {"1.0": ((0,), (0, 5, 31)), "1.1": ((0, 6), (0, 6, 14)), "1.2": ((0, 6, 15), (0, 8, 3))}
_PINS = r"/^[^ #]/ { pin = /^[A-Za-z0-9._-]+==/ } pin"  # for awk: not the project's own paths and repositories
_LOCK = f"uv lock --no-build --python {wheels.BASE}\n"
_STAND_IN = 'version = "987654.0"'  # for a dynamic version, which uv would ask the build backend for
_WITHOUT_STAND_IN = f"sed -i '/^{_STAND_IN}$/d' uv.lock\n"
_NEEDS_BACKEND = "The project's metadata is dynamic, so uv would have to run its build backend."
declared = pyproject.declared


def locked(text: str) -> Locked:
    lock, packages, downloads, outside = tomllib.loads(text), set(), [], set()
    for package in lock.get("package", []):
        source, files = package["source"], [package.get("sdist", {}), *package.get("wheels", [])]
        if "registry" in source:
            packages.add((package["name"], package["version"]))
            downloads += [source["registry"], *(file["url"] for file in files if "url" in file)]
        else:
            outside.add(" ".join(source.values()))
    version = f"{lock['version']}.{lock.get('revision', 0)}"
    return Locked(frozenset(packages), hosts_of(downloads), frozenset(outside), version)


def survey(request: LockRequest) -> str:
    if any("project.dynamic" in line and "dependencies" in line for line in request.project.steering):
        raise LeftToAPerson(_NEEDS_BACKEND)
    return f'{wheels.survey(request)}uv --version >"$OUT/version" || true\n'


def relock(request: LockRequest) -> str:
    return f"{_preamble(request)}{_static_versions(request)}{_LOCK}{_WITHOUT_STAND_IN}"


def without_mirror(lock: str, request: LockRequest) -> str:
    return lock  # its downloads cannot be told from a mirror's, so no mirror is used


def fetch(request: LockRequest) -> str:
    groups = [group.split(" ", 1) for group in sorted(groups_in_use(request)) if " " in group]
    present = {each.group for each in request.project.requirements}
    chosen = [f"--{kind}={name}" for kind, name in groups if f"{kind} {name}" in present]
    if "group dev" in present and "--group=dev" not in chosen:
        chosen.append("--no-dev")
    export = f"uv export --locked --no-build --python {wheels.BASE} --all-packages {shlex.join(chosen)}"
    pins = f"{export} | awk '{_PINS}' >{wheels.WANTED}\n"
    static = _static_versions(request)
    if static:  # `--locked` would object to the stand-in, so the lock is made again and compared
        same = f'diff -q --strip-trailing-cr uv.lock "$OUT/given" || {{ echo {shlex.quote(_OUT_OF_DATE)}; exit 1; }}\n'
        pins = f'{static}cp uv.lock "$OUT/given"\n{_LOCK}{pins}{_WITHOUT_STAND_IN}{same}'
    return f"{_preamble(request)}{pins}{wheels.UV_INSTALL} --no-deps\n"


def place(request: LockRequest) -> str:
    return wheels.place(request)


def _preamble(request: LockRequest) -> str:
    return (
        f"unset UV_FROZEN UV_LOCKED\nexport UV_PYTHON_DOWNLOADS=never\n{_right_version(request)}{_own_index(request)}"
    )


def _static_versions(request: LockRequest) -> str:
    """Rewrites the staged manifests. A lock leaves a dynamic version out, but for the first format."""
    script = ""
    for path, text in request.project.manifests.items():
        dynamic = tomllib.loads(text).get("project", {}).get("dynamic", [])
        if {"version", "requires-python"}.isdisjoint(dynamic):
            continue
        static = re.sub(r"(?m)^ *dynamic *= *\[[^\]]*\]", _STAND_IN, text, count=1)
        is_old = request.project.locked.format == "1.0"
        if is_old or "requires-python" in dynamic or "dynamic" in tomllib.loads(static)["project"]:
            raise LeftToAPerson(_NEEDS_BACKEND)
        script += wheels.written(f'"$GITHUB_WORKSPACE"/{shlex.quote(path)}', [static])
    return script


def _right_version(request: LockRequest) -> str:
    installed = numbers(request.survey.get("version", ""))
    first, last = _WRITTEN_BY.get(request.project.locked.format, ((0,), ()))
    if installed and (not last or first <= installed <= last):
        return ""
    wanted = f"uv=={'.'.join(map(str, last))}" if last else "uv"
    installer = "uv pip install" if installed else f"{wheels.PIP} install"
    return f"{installer} --only-binary :all: --target /tmp/uv {wanted}\nPATH=/tmp/uv/bin:$PATH\n"


def _own_index(request: LockRequest) -> str:
    """The job's index is used only if the lock names it. Else the lock's own is, unless the settings give that."""
    packages = tomllib.loads(request.project.lock).get("package", [])
    counted = Counter(each["source"]["registry"] for each in packages if "registry" in each["source"])
    settings = " ".join(request.project.steering)
    unnamed = [index for index, _ in counted.most_common() if index.rstrip("/") not in settings]
    script = (
        "for name in UV_DEFAULT_INDEX UV_INDEX_URL UV_EXTRA_INDEX_URL UV_INDEX; do\n"
        '  index=${!name:-none}; grep -qF "registry = \\"${index%/}" uv.lock || unset "$name"\ndone\n'
    )
    if len(unnamed) == 1:
        script += f"[ -e uv.toml ] || export UV_DEFAULT_INDEX={shlex.quote(unnamed[0])}\n"
    return script
