"""Turns a repository's latest commits into editor commands, runs them through `fixwright action` with a scripted
model, and compares each resulting tree with the real one.

    PYTHONPATH=tests python benchmarks/real_commits.py REPOSITORY [--commits 50]
"""

import argparse
import contextlib
import difflib
import io
import re
import tempfile
from collections import Counter
from pathlib import Path

from rig.claude import call, create, insert, replace
from rig.remote import git
from rig.world import World


class Inexpressible(Exception):
    """The commit does something that no editor command can, or may."""


def commands_for(path, before, after):
    if before is None:
        return [create(path, after)]
    if after is None:
        return [call("files", command="delete", path=path)]
    lines, new = (re.findall(r"[^\n]*\n|[^\n]+", text) for text in (before, after))
    commands = []
    for kind, i1, i2, j1, j2 in reversed(difflib.SequenceMatcher(None, lines, new, autojunk=False).get_opcodes()):
        text = "".join(new[j1:j2])
        if kind == "insert" and text.endswith("\n"):
            commands.append(insert(path, i1, text))
        elif kind != "equal":
            whole, start, end = "".join(lines), i1, i2
            while not (old := "".join(lines[start:end])) or whole.find(old) != whole.rfind(old):
                start, end = max(0, start - 1), end + 1
            commands.append(replace(path, old, "".join(lines[start:i1]) + text + "".join(lines[i2:end])))
        lines[i1:i2] = new[j1:j2]
    return commands


def script_for(repository, commit):
    def text(blob):
        data = git(repository, "cat-file", "blob", blob) if blob.strip("0") else None
        if data and (b"\0" in data or data.decode(errors="ignore").encode() != data):
            raise Inexpressible("binary")
        return data if data is None else data.decode()

    rows = git(repository, "diff-tree", "-r", "-z", "--no-renames", f"{commit}^", commit).decode().split("\0")
    commands = []
    for facts, path in zip(rows[::2], rows[1::2], strict=False):
        old_mode, new_mode, old, new, _ = facts[1:].split()
        if path.startswith((".github/workflows/", ".github/actions/")):
            raise Inexpressible("protected")
        if new_mode not in ("000000", old_mode if old_mode.startswith("100") else "100644"):
            raise Inexpressible("a mode or a link")
        commands += commands_for(path, text(old), text(new))
    if not commands:
        raise Inexpressible("empty")
    return commands


def tree_from(repository, commit, commands):
    with tempfile.TemporaryDirectory() as folder, contextlib.closing(World(Path(folder), forked=True)) as world:
        objects = git(repository, "rev-parse", "--path-format=absolute", "--git-path", "objects").decode()
        (world.remote.path / "objects/info/alternates").write_text(objects)
        parent = world.remote.git("commit-tree", f"{commit}^^{{tree}}", "-m", "Before")
        world.remote.git("update-ref", "refs/heads/main", parent)
        world.claude.script(*(commands[at : at + 20] for at in range(0, len(commands), 20)))
        with contextlib.redirect_stdout(io.StringIO()):
            job = world.run(world.push(), prompt="Make the change.", max_cost_usd=100)
        return job["commit"] and world.remote.git("rev-parse", f"{job['commit']}^{{tree}}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--commits", type=int, default=50)
    arguments = parser.parse_args()
    tally, left_out = Counter(), Counter()
    for commit in git(arguments.repository, "rev-list", "--no-merges", "--min-parents=1", "HEAD").decode().split():
        try:
            commands = script_for(arguments.repository, commit)
        except Inexpressible as reason:
            left_out[str(reason)] += 1
            continue
        real = git(arguments.repository, "rev-parse", f"{commit}^{{tree}}").decode().strip()
        same = tree_from(arguments.repository, commit, commands) == real
        tally.update(commits=1, same=same, commands=len(commands))
        if not same:
            print(f"{commit}: another tree")
        if tally["commits"] == arguments.commits:
            break
    print(f"{tally['same']} of {tally['commits']} trees are identical, from {tally['commands']} commands.")
    print(f"Left out: {dict(left_out)}")


if __name__ == "__main__":
    main()
