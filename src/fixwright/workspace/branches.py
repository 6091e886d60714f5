"""The names of our branches and of their state: stable, and one per problem."""

import hashlib
import re
from collections import Counter

from fixwright.values.change import FileChange
from fixwright.values.errors import Failure
from fixwright.values.request import Request
from fixwright.values.settings import Settings

PREFIX = "fixwright/"
MERGE_QUEUE = "gh-readonly-queue/"
STATES = "refs/fixwright/state/"
SPEND_REF = f"{STATES}_spend"
_ILLEGAL = re.compile(r"[\x00-\x20\x7f~^:?*\[\\]|\.\.|@\{|//|^[-/]|[/.]$|(?:^|/)\.|\.lock(?:/|$)|^(?:@|HEAD)$")
_VARIANT = re.compile(r"--[0-9a-f]{7}$")


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


def fingerprint(change: FileChange) -> str:
    """The same for the same lines taken out of a file and put in, wherever in the file they are by now."""
    before, after = (Counter((side or b"").splitlines()) for side in (change.before, change.after))
    return digest(change.path, change.new_mode, sorted((before - after).items()), sorted((after - before).items()))


def _slug(name: str) -> str:
    plain = re.sub(r"[^a-z0-9]+", "-", name.lower())[:40].strip("-")
    return plain if plain == name else f"{plain}-{digest(name)[:6]}".lstrip("-")


def checked(name: str, setting: str) -> str:
    name = name.removeprefix("refs/heads/")
    if _ILLEGAL.search(name) or len(name.encode()) > 240:
        raise Failure(f"`{setting}` is `{name}`, which git does not accept as a branch name. Choose another.")
    return name


def branch_for(request: Request, settings: Settings, default_branch: str) -> str:
    name = (
        checked(settings.branch, "branch") if settings.branch else PREFIX + _problem(request, settings, default_branch)
    )
    return "{}-{}-of-{}".format(name, *settings.shard) if settings.shard else name


def _problem(request: Request, settings: Settings, default_branch: str) -> str:
    if request.thread and not request.thread.is_pull:
        return f"issue-{request.thread.number}"
    if request.commanded_on:
        return f"pr-{request.commanded_on.number}"
    if request.source == "failure":
        return f"ci-{_slug(request.base)}"
    parts = [settings.task]
    if request.base != default_branch:
        parts.append(_slug(request.base))
    if settings.prompt and not settings.refresh:
        parts.append(digest(settings.prompt.split())[:7])
    return "-".join(parts)


def variant(branch: str, commit: str) -> str:
    """Another branch for the same problem, when the usual one holds someone else's work."""
    return f"{_VARIANT.sub('', branch)}--{commit[:7]}"


def state_ref(branch: str) -> str:
    name = _VARIANT.sub("", branch)
    key = _slug(name.removeprefix(PREFIX)) if name.startswith(PREFIX) else f"_branch-{_slug(name)}"
    return STATES + key


def rivals(branch: str) -> list[str]:
    """The refs that cannot exist beside this branch: git keeps a name either as a file or as a folder."""
    parts = branch.split("/")
    return [f"refs/heads/{name}" for name in (*("/".join(parts[:n]) for n in range(1, len(parts))), f"{branch}/*")]


def refs_for(request: Request, settings: Settings, default_branch: str) -> list[str]:
    """Every ref that a run is likely to need, so that one fetch brings them all."""
    branch = branch_for(request, settings, default_branch)
    heads = [f"refs/heads/{name}" for name in (default_branch, request.base, branch)]
    return [*heads, *rivals(branch), state_ref(request.base), state_ref(branch), SPEND_REF]
