"""The docs refresh: incremental, bounded, and unable to change code."""

import re

import pytest

from rig.claude import bash, insert, replace
from rig.world import FIXED

BRANCH = "fixwright/docs"
CODE = "def work():\n    return 1\n"


def documented(path):
    return insert(path, 1, '    """Do the work."""\n')


def refresh(world, *turns, **inputs):
    world.claude.script(*turns)
    return world.run(world.schedule(), task="docs", **inputs)


def offered(world):
    return list(dict.fromkeys(re.findall(r"(?m)^- ([\w/]+\.\w+):", world.claude.first)))


def test_the_shell_cannot_change_code_either(world):
    refresh(world, [bash("sed -i 's/1:/0:/' cart.py; echo More. >> README.md")])
    assert world.remote.changed(world.head) == {"README.md"}
    assert "Only comments and documentation changed" in world.pull["body"]


def test_wrong_text_comes_first_and_the_backlog_waits_for_the_next_pull_request(world):
    stale = 'def ship(weight):\n    """Ship.\n\n    Args:\n        mass: In grams.\n    """\n'
    world.remote.commit("main", {**{f"pkg/m{n}.py": CODE for n in range(30)}, "pkg/z.py": stale})
    refresh(world, [replace("README.md", "Shop", "The shop")])
    first = offered(world)
    assert first[0] == "pkg/z.py" and len(first) == 25 and "Google" in world.claude.first
    world.github.merge(8)
    assert refresh(world)["outcome"] == "unchanged"
    assert len(offered(world)) == 7 and not set(first) & set(offered(world))
    assert refresh(world)["outcome"] == "skipped"


@pytest.mark.parametrize("signed", ["true", "false"])
def test_the_rolling_pull_request_merges_its_base_and_keeps_a_persons_commits(world, signed):
    refresh(world, documented("cart.py"))
    theirs = world.remote.commit(BRANCH, {"NOTES.md": "Mine.\n"})
    main = world.remote.commit("main", {"ship.py": CODE})
    assert refresh(world, documented("ship.py"), sign_commits=signed)["outcome"] == "updated"
    assert world.remote.contains(BRANCH, theirs) and world.remote.contains(BRANCH, main)
    assert world.remote.changed(world.head) == {"cart.py", "NOTES.md", "ship.py"} and offered(world) == ["ship.py"]


def test_new_code_wins_over_our_own_text(world):
    refresh(world, documented("cart.py"))
    world.remote.commit("main", {"cart.py": FIXED})
    refresh(world, documented("cart.py"))
    assert world.remote.read(BRANCH, "cart.py") == FIXED.replace(b":\n", b':\n    """Do the work."""\n')


def test_a_conflict_with_a_persons_commit_is_left_to_them(world):
    refresh(world, documented("cart.py"))
    theirs = world.remote.commit(BRANCH, {"README.md": "Mine.\n"})
    world.remote.commit("main", {"README.md": "Other.\n", "ship.py": CODE})
    assert "conflicts" in refresh(world)["reason"] and world.remote.branches[BRANCH] == theirs


@pytest.mark.parametrize("turns", [100, 1])
def test_what_a_person_closed_is_not_proposed_again(world, turns):
    refresh(world, documented("cart.py"), max_turns=turns)
    world.github.issues[8]["state"] = "closed"
    assert refresh(world)["outcome"] == "skipped"
    world.remote.commit("main", {"ship.py": CODE})
    refresh(world, documented("ship.py"))
    assert offered(world) == ["ship.py"] and world.remote.changed(BRANCH) == {"ship.py"}


def test_shards_are_disjoint_and_complete(world):
    names = {f"m{n}.py" for n in range(12)}
    world.remote.commit("main", dict.fromkeys(names, CODE))
    shares = [
        world.remote.changed(refresh(world, list(map(documented, names)), shard=f"{k}/3")["commit"]) for k in (1, 2, 3)
    ]
    assert set().union(*shares) == names and sum(map(len, shares)) == 12 and len(world.pulls) == 3


@pytest.mark.parametrize("path", ["cart.py", "lib/cart.ex", "package.json"])
def test_a_refresh_limited_to_prose_follows_the_code(world, path):
    refresh(world, paths="README.md")
    world.remote.commit("main", {path: "discount = 1\n"})
    refresh(world, replace("README.md", "a basket", "a basket, less a discount"), paths="README.md")
    assert offered(world) == [path] and "+discount = 1" in world.claude.first
    assert world.remote.changed(world.head) == {"README.md"}
    assert refresh(world, paths="README.md")["outcome"] == "skipped"


def test_changes_that_cannot_outdate_the_pages_cost_nothing(world):
    world.remote.commit("main", {"a/package.json": "{}\n", "a/README.md": "A.\n", "a/a.py": CODE})
    refresh(world, paths="a/README.md")
    elsewhere = {"b/b.py": CODE, "a/test_a.py": CODE, "a/yarn.lock": "a\n", "a/a.py": f"# Works.\n{CODE}"}
    world.remote.commit("main", elsewhere)
    assert refresh(world, paths="a/README.md")["outcome"] == "skipped"


def test_a_deletion_is_handed_over_once(world):
    world.remote.commit("main", {"vouchers.js": "export const redeem = 1;\n"})
    refresh(world)
    world.remote.commit("main", {"vouchers.js": None})
    refresh(world)
    assert "vouchers.js: it was deleted" in world.claude.first and "-export const redeem" in world.claude.first
    assert refresh(world)["outcome"] == "skipped"


@pytest.mark.parametrize(
    ("first", "then"),
    [({"paths": "docs/"}, {}), ({"protected_paths": "README.md"}, {}), ({}, {"prompt": "Use British spelling."})],
)
def test_another_scope_is_checked_afresh_once(world, first, then):
    world.remote.commit("main", {"docs/guide.md": "A guide.\n"})
    refresh(world, **first)
    assert refresh(world, **then)["outcome"] == "unchanged" and "Check README.md, docs/guide.md" in world.claude.first
    assert refresh(world, **then)["outcome"] == "skipped"


def test_what_is_generated_or_read_by_the_program_is_neither_offered_nor_changed(world):
    dead = "[Old](gone.md)\n"
    files = {
        ".gitattributes": "api.md linguist-generated\n",
        "api.md": dead,
        "system.md": dead,
        "index.md": f"<!-- toc -->\n{dead}<!-- tocstop -->\n",
        "cli.py": "@click.command()\ndef run():\n    open('system.md')\n",
    }
    world.remote.commit("main", files)
    edits = [replace(page, "Old", "New") for page in ("api.md", "system.md", "index.md")]
    refresh(world, [*edits, insert("cli.py", 2, '    """Run."""\n'), documented("cart.py")])
    assert offered(world) == ["cart.py"] and world.remote.changed(world.head) == {"cart.py"}


def test_a_project_that_writes_no_doc_comments_gets_its_pages_checked(world):
    bare = "".join(f"export function f{number}() {{}}\n" for number in range(30))
    world.remote.commit("main", {"ship.ts": bare})
    refresh(world)
    assert "ship.ts" not in offered(world) and "Check README.md" in world.claude.first
    assert "does not write doc comments in TypeScript" in world.claude.first


def test_a_rename_finds_the_page_and_the_comment_that_it_leaves_stale(world):
    source = "package ship\n\n// Stamps returns the price.\nfunc Stamps() int { return 2 }\n"
    world.remote.commit("main", {"ship.go": source, "docs/guide.md": "Use `Stamps`.\n"})
    refresh(world)
    world.remote.commit("main", {"ship.go": source.replace("func Stamps", "func Postage")})
    refresh(world, [replace(path, "Stamps", "Postage") for path in ("ship.go", "docs/guide.md")])
    assert "docs/guide.md:1: `Stamps` does not exist" in world.claude.first and "Go doc" in world.claude.first
    assert "begins with another name" in world.claude.first
    assert world.remote.changed(world.head) == {"ship.go", "docs/guide.md"}
