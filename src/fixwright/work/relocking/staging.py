"""A folder with only a project's manifests, its lock and the trusted settings, in which its tool may go online."""

import posixpath
import re
import shlex
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path, PurePath

from fixwright.ecosystems.lockers.base import CannotInstall, LeftToAPerson, LockRequest
from fixwright.sandbox import Sandbox, folders
from fixwright.sandbox.dependencies import Dependency
from fixwright.sandbox.updates import Update
from fixwright.values.process import Ran, Step

OUT = ".fixwright-packages"
LARGEST_LOCK = 50_000_000
# With no git, no repository is fetched, and so none has its scripts run to pack it.
_NO_GIT = """\
mkdir -p /tmp/no-git && printf '#!/bin/sh\\necho "Packages from git are not installed." >&2; exit 1\\n' >/tmp/no-git/git
chmod +x /tmp/no-git/git && PATH=/tmp/no-git:$PATH
"""


class ToolFailed(CannotInstall):
    def __init__(self, tool: str, ran: Ran) -> None:
        from fixwright.ecosystems.logs import excerpt

        super().__init__(f"{tool} could not get the packages (only wheels are taken, and no script is run).")
        self.ran = replace(ran, output=excerpt([ran.output.encode()], 2000))


class Staging:
    def __init__(
        self,
        request: LockRequest,
        files: Mapping[str, bytes],
        root: Path,
        sandbox: Sandbox,
        env: Mapping[str, str],
        seconds: Callable[[], float],
    ) -> None:
        """`files` are the settings and placeholders. `env` is what the setup's steps were given."""
        self._root, self._sandbox, self._env, self._seconds = root, sandbox, env, seconds
        self._project, self._locker = request.project, request.project.locker
        texts = dict(request.project.manifests)
        if request.project.lock:
            texts[request.project.lock_path] = request.project.lock
        for path, content in {**files, **{path: text.encode() for path, text in texts.items()}}.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(content)
        (root / OUT).mkdir(parents=True)
        with sandbox.visit(root) as visit:
            self._installed = list(visit.dependencies)
            self._must_pass(visit.run_offline(self._step(self._locker.survey(request)), seconds(), None))
        found = {file.name: folders.read(file).strip() for file in (root / OUT).iterdir()}
        self._request = replace(request, survey=found)

    def relock(self) -> dict[str, str]:
        """The lock, and each manifest that the tool had to complete."""
        self._online(self._locker.relock(self._request))
        project = self._project
        lock = self._locker.without_mirror(self._read(project.lock_path), self._request)
        known = project.lock + self._settings_text()
        if project.locked.packages and any(
            f'"{each}' in lock and each[:-1] not in known for each in self._request.registries
        ):
            raise CannotInstall(f"`{project.lock_path}` would name a registry that only this job uses.")
        manifests = {path: self._read(path) for path in project.manifests if self._locker.TOOL.completes_manifest}
        return {**manifests, project.lock_path: lock}

    def install(self) -> Update:
        """It starts from what setup installed, so that what setup's scripts built is kept."""
        homes = {posixpath.dirname(path) for path in self._project.manifests}
        names = [PurePath(home, name) for home in sorted(homes) for name in self._locker.TOOL.installs_into]
        script, earlier = self._locker.fetch(self._request), [item for item in self._installed if item.name in names]
        if names and not earlier and self._locker.TOOL.name.lower() not in self._request.setup:
            raise LeftToAPerson("Setup does not install this project, so CI may not either.")
        for item in earlier:
            if folders.is_folder(self._root, item.name.parent, create=True):
                folders.copy(item.source, self._root / item.name, bool)
        self._online(script)
        out = self._root / OUT
        there = [name for name in names if folders.is_folder(self._root, name.parent)]
        made = [
            Dependency(name, self._root / name, self._root, True) for name in there if folders.kind(self._root / name)
        ]
        place = self._locker.place(self._request)
        step = Step(f"OUT={shlex.quote(str(out))}\n{place}", directory=self._project.folder or ".") if place else None
        return Update(tuple(names), tuple(made), out, step)

    def _online(self, script: str) -> None:
        before = self._request.before
        outside = [each.spec for each in before.requirements if not each.from_registry]
        sources = [*outside, *before.locked.outside, *before.steering]
        uses_git = any(re.search(r"\bgit(?:hub)?\b|#", source) for source in sources)
        step = self._step(script if uses_git else _NO_GIT + script)
        self._must_pass(self._sandbox.run_apart(step, self._root, self._seconds()))

    def _step(self, script: str) -> Step:
        return Step(f'OUT="$GITHUB_WORKSPACE/{OUT}"\n{script}', directory=self._project.folder or ".", env=self._env)

    def _must_pass(self, ran: Ran) -> None:
        if ran.code != 0 or not folders.is_folder(self._root, PurePath(OUT)):
            raise ToolFailed(self._locker.TOOL.name, ran)

    def _read(self, path: str) -> str:
        if not folders.is_folder(self._root, PurePath(path).parent):
            return ""
        return folders.read(self._root / path, LARGEST_LOCK)

    def _settings_text(self) -> str:
        return "".join(self._read(self._project.path(name)) for name in self._locker.TOOL.settings)
