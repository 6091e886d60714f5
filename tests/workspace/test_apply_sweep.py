"""A fault or a signal at each write of an applied patch loses no byte of the user's."""

import os
import pickle
import random
import subprocess
import sys
from pathlib import Path

import pytest

from fixwright.values.change import EXECUTABLE, SYMLINK
from fixwright.workspace.writing import SPARE

LINK = ("target", SYMLINK)
# Each kind of change: the user's files before it, and the edits. `x` is content that exists nowhere else.
KINDS = [
    lambda p, x: ({p: x}, {p: x + b"more\n"}),
    lambda p, x: ({}, {f"{p}/deep/new": x}),
    lambda p, x: ({f"{p}/only": x}, {f"{p}/only": None}),
    lambda p, x: ({p: x}, {p: None, f"moved/{p}": x}),
    lambda p, x: ({p: x}, {p: None, p.upper(): x}),
    lambda p, x: ({p: x}, {p: (x, EXECUTABLE)}),
    lambda p, x: ({p: (x, EXECUTABLE)}, {p: x + b"plain\n"}),
    lambda p, x: ({p: x}, {p: LINK}),
    lambda p, x: ({p: LINK}, {p: x}),
    lambda p, x: ({p: LINK}, {p: ("elsewhere", SYMLINK)}),
    lambda p, x: ({p: x}, {p: None, f"{p}/inside": x}),
    lambda p, x: ({f"{p}/a": x, f"{p}/sub/b": x + b"b"}, {f"{p}/a": None, f"{p}/sub/b": None, p: x}),
    lambda p, x: ({p: LINK}, {p: None, f"{p}/inside": x}),
]
PER_PATCH = 3


def generated(seed):
    """Every kind comes up in any five seeds in a row."""
    chance, files, edits = random.Random(seed), {"bystander": b"mine\n"}, {}
    for number in range(PER_PATCH):
        kind = KINDS[(seed + 5 * number) % len(KINDS)]
        path = chance.choice(["", "src/", "src/a b/"]) + f"f{number}"
        before, after = kind(path, chance.randbytes(chance.choice([20, 20_000])))
        files |= before
        edits |= after
    return files, edits


@pytest.mark.parametrize("seed", range(int(os.environ.get("SWEEP_SEEDS", 5))))
def test_no_byte_is_lost(repository, seed):
    files, edits = generated(seed)
    user = repository(files)
    user.git("rm", "-rq", "--cached", ".")  # so that all of it is uncommitted work
    user.git("-c", "user.name=S", "-c", "user.email=s@example.com", "commit", "-qm", "Nothing")
    command = [sys.executable, Path(__file__).with_name("sweep.py"), user.root, user.store.scratch, *user.plan(edits)]
    before, after, results = pickle.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)

    wanted = {path: new[0] if isinstance(new, tuple) else new for path, new in (files | edits).items() if new}
    assert {path: found[0] for path, found in after.items()} == {path: os.fsencode(new) for path, new in wanted.items()}
    assert len({fault for fault, *_ in results}) == 6 and len(results) > 6 * PER_PATCH
    surviving = {content for content, _ in before.values()} & {content for content, _ in after.values()}
    for fault, at, succeeded, found in results:
        where = f"{fault} at step {at}"
        named = {path: file for path, file in found.items() if SPARE not in path}
        for path in {*before, *after, *named}:
            assert named.get(path) in (before.get(path), after.get(path)), where
        assert surviving <= {content for content, _ in found.values()}, f"{where}: a moved file is nowhere"
        if succeeded:
            assert named == after, where
        elif fault == "one error":
            assert found == before, where
        if fault in ("SIGINT", "SIGTERM", "SIGHUP"):
            assert found in (before, after) and not succeeded, where
    print(len(results), "faults")
