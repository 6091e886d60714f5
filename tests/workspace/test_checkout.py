"""Putting edits on the user's checkout, however it is set up."""

import os
import resource

import pytest

from fixwright.values.change import EXECUTABLE, SYMLINK
from fixwright.values.errors import Failure
from fixwright.workspace.writing import write_all

NOTEBOOK = {".gitattributes": "*.nb filter=strip\n", "a.nb": "in: 1\n", "b.txt": "b\n"}


def test_a_write_that_the_system_cuts_short_changes_nothing(repository):
    user = repository({"a.txt": "a\n", "z.txt": "z\n"})
    before = user.on_disk()
    start, tree = user.plan({"a.txt": "new\n", "z.txt": "x" * 200_000})
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, limits[1]))
    try:
        with pytest.raises(Failure, match=r"File too large.*git apply"):
            user.checkout.apply(user.store, start, tree, merge=False)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert user.on_disk() == before


def test_a_save_at_the_last_moment_is_kept(repository):
    user = repository({"a.txt": "a\n", "z.txt": "z\n"})
    writes, _ = user.checkout.writes(user.store, *user.plan({"a.txt": "new\n", "z.txt": "new\n"}), merge=False)
    (user.root / "z.txt").write_text("mine\n")
    before = user.on_disk()
    with pytest.raises(OSError, match="just changed"):
        write_all(user.root, writes)
    assert user.on_disk() == before


@pytest.mark.parametrize("edits", [{"a.nb": "in: 2\n"}, {"a.nb": None, "moved.nb": "in: 1\n"}])
def test_what_a_filter_strips_is_never_erased(repository, edits):
    user = repository(NOTEBOOK)
    user.git("config", "filter.strip.clean", "sed /^out:/d")
    assert user.objection("a.nb") is None
    (user.root / "a.nb").write_text("in: 1\nout: results\n")
    assert "filter strips" in user.objection("a.nb", edits["a.nb"])
    assert user.apply(edits) == ["a.nb"]
    assert (user.root / "a.nb").read_text() == "in: 1\nout: results\n"


def test_a_conversion_that_loses_nothing_is_followed(repository):
    user = repository({".gitattributes": "*.txt working-tree-encoding=ISO-8859-1 eol=crlf\n", "a.txt": "café\n"})
    (user.root / "a.txt").write_bytes(b"caf\xe9\r\n")
    assert user.objection("a.txt") is None
    assert user.apply({"a.txt": "café\nthé\n", "b.txt": "crème\n"}) == []
    assert (user.root / "a.txt").read_bytes() == b"caf\xe9\r\nth\xe9\r\n"
    assert (user.root / "b.txt").read_bytes() == b"cr\xe8me\r\n"


def test_a_file_that_held_only_ascii_gets_its_encoding_too(repository):
    user = repository({".gitattributes": "*.txt working-tree-encoding=ISO-8859-1\n", "a.txt": "tea\n"})
    user.apply({"a.txt": "thé\n"})
    assert (user.root / "a.txt").read_bytes() == b"th\xe9\n"


def test_mixed_line_ends_and_permissions_stay(repository):
    user = repository({".gitattributes": "* text=auto\n", "a.txt": "a\nb\nc\n"})
    (user.root / "a.txt").write_bytes(b"a\r\nb\nc\r\n")
    (user.root / "a.txt").chmod(0o640)
    user.apply({"a.txt": ("a\nb\nC\n", EXECUTABLE)})
    assert (user.root / "a.txt").read_bytes() == b"a\r\nb\nC\r\n"
    assert (user.root / "a.txt").stat().st_mode & 0o777 == 0o750


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_a_sparse_checkout_gets_edits_outside_its_cone(repository, index):
    user = repository({"web/a": "a\n", "api/b": "b\n", "api/c": "c\n"})
    user.git("sparse-checkout", "set", index, "web")
    assert user.objection("api/b") is None and "sparse" in user.objection("api/c", None)
    assert user.apply({"web/a": "A\n", "api/b": "B\n", "api/new": "new\n"}) == []
    assert user.git("status", "--porcelain").decode().splitlines() == [" M api/b", " M web/a", "?? api/new"]
    assert user.apply({"api/c": None}) == ["api/c"]


@pytest.mark.parametrize("flag", ["--skip-worktree", "--assume-unchanged"])
def test_changes_that_git_overlooks_are_kept(repository, flag):
    user = repository({"local.ini": "a\n"})
    user.git("update-index", flag, "local.ini")
    (user.root / "local.ini").write_text("mine\n")
    assert "overlook" in user.objection("local.ini")
    assert user.apply({"local.ini": "b\n"}) == ["local.ini"] and (user.root / "local.ini").read_text() == "mine\n"


def test_a_folder_that_holds_an_ignored_file_does_not_become_a_file(repository):
    user = repository({".gitignore": ".env\n", "conf/a": "a\n"})
    (user.root / "conf/.env").write_text("mine\n")
    before = user.on_disk()
    assert "conf/.env" in user.objection("conf")
    assert user.apply({"conf/a": None, "conf": "a\n"}) == ["conf", "conf/a"] and user.on_disk() == before


def test_a_move_whose_new_name_is_taken_deletes_nothing(repository):
    user = repository({"old": "a\n"})
    start, tree = user.plan({"old": None, "new": "a\n"})
    (user.root / "new").write_text("mine\n")
    before = user.on_disk()
    assert user.checkout.apply(user.store, start, tree, merge=False) == ["new", "old"] and user.on_disk() == before


def test_nothing_is_written_through_a_link(repository, tmp_path):
    user = repository({"a": "a\n", "lib": ("a", SYMLINK)})
    start, tree = user.plan({"data/new": "x\n"})
    (tmp_path / "outside").mkdir()
    (user.root / "data").symlink_to(tmp_path / "outside")
    assert user.checkout.apply(user.store, start, tree, merge=False) == ["data/new"]
    assert not os.listdir(tmp_path / "outside")


def test_plain_text_is_not_carried_past_a_filter_that_is_not_set_up(repository):
    user = repository({".gitattributes": "*.key filter=crypt\n"})
    (user.root / "a.key").write_text("secret\n")
    assert user.checkout.unencrypted(["a.key"]) == ["a.key"] and user.store.read(user.plan({})[0], "a.key") is None
    user.git("config", "filter.crypt.clean", "base64")
    assert user.store.read(user.plan({})[0], "a.key") == b"c2VjcmV0Cg==\n"
