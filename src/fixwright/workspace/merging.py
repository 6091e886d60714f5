"""Git's own merge of a pull request with its base, conflicts and all."""

import re
from dataclasses import replace

from fixwright.values.change import FileChange
from fixwright.values.plan import AskedMerge, Conflict
from fixwright.workspace.store import Store

BRANCH, BASE = "pull-request", "base"  # how git's markers and messages name the two sides
_HUNK = re.compile(
    rb"(?ms)^<{7,} pull-request\b[^\n]*\n(?P<branch>.*?)"
    rb"^\|{7,} [^\n]*\n.*?^={7,8}\r?\n(?P<base>.*?)^>{7,} base\b[^\n]*\n"
)
_OUR_MARKER = re.compile(rb"(?m)^(?:<{7,} pull-request|>{7,} base)\b")
_MARKER = re.compile(rb"(?m)^(?:<{7,8}|>{7,8}|\|{7,8})(?: |\r?$)")
_DIVIDER = re.compile(rb"(?m)^={7}\r?$")  # it also underlines headings, so it counts only where there was a conflict


def merge_of(store: Store, fork: str, head: str, base: str, commit: str) -> AskedMerge:
    """`commit`, of the branch `base`, merged into `head`, which left it at `fork`."""
    tree, conflicts = _merged(store, fork, head, commit)
    start = store.commit(tree, [head, commit], "Merge the base")
    branch_side, base_side = (_with_one_side(store, start, conflicts, side) for side in ("branch", "base"))
    return AskedMerge(base, commit, fork, branch_side, start, head, conflicts, branch_side, base_side)


def with_markers(store: Store, merge: AskedMerge, commit: str) -> list[str]:
    """The files that have more lines like a conflict's markers than the two sides had."""
    conflicted, found = {conflict.path for conflict in merge.conflicts}, []
    for path in sorted(conflicted | store.differences(merge.start, commit).keys()):
        after, *sides = store.blobs([f"{each}:{path}" for each in (commit, merge.head, merge.commit)])
        before = b"\n".join(side or b"" for side in sides)
        patterns = (_OUR_MARKER, _MARKER, _DIVIDER) if path in conflicted else (_OUR_MARKER, _MARKER)
        if any(len(each.findall(after or b"")) > len(each.findall(before)) for each in patterns):
            found.append(path)
    return found


def _merged(store: Store, fork: str, head: str, commit: str) -> tuple[str, tuple[Conflict, ...]]:
    """The markers are the same each time, so that a resolution carries over to a merge with a newer `head`."""
    undated = store.git.using(GIT_AUTHOR_DATE="@0 +0000", GIT_COMMITTER_DATE="@0 +0000", LC_ALL="C")
    git = replace(undated, config=(("merge.conflictStyle", "zdiff3"), ("core.abbrev", "12")))
    root = git.text("commit-tree", f"{fork}^{{tree}}")
    for name, side in ((BRANCH, head), (BASE, commit)):
        git("update-ref", f"refs/heads/{name}", store.commit(f"{side}^{{tree}}", [root]))
    tree, *rows = git.names("merge-tree", "--write-tree", "-z", "--name-only", "--messages", BRANCH, BASE, ok=(0, 1))
    end = rows.index("") if "" in rows else len(rows)
    said = _conflict_messages(rows[end + 1 :])
    return tree, tuple(Conflict(path, said.get(path, "")) for path in rows[:end] or said)


def _conflict_messages(rows: list[str]) -> dict[str, str]:
    """By path. Git gives a count, that many paths, a kind and a message, and at the end perhaps advice."""
    said: dict[str, str] = {}
    while rows and rows[0].isdigit():
        count = int(rows[0])
        paths, kind, message = rows[1 : count + 1], rows[count + 1], rows[count + 2]
        if kind.startswith("CONFLICT"):
            said |= {path: f"{said.get(path, '')} {message}".strip() for path in paths}
        rows = rows[count + 3 :]
    return said


def _with_one_side(store: Store, start: str, conflicts: tuple[Conflict, ...], side: str) -> str:
    """The merge with no markers: between them, only this side's lines are kept."""
    entries, changes = store.entries(start), []
    for conflict in conflicts:
        before = store.read(start, conflict.path)
        if before and _HUNK.search(before):
            mode = entries[conflict.path].mode
            changes.append(FileChange(conflict.path, before, _HUNK.sub(lambda hunk: hunk[side], before), mode, mode))
    return store.commit(store.tree_with(start, changes), [start]) if changes else start
