"""The package, installed away from this checkout in the ways that people install it."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from fixwright import __version__
from rig.claude import KEY
from rig.remote import git
from rig.world import CHECK, FIX, FIXED

pytestmark = pytest.mark.packaging

ROOT = Path(__file__).parents[1]


def succeed(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(params=["wheel", "git"])
def installed(request, tmp_path):
    """The command, in an environment that holds only the dependencies that the package declares."""
    source, venv, uv = tmp_path / "source", tmp_path / "venv", (sys.executable, "-m", "uv", "--no-config")
    shutil.copytree(ROOT / "src", source / "src")
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, source)
    if request.param == "wheel":
        succeed(*uv, "build", source, "--out-dir", tmp_path / "dist")  # by way of the source archive
        (package,) = tmp_path.glob("dist/*.whl")
    else:
        for command in (("init",), ("add", "."), ("commit", "-m", "Release")):
            git(source, *command)
        package = f"git+{source.as_uri()}"
    succeed(*uv, "venv", "--python", sys.executable, venv)
    succeed(*uv, "pip", "install", "--python", venv, "--constraint", ROOT / "action/locks/base.txt", package)
    shutil.rmtree(source)
    return venv / "bin/fixwright"


def test_the_installed_command_runs_the_demo_and_a_fix(installed, world):
    env = {"PATH": "/usr/local/bin:/usr/bin:/bin", "HOME": str(world.home), "TMPDIR": str(world.temp)}
    assert succeed(installed, "--version", env=env) == f"fixwright {__version__}\n"
    assert "divmod(cents, people)" in succeed(installed, "demo", env=env, cwd=world.home)

    world.checkout()
    world.claude.script(FIX)
    env |= {"ANTHROPIC_API_KEY": KEY, "ANTHROPIC_BASE_URL": world.claude.server.url}
    printed = succeed(installed, "run", "Count every price", "--verify", CHECK, "--json", env=env, cwd=world.workspace)
    assert json.loads(printed)["verdict"] == "fixed"
    assert (world.workspace / "cart.py").read_bytes() == FIXED
