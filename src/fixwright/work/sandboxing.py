"""The sandbox of one run."""

from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

from fixwright.ecosystems import tool_access
from fixwright.sandbox import Sandbox
from fixwright.sandbox.shell import BeforeCommand
from fixwright.values.change import SUBMODULE
from fixwright.values.settings import Settings
from fixwright.workspace.checkout import Checkout
from fixwright.workspace.store import Store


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
    sandbox = Sandbox(
        mode=settings.sandbox,
        environ=environ,
        tools=tool_access(),
        workspace=workspace,
        scratch=scratch,
        loose=checkout.untracked if checkout else list,
        read_only=store.objects,
        extra_paths=extra_paths,
        before_command=before_command,
    )
    return closing(sandbox)
