"""A small real repository, as a user's checkout and as a private tree."""

import os
import subprocess

import pytest

from fixwright.values.change import REGULAR, FileChange
from fixwright.workspace.checkout import Checkout
from fixwright.workspace.files import Files
from fixwright.workspace.store import Store
from fixwright.workspace.tree import Tree


def sides(content):
    """Text, bytes, (content, mode) or None, as bytes and a mode."""
    content, mode = content if isinstance(content, tuple) else (content, REGULAR)
    return content.encode() if isinstance(content, str) else content, mode


class Repository:
    def __init__(self, folder, files):
        """The files are committed byte for byte, whatever their attributes."""
        self.root = folder / "checkout"
        self.root.mkdir(parents=True)
        (folder / "scratch").mkdir()
        self.git("init", "-q")
        for path, content in files.items():
            Files(self.root).put(path, *sides(content))
        (self.root / ".git/info/attributes").write_text("* -text -working-tree-encoding -ident\n")
        self.git("add", "-f", ".")
        (self.root / ".git/info/attributes").unlink()
        self.git("-c", "user.name=Sample", "-c", "user.email=sample@example.com", "commit", "-qm", "Start")
        self.store = Store(folder / "scratch", self.root / ".git")

    def git(self, *arguments):
        env = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
        return subprocess.run(["git", *arguments], cwd=self.root, env=env, check=True, capture_output=True).stdout

    @property
    def checkout(self):
        return Checkout.find(self.root)

    def tree(self, objection=lambda change: None):
        return Tree(self.store, self.checkout.head, self.root, objection)

    def plan(self, edits):
        """The tree that a run in the terminal would start from, and the one with these edits."""
        start = self.checkout.snapshot(self.store, self.checkout.changed_paths())
        changes = [FileChange(path, None, sides(new)[0], new_mode=sides(new)[1]) for path, new in edits.items()]
        return start, self.store.tree_with(start, changes)

    def apply(self, edits):
        return self.checkout.apply(self.store, *self.plan(edits), merge=False)

    def objection(self, path, after="new\n"):
        return self.checkout.objection(FileChange(path, self.store.read(self.plan({})[0], path), sides(after)[0]))

    def on_disk(self):
        """Each file's bytes and git mode."""
        names = (path.relative_to(self.root).as_posix() for path in self.root.rglob("*"))
        found = {name: Files(self.root).get(name) for name in names if name.split("/")[0] != ".git"}
        return {name: content for name, content in found.items() if content}


@pytest.fixture
def repository(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    return lambda files: Repository(tmp_path, files)
