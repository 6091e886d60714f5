"""No path leads out of the tree."""

import os
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fixwright.values.errors import Refusal
from fixwright.workspace.files import LARGEST, Files

SHOWN = Path("/work/shop")
PARTS = [
    "..",
    ".",
    "",
    "src",
    "a.txt",
    "out",
    "note",
    "up",
    "meta",
    "loop",
    "in",
    "pipe",
    "new",
    ".git",
    ".GIT",
    ".git.",
]
PARTS += ["git~1", ".g\u200cit", "shop", "shop-notes", "/work/shop", "/work/shop-notes", "~", "..\\..", "\0"]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    top = tmp_path_factory.mktemp("gateway")
    for name, text in {"shop/src/a.txt": "inside", "shop/.git/note": "private", "shop-notes/note": "private"}.items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_text(text)
    links = {
        "out": top / "shop-notes",
        "note": "../shop-notes/note",
        "up": "..",
        "meta": ".git",
        "loop": "loop",
        "in": "src",
    }
    for name, target in links.items():
        (top / "shop" / name).symlink_to(target)
    os.mkfifo(top / "shop/pipe")
    return Files(top / "shop", SHOWN)


@settings(derandomize=True, deadline=None, database=None, max_examples=1500)
@given(st.lists(st.sampled_from(PARTS), min_size=1, max_size=5).map("/".join), st.booleans())
def test_whatever_resolves_is_inside_and_not_gits_own(files, typed, follow):
    try:
        path = files.resolve(typed, follow)
        found = files.get(path)
    except (Refusal, OSError):
        return
    assert not {"..", "", ".git"} & set(path.lower().split("/"))
    assert not found or found[0] != b"private"


@pytest.mark.parametrize(
    "typed", ["src/a.txt", "./src//a.txt", "/work/shop/src/a.txt", "in/a.txt", "../shop/src/a.txt"]
)
def test_every_honest_spelling_works(files, typed):
    assert files.get(files.resolve(typed))[0] == b"inside"


def test_a_link_swapped_in_after_resolving_leads_nowhere(tmp_path):
    (tmp_path / "tree/src").mkdir(parents=True)
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/a.txt").write_text("private")
    files = Files(tmp_path / "tree")
    path = files.resolve("src/a.txt")
    (tmp_path / "tree/src").rmdir()
    (tmp_path / "tree/src").symlink_to(tmp_path / "outside")
    assert files.get(path) is None
    files.put(path, None)
    files.put(path, b"ours")
    assert (tmp_path / "outside/a.txt").read_text() == "private" and files.get(path)[0] == b"ours"


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with open(tmp_path / "huge", "wb") as file:
        file.truncate(LARGEST + 1)
    with pytest.raises(Refusal, match="20 MB"):
        Files(tmp_path).get("huge")
