"""A release of the action, built for this machine as the release workflow builds it."""

import platform
import subprocess
import sys
from pathlib import Path

from e2e.act import copy_action
from e2e.wheels import ROOT, launcher_python

ASSETS = "fixwright/fixwright/releases/download/v1.0.0"


def build_release(folder: Path) -> tuple[Path, dict[str, bytes]]:
    """The release's commit, and its files by their path on GitHub. This needs a package index."""
    action, out = copy_action(folder / "action"), folder / "assets"
    options = ["--assets", ASSETS, "--out", out, "--action", action, "--processors", platform.machine()]
    uv = Path(sys.executable).with_name("uv")
    subprocess.run([launcher_python(), "-B", ROOT / "scripts/build_release.py", *options, "--uv", uv], check=True)
    return action, {f"/{ASSETS}/{file.name}": file.read_bytes() for file in out.iterdir()}
