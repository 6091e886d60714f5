"""The files in which a witness's inputs and expected values are written."""

import posixpath
from collections.abc import Collection, Sequence
from pathlib import PurePosixPath

from fixwright.ecosystems.languages import is_test
from fixwright.verify.observations import Observation
from fixwright.verify.sides import Sides
from fixwright.verify.testsource import words
from fixwright.workspace.store import Store

MOST_FILES, LARGEST_DATA = 50, 300_000


def code_of(witnesses: Sequence[Observation], sides: Sides, store: Store) -> list[tuple[str, bytes, str]]:
    """Each witness's file, its content, and the test's name. A blank name stands for all the file's tests."""
    places = [place for witness in witnesses for place in _places(witness, sides, store.entries(sides.final))]
    content = _read(list(dict.fromkeys(path for path, _ in places)), sides.final, store)
    return [(path, content[path], name) for path, name in places]


def data_of(code: Collection[bytes], sides: Sides, store: Store) -> dict[str, bytes]:
    """The tables and helpers that the change touches, or that this code of the witnesses names."""
    named = words(b"\n".join(code).decode(errors="replace"))
    paths = [path for path in store.entries(sides.final) if is_test(path) and PurePosixPath(path).stem in named]
    paths = [path for path in dict.fromkeys([*sorted(sides.test_paths), *paths]) if path not in sides.test_files]
    content = _read(paths[:MOST_FILES], sides.final, store)
    return {path: data for path, data in content.items() if len(data) <= LARGEST_DATA}


def _places(witness: Observation, sides: Sides, paths: Collection[str]) -> list[tuple[str, str]]:
    if witness.file in paths:
        return [(witness.file, "" if witness.is_whole_file else witness.name)]
    # The runner does not say where its tests are.
    said = f"{witness.name}\n{witness.output}"
    named = [path for path in paths if is_test(path) and posixpath.basename(path) in said]
    return [(path, "") for path in [*sorted(sides.test_paths), *named][:MOST_FILES]]


def _read(paths: Sequence[str], commit: str, store: Store) -> dict[str, bytes]:
    blobs = store.blobs([f"{commit}:{path}" for path in paths])
    return {path: blob or b"" for path, blob in zip(paths, blobs, strict=True)}
