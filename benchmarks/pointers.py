"""How often the first request holds the code that a real fix changed, and how long choosing it takes.

    python -m benchmarks.pointers REPOSITORY... [--commits 30]
    python -m benchmarks.pointers --files 100000

A fix is a commit with one parent whose subject has the word fix or bug, or whose body closes an issue with "Fixes";
whose subject names no chore (see CHORE); and which modifies one to three source files that are no tests or examples.
The newest such commits are taken. The task is the commit's message without its trailers and lists of files, and the
repository is its parent. A message is written after the fix, so it may say more than an issue would, or less.
"""

import argparse
import os
import random
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from fixwright.work.briefing.filemap import file_map
from fixwright.work.briefing.pointers import pointed_code
from fixwright.work.briefing.pointers.languages import is_sidelined, is_source

FIX = re.compile(r"\A.*\b(?:fix(?:e[sd])?|bug(?:fix)?)\b|^fixes:? +(?:#|https:)", re.I | re.M)
CHORE = re.compile(
    r"\b(?:typos?|spelling|docs?|documentation|docstrings?|javadocs?|comments?|changelog|lint\w*|clippy|ruff|mypy"
    r"|rubocop|formatting|style|ci|tests?|chore|revert|merge|bump|release)\b",
    re.I,
)
LISTING = re.compile(
    r"^(?:[\w-]+-by:.*|Change-Id:.*|#?\s*Conflicts:"  # trailers
    r"|[#*\s-]*(?:(?:modified|new file|deleted|[MAD]):?\s+)?[\w./-]+\.\w+(?:\s+\|.*)?"  # a path alone, or a diffstat
    r"|\* [\w./-]+\.\w+(?: \(.*\))?:.*|(?:diff --git|---|\+\+\+) [ab]/.*)$",  # a change log entry, a diff's header
    re.I | re.M,
)
HEADING = re.compile(r"^(?!\d+\t)(.+):(\d+)-(\d+)$", re.M)


class Checkout:
    """A work tree and an index of its own over a repository, which is only read."""

    def __init__(self, git_dir: Path, folder: Path) -> None:
        self.root = folder / "tree"
        self.root.mkdir(exist_ok=True)
        self.env = {"PATH": os.environ["PATH"], "GIT_DIR": str(git_dir), "GIT_INDEX_FILE": str(folder / "index")}
        self.env |= {"GIT_WORK_TREE": str(self.root), "GIT_CONFIG_NOSYSTEM": "1", "LANG": "C.UTF-8"}

    def git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        command = ["git", "-c", "core.fsmonitor=false", "-c", f"core.hooksPath={os.devnull}", *arguments]
        return subprocess.run(command, cwd=self.root, env=self.env, input=stdin, capture_output=True, check=True).stdout

    def text(self, *arguments: str) -> str:
        return self.git(*arguments).decode(errors="replace")

    def paths(self) -> list[str]:
        return self.text("ls-files", "-z").split("\0")[:-1]

    def read(self, path: str) -> bytes | None:
        file = self.root / path
        return file.read_bytes() if file.is_file() and not file.is_symlink() else None

    def grep(self, arguments: Sequence[str]) -> bytes:
        command = ["git", "grep", "--cached", "-I", *arguments]
        with subprocess.Popen(command, cwd=self.root, env=self.env, stdout=subprocess.PIPE) as git:
            return git.stdout.read(8_000_000)


@dataclass(frozen=True)
class Fix:
    parent: str
    task: str
    changed: dict[str, list[tuple[int, int]]]  # the first and last line of each hunk, in the parent


@dataclass(frozen=True)
class Result:
    file: bool  # an excerpt is from a changed file
    first: bool  # the first excerpt is
    line: bool  # an excerpt holds a changed line
    named: bool  # the task holds the name of a changed file, extension included
    files: int
    size: int


def fixes(checkout: Checkout) -> Iterator[Fix]:
    for entry in checkout.text("log", "-z", "--min-parents=1", "--max-parents=1", "--format=%H %P %B").split("\0")[:-1]:
        commit, parent, message = entry.split(" ", 2)
        if not FIX.search(message) or CHORE.search(message.partition("\n")[0]):
            continue
        modified = checkout.text("diff-tree", "-r", "-z", "--name-only", "--diff-filter=M", parent, commit).split("\0")
        sources = [path for path in modified if is_source(path) and not is_sidelined(path)]
        if 1 <= len(sources) <= 3:
            diffs = {path: checkout.text("diff-tree", "-U0", parent, commit, "--", path) for path in sources}
            yield Fix(parent, LISTING.sub("", message), {path: hunks(diff) for path, diff in diffs.items()})


def hunks(diff: str) -> list[tuple[int, int]]:
    starts = re.findall(r"^@@ -(\d+)(?:,(\d+))?", diff, re.M)
    return [(int(first), int(first) + max(int(count or 1), 1) - 1) for first, count in starts]


def judge(fix: Fix, code: str) -> Result:
    shown = [(path, int(first), int(last)) for path, first, last in HEADING.findall(code)]
    return Result(
        file=any(path in fix.changed for path, _, _ in shown),
        first=bool(shown) and shown[0][0] in fix.changed,
        line=any(a <= last and first <= b for path, first, last in shown for a, b in fix.changed.get(path, [])),
        named=any(Path(path).name in fix.task for path in fix.changed),
        files=len({path for path, _, _ in shown}),
        size=len(code),
    )


def measure(repository: Path, commits: int) -> Iterator[Result]:
    git_dir = subprocess.check_output(["git", "-C", repository, "rev-parse", "--absolute-git-dir"], text=True)
    with tempfile.TemporaryDirectory() as folder:
        checkout = Checkout(Path(git_dir.strip()), Path(folder))
        for fix in islice(fixes(checkout), commits):
            checkout.git("read-tree", "--reset", "-u", fix.parent)
            yield judge(fix, pointed_code(fix.task, checkout.paths(), checkout.read, checkout.grep))


def row(name: str, results: Sequence[Result]) -> str:
    if not results:
        return f"| {name} | 0 |"
    shares = [sum(getattr(result, key) for result in results) for key in ("file", "first", "line")]
    cells = [name, len(results), *(f"{count} ({count / len(results):.0%})" for count in shares)]
    cells += [sum(not result.size for result in results), f"{statistics.mean(result.files for result in results):.1f}"]
    cells += [f"{statistics.mean(result.size for result in results):,.0f}"]
    return "| " + " | ".join(map(str, cells)) + " |"


def report_hits(repositories: Sequence[Path], commits: int) -> None:
    print("| Repository | Fixes | Changed file shown | Shown first | Changed line shown | Empty | Files | Characters |")
    print("|---" * 8 + "|")
    everything: list[Result] = []
    for repository in repositories:
        results = list(measure(repository, commits))
        print(row(str(repository), results), flush=True)
        everything += results
    print(row("All", everything))
    print(row("Those that name no changed file", [result for result in everything if not result.named]))


def generate(checkout: Checkout, files: int) -> dict[str, str]:
    """Fill the checkout with modules of 40 lines, and return tasks about it."""
    chance = random.Random(0)
    nouns = ["order", "price", "user", "cart", "stock", "parcel", "invoice", "route", "token", "batch", "tax", "zone"]
    texts = {"pkg/ship.py": "def postage_for(weight):\n    raise KeyError('no rate for this zone')\n"}
    for number in range(files - 1):
        a, b = chance.sample(nouns, 2)
        function = f"def {a}_{b}_{number}_N({a}):\n    if not {a}:\n        raise ValueError({b!r})\n    return 1\n\n"
        path = f"pkg/area{number % 50}/part{number % 2_000}/{a}_{number}.py"
        texts[path] = "".join(function.replace("_N", f"_{n}") for n in range(8))
    stream = ["commit refs/heads/main\ncommitter Bench <bench@example.test> 0 +0000\ndata 0\n"]
    stream += [f"M 644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in sorted(texts.items())]
    checkout.git("init", "-q")
    checkout.git("fast-import", "--depth=0", stdin="".join(stream).encode())
    checkout.git("read-tree", "--reset", "-u", "main")
    frames = [f'  File "/srv/app/{path}", line 3, in step_{n}\n' for n, path in enumerate(checkout.paths()[:700])]
    return {
        "a vague issue": "The total leaves out the first price.",
        "a name and a message": '`postage_for` says "no rate for this zone".',
        "a name that every file uses": "`postage_for` raises ValueError.",
        "a long log": "".join(frames)[:60_000],
    }


def report_times(files: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        checkout = Checkout(Path(folder) / "git", Path(folder))
        tasks = generate(checkout, files)
        paths = checkout.paths()
        print(f"| On {files:,} files, median of 3 | Seconds | CPU in Python | CPU in git | Characters |")
        print("|---" * 5 + "|")
        for name, task in [*tasks.items(), ("the file map", None)]:
            runs = []
            for _ in range(3):
                started, before = time.perf_counter(), os.times()
                text = pointed_code(task, paths, checkout.read, checkout.grep) if task else file_map(paths)
                spent = [after - earlier for after, earlier in zip(os.times(), before, strict=True)]
                runs.append((time.perf_counter() - started, sum(spent[:2]), sum(spent[2:4])))
            medians = " | ".join(f"{statistics.median(column):.2f}" for column in zip(*runs, strict=True))
            print(f"| {name} | {medians} | {len(text):,} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repositories", nargs="*", type=Path, help="git repositories with their history")
    parser.add_argument("--commits", type=int, default=30, help="fixes to take from each")
    parser.add_argument("--files", type=int, help="time a generated repository of this many files")
    options = parser.parse_args()
    if not options.repositories and not options.files:
        parser.error("give repositories, or --files")
    if options.repositories:
        report_hits(options.repositories, options.commits)
    if options.files:
        report_times(options.files)


if __name__ == "__main__":
    main()
