"""Go modules. A module's path is an address, so only the job's proxy is asked, and never the host that it names."""

import re
import shlex

from fixwright.ecosystems.lockers.base import Declared, Locked, LockRequest, Requirement, Tooling

TOOL = Tooling(
    name="Go",
    manifests=("go.mod",),
    lock="go.sum",
    out_of_date=r"missing go\.sum entry",
    vendored=("vendor/modules.txt",),
    completes_manifest=True,
)
_MODULE = r"([a-z0-9][\w.~/-]*) (v\d[\w.+-]{0,70})"
_ASIDE = """\
GOPROXY=$(go env GOPROXY | sed -E 's/[,|]?direct//g')
export GOPROXY="${GOPROXY:-off}" GONOPROXY=none GOVCS='*:off' GOTOOLCHAIN=local
export GOMODCACHE="$OUT/modules" GOFLAGS='-mod=mod -modcacherw'
"""


def declared(path: str, text: str) -> Declared:
    found, steering, block = set(), set(), ""
    for raw in text.split("\n"):
        line = " ".join(raw.partition("//")[0].split())
        if line.endswith("(") or line == ")":
            block = line.rstrip("() ")
        elif line:
            whole = f"{block} {line}".strip()
            module = re.fullmatch(f"require {_MODULE}", whole)
            if module:
                found.add(Requirement(module[1], module[2]))
            elif not whole.startswith("go "):
                steering.add(whole)
    return Declared(frozenset(found), frozenset(steering))


def locked(text: str) -> Locked:
    return Locked(frozenset(re.findall(f"(?m)^{_MODULE} ", text)))


def survey(request: LockRequest) -> str:
    return ""


def relock(request: LockRequest) -> str:
    """`go mod tidy` would need the source. `go get` adds the sums, and the indirect requirements to go.mod."""
    changed = request.project.requirements - request.before.requirements or request.project.requirements
    modules = shlex.join(f"{each.name}@{each.spec}" for each in sorted(changed))
    return f"{_ASIDE}go get {modules}\n" if modules else ""


def without_mirror(lock: str, request: LockRequest) -> str:
    return lock


def fetch(request: LockRequest) -> str:
    return f"{_ASIDE}go mod download\n"


def place(request: LockRequest) -> str:
    return 'GOPROXY="file://$OUT/modules/cache/download" GONOPROXY=none GOSUMDB=off go mod download\n'
