"""The options that were typed in a terminal, as inputs."""

import shlex
from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path

from fixwright.workspace.checkout import Checkout


def typed_options(arguments: Namespace, names: Iterable[str], checkout: Checkout) -> dict[str, str]:
    """A command that is typed in a subfolder is meant for that folder. The config file's are meant for the root."""
    given = {name: "\n".join(getattr(arguments, name) or []) for name in names}
    typed = {name: text for name, text in given.items() if text.strip()}
    here = Path.cwd() if any(Path.cwd().iterdir()) else checkout.root  # to git, an empty folder does not exist
    folder = here.resolve().relative_to(checkout.root.resolve())
    for name in ("setup", "verify"):
        if folder.parts and name in typed:
            typed[name] = f"cd {shlex.quote(f'./{folder.as_posix()}')}\n{typed[name]}"
    return typed
