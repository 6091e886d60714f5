"""A release's step, which takes its libraries from the release and not from a package index."""

import shutil
import subprocess

import pytest

from e2e.release import build_release
from e2e.step import prepare
from e2e.wheels import launcher_python, offline
from rig.claude import create
from rig.world import CHECK, FIX

pytestmark = pytest.mark.packaging
NO_PACKAGES = {"PIP_CONFIG_FILE": "/dev/null", "PIP_NO_INDEX": "1"}
# Every library that the program imports anywhere, and the data files that they read.
USE_EVERYTHING = """
import importlib, pathlib, pkgutil, sys
sys.path[:0] = [f"{sys.argv[1]}/action", f"{sys.argv[1]}/src"]
import bundle, fixwright
bundle.make_importable(pathlib.Path(sys.argv[2]))
for module in pkgutil.walk_packages(fixwright.__path__, "fixwright."):
    if not module.name.endswith("__main__"):
        importlib.import_module(module.name)
for language in "c go java javascript python rust typescript".split():
    importlib.import_module(f"tree_sitter_{language}")
import certifi, griffe, markdown_it, pygments.lexers, ssl, yaml
from fixwright.agent.budget import price
assert price("claude-opus-5-5", {"output_tokens": 1_000_000}) == 20
assert ssl.create_default_context(cafile=certifi.where()).get_ca_certs() and yaml.CSafeLoader
assert pygments.lexers.get_lexer_for_filename("a.rb").name == "Ruby"
"""


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return build_release(tmp_path_factory.mktemp("release"))


def test_a_release_installs_nothing_is_reproducible_and_runs_its_source_if_that_is_edited(world, release, tmp_path):
    action, assets = shutil.copytree(release[0], tmp_path / "copy"), release[1]
    ending = action / "src/fixwright/cli/action.py"
    ending.write_text(ending.read_text().replace("## Fixwright:", "## Fixwrong!:"))
    world.github.assets = assets
    world.claude.script([FIX, create("main.go", "package main\n")])
    step = prepare(world, world.comment(), action, NO_PACKAGES, verify=CHECK).run()
    assert step.outputs["verdict"] == "fixed", step.log
    assert "## Fixwrong!:" in (world.temp / "summary").read_text()
    (download,) = world.github.downloads
    assert "Authorization" not in download.headers

    (libraries,) = world.temp.glob("fixwright-libraries-*")
    subprocess.run([launcher_python(), "-I", "-S", "-c", USE_EVERYTHING, action, libraries], env={}, check=True)
    assert build_release(tmp_path / "again")[1] == assets


def test_a_bundle_that_is_altered_absent_or_for_another_lock_gives_way_to_the_lock(world, release, tmp_path):
    action, assets = shutil.copytree(release[0], tmp_path / "copy"), release[1]

    def run():
        world.next_runner()
        step = prepare(world, world.comment("> /claude fix"), action, offline()).run()
        assert step.outputs["outcome"] == "skipped", step.log
        assert list(world.temp.glob("fixwright-libraries-*/anthropic/__init__.py"))
        return step.log

    world.github.assets = {path: content[:-1] + b"x" for path, content in assets.items()}
    assert "WrongHashError" in run()
    world.github.assets = {}
    assert "HTTPError" in run()
    world.github.assets, world.github.downloads = assets, []
    with (action / "action/locks/base.txt").open("a") as lock:
        lock.write("# Edited in a fork.\n")
    assert "could not be had" not in run() and not world.github.downloads
