"""Which repository on GitHub a checkout belongs to."""

import os
import shutil

import pytest

from fixwright.cli.terminal import on_github
from fixwright.values.errors import Failure
from fixwright.workspace.checkout import Checkout
from rig.remote import git

SSH = shutil.which("ssh")
pytestmark = pytest.mark.skipif(not SSH, reason="ssh is not installed")


def repository_of(folder, origin):
    """The real ssh reads the test's own settings, and contacts nothing."""
    (folder / "config").write_text("Host work\n HostName github.com\nHost lab\n HostName git.example.com\n")
    (folder / "ssh").write_text(f'#!/bin/sh\nexec {SSH} -F {folder}/config "$@"\n')
    (folder / "ssh").chmod(0o700)
    git(folder, "init", "-q")
    git(folder, "remote", "add", "origin", origin)
    git(folder, "config", "url.git@work:.insteadOf", "gh:")
    git(folder, "config", "url.https://mirror.example.com/.insteadOf", "https://github.com/")
    environ = {"PATH": f"{folder}{os.pathsep}/usr/bin", "GITHUB_TOKEN": "dummy"}
    return on_github(Checkout.find(folder), environ)[0].repository


@pytest.mark.parametrize(
    "origin",
    [
        "https://github.com/acme/shop",
        "git@github.com:acme/shop.git",
        "git@work:acme/shop.git",
        "work:/acme/shop.git",
        "ssh://git@work:2222/acme/shop.git",
        "ssh://git@ssh.github.com:443/acme/shop.git",
        "gh:acme/shop",
    ],
)
def test_every_way_to_name_github_is_known(tmp_path, origin):
    assert repository_of(tmp_path, origin) == "acme/shop"


@pytest.mark.parametrize("origin", ["git@lab:acme/shop.git", "https://work/acme/shop", "/srv/shop.git", "ssh://[x/y"])
def test_another_host_is_not_taken_for_it(tmp_path, origin):
    with pytest.raises(Failure, match="is not on github"):
        repository_of(tmp_path, origin)
