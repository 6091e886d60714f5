"""What a private tree accepts, from the editor and from the shell."""

import os
import subprocess

import pytest

from fixwright.agent.tools.editor import editor
from fixwright.values.change import REGULAR
from fixwright.values.errors import Refusal
from fixwright.work.briefing.guidance import guidance

RULE = "private/** filter=git-crypt\n"
LOCKED = {".gitattributes": RULE, "private/old": "U2FsdGVkX1\n", "plain": "U2Fsd\n"}
CODE = "".join(f"line_{number} = {number}\n" for number in range(10))


def write(tree, path, text):
    return tree.apply({path: (text.encode(), REGULAR)})


def run(tree, command):
    subprocess.run(["bash", "-ec", command], cwd=tree.root, env={"PATH": os.environ["PATH"]}, check=True)
    return tree.absorb()


def delivered(tree):
    return {change.path: change.after for change in tree.store.changes(tree.start, tree.snapshot())}


@pytest.mark.parametrize(
    "name", ["git-crypt", "git-crypt-team", "crypt", "sops", "strongbox", "our-own", "clean-secret"]
)
def test_nothing_is_written_under_a_filter_that_may_encrypt(repository, name):
    tree = repository(LOCKED | {".gitattributes": f"private/** filter={name}\n"}).tree()
    for path in ("private/new", "private/old"):
        with pytest.raises(Refusal, match="encrypt"):
            write(tree, path, "margin = 41\n")


def test_a_filter_that_only_tidies_is_no_obstacle(repository):
    tree = repository({".gitattributes": "*.ipynb filter=nbstripout\n"}).tree()
    assert write(tree, "a.ipynb", "{}\n")


@pytest.mark.parametrize(
    "command",
    [
        "echo margin >> private/old",
        "mv plain private/new",
        "mv private/old public",
        "rm .gitattributes; echo margin > private/old",
        "mv .gitattributes elsewhere",
        "echo 'private/old -filter' >> .gitattributes; echo margin > private/old",
        "echo 'plain filter=git-crypt' >> .gitattributes",
    ],
)
def test_the_shell_cannot_get_around_encryption(repository, command):
    tree = repository(LOCKED).tree()
    assert run(tree, command).undone and delivered(tree) == {}
    assert all((tree.root / path).read_text() == text for path, text in LOCKED.items())


def test_attributes_may_change_only_where_filters_do_not(repository):
    tree = repository(LOCKED).tree()
    with pytest.raises(Refusal, match="encrypt"):
        write(tree, "private/.gitattributes", "* !filter\n")
    assert write(tree, ".gitattributes", RULE + "*.png binary\n")


def test_ciphertext_is_not_read_or_searched(repository):
    tree = repository(LOCKED).tree()
    assert tree.read("private/old") is None and tree.grep(["-l", "-e", "U2Fsd", "--", "."]) == b"plain\n"
    with pytest.raises(Refusal, match="encrypt"):
        editor(tree).run({"command": "view", "path": "private/old"})


def test_ciphertext_is_no_guidance(repository):
    user = repository(LOCKED | {"AGENTS.md": "Be brief. @private/old\n", "CLAUDE.md": b"\0GITCRYPT\0U2Fsd"})
    text = guidance(user.store, user.checkout.head)
    assert "Be brief." in text and "U2Fsd" not in text


@pytest.mark.parametrize(
    "path",
    [
        *("Docs/new.md", "version/notes.md", "DOCS", "cafe\u0301.txt", "STRASSE", "docs/intro.md/x", "docs"),
        *("aux.py", "src/NUL", "com1.tar.gz", "con/x", "a:b", "what?", 'a"b', "a*", "dot./x", "~/x", "a\nb"),
    ],
)
def test_a_name_that_fails_somewhere_is_refused(repository, path):
    tree = repository({"docs/intro.md": "", "VERSION": "", "caf\u00e9.txt": "", "straße": ""}).tree()
    with pytest.raises(Refusal):
        write(tree, path, "x\n")
    assert write(tree, "docs/console.md", "x\n") and list(delivered(tree)) == ["docs/console.md"]


def test_new_names_are_held_against_each_other(repository):
    tree = repository({"a": "a\n"}).tree()
    with pytest.raises(Refusal, match="only in case"):
        tree.apply({"New/a": (b"", REGULAR), "new/b": (b"", REGULAR)})
    tree.apply({"a": None, "A": (b"a\n", REGULAR)})
    assert run(tree, "echo a > a").undone and delivered(tree) == {"a": None, "A": b"a\n"}


def test_a_repository_may_go_on_using_its_own_odd_names(repository):
    tree = repository({"aux/a": "", "Docs/a": "", "docs/b": ""}).tree()
    assert write(tree, "aux/b", "x\n") and write(tree, "docs/c", "x\n")


@pytest.mark.parametrize(
    ("command", "new"),
    [
        ("mv pkg/a.py b.py", {"b.py"}),
        ("mkdir build; cp pkg/a.py build; mv pkg/a.py b.py", {"b.py"}),
        ("git mv pkg/a.py pkg/A.py", {"pkg/A.py"}),
        ("mv pkg/a.py b.py; sed -i s/line_1/first/ b.py; echo ran > log", {"b.py"}),
        ("mv pkg/a.py a.py; echo rewritten > a.py", {"a.py"}),
        ("mv pkg lib; mkdir other; touch other/__init__.py", {"lib/a.py", "lib/__init__.py"}),
        ("mv pkg/a.py t; mkdir pkg/a.py; mv t pkg/a.py/b", {"pkg/a.py/b"}),
        ("rm pkg/a.py pkg/__init__.py; echo ran > log; touch stamp", set()),
    ],
)
def test_a_move_in_the_shell_is_delivered_whole(repository, command, new):
    tree = repository({"pkg/a.py": CODE, "pkg/__init__.py": "", ".gitignore": "build/\n"}).tree()
    assert not run(tree, command).undone
    assert delivered(tree)["pkg/a.py"] is None
    assert {path for path, content in delivered(tree).items() if content is not None} == new


@pytest.mark.parametrize("move", ["a.py aux.py", "a.py a.log", "a.py kept", "a.py kept2", "kept b.py", "a.py GIT~1/"])
def test_a_move_with_one_half_refused_is_put_back(repository, move):
    user = repository({"a.py": CODE, "kept": "x\n", ".gitignore": "*.log\n"})
    tree = user.tree(lambda change: "It is protected." if change.path.startswith("kept") else None)
    assert run(tree, f"mkdir GIT~1; mv {move}").undone and delivered(tree) == {}
    assert (tree.root / "a.py").read_text() == CODE and (tree.root / "kept").read_text() == "x\n"


@pytest.mark.parametrize(
    ("before", "command", "accepted"),
    [
        (b"caf\xe9\n", "echo thé >> a", False),
        (b"caf\xe9 EUR\n", "LC_ALL=C sed -i s/EUR/€/ a", False),
        (b"caf\xe9\n", "printf 'caf\\357\\277\\275\\n' > a", False),
        ("café\n".encode(), "printf 'th\\351\\n' >> a", False),
        (b"# -*- coding: latin-1 -*-\n", "echo thé >> a", False),
        (b'<?xml version="1.0" encoding="Shift_JIS"?>\n', "echo 税 >> a", False),
        (b"# coding: utf-8\n", "echo thé >> a", True),
        (b"caf\xe9\n", "printf 'tea\\nth\\351\\n' >> a", True),
        (b"caf\xe9\n", "iconv -f latin1 -t utf8 a > b; mv b a", True),
    ],
)
def test_a_file_keeps_to_one_encoding(repository, before, command, accepted):
    tree = repository({"a": before}).tree()
    assert bool(run(tree, command).accepted) == accepted


@pytest.mark.parametrize(
    ("before", "old", "new"), [(b"caf\xe9\n", "caf\ufffd", "thé"), ("表".encode("sjis"), "\\", "/")]
)
def test_the_editor_neither_converts_a_file_nor_splits_a_character(repository, before, old, new):
    tree = repository({"a": before}).tree()
    with pytest.raises(Refusal, match="not UTF-8"):
        editor(tree).run({"command": "str_replace", "path": "a", "old_str": old, "new_str": new})


def test_a_file_must_fit_its_working_tree_encoding(repository):
    rules = "*.txt working-tree-encoding=ISO-8859-1\n*.rc working-tree-encoding=UTF-16LE-BOM\n"
    tree = repository({".gitattributes": rules, "a.txt": "café\n"}).tree()
    with pytest.raises(Refusal, match="ISO-8859-1"):
        write(tree, "b.txt", "2 €\n")
    assert run(tree, "printf 'th\\351\\n' > a.txt").undone
    assert write(tree, "a.txt", "thé\n") and write(tree, "a.rc", "2 €\n")


@pytest.mark.parametrize(
    ("attribute", "before", "stored"),
    [
        ("text", b"a\n", b"a\nb\n"),
        ("text=auto", b"a\n", b"a\nb\n"),
        ("eol=crlf", b"a\n", b"a\nb\n"),
        ("-text", b"a\n", b"a\r\nb\r\n"),
        ("text=auto", b"a\r\n", b"a\r\nb\r\n"),
    ],
)
def test_crlf_is_stored_as_git_would_store_it(repository, attribute, before, stored):
    tree = repository({".gitattributes": f"*.bat {attribute}\n", "a.bat": before, "b.bat": before}).tree()
    write(tree, "a.bat", "a\r\nb\r\n")
    run(tree, r"printf 'a\r\nb\r\n' > b.bat")
    assert delivered(tree) == {"a.bat": stored, "b.bat": stored} and not run(tree, "true").accepted
