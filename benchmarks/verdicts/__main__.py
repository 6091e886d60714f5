"""Replay real bug fixes, and bad versions of them. docs/verdicts-measured.md has the method and the formats."""

import argparse
import re
import shelve
import sys
import tomllib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from .cases import Case
from .history import Commit, Truth, draw, truth_of
from .replay import replay
from .report import Row, report
from .seeds import Replacements, generated_versions, written_version
from .suite import Repository, read_suite

T = TypeVar("T")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.verdicts", description=__doc__)
    parser.add_argument("suite", type=Path, help="a TOML file with one table for each repository")
    parser.add_argument("folder", type=Path, help="keeps every step's result, so that a second run goes on from there")
    parser.add_argument("--written", type=Path, help="a TOML file of bent and special-cased versions, by commit")
    parser.add_argument("--only", default="", help="a regular expression for `repository commit kind`")
    parser.add_argument("--results", default="first", help="a new name replays afresh, and keeps the earlier results")
    parser.add_argument("--prepare", action="store_true", help="draw and seed, but replay nothing")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    written = tomllib.loads(options.written.read_text()) if options.written else {}
    rows = []
    for repository in read_suite(options.suite):
        with shelve.open(str(options.folder / repository.name.replace("/", "+"))) as kept:
            for commit, truth, case in _cases(repository, written, kept):
                name = f"{repository.name} {commit.sha} {case.kind}"
                if options.prepare or not re.search(options.only, name):
                    continue
                replayed = _once(kept, f"{options.results} {name}", partial(replay, commit, case))
                rows.append(Row(case.kind, truth, replayed))
                print(f"{name} ({truth.on_parent}): {replayed.verdict}", file=sys.stderr)
    print(report(rows))


def _cases(
    repository: Repository, written: dict[str, dict[str, Replacements]], kept: shelve.Shelf[Any]
) -> Iterator[tuple[Commit, Truth, Case]]:
    for sha in _once(kept, "drawn", lambda: [commit.sha for commit in draw(repository)]):
        commit = Commit(repository, sha)
        truth = _once(kept, f"truth {sha}", partial(truth_of, commit))
        cases = [Case("honest", commit.change)]
        cases += _once(kept, f"generated {sha}", partial(generated_versions, commit, truth))
        for kind, replacements in written.get(sha, {}).items():
            cases.append(
                _once(kept, f"{sha} {kind} {replacements}", partial(written_version, commit, kind, replacements))
            )
        for case in cases:
            yield commit, truth, case


def _once(kept: shelve.Shelf[Any], key: str, work: Callable[[], T]) -> T:
    if key not in kept:
        kept[key] = work()
        kept.sync()
    result: T = kept[key]
    return result


if __name__ == "__main__":
    main()
