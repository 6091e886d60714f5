"""The sandbox of one run."""

from collections.abc import Callable, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from fixwright.ecosystems import tool_access
from fixwright.sandbox import Sandbox
from fixwright.sandbox.shell import Shell
from fixwright.values.change import SUBMODULE
from fixwright.values.process import Ran
from fixwright.values.settings import Settings
from fixwright.workspace.checkout import Checkout
from fixwright.workspace.store import Store

BeforeCommand = Callable[[str, Path], None]  # is given a command of the model's, and the tree that it will run in


def open_sandbox(
    settings: Settings,
    workspace: Path,
    commit: str,
    store: Store,
    checkout: Checkout | None,
    environ: Mapping[str, str],
    before_command: BeforeCommand = lambda command, tree: None,
) -> closing[Sandbox]:
    """It shows what earlier steps have installed in the checkout, and the submodules that they have filled."""
    scratch = store.new_path("sandbox")
    scratch.mkdir()
    extra_paths = list(settings.sandbox_paths)
    if checkout:
        submodules = (path for path, entry in store.entries(commit).items() if entry.mode == SUBMODULE)
        extra_paths += checkout.submodule_contents(submodules)
    sandbox = _WatchedSandbox(
        before_command,
        mode=settings.sandbox,
        environ=environ,
        tools=tool_access(),
        workspace=workspace,
        scratch=scratch,
        loose=checkout.untracked if checkout else list,
        read_only=store.objects,
        extra_paths=extra_paths,
    )
    return closing(sandbox)


class _WatchedSandbox(Sandbox):
    def __init__(self, before_command: BeforeCommand, **options: Any) -> None:
        super().__init__(**options)
        self._before_command = before_command

    def shell(self, tree: Path) -> Shell:
        return _WatchedShell(super().shell(tree), tree, self._before_command)


class _WatchedShell(Shell):
    def __init__(self, shell: Shell, tree: Path, before_command: BeforeCommand) -> None:
        self._shell, self._tree, self._before_command = shell, tree, before_command

    def run(self, command: str, seconds: float) -> Ran:
        self._before_command(command, self._tree)
        return self._shell.run(command, seconds)

    def restart(self) -> None:
        self._shell.restart()

    def close(self) -> None:
        self._shell.close()
