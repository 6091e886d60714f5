"""The names of our branches and of their state: stable, and one per problem."""

import hashlib
import re

from fixwright.settings.declaration import Settings
from fixwright.values.errors import Failure
from fixwright.values.task import Task

PREFIX = "fixwright/"
SPEND_REF = "refs/fixwright/state/_spend"
_ILLEGAL = re.compile(r"[\x00-\x20\x7f~^:?*\[\\]|\.\.|@\{|//|^[-/]|[/.]$|(?:^|/)\.|\.lock(?:/|$)|^(?:@|HEAD)$")
_VARIANT = re.compile(r"--[0-9a-f]{7}$")


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


def _slug(name: str) -> str:
    plain = re.sub(r"[^a-z0-9]+", "-", name.lower())[:40].strip("-")
    return plain if plain == name else f"{plain}-{digest(name)[:6]}".lstrip("-")


def checked(name: str, setting: str) -> str:
    name = name.removeprefix("refs/heads/")
    if _ILLEGAL.search(name) or len(name.encode()) > 240:
        raise Failure(f"`{setting}` is `{name}`, which git does not accept as a branch name. Choose another.")
    return name


def branch_for(task: Task, settings: Settings, on_default: bool) -> str:
    if settings.branch:
        name = checked(settings.branch, "branch")
    elif task.thread and not task.thread.is_pull:
        name = f"{PREFIX}issue-{task.thread.number}"
    elif task.thread and task.source == "command":
        name = f"{PREFIX}pr-{task.thread.number}"
    elif task.source == "failure":
        name = f"{PREFIX}ci-{_slug(task.base)}"
    else:
        prompt = "" if settings.refresh or not settings.prompt else digest(settings.prompt.split())[:7]
        name = PREFIX + "-".join(filter(None, [settings.task, "" if on_default else _slug(task.base), prompt]))
    return "{}-{}-of-{}".format(name, *settings.shard) if settings.shard else name


def variant(branch: str, commit: str) -> str:
    """Another branch for the same problem, when the usual one holds someone else's work."""
    return f"{_VARIANT.sub('', branch)}--{commit[:7]}"


def state_ref(branch: str) -> str:
    name = _VARIANT.sub("", branch)
    key = _slug(name.removeprefix(PREFIX)) if name.startswith(PREFIX) else f"_branch-{_slug(name)}"
    return f"refs/fixwright/state/{key}"


def rivals(branch: str) -> list[str]:
    """The refs that cannot exist beside this branch: git keeps a name either as a file or as a folder."""
    parts = branch.split("/")
    return [f"refs/heads/{name}" for name in (*("/".join(parts[:n]) for n in range(1, len(parts))), f"{branch}/*")]


def refs_for(task: Task, settings: Settings, default_branch: str) -> list[str]:
    """Every ref that a run is likely to need, so that one fetch brings them all."""
    branch = branch_for(task, settings, task.base == default_branch)
    heads = [f"refs/heads/{name}" for name in (default_branch, task.base, branch)]
    return [*heads, *rivals(branch), state_ref(task.base), state_ref(branch), SPEND_REF]
