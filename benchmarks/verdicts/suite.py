"""The repositories to replay, and running their checks without Fixwright."""

import io
import os
import re
import subprocess
import tarfile
import tempfile
import tomllib
from dataclasses import dataclass
from pathlib import Path

Tree = dict[str, bytes]
Edits = dict[str, bytes | None]  # None deletes the file
PATH = "/usr/local/bin:/usr/bin:/bin"
SECONDS = 30
_FAILURES = re.compile(r"(\d+) fail(?:ed|ing)|(?:failures=|errors=|[#ℹ] fail )(\d+)")
_ASSERTION = re.compile(r"AssertionError|ERR_ASSERTION|^E +assert |DID NOT RAISE|^ +expect\(received\)", re.MULTILINE)


@dataclass(frozen=True)
class Outcome:
    passed: bool
    output: str

    @property
    def failures(self) -> int:
        return sum(int(before or after) for before, after in _FAILURES.findall(self.output))

    @property
    def by_assertion(self) -> bool:
        return not self.passed and bool(_ASSERTION.search(self.output))


@dataclass(frozen=True)
class Repository:
    name: str
    git_dir: str
    runner: str
    verify: str
    installed: str  # a folder that holds what an earlier step would leave in the checkout: `.venv` or `node_modules`
    source: str  # a regular expression for the paths of source files
    tests: str  # and one for those of tests and their data
    commits: int

    def git(self, *arguments: str) -> bytes:
        return subprocess.run(["git", "-C", self.git_dir, *arguments], check=True, capture_output=True).stdout

    def tree(self, commit: str) -> Tree:
        with tarfile.open(fileobj=io.BytesIO(self.git("archive", commit))) as archive:
            files = {member.name: archive.extractfile(member) for member in archive if member.isfile()}
            return {path: file.read() for path, file in files.items() if file}

    def is_source(self, path: str) -> bool:
        return bool(re.match(self.source, path)) and not self.is_test(path)

    def is_test(self, path: str) -> bool:
        return bool(re.match(self.tests, path))

    def check(self, tree: Tree) -> Outcome:
        """A plain run in a fresh folder, which is what the ground truth rests on."""
        with tempfile.TemporaryDirectory() as home:
            folder = write(tree, Path(home, "tree"))
            for installed in Path(self.installed).iterdir():
                (folder / installed.name).symlink_to(installed)
            env = {"PATH": PATH, "HOME": home, "LANG": "C.UTF-8", "CI": "true", "NO_COLOR": "1"}
            command = ["timeout", str(SECONDS), "bash", "-ec", self.verify]
            done = subprocess.run(command, cwd=folder, env=env, stdin=subprocess.DEVNULL, capture_output=True)
        return Outcome(done.returncode == 0, os.fsdecode(done.stdout + done.stderr))


def read_suite(path: Path) -> list[Repository]:
    return [Repository(name, **fields) for name, fields in tomllib.loads(path.read_text()).items()]


def edited(tree: Tree, edits: Edits) -> Tree:
    return {path: content for path, content in {**tree, **edits}.items() if content is not None}


def write(tree: Tree, folder: Path) -> Path:
    for path, content in tree.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
    return folder
