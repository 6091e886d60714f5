"""Keeps a run's locks in line with its manifests, and gives each tree the dependencies that it declares."""

import logging
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeVar

from fixwright.ecosystems.lockers import LOCKERS, projects
from fixwright.ecosystems.lockers.base import CannotInstall, LeftToAPerson, LockedProject
from fixwright.ecosystems.lockers.pins import pinned_back
from fixwright.record import Record
from fixwright.sandbox import Sandbox
from fixwright.sandbox.updates import Update
from fixwright.values.change import REGULAR, FileChange
from fixwright.values.errors import Refusal
from fixwright.values.process import Ran
from fixwright.values.proof import PackageFindings
from fixwright.values.state import Command
from fixwright.work.relocking.installer import Installer
from fixwright.work.relocking.staging import ToolFailed
from fixwright.workspace.tree import Tree, Wanted

log = logging.getLogger(__name__)
T = TypeVar("T")
REOPENED = "the changed dependencies are installed, and the shell was started afresh"


class TreePackages(NamedTuple):
    updates: list[Update]
    failures: dict[str, CannotInstall]  # by lock

    @property
    def problems(self) -> list[CannotInstall]:
        return [each for each in self.failures.values() if not isinstance(each, LeftToAPerson)]

    @property
    def complaint(self) -> str:
        """With what the tools said."""
        return "\n".join(
            f"{each}\n{each.ran.output}" if isinstance(each, ToolFailed) else str(each) for each in self.problems
        )


class Relocker:
    def __init__(
        self, installer: Installer, sandbox: Sandbox, record: Record, conflicted: Mapping[str, str], their_origin: str
    ) -> None:
        """`conflicted` gives, for each lock that a merge has left in conflict, the commit whose lock to start from."""
        self._installer, self._store, self._sandbox, self._record = installer, installer.store, sandbox, record
        self._conflicted = conflicted
        self.their_origin = their_origin  # the base of the pull request that is being mended, if there is one
        self._out_of_date: set[str] = set()  # locks, whatever the model does to their manifests
        self._refused_here: dict[str, str] = {}  # those that we saw refused ourselves, with what was said
        self._unlocked: dict[str, CannotInstall] = {}  # why a lock does not fit the model's manifests
        self._writing = False
        self._synced = self._told = self._setup_output = ""
        self._in_shell: list[Update] = []

    def objection(self, change: FileChange) -> str | None:
        """For the model's tree, in which only the program writes a lock."""
        if self._writing or not projects.is_lock(change.path):
            return None
        return f"{change.path} is a lock file. Edit the manifest: the program relocks before your next command."

    def write(self, tree: Tree, wanted: Wanted) -> bytes:
        """As `Tree.apply`, for changes that are the program's own."""
        self._writing = True
        try:
            return tree.apply(wanted)
        finally:
            self._writing = False

    def instead_of(self, failed_setup: Ran) -> str:
        """The commit to set up on, if an out-of-date lock has stopped setup. The difference is installed on top."""
        installer, self._setup_output = self._installer, failed_setup.output
        is_out_of_date = any(re.search(locker.TOOL.out_of_date, failed_setup.output) for locker in LOCKERS)
        if not (is_out_of_date and self._sandbox.confines() and self._changed(installer.trusted, installer.installed)):
            return ""
        log.debug("Setup has refused the branch's lock, so it runs again on the default branch")
        installer.installed = installer.trusted
        return installer.trusted

    def mend(self, tree: Tree, ci_log: str) -> bool:
        """Relock what a frozen install has called out of date. Returns whether that changed anything."""
        seen_here = f"{self._setup_output}\n{self._installation(tree.start).complaint}"
        for locker in LOCKERS:
            if re.search(locker.TOOL.out_of_date, f"{seen_here}\n{ci_log}"):
                locks = self._suspected(tree.start, locker.TOOL.lock)
                log.debug("%s has called a lock out of date, so it relocks %s", locker.TOOL.name, locks)
                self._out_of_date.update(locks)
                if re.search(locker.TOOL.out_of_date, seen_here):
                    self._refused_here.update(dict.fromkeys(locks, seen_here))
        before, self._synced = tree.snapshot(), ""
        self.sync(tree)
        return tree.snapshot() != before

    def sync(self, tree: Tree) -> None:
        """Make each lock fit its manifests. It is always made from the starting lock, so a detour leaves no trace."""
        snapshot = tree.snapshot()
        if snapshot == self._synced:
            return
        touched = [*self._store.differences(tree.start, snapshot), *self._out_of_date, *self._conflicted]
        self._unlocked = {}
        for project in self._installer.projects_of(snapshot, touched):
            try:
                self._write_lock(tree, project, self._fitting(project, tree.start, snapshot))
            except (CannotInstall, ValueError, Refusal) as error:
                self._unlocked[project.lock_path] = error if isinstance(error, CannotInstall) else CannotInstall(error)
        self._synced = tree.snapshot()

    def is_needed(self, start: str, snapshot: str) -> bool:
        """Whether a manifest has changed, or a lock is still to be made anew."""
        touched = [*self._store.differences(start, snapshot), *self._conflicted]
        return bool(self._installer.projects_of(snapshot, touched))

    def furnish(self, root: Path, commit: str) -> None:
        """Have every sandbox over this tree show the commit's own dependencies."""
        self._sandbox.update(root, self._installation(commit).updates)

    def before_command(self, tree: Tree, reopen: Callable[[], None]) -> list[str]:
        """Returns notes for the model."""
        self.sync(tree)
        installed, notes = self._installation(self._synced), []
        updates, complaint = installed.updates, installed.complaint
        if updates != self._in_shell:
            reopen()
            self._sandbox.update(tree.root, updates)
            self._in_shell, notes = updates, [REOPENED]
        if complaint and complaint != self._told:
            notes.append(f"the changed dependencies are not installed: {complaint}")
        self._told = complaint
        return notes

    def complaint(self, tree: Tree) -> str:
        """Why the dependencies that the model has asked for are not installed, with what the tool said."""
        has_asked = self._changed(tree.start, self._synced or tree.start)
        return self._installation(self._synced).complaint if has_asked else ""

    def findings(self, origin: str, commit: str, install: bool) -> PackageFindings:
        changed, at = self._changed(origin, commit), self._installer.at
        new = [name for project in changed for name in _quietly(projects.new_packages, at(origin, project), project)]
        sides = [(at(self.their_origin, each), at(origin, each), each) for each in changed if self.their_origin]
        pins = [pin for three in sides for pin in _quietly(pinned_back, *three)]
        found = PackageFindings(new=tuple(dict.fromkeys(new)), pinned_back=tuple(pins))
        if not install:
            return found
        installed = self._installation(commit)
        followed = [project for project in changed if project.lock_path not in installed.failures]
        return replace(
            found,
            followed=frozenset(path for project in followed for path in project.manifests),
            problems=tuple(dict.fromkeys(map(str, installed.problems))),
            mended=tuple(
                item for item in self._refused_here.items() if item[0] in [each.lock_path for each in followed]
            ),
        )

    def _suspected(self, commit: str, lock: str) -> list[str]:
        """A log does not say which lock it means. Of several, those that differ from the trusted commit's are taken."""
        locks = [path for path in self._store.entries(commit) if path.endswith(lock) and projects.is_lock(path)]
        changed = {project.lock_path for project in self._changed(self._installer.trusted, commit)}
        return [path for path in locks if path in changed] or sorted(locks, key=len)[:1]

    def _fitting(self, project: LockedProject, start: str, snapshot: str) -> dict[str, str]:
        """The files that the tool writes, as they should be."""
        if not project.lock:
            return {}
        path = project.lock_path
        at_start = self._installer.at(self._conflicted.get(path, start), project)
        project = replace(project, lock=at_start.lock)
        is_due = path in self._out_of_date or path in self._conflicted
        if not is_due and not _declares_otherwise(project, at_start):
            return {path: at_start.lock}
        files = self._installer.relock(project, snapshot)
        if not is_due and not _is_member(project, at_start, files[path]):
            raise CannotInstall(f"The changed manifest is not one that `{path}` covers.")
        return files

    def _write_lock(self, tree: Tree, project: LockedProject, files: dict[str, str]) -> None:
        current = {**project.manifests, project.lock_path: project.lock}
        wanted: Wanted = {path: (text.encode(), REGULAR) for path, text in files.items() if text != current[path]}
        if wanted:
            diff = self.write(tree, wanted)
            self._record.add(Command("keep", ", ".join(wanted), f"as {project.locker.TOOL.name} locked it"), diff)

    def _changed(self, old: str, new: str) -> list[LockedProject]:
        """The projects of `new` whose requirements or lock are not those of `old`."""
        touched = [] if old == new else self._store.differences(old, new)
        pairs = [(project, self._installer.at(old, project)) for project in self._installer.projects_of(new, touched)]
        return [now for now, was in pairs if now.manifests and (now.lock != was.lock or _declares_otherwise(now, was))]

    def _installation(self, commit: str) -> TreePackages:
        """What a commit needs on top of what setup installed."""
        failures: dict[str, CannotInstall] = {}
        if self._unlocked and self._store.tree_of(commit) == self._synced:
            failures.update(self._unlocked)
        updates = []
        for project in self._changed(self._installer.installed, commit):
            try:
                if project.lock_path not in failures:
                    updates.append(self._installer.install(project, commit))
            except CannotInstall as error:
                failures[project.lock_path] = error
        return TreePackages(updates, failures)


def _declares_otherwise(project: LockedProject, other: LockedProject) -> bool:
    """A manifest that is broken is left for the check to judge. One that has been mended may ask for anything."""
    try:
        now = _by_manifest(project)
    except ValueError:
        return False
    try:
        return now != _by_manifest(other)
    except ValueError:
        return bool(now)


def _is_member(project: LockedProject, at_start: LockedProject, lock: str) -> bool:
    """A folder of examples, say, may lie below a lock and be no part of its workspace."""
    changed = [path for path in project.manifests if project.declared[path] != at_start.declared.get(path)]
    below = [path for path in changed if "/" in path.removeprefix(project.path(""))]
    return not below or lock != at_start.lock


def _by_manifest(project: LockedProject) -> set[object]:
    return {(path, each) for path, declared in project.declared.items() for each in declared.requirements}


def _quietly(compare: Callable[..., list[T]], *sides: LockedProject) -> list[T]:
    """Nothing, where a side cannot be read."""
    try:
        return compare(*sides)
    except ValueError:
        return []
