"""Replays real merges that had conflicts through `/claude conflicts`, with their real resolution as the scripted
model's, and compares each resulting tree with the real one.

    PYTHONPATH=tests python benchmarks/real_merges.py REPOSITORY... [--merges 5]
"""

import argparse
import contextlib
import io
import subprocess
import tempfile
from collections import Counter
from itertools import islice
from pathlib import Path

from real_commits import commands_for

from fixwright.workspace.merging import merge_of
from fixwright.workspace.store import Store
from rig.remote import GIT_ENV, git
from rig.world import World


def objects_of(repository):
    return git(repository, "rev-parse", "--path-format=absolute", "--git-path", "objects").decode().strip()


def conflicted_merges(repository, scratch):
    """Newest first: the commit, its parents and git's own tree. Nothing is written to the repository."""
    env = GIT_ENV | {"GIT_OBJECT_DIRECTORY": scratch, "GIT_ALTERNATE_OBJECT_DIRECTORIES": objects_of(repository)}
    listing = git(repository, "rev-list", "--min-parents=2", "--max-parents=2", "--parents", "HEAD").decode()
    for commit, *parents in map(str.split, listing.splitlines()):
        merged = subprocess.run(
            ["git", "merge-tree", "--write-tree", *parents], cwd=repository, env=env, capture_output=True
        )
        if merged.returncode == 1:
            yield commit, parents, merged.stdout[:40].decode()


def resolution(world, merged, commit, parents):
    """Edits to the files in which the real merge differs from plain git's. They quote the markers that a model sees."""
    remote, store = world.remote, Store(world.folder / "store", world.remote.path)
    head, base = parents
    start = merge_of(store, remote.git("merge-base", head, base), head, "main", base).start
    commands = []
    for path in store.differences(merged, commit):
        sides = [store.read(side, path) for side in (start, commit)]
        if sides[0] != sides[1]:
            commands += commands_for(path, *(None if side is None else side.decode(errors="replace") for side in sides))
    return commands


def replay(repository, scratch, commit, parents, merged):
    """How it ended, and the detail."""
    with tempfile.TemporaryDirectory() as folder, contextlib.closing(World(Path(folder), forked=True)) as world:
        remote = world.remote
        (remote.path / "objects/info/alternates").write_text(f"{objects_of(repository)}\n{scratch}\n")
        for branch, parent in zip(("feature", "main"), parents, strict=True):
            remote.git("update-ref", f"refs/heads/{branch}", parent)
        number = world.github.add_pull("feature")["number"]
        commands = resolution(world, merged, commit, parents)
        world.claude.script(*(commands[at : at + 20] for at in range(0, len(commands), 20)))
        with contextlib.redirect_stdout(io.StringIO()):
            job = world.run(world.comment("/claude conflicts", on=number), verify="none", max_cost_usd=100)
        if job["outcome"] == "skipped" and "need a person" in job["reason"] and not world.claude.requests:
            return "handed back", job["reason"].partition(": ")[2].partition(". Merge")[0]
        if not job["commit"]:
            return "no commit", job["reason"] or world.replies[0][:500]
        made, real = (remote.git("log", "-1", "--format=%T %P", each) for each in (job["commit"], commit))
        if made != real:
            refusals = [text for failed, text in world.claude.results if failed]
            return "another tree", f"{remote.git('diff', '--name-only', job['commit'], commit).split()} {refusals}"
        if job["branch"] != "feature":
            return "the real tree, beside the branch", job["verdict"]
        return "the real tree", ""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", type=Path, nargs="+")
    parser.add_argument("--merges", type=int, default=5, help="how many of each repository's newest")
    arguments = parser.parse_args()
    tally = Counter()
    for repository in arguments.repositories:
        with tempfile.TemporaryDirectory() as scratch:
            for merge in islice(conflicted_merges(repository, scratch), arguments.merges):
                ending, detail = replay(repository, scratch, *merge)
                tally[ending] += 1
                print(f"{repository.name} {merge[0][:10]}: {ending}. {detail}", flush=True)
    print(f"{tally.total()} merges: {dict(tally)}")


if __name__ == "__main__":
    main()
