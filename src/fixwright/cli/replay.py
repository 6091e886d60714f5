"""`fixwright replay`: a record's changes on its base commit, with no model."""

import tempfile
from argparse import Namespace
from pathlib import Path

from fixwright.cli.environment import read_environment
from fixwright.cli.terminal import current_checkout, show
from fixwright.record import diff_of, load
from fixwright.text.plain import count, one_line
from fixwright.values.errors import Failure
from fixwright.workspace.command import GitError
from fixwright.workspace.store import Store


def main(arguments: Namespace) -> int:
    environ, entries = read_environment(), load(arguments.record)
    starts = [number for number, entry in enumerate(entries) if entry["type"] == "start"]
    if not starts:
        raise Failure("That run ended before it had a tree, so there is nothing to replay.")
    entries = entries[starts[-1] :]
    last = {entry["type"]: entry for entry in entries}
    base, changes = str(entries[0].get("commit")), [entry for entry in entries if entry.get("diff")]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        store = Store(Path(folder), current_checkout().git_folder)
        if not base.isalnum() or not store.has(base):
            raise Failure(
                f"The run's base commit is not in this repository. Get it with `git fetch origin {one_line(base)}`."
            )
        git = store.index(base)
        for entry in changes:
            try:
                git("apply", "--cached", "--whitespace=nowarn", stdin=diff_of(entry))
            except GitError as error:
                raise Failure(f"A recorded change does not apply, so the record was altered. {error}") from None
            show(f"✓ {entry.get('name', 'start')} {one_line(str(entry.get('target', base)), 100)}", environ)
        tree, published = git.text("write-tree"), str(last.get("published", {}).get("commit", ""))
        if "result" not in last:
            raise Failure(f"The run was killed before it recorded its result. Its changes give the tree {tree}.")
        expected, whose = last["result"].get("tree"), "the tree that the run recorded"
        if published.isalnum() and store.has(published) and tree == expected:
            expected, whose = store.tree_of(published), f"the tree of the published commit {published[:12]}"
    if tree != expected:
        raise Failure(f"The changes give the tree {tree}, but {whose} is {expected}. The record was altered.")
    show(f"✓ {count(len(changes), 'change')} on {base[:12]}: the result is {whose}, {tree}.", environ)
    return 0
