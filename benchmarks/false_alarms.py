"""How often the fake-fix guard flags real commits.

    python benchmarks/false_alarms.py [--commits 100] [--skip 0] REPOSITORY...

Judges the latest commits on each repository's first-parent line, so a merged pull request counts once, and none is
left out. Prints every flagged commit, to be read, and then the rates.
"""

import argparse
import io
import subprocess
import time

from fixwright.values.change import FileChange
from fixwright.verify.weakening import weakenings


def git(repository: str, *arguments: str, given: bytes = b"") -> bytes:
    return subprocess.run(["git", "-C", repository, *arguments], input=given, check=True, capture_output=True).stdout


def changes(repository: str, commit: str) -> list[FileChange]:
    """A file whose content the clone lacks counts as empty."""
    fields = git(repository, "diff-tree", "-r", "-z", "--no-renames", f"{commit}^", commit).decode().split("\0")[:-1]
    entries = [summary.lstrip(":").split() for summary in fields[::2]]
    wanted = "".join(f"{old}\n{new}\n" for _, _, old, new, _ in entries)
    objects = io.BytesIO(git(repository, "cat-file", "--batch", given=wanted.encode()))

    def content(mode: str) -> bytes | None:
        _, _, *size = objects.readline().split()
        data = objects.read(int(size[0]) + 1)[:-1] if size else b""
        return None if mode == "000000" else data

    return [
        FileChange(path, content(old_mode), content(new_mode), old_mode, new_mode)
        for (old_mode, new_mode, *_), path in zip(entries, fields[1::2], strict=True)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repositories", nargs="+")
    parser.add_argument("--commits", type=int, default=100)
    parser.add_argument("--skip", type=int, default=0)
    options = parser.parse_args()
    rows, seconds = [], 0.0
    for repository in options.repositories:
        selection = ("--first-parent", "--min-parents=1", f"--max-count={options.commits}", f"--skip={options.skip}")
        commits = git(repository, "log", "--format=%h %s", *selection).decode(errors="replace").splitlines()
        flagged = 0
        for commit in commits:
            change = changes(repository, commit.split()[0])
            started = time.process_time()
            found = weakenings(change)
            seconds += time.process_time() - started
            if found:
                flagged += 1
                print(f"{repository} {commit} ({len(found)} lines)")
                for weakening in found[:5]:
                    print(f"    {weakening.path}:{weakening.line} {weakening.rule}: {weakening.text[:100]}")
        rows.append((f"{repository} at {commits[0].split()[0]}", flagged, len(commits)))
    rows.append(("all", sum(row[1] for row in rows), sum(row[2] for row in rows)))
    for name, flagged, total in rows:
        print(f"{name}: {flagged} of {total} flagged ({flagged / total:.1%})")
    print(f"{1000 * seconds / rows[-1][2]:.0f} ms of CPU time per commit")


if __name__ == "__main__":
    main()
