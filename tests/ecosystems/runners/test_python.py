import pytest
from sandbox.checks import TOOLS, named, outcomes

CART = "def total(prices):\n    return sum(prices[1:])\n\ndef first(prices):\n    return prices[0]\n"
PYTEST = """\
import subprocess, sys
import pytest
import cart

def test_sum(): assert cart.total([2, 3]) == 5
def test_empty(): assert cart.total([]) == 0
def test_first(): cart.first([])
def test_new(): cart.subtotal([])
def test_keyword(): cart.total([], tax=1)
def test_has():
    assert hasattr(cart, "subtotal")
@pytest.mark.skip
def test_skipped(): pass
@pytest.mark.xfail
def test_expected(): assert False
@pytest.mark.parametrize("word", ["a b"])
def test_word(word): pass
"""
PYTEST_OUTCOMES = {
    "test_sum": "assertion",
    "test_empty": "passed",
    "test_first": "error",
    "test_new": "missing_name",
    "test_keyword": "missing_name",
    "test_has": "missing_name",
    "test_skipped": "skipped",
    "test_expected": "skipped",
    "test_word[a b]": "passed",
    "tests/test_broken.py": "missing_name",
}
UNITTEST = '''\
import doctest, unittest
import cart

def double(n):
    """
    >>> double(2)
    5
    """
    return 2 * n

def load_tests(loader, tests, pattern):
    tests.addTests(doctest.DocTestSuite(__name__))
    return tests

class Cart(unittest.TestCase):
    def test_a_sum(self): self.assertEqual(cart.total([2, 3]), 5)
    def test_empty(self): self.assertEqual(cart.total([]), 0)
    def test_first(self): cart.first([])
    def test_new(self): cart.subtotal([])
    def test_parts(self):
        for n in (0, 1):
            with self.subTest(n): self.assertTrue(n)
    @unittest.skip("later")
    def test_skipped(self): pass
    @unittest.expectedFailure
    def test_expected(self): self.fail()
    def test_inner(self):
        inner = unittest.FunctionTestCase(self.fail)
        result = unittest.TextTestRunner(failfast=True).run(unittest.TestSuite([inner, inner]))
        self.assertEqual(result.testsRun, 1)

class Till(unittest.TestCase):
    @classmethod
    def setUpClass(cls): raise OSError("no till")
    def test_opens(self): pass
'''
SMALL = {"cart.py": CART, "test_cart.py": "import cart\ndef test_sum(): assert cart.total([2, 3]) == 5\n"}


@pytest.fixture(autouse=True)
def _python(project):
    project.use("python/bin")


@pytest.mark.parametrize(("options", "status"), [("-x", 2), ("-n2 --maxfail=1", 1)])
def test_pytest_gives_every_outcome(project, options, status):
    broken = "from cart import subtotal\n"
    project.commit({"cart.py": CART, "tests/test_cart.py": PYTEST, "tests/test_broken.py": broken})
    script = f"PYTHONPATH=. pytest -q {options} --junitxml=own.xml\ngrep -c testcase own.xml"
    result = project.check(script)
    assert outcomes(result) == PYTEST_OUTCOMES
    assert [(each.ran.code, each.runners, each.complete) for each in result.commands] == [
        (status, ("pytest",), True),
        (0, (), True),
    ]
    first, new, broken = (named(result, name) for name in ("test_first", "test_new", "tests/test_broken.py"))
    assert (first.file, first.raised_in, first.in_test_code) == ("tests/test_cart.py", "cart.py", False)
    assert "IndexError" in first.output and "subtotal" not in first.output
    assert (new.missing, new.in_test_code) == ("subtotal", True)
    assert (broken.missing, broken.whole_file, broken.in_test_code) == ("subtotal", True, True)
    again = project.check(script, only=[first])
    assert [test.id for test in again.tests if not test.whole_file] == [first.id]


def test_pytest_is_told_how_to_run_one(project):
    project.commit({"cart.py": CART, "test_cart.py": PYTEST})
    assert "1 passed in" in project.run_alone(named(project.check("pytest"), "test_word[a b]")).output


def test_a_conftest_that_does_not_load_is_a_result(project):
    project.commit({**SMALL, "conftest.py": "from cart import subtotal\n"})
    result = project.check("pytest")
    assert outcomes(result) == {"conftest.py": "missing_name"} and not result.commands[0].complete


def test_a_runner_that_a_test_starts_is_left_alone(project):
    outer = """\
import subprocess, sys, pytest
def test_outer(tmp_path):
    (tmp_path / "test_in.py").write_text("def test_a(): assert 0\\ndef test_b(): assert 0\\n")
    for env in (None, {}):
        ran = subprocess.run([sys.executable, "-m", "pytest", "-x"], cwd=tmp_path, env=env, capture_output=True)
        assert b"1 failed" in ran.stdout
    assert pytest.main(["-x", str(tmp_path)]) == 1
"""
    project.commit({"test_outer.py": outer})
    assert outcomes(project.check("pytest")) == {"test_outer": "passed"}


def test_the_test_that_hangs_is_named(project):
    project.commit(
        {"test_a.py": "def test_quick(): pass\ndef test_loop():\n  while True: pass\ndef test_late(): pass\n"}
    )
    result = project.check("pytest\necho later", seconds=6)
    assert outcomes(result) == {"test_quick": "passed", "test_loop": "hung"}
    assert [(each.ran.code, each.reached, each.complete) for each in result.commands] == [
        (None, True, False),
        (None, False, True),
    ]


@pytest.mark.parametrize("script", ["pytest -k nothing", "python -m unittest discover -p nothing"])
def test_a_runner_that_finds_no_tests_has_still_run(project, script):
    project.commit(SMALL)
    (command,) = project.check(script).commands
    assert command.runners and not command.tests


SITE = next(TOOLS.glob("python/lib/*/site-packages"), "")
WRAPPERS = {
    "tox": {
        "tox.ini": "[tox]\nenv_list = a\n[testenv]\nskip_install = true\n"
        f"[testenv:a]\npassenv = HOME\nsetenv = PYTHONPATH={SITE}\ncommands = python -m pytest\n"
    },
    "nox": {
        "noxfile.py": "import nox\n@nox.session(venv_backend='uv')\ndef tests(session):\n"
        f"    session.run('python', '-m', 'site')\n    session.run('{TOOLS}/python/bin/pytest', external=True)\n"
    },
    "uv run --no-project pytest": {},
    "hatch run test": {"hatch.toml": "[envs.default]\ndetached = true\ninstaller = 'uv'\nscripts.test = 'pytest'\n"},
}


@pytest.mark.parametrize("script", WRAPPERS)
def test_pytest_under_another_tool(project, script):
    project.commit({**SMALL, **WRAPPERS[script]})
    assert outcomes(project.check(script)) == {"test_sum": "assertion"}


@pytest.mark.parametrize("runner", ["unshare", "off"], indirect=True)
def test_unittest_gives_every_outcome(project):
    project.commit({"cart.py": CART, "tests/test_cart.py": UNITTEST, "tests/test_broken.py": "from cart import tax\n"})
    script = (
        "PYTHONPATH=. /usr/bin/python3 -m unittest discover -s tests -f"
        if project.runner.way != "off"
        else ("python -m unittest discover -s tests -f")
    )
    result = project.check(script)
    assert outcomes(result) == {
        "Cart.test_a_sum": "assertion",
        "Cart.test_empty": "passed",
        "Cart.test_first": "error",
        "Cart.test_new": "missing_name",
        "Cart.test_parts": "assertion",
        "Cart.test_skipped": "skipped",
        "Cart.test_expected": "skipped",
        "Cart.test_inner": "passed",
        "Till.test_opens": "error",
        "test_cart.double": "assertion",
        "tests/test_broken.py": "missing_name",
    }
    assert result.ran.code == 1 and result.commands[0].complete
    assert named(result, "tests/test_broken.py").missing == "tax"
    first = named(result, "Cart.test_first")
    assert (first.file, first.in_test_code) == ("tests/test_cart.py", False)
    assert [test.id for test in project.check(script, only=[first]).tests if not test.whole_file] == [first.id]
    alone = project.run_alone(first).output
    assert "Ran 1 test" in alone and "IndexError" in alone


@pytest.mark.parametrize("options", ["--failfast", "--parallel 2"])
def test_django(project, options):
    tests = "from django.test import SimpleTestCase as Case\n"
    tests += "class A(Case):\n    def test_a(self): self.skipTest('')\nclass B(Case):\n    def test_b(self): pass\n"
    if options == "--failfast":
        tests = tests.replace("skipTest('')", "fail()")
    manage = "from django.core.management import execute_from_command_line as run\nif __name__ == '__main__': run()\n"
    project.commit({"manage.py": manage, "settings.py": "SECRET_KEY = 'x'\n", "test_shop.py": tests})
    result = project.check(f"python manage.py test {options}", env={"DJANGO_SETTINGS_MODULE": "settings"})
    assert outcomes(result) == {"A.test_a": "assertion" if "fail" in options else "skipped", "B.test_b": "passed"}


def test_the_projects_own_sitecustomize_still_loads(project):
    project.commit({"extra/sitecustomize.py": "print('customised')\n"})
    assert project.check("python -c 1", env={"PYTHONPATH": "extra"}).ran.output == "customised\n"


def test_a_python_that_shuts_our_hook_out_runs_as_it_would(project):
    project.commit({"test_a.py": "import unittest\nclass A(unittest.TestCase):\n    def test_a(self): pass\n"})
    (command,) = project.check("python -S -m unittest").commands
    assert (command.ran.code, command.runners) == (0, ()) and "Ran 1 test" in command.ran.output


def test_our_hook_does_not_count_against_coverage(project):
    project.commit({"test_a.py": "def test_a():\n    import csv\n"})
    result = project.check("coverage run -m pytest\ncoverage report --fail-under=100")
    assert outcomes(result) == {"test_a": "passed"} and result.ran.code == 0


def test_a_test_that_pytest_retries_has_one_outcome(project):
    project.commit(
        {"test_a.py": "tries = [0, 1]\ndef test_never(): assert 0\ndef test_second(): assert not tries.pop()\n"}
    )
    result = project.check("pytest --reruns 1")
    assert [(test.name, test.outcome) for test in result.tests] == [("test_never", "failed"), ("test_second", "passed")]


def test_a_test_that_ends_the_process_has_not_passed(project):
    project.commit(
        {"test_a.py": "import unittest\nclass A(unittest.TestCase):\n  def test_a(_): raise KeyboardInterrupt\n"}
    )
    for command in project.check("pytest\nsh -c 'python -m unittest || exit 1'").commands:
        assert [test.failure for test in command.tests] == ["error"] and not command.complete
