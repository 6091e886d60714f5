"""Unusual things done to the private tree, and unusual checkouts behind it."""

import pytest

from rig.claude import bash, call, create, replace, say
from rig.markdown import shown
from rig.remote import git
from rig.world import CHECK, FIX, FIXED, SHOP

WRONG = replace("cart.py", "prices[1:]", "prices[:1]")


def files(command, path, to=None):
    return call("files", command=command, path=path, **({"to": to} if to else {}))


def test_generator_cleans_then_regenerates(world):
    world.remote.commit("main", {"gen/a.txt": "old\n"})
    world.claude.script([bash("rm -r gen"), bash("mkdir gen; echo new > gen/a.txt")])
    world.run(world.comment())
    assert world.remote.read(world.head, "gen/a.txt") == b"new\n"


def test_stash_and_pop(world):
    world.claude.script([FIX, create("new.py", "x = 1\n"), bash("git stash -u"), bash(CHECK), bash("git stash pop")])
    world.run(world.comment())
    print(world.claude.results)
    assert world.remote.changed(world.head) == {"cart.py", "new.py"}


def test_include_changes_keeps_a_persons_lines(world):
    text = "".join(f"line {n}\n" for n in range(20))
    world.remote.commit("main", {"api/client.txt": text})
    for n in (1, 2):
        world.checkout()
        (world.workspace / "api/client.txt").write_text(text.replace("line 0", f"generated {n}"))
        world.claude.script(create(f"n{n}.txt", "x\n"))
        job = world.run(world.push(), prompt="Adapt.", include_changes="api/")
        if n == 1:
            world.remote.commit(
                job["branch"],
                {"api/client.txt": text.replace("line 0", "generated 1").replace("line 19", "a person's line")},
            )
    assert b"a person's line" in world.remote.read(job["branch"], "api/client.txt")


def test_include_changes_from_another_commit(world):
    text = "".join(f"line {n}\n" for n in range(20))
    world.remote.commit("main", {"api/client.txt": text})
    world.remote.commit("dev", {"api/client.txt": text.replace("line 19", "dev's line")})
    world.checkout()
    (world.workspace / "api/client.txt").write_text(text.replace("line 0", "generated"))
    world.claude.script(FIX)
    world.run(world.push(), prompt="Adapt.", include_changes="api/", base_branch="dev")
    assert b"dev's line" in world.remote.read(world.head, "api/client.txt")


def test_include_changes_committed_by_an_earlier_step(world):
    world.checkout()
    (world.workspace / "README.md").write_text("bumped\n")
    git(world.workspace, "commit", "-am", "bump")
    world.claude.script(FIX)
    world.run(world.push(), prompt="x", include_changes="README.md")
    assert world.remote.changed(world.head) == {"cart.py", "README.md"}


def test_import_mended_but_assertion_fails(world):
    world.remote.commit("main", {"cart.py": "import jsno\n" + SHOP["cart.py"]})
    world.claude.script(replace("cart.py", "jsno", "json"))
    job = world.run(world.comment(), verify=CHECK)
    assert (job["verdict"], world.pull["draft"]) == ("failing", True)


def test_setup_fails_but_check_really_fails(world):
    world.claude.script(WRONG)
    job = world.run(world.comment(), verify=CHECK, setup="false")
    assert (job["verdict"], world.pull["draft"]) == ("failing", True)


def test_done_without_an_edit_goes_back(world):
    world.claude.script(say("All tests pass."), FIX)
    assert world.run(world.comment(), verify=CHECK)["verdict"] == "fixed"


def test_publish_none_without_checkout_fails_before_paying(world):
    (world.workspace / "artifact.txt").write_text("x")
    world.claude.script(FIX)
    job = world.run(world.push(), prompt="x", publish="none")
    assert job["outcome"] == "edited" or not world.claude.requests


def test_publish_none_after_an_earlier_step_changed_the_file(world):
    world.remote.commit("main", {"cart.py": SHOP["cart.py"] + "\n" * 12 + "VERSION = 1\n"})
    world.checkout()
    p = world.workspace / "cart.py"
    p.write_text(p.read_text().replace("= 1", "= 2"))
    world.claude.script(FIX)
    assert world.run(world.push(), prompt="x", publish="none")["outcome"] == "edited"


def test_checked_out_submodule(world):
    sub = world.folder / "lib"
    sub.mkdir()
    git(sub, "init", "-q")
    (sub / "helper.py").write_text("X = 1\n")
    git(sub, "add", ".")
    git(sub, "commit", "-qm", "x")
    sha = git(sub, "rev-parse", "HEAD").decode().strip()
    r = world.remote
    r.commit(
        "main",
        {
            ".gitmodules": f'[submodule "ext"]\n\tpath = ext\n\turl = {sub}\n',
            "test_cart.py": "from ext.helper import X\n" + SHOP["test_cart.py"],
        },
    )
    c = r.git("commit-tree", r.tree("main", [("ext", "160000", sha)]), "-p", "main", "-m", "s")
    r.git("update-ref", "refs/heads/main", c)
    world.checkout()
    git(world.workspace, "-c", "protocol.file.allow=always", "submodule", "update", "--init")
    world.claude.script(FIX)
    assert world.run(world.comment(), verify=CHECK)["verdict"] == "fixed"


def test_keeping_a_folder_leaves_out_setups_files(world):
    world.remote.commit("main", {"docs/a.md": "a\n"})
    world.claude.script([bash("echo b > docs/b.md"), files("keep", "docs")])
    world.run(world.comment(), setup="echo log > docs/setup.log")
    assert world.remote.changed(world.head) == {"docs/b.md"}


@pytest.mark.parametrize("path", ["~/.bashrc", "..\\outside.txt", "C:\\Users\\x.txt", "notes/", "cart.py ", "CART.py"])
def test_names_that_are_not_portable_are_refused(world, path):
    world.claude.script([create(path, "x\n"), FIX])
    world.run(world.comment())
    assert world.remote.changed(world.head) == {"cart.py"}


def test_a_chain_of_links_cannot_lead_out(world):
    world.checkout()
    world.claude.script(
        [bash("mkdir d; ln -s .. d/up; ln -s d/up/.. out"), files("keep", "d/up"), files("keep", "out")]
    )
    job = world.run(world.push(), prompt="x", publish="none")
    assert (job.workspace / "out").resolve().is_relative_to(job.workspace)


def test_a_folder_named_codeowners_is_not_protected(world):
    world.remote.commit("main", {"src/codeowners/parse.py": "a = 1\n"})
    world.claude.script(replace("src/codeowners/parse.py", "1", "2"))
    assert world.run(world.comment())["outcome"] == "opened"


def test_a_rename_in_the_shell_is_whole_and_other_new_files_are_told(world):
    world.claude.script([FIX, bash("git mv README.md README.txt; echo ran > run.txt")])
    world.run(world.comment())
    assert world.remote.read(world.head, "README.txt") == SHOP["README.md"].encode()
    assert "not kept: run.txt" in shown(world.pull["body"])


def test_a_check_gets_the_line_ends_that_a_checkout_would(world):
    world.remote.commit("main", {".gitattributes": "*.py text eol=crlf\n"})
    world.claude.script(FIX)
    job = world.run(world.comment(), verify=f"grep -q $'\\r' cart.py\ngit diff --exit-code HEAD\n{CHECK}")
    assert job["verdict"] == "fixed" and world.remote.read(world.head, "cart.py") == FIXED


def test_keeping_a_folder_that_the_shell_moved_is_no_error(world):
    world.remote.commit("main", {"old/a.md": "a\n"})
    world.claude.script([bash("mv old new"), files("keep", "new")])
    world.run(world.comment(), verify="true")
    assert not world.claude.results[1][0] and world.remote.read(world.head, "new/a.md") == b"a\n"
