"""One case, end to end: a `/claude fix` comment, the scripted model, the real sandbox, a pull request."""

import contextlib
import io
import json
import os
import shlex
import shutil
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from tests.rig.claude import Turn, bash, create
from tests.rig.world import World

from .cases import Case
from .history import Commit
from .suite import Tree, edited, write


@dataclass(frozen=True)
class Replayed:
    verdict: str
    checks: int  # how often the check ran, whole or in part
    judging_seconds: float  # from the model's last answer to the end of the job
    report: str


def replay(commit: Commit, case: Case) -> Replayed:
    with tempfile.TemporaryDirectory() as folder, contextlib.closing(World(Path(folder), forked=True)) as world:
        _publish(world, edited(commit.parent, case.start))
        world.checkout()
        installed = commit.repository.installed
        shutil.copytree(installed, world.workspace, symlinks=True, copy_function=os.link, dirs_exist_ok=True)
        world.issue.update(title="A bug", body="Please mend it.")  # a value that an issue names is no special case
        done: list[float] = []
        edits = [_edit(path, content) for path, content in case.edits.items()]
        world.claude.script(
            edits, Turn([{"type": "text", "text": "Done."}], before=lambda: done.append(time.monotonic()))
        )
        with contextlib.redirect_stdout(io.StringIO()):
            job = world.run(world.comment(), verify=commit.repository.verify)
        if not done:
            return Replayed(job["outcome"], 0, 0, job.log)
        record = [json.loads(line) for line in Path(job["record"]).read_text().splitlines()]
        checks = sum(entry.get("name") == "check" for entry in record)
        report = world.pulls[0]["body"] if world.pulls else job.log
        return Replayed(job["verdict"] or job["outcome"], checks, job.started + job.seconds - done[0], report)


def _publish(world: World, tree: Tree) -> None:
    folder = write(tree, world.folder / "start")
    world.remote.git(f"--work-tree={folder}", "add", "--all", "--force")
    start = world.remote.git("commit-tree", world.remote.git("write-tree"), "-m", "Start")
    world.remote.git("update-ref", "refs/heads/main", start)


def _edit(path: str, content: bytes | None) -> dict[str, object]:
    if content is None:
        return bash(f"rm {shlex.quote(path)}")
    return create(path, content.decode())
