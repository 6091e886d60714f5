"""Setup, checks and the shell, each in its own view of a tree."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path, PurePath

from fixwright.sandbox import environment, folders, tables
from fixwright.sandbox.dependencies import Dependencies, Dependency, missing_from
from fixwright.sandbox.host import Host, expand, real
from fixwright.sandbox.installation import Installation, added_to, entries_of
from fixwright.sandbox.layer import Layer, fresh
from fixwright.sandbox.process import Listener, Output, Processes, refusal
from fixwright.sandbox.provision import Provision
from fixwright.sandbox.relocate import EDITABLE_FOLDERS
from fixwright.sandbox.shell import BeforeCommand, Shell
from fixwright.sandbox.slots import Slots
from fixwright.sandbox.snapshot import Snapshot
from fixwright.sandbox.updates import Update, updated
from fixwright.sandbox.views import Confined, Direct, View
from fixwright.values.clock import background
from fixwright.values.process import Ran, Step
from fixwright.values.tool_access import ToolAccess

_UPDATE_SECONDS = 300
_STEP_FILES = ("GITHUB_ENV", "GITHUB_PATH", "GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")


@dataclass(frozen=True)
class Visit:
    """One fresh sandbox over a tree. Each step sees the files that the ones before it wrote.

    It shows what the first job's setup left, until it runs a step of another job.
    """

    view: View
    run: Callable[[Step, float, Listener | None], Ran]  # with the network that checks have
    run_offline: Callable[[Step, float, Listener | None], Ran]
    dependencies: list[Dependency]  # what setup and earlier steps left in the repository's folder
    origins: Sequence[Path]  # where the repository was when those were installed
    setup: Sequence[Step]


class Sandbox:
    """Each `tree` is a private folder that commands see at `workspace`, and is used by one of them at a time.

    `mode` is "offline", "online" (checks get the network) or "off". `loose` lists the top-most untracked entries of
    the real checkout. Where the sandbox does not work, nothing runs: the result is status 126 and the reason.
    """

    def __init__(
        self,
        *,
        mode: str,
        environ: Mapping[str, str],
        workspace: Path,
        scratch: Path,
        tools: ToolAccess,
        loose: Callable[[], Sequence[str]],
        read_only: Sequence[Path] = (),
        extra_paths: Sequence[str] = (),
        before_command: BeforeCommand = lambda command, tree: None,
    ) -> None:
        self._mode, self._environ, self._read_only = mode, dict(environ), read_only
        self._workspace, self._scratch = workspace, real(scratch)
        self._tools, self._processes, self._before_command = tools, Processes(), before_command
        self._provision = None if mode == "off" else Provision(environ, workspace, self._scratch, self._processes)
        extra = [expand(path, environ) or Path(os.path.normpath(workspace / path)) for path in extra_paths]
        self._extra = [path for path in extra if not path.is_relative_to(workspace)]
        asked_for = [path.relative_to(workspace) for path in extra if path.is_relative_to(workspace)]
        self._fresh_dependencies = partial(Dependencies, workspace, self._scratch, loose, asked_for, tools.installed)
        self._first = Installation(self._fresh_dependencies())  # it serves every step whose job has no other
        self._others: dict[str, Installation] = {}
        self._shown: dict[View, Installation] = {}
        self._lock = threading.RLock()
        self._views: dict[Path, View] = {}
        self._updates: dict[Path, Sequence[Update]] = {}
        self._setup_trees: list[Path] = []
        self._loose = loose
        self._installed_from: Snapshot | None = None
        self._setting_up = False
        self.slots = Slots()

    @property
    def keeps_apart(self) -> bool:
        """Whether two commands can run at once. With the network, they would share ports and databases."""
        return self._mode == "offline" and sys.platform == "linux"

    def expected(self) -> bool:
        """Whether the sandbox is likely to work, without waiting for a download."""
        return not self._provision or self._provision.expected()

    def problem(self) -> str | None:
        """None if the sandbox works, else the cause and the remedy."""
        result = self._provision and self._provision.result()
        return result if isinstance(result, str) else None

    def confines(self) -> bool:
        return self._provision is not None and not self.problem()

    def setup(self, steps: Sequence[Step], tree: Path, seconds: float, listener: Listener | None = None) -> Ran:
        """Run each job's steps online, until one fails. What they write outside `tree` becomes that job's layer.

        The first job has `tree` itself, and each other one a copy of it.
        """
        started, output = time.monotonic(), Output()
        first, *others = dict.fromkeys([step.job for step in steps] or [""])
        own = {job: [step for step in steps if step.job == job] for job in (first, *others)}
        try:
            self._installed_from = Snapshot(tree)
            self._setting_up = True
            with self._installing_aside([own[job] for job in others], tree, started + seconds) as aside:
                results = self._install(self._first, own[first], tree, started + seconds, listener)
            self._setting_up = False
        except OSError as error:
            for installation in (self._first, *self._others.values()):
                installation.has_failed = True
            return refusal(error)
        if listener:
            listener("".join(ran.output for ran in aside).encode())
        results += aside
        for ran in results:
            output.add(ran.output.encode())
        code = next((ran.code for ran in results if ran.code != 0), 0)
        return Ran(code, results[0].output if len(results) == 1 else output.text(), time.monotonic() - started)

    def setup_failed_for(self, step: Step) -> bool:
        return self._others.get(step.job, self._first).has_failed

    def keep(self, tree: Path, names: Sequence[str]) -> None:
        """Move these untracked entries of setup's tree into the layer."""
        self._first.dependencies.keep(tree, names, self._views[tree].copied if tree in self._views else ())

    def run(self, step: Step, tree: Path, seconds: float) -> Ran:
        """Run a check in a fresh sandbox. Only its writes to `tree` itself last."""
        try:
            with self.visit(tree) as visit:
                return visit.run(step, seconds, None)
        except OSError as error:
            return refusal(error)

    def run_apart(self, step: Step, tree: Path, seconds: float) -> Ran:
        """Run online, with the tools that setup installed and none of what it left in the tree."""
        try:
            view = self._open(tree, self._first, bare=True)
            ran = self._step(view, step, seconds, None, online=True)
        except OSError as error:
            return refusal(error)
        self._discard(view)
        return ran

    def update(self, tree: Path, updates: Sequence[Update]) -> None:
        """The sandboxes that are opened over `tree` from here on show these on top of what setup installed."""
        self._updates[tree] = updates

    @contextmanager
    def visit(self, tree: Path) -> Iterator[Visit]:
        """A fresh sandbox for several steps. Raises OSError if it cannot start."""
        view, dependencies = self._open(tree, self._first), self._first.dependencies.current()

        def run(step: Step, seconds: float, listener: Listener | None, online: bool) -> Ran:
            wanted = self._others.get(step.job, self._first)
            if step.job and wanted is not self._shown[view]:
                view.clear()
                self._show(view, wanted)
                dependencies[:] = wanted.dependencies.current()
            return self._step(view, step, seconds, listener, online=online)

        yield Visit(
            view,
            run=partial(run, online=self._mode != "offline"),
            run_offline=partial(run, online=False),
            dependencies=dependencies,
            origins=[self._workspace, *self._setup_trees],
            setup=self._first.steps,
        )
        view.release(copies=True)
        self._discard(view)

    def changed_since_install(self, tree: Path) -> list[str]:
        """The files that setup saw, or without one the job's earlier steps, which `tree` has changed or lacks."""
        if not self._installed_from:
            self._installed_from = Snapshot(self._workspace, leave_out=self._loose())
        return self._installed_from.changed_in(tree)

    def shell(self, tree: Path) -> Shell:
        return Shell(
            lambda: self._open(tree, self._first),
            self._shell_environment,
            self._processes,
            self.slots,
            lambda command: self._before_command(command, tree),
        )

    def stop(self, tree: Path) -> None:
        """From another thread, end the step that is running over `tree`. No other will start there."""
        self._processes.stop(tree)

    def added(self, tree: Path) -> list[str]:
        """The entries that the sandbox itself put in `tree` for its latest user: dependencies and mount points."""
        view = self._views.get(tree)
        return sorted(name.as_posix() for name in (*view.copied, *view.mounted)) if view else []

    def close(self) -> None:
        """End every process, and leave the scratch folder deletable."""
        started = time.monotonic()
        self._processes.close(started + 0.3)
        settled = () if self._setting_up else ("layer-", "kept-")  # large, and unlocked when setup ended
        for folder in sorted(self._scratch.glob("*"), reverse=True):
            if not folder.name.startswith(settled):
                folders.unlock(folder, lambda: time.monotonic() > started + 0.5)

    def _install(
        self, installation: Installation, steps: list[Step], tree: Path, deadline: float, listener: Listener | None
    ) -> list[Ran]:
        installation.steps = steps
        if self._provision:
            self._layer(installation).let_setup_extend([step.tools for step in steps if step.tools])
        view, results = self._open(tree, installation, setup=True), []
        self._setup_trees.append(tree)
        for step in steps:
            results.append(self._step(view, step, deadline - time.monotonic(), listener, online=True))
            installation.take_exports(view.files)
            if results[-1].code != 0:
                break
        installation.has_failed = any(ran.code != 0 for ran in results)
        if self._provision:
            self._layer(installation).seal()
        else:
            self._find_editable(view)
        self._discard(view)
        return results

    @contextmanager
    def _installing_aside(self, jobs: list[list[Step]], tree: Path, deadline: float) -> Iterator[list[Ran]]:
        """Each job in a copy of the tree as it is now. The list is filled by the time that the block has ended."""
        installing, results = [], list[Ran]()
        for steps in jobs:
            copy = fresh(self._scratch) / "tree"
            folders.copy(tree, copy, self._closed)
            installing.append(background(partial(self._install_aside, steps, copy, deadline)))
            if not self.keeps_apart:
                installing[-1].result()
        yield results
        for each in installing:
            results += each.result()

    def _install_aside(self, steps: list[Step], copy: Path, deadline: float) -> list[Ran]:
        installation = self._others.setdefault(steps[0].job, Installation(self._fresh_dependencies()))
        before = entries_of(copy)
        results = self._install(installation, steps, copy, deadline, None)
        folders.unlock(copy)
        installation.dependencies.keep(copy, added_to(copy, before), self._views[copy].copied)
        self._processes.in_background(lambda: folders.remove(copy, self._closed))
        return results

    @cached_property
    def _host(self) -> Host:
        virtualenvs = [item.source for item in self._first.dependencies.installed if item.is_virtualenv]
        return Host(self._environ, self._workspace, self._scratch, virtualenvs, self._tools)

    def _layer(self, installation: Installation) -> Layer:
        assert self._provision
        bubblewrap = self._provision.result()
        if isinstance(bubblewrap, str):
            raise OSError(bubblewrap)
        with self._lock:
            if not installation.layer:
                places = self._workspace, self._scratch, self._extra
                installation.layer = Layer(bubblewrap, self._host, self._environ, *places, self._closed)
        return installation.layer

    def _closed(self) -> bool:
        return self._processes.closed

    def _open(self, tree: Path, installation: Installation, *, setup: bool = False, bare: bool = False) -> View:
        if self._closed():
            raise InterruptedError("the sandbox is closed")
        common = tree, self._workspace, self._scratch, self._closed
        view: View
        if self._provision:
            view = Confined(*common, self._read_only, setup=setup)
        else:
            view = Direct(*common, self._environ.get("HOME"), self._setup_trees)
        self._views[tree] = view
        self._show(view, installation, bare=bare)
        return view

    def _show(self, view: View, installation: Installation, *, bare: bool = False) -> None:
        updates = self._updates.get(view.tree, ())
        with self._lock:
            self._shown[view] = installation
            if isinstance(view, Confined):
                view.mount(self._layer(installation), [update.files for update in updates])
            shown = [] if bare else updated(installation.dependencies.current(), updates)
            missing = list(missing_from(view.tree, shown))
        view.furnish(missing)
        for step in filter(None, (update.step for update in updates)):
            ran = self._step(view, step, _UPDATE_SECONDS, None, online=False)
            if ran.code != 0:
                raise OSError(f"the changed dependencies could not be put in place: {ran.output[-1000:]}")
        if not self._provision and installation.editable is None:
            self._find_editable(view)

    def _discard(self, view: View) -> None:
        self._processes.in_background(lambda: folders.remove(view.folder, self._closed))

    def _step(self, view: View, step: Step, seconds: float, listener: Listener | None, *, online: bool) -> Ran:
        folders.unlock(view.files)
        for name in _STEP_FILES:
            folders.remove(view.files / name)
            (view.files / name).touch(exist_ok=False)
        env = {
            **self._environment(self._shown[view], online),
            **step.env,
            **{name: view.inside(view.files / name) for name in _STEP_FILES},
        }
        script = view.script("step", step.script)
        argv = [word.replace("{0}", script) for word in step.shell]
        return self._processes.run(view.launch(argv, env, step.directory, online), seconds, listener, view.tree)

    def _environment(self, installation: Installation, online: bool) -> dict[str, str]:
        env = environment.allowed(self._environ, self._tools, online=online)
        if not online and any(item.is_virtualenv for item in installation.dependencies.current()):
            env |= tables.OFFLINE_WITH_VIRTUALENV
        env |= {"GITHUB_WORKSPACE": str(self._workspace), **installation.exported}
        exported, path = installation.exported_path, environment.search_path(self._environ | installation.exported)
        path = self._layer(installation).with_user_programs(exported, path) if self._provision else [*exported, *path]
        env["PATH"] = os.pathsep.join(path)
        if installation.editable:
            env["PYTHONPATH"] = os.pathsep.join(filter(None, [env.get("PYTHONPATH"), *installation.editable]))
        return env

    def _shell_environment(self) -> dict[str, str]:
        """With the project's own programs first on PATH, as a developer has them."""
        env = self._environment(self._first, online=self._mode == "off")
        programs = [str(self._workspace / folder) for folder in self._first.dependencies.program_folders()]
        return env | {"PATH": os.pathsep.join([*programs, env["PATH"]])}

    def _find_editable(self, view: View) -> None:
        """With no sandbox, note which of the repository's folders the job's own Python imports from."""
        installation = self._shown[view]
        launch = view.launch(
            ["python3", "-I", "-c", EDITABLE_FOLDERS], self._environment(installation, True), ".", True
        )
        roots = [self._workspace, *self._setup_trees]
        found = map(PurePath, self._processes.run(launch, 20).output.splitlines())
        installation.editable = [str(path) for path in found if any(map(path.is_relative_to, roots))]
