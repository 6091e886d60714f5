"""What each tool's module provides, and what it is given."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Protocol
from urllib.parse import urlsplit

MAIN = "main"  # the group that every installation has


class Requirement(NamedTuple):
    name: str  # as the registry is asked for it
    spec: str  # the rest of what the manifest says
    group: str = MAIN
    from_registry: bool = True  # and not from an address, a repository or a path


@dataclass(frozen=True)
class Declared:
    """What a manifest says."""

    requirements: frozenset[Requirement] = frozenset()
    steering: frozenset[str] = frozenset()  # what tells the tool where to look or what to run


@dataclass(frozen=True)
class Locked:
    """What a lock file says."""

    packages: frozenset[tuple[str, str]] = frozenset()  # names and versions
    hosts: frozenset[str] = frozenset()  # of the registries' downloads
    outside: frozenset[str] = frozenset()  # addresses, repositories and paths
    format: str = ""


@dataclass(frozen=True)
class Tooling:
    """The plain facts about a tool. Names are globs on the end of a path."""

    name: str
    manifests: tuple[str, ...]
    lock: str = ""
    settings: tuple[str, ...] = ()
    out_of_date: str = "(?!)"  # what it prints when a frozen install meets a lock that does not fit
    installs_into: tuple[str, ...] = ()  # beside a manifest
    vendored: tuple[str, ...] = ()  # if the repository tracks one of these, a lock alone is not enough
    placeholders: tuple[str, ...] = ()  # files that have to exist, and may be empty
    completes_manifest: bool = False  # a relock may add to the manifest too


@dataclass(frozen=True)
class LockedProject:
    """The manifests that share a lock, or an installation, as one commit has them. Paths are from the root."""

    locker: "Locker"
    folder: str
    manifests: Mapping[str, str] = field(default_factory=dict)
    lock: str = ""  # its text

    @property
    def lock_path(self) -> str:
        return self.path(self.locker.TOOL.lock)

    def path(self, name: str) -> str:
        return posixpath.join(self.folder, name)

    @cached_property
    def declared(self) -> dict[str, Declared]:
        """Raises ValueError if a manifest is broken."""
        return {path: _parsed(path, self.locker.declared, path, text) for path, text in self.manifests.items()}

    @cached_property
    def requirements(self) -> set[Requirement]:
        return {each for declared in self.declared.values() for each in declared.requirements}

    @cached_property
    def steering(self) -> set[str]:
        return {f"{path}: {each}" for path, declared in self.declared.items() for each in declared.steering}

    @cached_property
    def locked(self) -> Locked:
        """Raises ValueError if the lock is broken."""
        return _parsed(self.lock_path, self.locker.locked, self.lock) if self.lock else Locked()

    def is_readable(self) -> bool:
        try:
            return self.names is not None
        except ValueError:
            return False

    @property
    def names(self) -> set[str]:
        return {each.name for each in self.requirements} | {name for name, _ in self.locked.packages}


@dataclass(frozen=True)
class LockRequest:
    """One relock or installation."""

    project: LockedProject
    before: LockedProject  # as it was installed
    setup: str  # the scripts that installed it
    check: str  # and those that will use it
    survey: Mapping[str, str] = field(default_factory=dict)  # the small files that `Locker.survey` wrote, by name

    @property
    def registries(self) -> list[str]:
        """Those that the job is set to use, as the survey's file `registry` lists them."""
        return [f"{each.rstrip('/')}/" for each in self.survey.get("registry", "").split() if each.startswith("http")]


class Locker(Protocol):
    """Scripts are bash. They run in the project's folder, and may keep files in the folder `$OUT`."""

    @property
    def TOOL(self) -> Tooling: ...

    def declared(self, path: str, text: str) -> Declared: ...

    def locked(self, text: str) -> Locked: ...

    def survey(self, request: LockRequest) -> str:
        """Runs offline with what setup installed, and writes what the other scripts need to know into `$OUT`."""

    def relock(self, request: LockRequest) -> str:
        """Runs online, and changes no more of the lock than the manifests ask."""

    def without_mirror(self, lock: str, request: LockRequest) -> str:
        """The new lock, with the project's own registry in place of the job's."""

    def fetch(self, request: LockRequest) -> str:
        """Runs online, and fills `$OUT` or `Tooling.installs_into`. It fails if the lock does not fit."""

    def place(self, request: LockRequest) -> str:
        """Runs offline in each fresh sandbox, to put what is in `$OUT` where the check looks for it."""


class CannotInstall(Exception):
    """Why a change of dependencies is not followed, in a sentence or two."""


class LeftToAPerson(CannotInstall):
    """Nothing is wrong with the change, but it cannot be followed here. The report gives the command to run."""


def flattened(value: Any, key: str) -> Iterator[str]:
    """Nested settings as lines of `a.b = c`."""
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from flattened(inner, f"{key}.{name}")
    elif value is not None:
        yield f"{key} = {value}"


def hosts_of(addresses: Iterable[str]) -> frozenset[str]:
    """What has no host stands for itself."""
    return frozenset(urlsplit(address).netloc or address for address in addresses)


def numbers(version: str) -> tuple[int, ...]:
    """The first dotted number in a text."""
    found = re.search(r"\d{1,9}(?:\.\d{1,9})*", version)
    return tuple(map(int, found[0].split("."))) if found else ()


def _parsed(path: str, parse: Any, *arguments: str) -> Any:
    try:
        return parse(*arguments)
    except (ValueError, TypeError, AttributeError, LookupError, RecursionError) as error:
        raise ValueError(f"`{path}` cannot be read ({str(error)[:200]}).") from None
