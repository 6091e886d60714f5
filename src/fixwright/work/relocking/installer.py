"""Relocking or installing one project: vetted, counted, on the record, and done once for the same files."""

import logging
import posixpath
import threading
from collections.abc import Callable, Iterable
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import partial
from typing import TypeVar

from fixwright.ecosystems.lockers import projects
from fixwright.ecosystems.lockers.base import CannotInstall, LeftToAPerson, LockedProject, LockRequest
from fixwright.record import Record
from fixwright.sandbox import Sandbox
from fixwright.sandbox.updates import Update
from fixwright.values.checks import Checks
from fixwright.values.clock import Clock
from fixwright.values.errors import Cancelled
from fixwright.values.state import Command
from fixwright.work.relocking import vetting
from fixwright.work.relocking.staging import Staging, ToolFailed
from fixwright.workspace.store import Store

log = logging.getLogger(__name__)
T = TypeVar("T")


class Installer:
    def __init__(
        self, store: Store, installed: str, trusted: str, checks: Checks, sandbox: Sandbox, record: Record, clock: Clock
    ) -> None:
        """`installed` is the commit that setup ran on. The tools' settings come from `trusted`."""
        self.store, self.installed, self.trusted, self._checks = store, installed, trusted, checks
        self._sandbox, self._record, self._clock = sandbox, record, clock
        self._allowance = vetting.NetworkAllowance()
        self._relocked: dict[object, dict[str, str] | CannotInstall] = {}
        self._updates: dict[object, Update | CannotInstall] = {}
        self._our_locks: set[str] = set()
        self._lock = threading.Lock()  # a check's tree may be furnished while the shell's is

    def projects_of(self, commit: str, touched: Iterable[str]) -> list[LockedProject]:
        return projects.projects_of(touched, self.store.entries(commit), self._reader(commit))

    def at(self, commit: str, project: LockedProject) -> LockedProject:
        """The same project in another commit."""
        return projects.project_at(project.locker, project.folder, self.store.entries(commit), self._reader(commit))

    def relock(self, project: LockedProject, commit: str) -> dict[str, str]:
        """The new text of each file that the tool writes. Raises CannotInstall."""
        self._check_surroundings(project, commit)
        return self._once(self._relocked, "relock", project, partial(self._relock, project))

    def install(self, project: LockedProject, commit: str) -> Update:
        """Raises CannotInstall."""
        self._check_surroundings(project, commit)
        return self._once(self._updates, "install", project, Staging.install)

    def _relock(self, project: LockedProject, staging: Staging) -> dict[str, str]:
        files = staging.relock()
        if "\r\n" in project.lock:
            files[project.lock_path] = files[project.lock_path].replace("\n", "\r\n")
        relocked = replace(project, lock=files[project.lock_path])
        vetting.check_lock(relocked, [project], ours=True)
        if relocked.locked.format.partition(".")[0] != project.locked.format.partition(".")[0]:
            raise CannotInstall(f"This version of the tool would rewrite `{project.lock_path}` in another format.")
        self._our_locks.add(relocked.lock)
        return files

    def _once(
        self, done: dict[object, T | CannotInstall], action: str, project: LockedProject, work: Callable[[Staging], T]
    ) -> T:
        try:
            key = (project.lock_path, project.lock, *project.declared.items())
        except ValueError as error:
            raise CannotInstall(str(error)) from None
        with self._lock:
            if key not in done:
                try:
                    done[key] = self._recorded(action, project, work)
                except CannotInstall as error:
                    log.debug("No %s for `%s`: %s", action, project.folder or ".", error)
                    done[key] = error
        result = done[key]
        if isinstance(result, CannotInstall):
            raise result
        return result

    def _recorded(self, action: str, project: LockedProject, work: Callable[[Staging], T]) -> T:
        target = f"{project.locker.TOOL.name} in {project.folder or '.'}"
        try:
            result = work(self._stage(action, project))
        except Cancelled:
            self._record.add(Command(action, target, "cancelled", False))
            raise
        except ToolFailed as error:
            self._record.add(Command(action, target, "failed", False, error.ran.output))
            raise
        except LeftToAPerson:
            raise
        except (CannotInstall, ValueError, OSError) as error:
            self._record.add(Command(action, target, f"refused: {error}", False))
            raise CannotInstall(str(error)) from None
        self._record.add(Command(action, target, "done, with no package's code run"))
        return result

    def _stage(self, action: str, project: LockedProject) -> Staging:
        if not self._sandbox.confines():
            raise LeftToAPerson("Packages are only fetched in a working sandbox.")
        known = self._known(project)
        vetting.check_manifests(project, known)
        vetting.check_lock(project, known, ours=project.lock in self._our_locks)
        new = {each.name for each in project.requirements}.difference(*(other.names for other in known))
        for name in self._allowance.spend(action, new):
            self._record.add(Command("look-up", name, f"in the project's registry, by {project.locker.TOOL.name}"))
        setup, check = ("\n".join(step.script for step in steps) for steps in (self._checks.setup, self._checks.steps))
        env = {name: value for step in self._checks.setup for name, value in step.env.items()}
        request, root = LockRequest(project, known[0], setup, check), self.store.new_path("packages")
        return Staging(request, self._files(project), root, self._sandbox, env, lambda: self._clock.left_for_work / 3)

    def _known(self, project: LockedProject) -> list[LockedProject]:
        """As it was installed, and as the trusted commit has it. What cannot be read vouches for nothing."""
        known = [self.at(commit, project) for commit in dict.fromkeys((self.installed, self.trusted))]
        return [each for each in known if each.is_readable()] or [LockedProject(project.locker, project.folder)]

    def _files(self, project: LockedProject) -> dict[str, bytes]:
        names = list(self._settings(project, self.trusted))
        files = {name: data or b"" for name, data in zip(names, self._reader(self.trusted)(names), strict=True)}
        empty = [path for path in self.store.entries(self.installed) if path.startswith(project.folder)]
        return {path: b"" for path in empty if projects.is_named(path, project.locker.TOOL.placeholders)} | files

    def _settings(self, project: LockedProject, commit: str) -> dict[str, str]:
        """The id of each settings file in, above or below the project's folder."""
        globs, found = project.locker.TOOL.settings, {}
        for path, entry in self.store.entries(commit).items():
            top = posixpath.dirname(path).removesuffix(".cargo").rstrip("/")
            if (path.startswith(project.folder) or project.folder.startswith(top)) and projects.is_named(path, globs):
                found[path] = entry.id
        return found

    def _check_surroundings(self, project: LockedProject, commit: str) -> None:
        settings = self._settings(project, commit)
        known = [self._settings(project, other) for other in (self.installed, self.trusted)]
        if settings not in known:
            path = min(settings.items() ^ known[0].items())[0]
            raise CannotInstall(f"The change also alters `{path}`, which decides where packages come from.")
        vendored = [project.path(glob) for glob in project.locker.TOOL.vendored]
        if vendored and any(fnmatchcase(path, glob) for path in self.store.entries(commit) for glob in vendored):
            raise LeftToAPerson("The repository holds copies of its packages, which are not updated here.")

    def _reader(self, commit: str) -> projects.ReadFiles:
        return lambda paths: self.store.blobs([self.store.entries(commit)[path].id for path in paths])
