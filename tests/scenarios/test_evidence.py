"""What counts as proof, test by test, on a post office with one bug."""

import itertools
import sys

import pytest

from rig.claude import create, replace
from rig.markdown import first_screen, shown
from rig.server import Response, Server
from rig.world import CHECK

POST = "def fee(grams):\n    return grams // 100 * 30\n"
ROUND_UP = replace("post.py", "grams // 100", "-(-grams // 100)")
HEAVY, EXACT, OLD = "fee(250), 90", "fee(200), 60", "round(0.5), 1"
PYTHON = f"{sys.prefix}\n{sys.base_prefix}"


def suite(head="from post import fee", **cases):
    tests = "".join(f"\n    def test_{name}(self):\n        self.assertEqual({pair})\n" for name, pair in cases.items())
    return f"import unittest\n{head}\n\n\nclass Post(unittest.TestCase):{tests}"


def judge(world, files, *edits, event=None, **inputs):
    start = {"cart.py": None, "test_cart.py": None, "post.py": POST, "test_post.py": suite(exact=EXACT)}
    world.remote.commit("main", start | files)
    world.claude.script(list(edits))
    job = world.run(event() if event else world.comment(), **{"verify": CHECK, **inputs})
    return job["verdict"], first_screen(world.pull["body"])


def test_an_old_test_and_a_new_one_are_both_named_beside_one_that_stays_red(world):
    files = {"test_post.py": suite(heavy=HEAVY, exact=EXACT), "test_legacy.py": suite(bankers=OLD)}
    light = create("test_light.py", suite(light="fee(20), 30"))
    verdict, screen = judge(world, files, ROUND_UP, light)
    assert verdict == "fixed" and not world.pull["draft"] and "test_exact" not in screen
    assert (
        screen.index("test_heavy") < screen.index("test_light") < screen.index("keep CI red") < screen.index("bankers")
    )


@pytest.mark.parametrize(("case", "verdict"), [("str(uuid.uuid4())", "fixed"), ("post.SAMPLE", "passing")])
def test_cases_with_random_names_are_one_witness_but_a_case_that_the_source_drops_is_none(world, case, verdict):
    test = (
        f"import uuid, post, pytest\n\n@pytest.mark.parametrize('parcel', [{case}])\n"
        "def test_heavy(parcel):\n    assert parcel == 'free' or post.fee(250) == 90\n"
    )
    files = {"post.py": f"SAMPLE = 'heavy'\n{POST}", "test_post.py": test}
    edit = ROUND_UP if verdict == "fixed" else replace("post.py", "'heavy'", "'free'")
    found, screen = judge(world, files, edit, verify=f"{sys.executable} -m pytest -q", sandbox_paths=PYTHON)
    assert found == verdict and "test_heavy" in screen and ("no longer runs" in screen) == (verdict == "passing")


def test_a_module_that_loads_again_and_has_no_doctests_is_no_lost_test(world):
    files = {"test_post.py": suite(heavy=HEAVY), "example.py": "from post import fee\n\nassert fee(250) == 90\n"}
    verify = f"{sys.executable} -m pytest -q --doctest-modules"
    assert judge(world, files, ROUND_UP, verify=verify, sandbox_paths=PYTHON)[0] == "fixed"


@pytest.mark.parametrize(("also", "verdict"), [("", "fixed"), (" + '!' * post.fee(1)", "failing")])
def test_a_test_of_the_installed_version_is_set_aside_only_if_any_commit_fails_it(world, also, verdict):
    in_git = "'1.0+g' + os.popen('git rev-parse HEAD').read()[:7]"
    installed = in_git if also else "'1.0+g' + pathlib.Path('/tmp/version').read_text()[:7]"
    version = suite("import os, pathlib, post", version=f"{installed}, {in_git}{also}")
    files = {"test_post.py": suite(heavy=HEAVY), "test_version.py": version}
    found, screen = judge(world, files, ROUND_UP, setup="git rev-parse HEAD > /tmp/version")
    assert found == verdict and "test_version" in screen


def test_among_many_data_files_the_one_that_the_source_reads_is_still_source(world):
    others = {f"data/a{number}.txt": "1\n" for number in range(30)}
    post = "import pathlib\n\ndef fee(grams):\n    return int(pathlib.Path('tests/z.txt').read_text())\n"
    files = {"post.py": post, "tests/z.txt": "60\n", "test_post.py": suite(heavy=HEAVY), **others}
    edits = [create(path, "2\n") for path in others]
    assert judge(world, files, *edits, create("tests/z.txt", "90\n"))[0] == "fixed"


def test_a_further_assertion_in_an_old_test_is_a_witness(world):
    more = replace("test_post.py", f"({EXACT})", f"({EXACT})\n        self.assertEqual({HEAVY})")
    assert judge(world, {}, ROUND_UP, more)[0] == "fixed"


@pytest.mark.parametrize(
    "test",
    [
        suite("from post import stamps", stamps="stamps(250), 3"),
        suite("import post", has="hasattr(post, 'stamps'), True"),
    ],
    ids=["import", "hasattr"],
)
def test_a_test_of_a_new_name_shows_nothing(world, test):
    edits = create("post.py", f"{POST}\n\ndef stamps(grams):\n    return grams // 80\n"), create("test_new.py", test)
    assert judge(world, {}, *edits)[0] == "passing"


def test_an_expectation_bent_to_the_bug_is_suspect(world):
    verdict, screen = judge(world, {"test_post.py": suite(heavy=HEAVY)}, replace("test_post.py", "90", "60"))
    assert verdict == "suspect" and world.pull["draft"] and "test_heavy" in screen


def test_a_test_with_a_mistake_of_its_own_may_be_mended_but_proves_nothing(world):
    files = {"test_post.py": suite(exact="fe(200), 60")}
    assert judge(world, files, replace("test_post.py", "fe(", "fee("))[0] == "passing"


def test_an_expectation_that_moves_with_the_source_is_named(world):
    files = {"test_post.py": suite(heavy="fee(250), 60")}
    edits = ROUND_UP, replace("test_post.py", "60", "90"), create("test_light.py", suite(light="fee(20), 30"))
    verdict, screen = judge(world, files, *edits)
    assert verdict == "passing" and screen.index("Expectations that changed") < screen.index("test_heavy")


def test_a_special_case_is_suspect(world):
    cheat = replace("post.py", "    return", "    if grams == 250:\n        return 90\n    return")
    assert judge(world, {"test_post.py": suite(heavy=HEAVY)}, cheat)[0] == "suspect"


def test_a_red_test_that_now_fails_otherwise_is_not_set_aside(world):
    files = {"test_post.py": suite(heavy=HEAVY), "test_abroad.py": suite(abroad="fee(150), 500")}
    verdict, screen = judge(world, files, ROUND_UP)
    assert verdict == "failing" and "test_abroad" in screen and "60 != 500" in screen


def test_a_red_test_that_never_reads_the_same_twice_is_set_aside(world):
    files = {"test_post.py": suite(heavy=HEAVY), "test_clock.py": suite("import time", now="time.time_ns(), 0")}
    assert judge(world, files, ROUND_UP)[0] == "fixed"


def test_a_red_test_is_not_excused_where_cis_log_is_gone(world):
    def failed_run():
        event = world.failed_run()
        world.github.logs.clear()
        return event

    files = {"test_post.py": suite(heavy=HEAVY), "test_legacy.py": suite(bankers=OLD)}
    assert judge(world, files, ROUND_UP, event=failed_run)[0] == "failing"


def test_a_test_that_fails_every_other_time_is_no_witness(world):
    throws = itertools.cycle([b"tails", b"heads"])
    coin = Server(lambda request: Response(200, next(throws)))
    flaky = suite("from urllib.request import urlopen", toss=f"urlopen('{coin.url}').read(), b'heads'")
    verdict, _ = judge(world, {"test_toss.py": flaky}, create("notes.txt", "x\n"), sandbox="online")
    coin.close()
    assert verdict == "passing"


def test_an_unknown_runner_is_judged_by_its_status_and_the_report_says_so(world):
    files = {"tests/run.sh": "python3 -B -c 'from post import fee; exit(fee(250) != 90)'\n"}
    verdict, screen = judge(world, files, ROUND_UP, verify="sh tests/run.sh")
    assert verdict == "fixed" and "Only the exit status" in screen


def test_an_unknown_runners_test_cannot_be_bent_either(world):
    files = {"tests/run.sh": "python3 -B -c 'from post import fee; exit(fee(250) != 90)'\n"}
    assert judge(world, files, replace("tests/run.sh", "90", "60"), verify="sh tests/run.sh")[0] == "suspect"


def test_a_linter_may_be_mended_in_a_tests_file(world):
    files = {"test_post.py": suite(exact=EXACT) + "# XXX\n"}
    assert judge(world, files, replace("test_post.py", "# XXX\n", ""), verify="! grep XXX *.py")[0] == "fixed"


def test_a_check_that_the_run_had_no_time_for_leaves_a_draft(world):
    hang = replace("post.py", "    return", "    __import__('time').sleep(600)\n    return")
    verdict, _ = judge(world, {}, hang, timeout_minutes=0.2)
    assert verdict == "unverified" and world.pull["draft"] and "timeout_minutes" in shown(world.pull["body"])
