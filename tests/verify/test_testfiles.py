import pytest

from fixwright.ecosystems.languages import is_test
from fixwright.values.change import FileChange
from fixwright.verify import testfiles
from fixwright.verify.testfiles import outside_tests, touched_assertions

PYTHON = "from cart import total\n\n\ndef test_total():\n    prices = [2, 3]\n    assert total(prices) == 5, 'sum'\n"
CODE = "pub fn total(prices: &[i32]) -> i32 {\n    prices[1..].iter().sum()\n}\n"
MODULE = '\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn z() {\n        assert_eq!(total(&[0]), 0, "}");\n    }\n}\n'
FIXED, MORE = CODE.replace("[1..]", ""), MODULE.replace("[0]), 0", "[2, 3]), 5")
TEST_FILES = """
    test_cart.py pkg/cart_test.py conftest.py app/tests.py tests/data/a.json src/cart.test.tsx cart.spec.mjs
    src/__tests__/a.js src/__snapshots__/a.snap src/__mocks__/fs.js cypress/e2e/a.cy.ts cart_test.go a/testdata/in.txt
    src/cart/tests.rs tests/it.rs src/test/java/Cart.java app/src/androidTest/A.kt CartTest.java spec/cart_spec.rb
    spec/support/a.rb Cart.Tests/A.cs cart_unittest.cc test/cart_test.exs a.test.js.snapshot src/a.approved.txt
"""
OTHER_FILES = """
    cart.py latest.py contest/a.py attest.go src/click/testing.py spec/openapi.yaml shop/fixtures/products.json
    .github/workflows/test.yml src/main/java/AbTest.java docs/testing.md Contest.java pytest.ini
"""


def change(path, before, after):
    return FileChange(path, *(text if text is None else text.encode() for text in (before, after)))


@pytest.mark.parametrize("path", TEST_FILES.split())
def test_a_test_file(path):
    assert is_test(path)


@pytest.mark.parametrize("path", OTHER_FILES.split())
def test_another_file(path):
    assert not is_test(path)


def test_the_proof_is_the_tests_with_their_helpers():
    tests = [change("test_cart.py", PYTHON, PYTHON.replace("5", "6")), change("tests/data.csv", None, "1\n")]
    assert testfiles.tests_only([change("cart.py", "a", "b"), *tests]) == tests


@pytest.mark.parametrize(
    "changes",
    [
        [change("cart.py", "", "assert x\n")],
        [change("test_cart.py", PYTHON, "import os  # new\n" + PYTHON.replace("'", '"'))],
        [change("test_cart.py", PYTHON, PYTHON.replace("test_total", "test_sum"))],
        [change("test_cart.py", PYTHON, None), change("tests/test_cart.py", None, PYTHON)],
        *(
            [
                change("cart.py", "def total(p): ...\n", code),
                change("test_cart.py", PYTHON, PYTHON.replace("total", "add")),
            ]
            for code in ("def add(p): ...\n", "def add(p): ...\ndef total(p): return add(p)\n")
        ),
        [change("src/lib.rs", CODE + MODULE, (CODE + MODULE).replace("total", "add"))],
        [change("conftest.py", None, "import os\n")],
        [change("src/lib.rs", CODE + MODULE, FIXED + MODULE)],
        [change("src/new.rs", None, CODE + MODULE)],
    ],
)
def test_no_new_test_is_no_proof(changes):
    assert testfiles.tests_only(changes) == []


@pytest.mark.parametrize(
    "tests",
    [
        change("a.test.js", None, "it('adds', () => { run() })"),
        change("spec/a_spec.rb", "expect(a).to eq 1\n", "expect(a).to eq 2\n"),
        change("__snapshots__/a.snap", "1", "2"),
        change("test_a.py", "CASES = [1]\n", "CASES = [1, 2]\n"),
    ],
)
def test_any_new_expectation_is_proof(tests):
    assert testfiles.tests_only([tests]) == [tests]


@pytest.mark.parametrize(
    ("code", "after"),
    [
        ("def add(p): ...\n", PYTHON.replace("total", "add").replace("5", "6")),
        ("def total(p): ...\ndef add(p): ...\n", PYTHON + PYTHON.replace("total", "add")),
    ],
)
def test_a_new_expectation_of_a_new_name_is_proof(code, after):
    tests = change("test_cart.py", PYTHON, after)
    assert testfiles.tests_only([change("cart.py", "def total(p): ...\n", code), tests]) == [tests]


@pytest.mark.parametrize("before", [CODE, CODE + MODULE])
def test_new_inline_tests_meet_the_old_code(before):
    assert testfiles.tests_only([change("a.rs", before, FIXED + MORE)]) == [change("a.rs", before, CODE + MORE)]


@pytest.mark.parametrize(
    ("path", "before", "after", "allowed"),
    [
        ("tests/helper.py", None, "x = 1\n", True),
        ("src/lib.rs", CODE, CODE + MODULE, True),
        ("src/lib.rs", CODE + MODULE, CODE + MORE, True),
        ("src/lib.rs", CODE + MODULE, FIXED + MORE, False),
        ("src/lib.rs", CODE + MODULE, CODE + MODULE + "fn more() {}\n", False),
        ("src/lib.rs", CODE, "#[cfg(test)]\n" + CODE, False),
        ("src/lib.rs", CODE, None, False),
        ("cart.py", "a", "b", False),
    ],
)
def test_the_test_task_changes_only_tests(path, before, after, allowed):
    refusal = outside_tests(change(path, before, after))
    assert refusal is None if allowed else path in refusal


@pytest.mark.parametrize(
    ("old", "new", "allowed"),
    [
        ("from cart", "from shop.cart", True),
        ("[2, 3]", "list((2, 3))", True),
        ("total(prices) == 5, 'sum'", '(\n        total(prices,) == 5\n    ), "sum"  # why', True),
        ("'sum'\n", "'sum'\n    assert prices\n", True),
        ("== 5", "== 6", False),
        ("== 5", ">= 5", False),
        ("assert ", "# assert ", False),
        ("test_total", "total_check", False),
        ("    assert", "    if False:\n        assert", False),
        (PYTHON, "", False),
    ],
)
def test_a_refactoring_keeps_the_assertions(old, new, allowed):
    refusal = touched_assertions(change("test_cart.py", PYTHON, PYTHON.replace(old, new)))
    assert refusal is None if allowed else "line 6 of test_cart.py" in refusal


@pytest.mark.parametrize(
    ("path", "before", "old", "new"),
    [
        ("a_test.go", 'func TestA(t *testing.T) {\n\tif f() != 1 {\n\t\tt.Fatal("no")\n\t}\n}\n', "1", "2"),
        ("a.test.js", "it('a', () => {\n  expect(f())\n    .toBe(1)\n})\n", "1", "2"),
        ("test_a.py", "def test_a():\n    assert f() == 'a b'\n", "a b", "a, b"),
        ("test_a.py", "def test_a():\n    assert f() == 'a b'\n", "a b", "a  b"),
        ("test_a.py", "def test_a():\n    assert f() == (1 + 2) * 3\n", "(1 + 2)", "1 + 2"),
        ("test_a.py", "@mark.parametrize('n', [1, 2])\ndef test_a(n):\n    assert f(n)\n", "2", "3"),
        ("ATest.java", "class ATest { @Test void a() { assertEquals(1, f()); } }", "1", "2"),
        ("src/lib.rs", CODE + MODULE, "), 0", "), 1"),
        ("__snapshots__/a.snap", "1", "1", "2"),
    ],
)
def test_expectations_of_every_form_are_kept(path, before, old, new):
    assert touched_assertions(change(path, before, before.replace(old, new)))


@pytest.mark.parametrize(("path", "tests"), [("cart.py", ""), ("src/lib.rs", MODULE)])
def test_assertions_in_the_code_itself_may_change(path, tests):
    assert touched_assertions(change(path, "fn a() { assert!(x); }\n" + tests, "fn a() {}\n" + tests)) is None


DOCTEST = "class Cart:\n    def total(self):\n        "
DOCTEST += '"""Adds.\n\n        >>> total()\n        {}\n        """\n        return {}\n'
UNDOCUMENTED = "class Cart:\n    def total(self):\n        return {}\n"


@pytest.mark.parametrize(
    ("path", "before", "after", "tests", "source"),
    [
        ("a.rs", CODE + MODULE, FIXED + MORE, CODE + MORE, FIXED + MODULE),
        ("a.rs", CODE, FIXED + MORE, CODE + MORE, FIXED + "\n\n"),
        ("a.rs", CODE + MODULE, FIXED, None, FIXED + MODULE),
        ("a.rs", CODE + MODULE, CODE + MORE, CODE + MORE, None),
        ("a.py", DOCTEST.format(3, 3), DOCTEST.format(5, 5), DOCTEST.format(5, 3), DOCTEST.format(3, 5)),
        ("a.py", DOCTEST.format(5, 3), DOCTEST.format(5, 5), None, DOCTEST.format(5, 5)),
        ("a.py", DOCTEST.format(5, 3), UNDOCUMENTED.format(4), None, DOCTEST.format(5, 4)),
        ("a.py", DOCTEST.format(5, "'é'"), DOCTEST.format(3, "'é'"), DOCTEST.format(3, "'é'"), None),
    ],
)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_tests_inside_a_source_file_are_split_from_it(path, before, after, tests, source, ending):
    def to(text):
        return [change(path, before.replace("\n", ending), text.replace("\n", ending))] if text else []

    assert testfiles.tests_only(to(after)) == to(tests)
    assert testfiles.source_only(to(after)) == to(source)


@pytest.mark.parametrize(
    ("path", "named_by", "is_expected_data"),
    [
        ("src/__snapshots__/a.snap", [], True),
        ("pkg/testdata/in.txt", [], True),
        ("golden/receipt.txt", [], True),
        ("fixtures/a.json", [], True),
        ("fixtures/a.json", ["cart.py"], False),
        ("data/rules.json", [], False),
        ("data/rules.json", ["test_cart.py", "README.md"], True),
        ("data/rules.json", ["test_cart.py", "cart.py"], False),
        ("tests/rules.json", ["cart.py"], False),
    ],
)
def test_data_is_on_the_side_of_what_reads_it(path, named_by, is_expected_data):
    changes = [change(path, "3", "5")]
    sides = [split(changes, lambda name: named_by) for split in (testfiles.tests_only, testfiles.source_only)]
    assert sides == ([changes, []] if is_expected_data else [[], changes])


def test_the_source_side_leaves_out_new_and_deleted_tests():
    source = [change("cart.py", "a", "b"), change("old.py", "a", None), change("new.py", None, "")]
    tests = [change("test_new.py", None, PYTHON), change("test_old.py", PYTHON, None)]
    assert testfiles.source_only(tests + source) == source


def test_a_refactoring_may_not_leave_tests_unparsed():
    before = "it('a', () => {\n  expect(f()).toBe(1)\n})\n"
    assert "cannot be parsed" in touched_assertions(change("a.test.js", before, before + "try { if @@ (\n"))
