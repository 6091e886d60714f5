"""A pull request's base is merged into it: one commit, and never a broken one."""

import pytest

from rig.claude import Turn, call, create
from rig.markdown import shown
from rig.world import CHECK, FIX, FIXED, SHOP

LINES = "".join(f"line {number}\n" for number in range(20))
TESTS = SHOP["test_cart.py"]


def diverged(world, start, theirs, base):
    world.remote.commit("main", {"cart.py": FIXED, **start})
    head = world.remote.commit("feature", theirs)
    return world.github.add_pull("feature")["number"], [head, world.remote.commit("main", base)]


def parents(world, branch="feature"):
    return world.remote.git("log", "-1", "--format=%P", f"refs/heads/{branch}").split()


def with_test(name):
    return f"{TESTS}\n    def test_{name}(self):\n        self.assertEqual(total([{len(name)}]), {len(name)})\n"


def test_each_kind_of_conflict_is_resolved_in_one_commit_over_a_push_during_the_run(world):
    start = {"both.txt": "a\n", "gone.txt": "old\n", "name.txt": LINES}
    theirs = {"both.txt": "b\n", "new.txt": "b\n", "gone.txt": "edited\n", "name.txt": None, "theirs.txt": LINES}
    base = {"both.txt": "c\n", "new.txt": "c\n", "gone.txt": None, "name.txt": None, "ours.txt": LINES}
    number, tips = diverged(world, start, theirs, {**base, "test_cart.py": None, "far.txt": "by barge\n"})
    edits = [create("both.txt", "bc\n"), create("new.txt", "bc\n")]
    edits += [call("files", command="delete", path=path) for path in ("gone.txt", "theirs.txt")]
    pushed = []
    world.claude.script(Turn(edits, before=lambda: pushed.append(world.remote.commit("feature", {"late.txt": "x\n"}))))
    job = world.run(world.comment("/claude can you rebase this on main?", on=number), verify="true")

    assert (job["outcome"], job["verdict"], parents(world)) == ("updated", "passing", [*pushed, tips[1]])
    assert world.remote.changed("feature") == {"both.txt", "new.txt", "late.txt"}
    report = shown(*world.replies)
    assert "modify/delete" in report and "rename/rename" in report and "+bc" in report and "barge" not in report


def test_a_clean_merge_calls_no_model(world):
    number, tips = diverged(world, {}, {"a.txt": "a\n"}, {"b.txt": "b\n"})
    job = world.run(world.comment("/claude conflicts", on=number), verify=CHECK)
    assert (job["outcome"], parents(world), world.claude.requests) == ("updated", tips, [])


@pytest.mark.parametrize(
    ("resolution", "verdict"),
    [(with_test("theirs") + "# \n>>>>>>> base\n", "failing"), (with_test("theirs"), "suspect")],
)
def test_a_marker_or_a_dropped_test_goes_beside_their_branch(world, resolution, verdict):
    number, tips = diverged(world, {}, {"test_cart.py": with_test("theirs")}, {"test_cart.py": with_test("base")})
    world.claude.script([create("test_cart.py", resolution), create("notes.txt", "Merged.\n")])
    job = world.run(world.comment("/claude conflicts", on=number), verify=CHECK)
    assert (job["verdict"], world.remote.branches["feature"]) == (verdict, tips[0])
    assert parents(world, job["branch"]) == tips and "test_cart.py" in shown(*world.replies)


def test_a_test_that_only_the_merge_breaks_is_not_set_aside_for_a_witness(world):
    uses = "import unittest, fees\n\nclass T(unittest.TestCase):\n    def test_it(self):\n        assert fees.{} == 1\n"
    theirs = {"test_a.py": uses.format("A"), "test_b.py": uses.format("B")}
    number, tips = diverged(world, {"fees.py": "A = 1\nB = 1\n"}, theirs, {"fees.py": "A = 2\nB = 2\n"})
    world.claude.script(create("fees.py", "A = 1\nB = 2\n"))
    job = world.run(world.comment("/claude conflicts", on=number), verify=CHECK)
    assert (job["verdict"], world.remote.branches["feature"]) == ("failing", tips[0])


def test_a_module_that_the_base_renamed_is_the_merges_fault_and_not_the_machines(world):
    theirs = {"test_fees.py": "import fees\n"}
    number, tips = diverged(world, {"fees.py": LINES.replace(" ", " = ")}, theirs, {"fees.py": None, "charges.py": ""})
    world.claude.script(create("test_fees.py", "import charges\n"))
    job = world.run(world.comment("/claude conflicts", on=number), verify=CHECK)
    assert (job["outcome"], parents(world)) == ("updated", tips)
    assert world.remote.read("feature", "test_fees.py") == b"import charges\n"


def test_what_the_model_may_not_merge_is_handed_back_by_name(world):
    paths = [".github/workflows/ci.yml", "logo.png", "Gemfile.lock"]
    theirs, base = (dict(zip(paths, [side, f"\0{side}", side], strict=True)) for side in "ab")
    number, tips = diverged(world, {}, theirs, base)
    job = world.run(world.comment("/claude conflicts", on=number))
    assert (job["outcome"], world.remote.branches["feature"], world.claude.requests) == ("skipped", tips[0], [])
    assert all(path in shown(*world.replies) for path in paths)


def test_our_own_pull_request_keeps_the_verdict_of_its_whole_change(world):
    world.claude.script(FIX)
    world.run(world.comment(), verify=CHECK)
    tips = [
        world.head,
        world.remote.commit("main", {"cart.py": "def total(prices):\n    return sum(prices[1:]) + 0\n"}),
    ]
    world.claude.script(create("cart.py", "def total(prices):\n    return sum(prices) + 0\n"))
    job = world.run(world.comment("/claude conflicts", on=world.pull["number"]), verify=CHECK)
    assert (job["outcome"], job["verdict"], parents(world, job["branch"])) == ("updated", "fixed", tips)
    assert world.remote.branches[job["branch"]] == world.head and not world.pull["draft"]
