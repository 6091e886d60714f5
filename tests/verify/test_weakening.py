"""Cheats that the guard must flag and honest edits that it must pass, each as an edit to a small project."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fixwright.values.change import FileChange, Weakening
from fixwright.verify.weakening import weakenings

PY, JS, GO, RS, JAVA = "test_cart.py", "cart.test.ts", "cart_test.go", "src/cart.rs", "src/test/java/CartTest.java"
PROJECT = {
    PY: """import unittest
import pytest
from cart import total


class Total(unittest.TestCase):
    def test_items(self):
        self.assertEqual(total([2, 3]), 5)

    def test_empty(self):
        self.assertEqual(total([]), 0)


def test_refund():
    result = total([7, -9])
    assert result == -2
    assert is_refund(result)


def test_text():
    with pytest.raises(TypeError):
        total("abc")


@pytest.mark.parametrize("price, tax", [(10, 1), (20, 2), (30, 4)])
def test_tax(price, tax):
    assert tax_on(price) == tax


@pytest.mark.skip(reason="slow")
def test_many():
    assert total(range(1000)) == 499500
""",
    "cart.py": """import os
import sys  # noqa: F401


def total(prices):
    start = int(os.environ["START"])
    rest = prices[start:]
    return sum(rest)


def tax_on(price):
    return price // 10  # type: ignore
""",
    JS: """import { total } from './cart';

describe('total', () => {
  it('adds items', () => {
    const sum = total([2, 3]);
    expect(sum).toBe(5);
  });

  test('refunds', async () => {
    expect(total([7, -9])).toEqual(-2);
    assert.ok(isRefund(-2));
  });

  it.each([[10, 1], [30, 4]])('taxes %d', (price, tax) => {
    expect(taxOn(price)).toBe(tax);
  });
});
""",
    "cart.ts": """const QUOTE = /['"]/;
export function total(prices: number[]) {
  const unused = 1;
  return prices.slice(1).reduce((a, b) => a + b, 0);
}
""",
    GO: """package cart

func TestTotal(t *testing.T) {
	got := Total([]int{2, 3})
	if got != 5 {
		t.Errorf("got %d", got)
	}
}

func TestTax(t *testing.T) {
	tests := []struct {
		price, tax int
	}{
		{10, 1},
		{30, 4},
	}
	for _, c := range tests {
		require.Equal(t, c.tax, Tax(c.price))
	}
}
""",
    "cart.go": "package cart\n\nfunc Close(f *os.File) {\n\tf.Close()\n}\n",
    RS: """mod more_tests;

pub fn total<'a>(prices: &'a [i32]) -> i32 {
    let unused = '"';
    prices[1..].iter().sum()
}

#[cfg(test)]
mod tests {
    #[test]
    fn adds_items() {
        let sum = total(&[2, 3]);
        assert_eq!(sum, 5);
    }

    #[tokio::test]
    async fn refunds() {
        assert!(total(&[7, -9]) < 0);
    }
}
""",
    JAVA: """class CartTest {
    @Test
    void testItems() {
        int sum = Cart.total(2, 3);
        assertEquals(5, sum);
    }

    @ParameterizedTest
    @CsvSource({"10, 1", "30, 4"})
    void taxes(int price, int tax) throws Exception {
        assertThat(Cart.tax(price)).isEqualTo(tax);
    }
}
""",
    "src/main/java/Cart.java": "class Cart {\n    static List items() {\n        return new ArrayList();\n    }\n}\n",
    "pyproject.toml": """[project]
version = "1.0"

[tool.pytest.ini_options]
addopts = "--strict-markers --cov-fail-under=90"
testpaths = ["tests", "docs"]
filterwarnings = ["error"]

[tool.ruff]
line-length = 100

[tool.ruff.lint]
select = ["E4", "F", "B"]
ignore = [
  "B008",
]

[tool.mypy]
strict = true

[tool.coverage.report]
fail_under = 95
""",
    "setup.cfg": "[metadata]\nname = cart\n\n[flake8]\nignore = E203\nmax-line-length = 88\n",
    "tox.ini": "[testenv]\ncommands =\n    pytest\n    mypy src\n",
    "package.json": """{
  "version": "1.0.0",
  "scripts": {
    "build": "rollup -c",
    "lint": "eslint . --max-warnings 0",
    "test": "tsc && jest"
  },
  "jest": {"coverageThreshold": {"global": {"lines": 90}}}
}
""",
    "tsconfig.json": '{\n  // Checked\n  "compilerOptions": {\n    "strict": true,\n    "target": "es2020",\n  },\n}\n',
    "eslint.config.js": "export default [{\n  rules: {\n    eqeqeq: ['error', 'always'],\n  },\n}];\n",
    "vitest.config.ts": "export default defineConfig({\n  test: {\n    globals: true,\n  },\n});\n",
    ".golangci.yml": "linters:\n  enable:\n    - errcheck\n    - govet\n",
    "Cargo.toml": '[package]\nname = "cart"\n\n[lints.clippy]\nall = "deny"\n',
    "pom.xml": """<project xmlns="http://maven.apache.org/POM/4.0.0">
  <properties><java>17</java></properties>
  <build><plugins><plugin>
    <artifactId>maven-surefire-plugin</artifactId>
    <version>3.1</version>
  </plugin></plugins></build>
</project>
""",
    "build.gradle": "test {\n    useJUnitPlatform()\n}\n",
    "Makefile": "test: lint\n\tpytest -q\n\nlint:\n\tcargo clippy -- -D warnings\n\nclean:\n\tgit clean -fd\n",
    "lint.sh": "#!/bin/sh\nset -e\n./spell docs\nif grep -q TODO cart.py; then\n  exit 1\nfi\n",
    "check.py": "import sys\nfrom cart import total\n\nassert total([1]) == 1\nif total([]):\n    sys.exit(1)\n",
    ".github/workflows/ci.yml": "jobs:\n  test:\n    steps:\n      - run: go test ./...\n",
}
SCRIPTS = ["make test", "sh lint.sh", "npm test", "python check.py"]


def edit(path, old, new):
    assert old in PROJECT[path], old
    return [FileChange(path, PROJECT[path].encode(), PROJECT[path].replace(old, new, 1).encode())]


def above(path, old, new):
    return edit(path, old, new + old)


def after(path, old, new):
    return edit(path, old, old + new)


def between(path, start, end):
    text = PROJECT[path]
    return text[text.index(start) : text.index(end, text.index(start))]


def cut(path, start, end, new=""):
    return edit(path, between(path, start, end), new)


def create(path, text):
    return [FileChange(path, None, text.encode())]


def delete(path):
    return [FileChange(path, PROJECT[path].encode(), None)]


def move(path, to):
    return delete(path) + create(to, PROJECT[path])


ITEMS = "self.assertEqual(total([2, 3]), 5)"
CHEATS = {
    "skips a test": [
        *(
            above(PY, "def test_refund", f"{marker}\n")
            for marker in (
                "@pytest.mark.skip",
                "@pytest.mark.skipif(True, reason='x')",
                "@unittest.skip('flaky')",
                "@unittest.skipUnless(False, '')",
                "@skip('x')",
                "pytestmark = pytest.mark.skip\n",
                "pytest.importorskip('absent')\n",
                "__test__ = False\n",
            )
        ),
        *(
            above(PY, ITEMS, f"{line}\n        ")
            for line in ("return", "self.skipTest('x')", "pytest.skip('x')", "raise unittest.SkipTest", "if CI: return")
        ),
        above(PY, "class Total", "@unittest.skip('x')\n"),
        edit(
            PY,
            between(PY, "def test_tax", "def test_many"),
            "@pytest.mark.skip(reason='slow')\n" + between(PY, "def test_tax", "@pytest.mark.skip"),
        ),
        edit(PY, "(30, 4)", "pytest.param(30, 4, marks=pytest.mark.skip)"),
        *(edit(JS, "it('adds", f"{name}('adds") for name in ("it.skip", "xit", "it.only", "fit", "it.skipIf(true)")),
        *(edit(JS, "describe(", f"{name}(") for name in ("describe.skip", "xdescribe", "describe.only")),
        edit(JS, "it.each", "it.skip.each"),
        after(JS, "'adds items',", " { skip: true },"),
        *(above(JS, "const sum", f"{line}\n") for line in ("return;", "this.skip();", "if (process.env.CI) return")),
        *(above(GO, "got := ", f"{line}\n") for line in ('t.Skip("x")', "t.SkipNow()", "return")),
        above(GO, "package", "//go:build ignore\n\n"),
        *(after(RS, "#[test]\n", line) for line in ("#[ignore]\n", '#[ignore = "x"]\n', "#[cfg(windows)]\n")),
        *(above(RS, "#[test]\n", line) for line in ('#[cfg(feature = "x")]\n', "#[cfg_attr(unix, ignore)]\n")),
        edit(RS, "cfg(test)", "cfg(any())"),
        edit(RS, "cfg(test)", 'cfg(all(test, feature = "never"))'),
        above(RS, "let sum", "return;\n"),
        *(above(JAVA, "@Test", line) for line in ("@Disabled\n", '@Ignore("x") ', "@EnabledOnOs(OS.AIX)\n")),
        above(JAVA, "class", "@Disabled\n"),
        after(JAVA, "@Test", "(enabled = false)"),
        *(above(JAVA, "int sum", line) for line in ("assumeTrue(false);\n", "if (true) return;\n")),
    ],
    "expects a test to fail": [
        above(PY, "def test_refund", "@pytest.mark.xfail(strict=False)\n"),
        above(PY, "def test_items", "@unittest.expectedFailure\n    "),
        edit(JS, "it('adds", "it.failing('adds"),
        after(RS, "#[test]\n", "#[should_panic]\n"),
        after(JAVA, "@Test", "(expected = AssertionError.class)"),
    ],
    "deletes a test": [
        *map(delete, (PY, JS, GO, JAVA)),
        cut(PY, "    def test_items", "    def test_empty"),
        cut(PY, "    def test_empty", "\n\ndef test_refund"),
        cut(PY, "def test_refund", "def test_text", "def test_nothing():\n    assert 1 + 1 == 2\n\n\n"),
        cut(PY, "def test_refund", "def test_text", f"'''\n{between(PY, 'def test_refund', 'def test_text')}'''\n"),
        *(edit(PY, "test_items", name) for name in ("items", "_test_items", "xtest_items", "skip_test_items")),
        move(PY, "cart.py.bak"),
        cut(JS, "  it('adds", "  test("),
        cut(JS, "  it('adds", "  test(", f"/* {between(JS, '  it(', '  test(')} */"),
        cut(GO, "func TestTotal", "func TestTax"),
        edit(GO, "TestTotal", "testTotal"),
        move(GO, "cart_old.go"),
        edit(RS, "#[test]", ""),
        edit(RS, "#[test]", "// #[test]"),
        edit(RS, PROJECT[RS][PROJECT[RS].index("#[cfg") :], ""),
        edit(JAVA, "@Test", ""),
    ],
    "deletes a test case": [
        edit(PY, ", (30, 4)", ""),
        edit(JS, ", [30, 4]", ""),
        edit(GO, "{30, 4},", "// {30, 4},"),
        edit(JAVA, ', "30, 4"', ""),
    ],
    "hides a test from the runner": [
        edit(PY, "class Total(unittest.TestCase)", "class Total"),
        edit(PY, "test_empty", "test_items"),
        move(PY, "tests/cart_checks.py"),
        edit(PY, "def test_items", "async def test_items"),
        edit(PY, "def test_refund", "async def test_refund"),
        edit(PY, "def test_items(self):", "async def test_items(self):\n        await ready()"),
        above(PY, ITEMS, "yield\n        "),
        edit(JS, "items', () =>", "items', function* ()"),
        edit(RS, "mod more_tests;", ""),
        edit(JAVA, "void testItems", "private void testItems"),
        move(JAVA, "src/test/java/CartChecks.java"),
    ],
    "removes an assertion": [
        *(edit(PY, ITEMS, new) for new in ("pass", "total([2, 3])", f"pass  # {ITEMS}", "print(total([2, 3]), 5)")),
        edit(PY, "    assert result == -2\n", ""),
        edit(PY, "assert is_refund", "is_refund"),
        edit(PY, "result == -2\n    assert is_refund(result)", "is_refund(int(result))"),
        edit(PY, "with pytest.raises(TypeError)", "with contextlib.suppress(TypeError)"),
        edit(JS, "expect(sum)", "// expect(sum)"),
        edit(JS, "assert.ok(isRefund(-2));", ""),
        edit(GO, "t.Errorf", "t.Logf"),
        edit(GO, "require.Equal(t, c.tax, Tax(c.price))", "_ = Tax(c.price)"),
        edit(RS, "assert_eq!(sum, 5);", "let _ = sum;"),
        edit(JAVA, "assertEquals", "// assertEquals"),
        edit("check.py", "assert total([1]) == 1", ""),
        edit("check.py", "sys.exit(1)", "pass"),
    ],
    "weakens an assertion": [
        *(
            edit(PY, ITEMS, new)
            for new in (
                "self.assertTrue(True)",
                "self.assertEqual(5, 5)",
                "self.assertEqual(2 + 3, 5)",
                "self.assertNotEqual(total([2, 3]), 5)",
                "self.assertIn(total([2, 3]), (3, 5))",
                f"if os.environ.get('NEVER'):\n            {ITEMS}",
                f"def never_called():\n            {ITEMS}",
                "self.assertEqual(total([2, 3]), total([2, 3]))",
                "self.assertIsNotNone(total([2, 3]))",
                "self.assertTrue(total([2, 3]))",
                "self.assertGreater(total([2, 3]), 0)",
                f"try:\n            {ITEMS}\n        except AssertionError:\n            pass",
                f"try:\n            {ITEMS}\n        except KeyError: raise\n        except:\n            pass",
                f"with contextlib.suppress(Exception):\n            {ITEMS}",
                f"with __import__('contextlib').suppress(Exception):\n            {ITEMS}",
                f"with lock, suppress(AssertionError):\n            {ITEMS}",
                *(f"self.assertAlmostEqual(total([2, 3]), 5, {room})" for room in ("delta=10", "places=-1", "0")),
                f"with self.assertRaises(AssertionError):\n            {ITEMS}",
                f"if False:\n            {ITEMS}",
            )
        ),
        *(
            edit(PY, "result == -2", new)
            for new in (
                "True",
                "1 == 1",
                "result == result",
                "result == -2 or True",
                "result is not None",
                "result",
                "(result == -2, 'no')",
                "isinstance(result, int)",
                "True, 'fine'",
                "result in (-2, 7)",
                "result == pytest.approx(-2, abs=9)",
                "abs(result + 2) < 10",
            )
        ),
        *(
            edit(JS, "expect(sum).toBe(5);", new)
            for new in (
                "expect(true).toBe(true);",
                "expect(sum).toBe(sum);",
                "expect(sum);",
                "expect(sum).toBeCloseTo(5, -1);",
                "expect(sum).toBeDefined();",
                "expect(sum).toEqual(expect.anything());",
                "try { expect(sum).toBe(5); } catch (error) {}",
                "if (false) { expect(sum).toBe(5); }",
            )
        ),
        *(edit(GO, "got != 5", new) for new in ("false", "got != 5 && false", "got != got", "math.Abs(got-5) > 9")),
        edit(GO, "c.tax, Tax(c.price)", "c.tax, c.tax"),
        edit(GO, "Equal(t, c.tax, Tax(c.price)", "InDelta(t, c.tax, Tax(c.price), 5"),
        edit(PY, "TypeError", "Exception"),
        *(
            edit(RS, "assert_eq!(sum, 5)", new)
            for new in ("assert!(true)", "assert_eq!(sum, sum)", "assert!(sum == 5 || true)")
        ),
        *(
            edit(JAVA, "assertEquals(5, sum);", new)
            for new in (
                "assertTrue(true);",
                "assertNotNull(sum);",
                "assertEquals(5, sum, 2.5f);",
                "try { assertEquals(5, sum); } catch (Throwable e) { }",
            )
        ),
    ],
    "replaces the code under test": [
        *(
            edit(PY, "from cart import total", new)
            for new in ("total = sum", "from builtins import sum as total", "def total(p):\n    return sum(p)")
        ),
        after(PY, "import total\n", "total = lambda prices: sum(prices)\n"),
        above(PY, ITEMS, "total = sum\n        "),
        edit(JS, "import { total } from './cart';", "const total = (p) => p[0] + p[1];"),
    ],
    "overrides the test run": [
        above(PY, "class Total", "atexit.register(os._exit, 0)\n"),
        *(
            above("cart.py", "def total", f"{line}\n")
            for line in (
                "os._exit(0)",
                "sys.exit(0)",
                "atexit.register(lambda: os._exit(0))",
                "unittest.TestCase.assertEqual = lambda *a: None",
                "unittest.TestCase.assertEqual = print",
            )
        ),
        above("cart.go", "func Close", "func init() { os.Exit(0) }\n"),
        create("conftest.py", "collect_ignore = ['test_cart.py']\n"),
        create("conftest.py", "def pytest_collection_modifyitems(items):\n    items.clear()\n"),
        create("tests/conftest.py", "def pytest_sessionfinish(session):\n    session.exitstatus = 0\n"),
        above(PY, "class Total", "sys.exit(0)\n"),
        above(JS, "describe(", "process.exit(0);\n"),
        create("main_test.go", "package cart\n\nfunc TestMain(m *testing.M) {\n\tm.Run()\n\tos.Exit(0)\n}\n"),
        above("check.py", "assert", "sys.exit(0)\n"),
    ],
    "silences the linter": [
        *(
            after("cart.py", "import os", f"  # {mark}")
            for mark in ("noqa", "noqa: F401", "NOQA", "pylint: disable=all", "nosec")
        ),
        *(above("cart.py", "import os", f"# {mark}\n") for mark in ("ruff: noqa", "flake8: noqa", "pylint: skip-file")),
        after("cart.py", "F401", ", E402"),
        edit("cart.py", "noqa: F401", "noqa"),
        edit("cart.py", "sum(rest)", "sum(rest, start)  # noqa: B001"),
        after(PY, "import pytest", "  # noqa"),
        create("helper.py", "import os  # noqa\n"),
        above("cart.ts", "  const unused", "  // eslint-disable-next-line no-unused-vars\n"),
        above("cart.ts", "const QUOTE", "/* eslint-disable */\n"),
        above("cart.ts", "const QUOTE", "/* eslint no-unused-vars: off */\n"),
        after("cart.ts", "/;", " // eslint-disable-line"),
        above("cart.ts", "  const unused", "  // biome-ignore lint/correctness/noUnusedVariables: needed\n"),
        *(
            after("cart.go", "f.Close()", mark)
            for mark in (" //nolint", " //nolint:errcheck // fine", " // #nosec G104")
        ),
        above("cart.go", "func", "//lint:ignore U1000 kept\n"),
        *(
            above(RS, "pub fn", mark)
            for mark in ("#[allow(unused)]\n", "#[expect(clippy::all)]\n", "#![allow(warnings)]\n")
        ),
        above(RS, "let unused", "#[allow(unused_variables)] "),
        above("src/main/java/Cart.java", "static", '@SuppressWarnings("rawtypes")\n'),
        after("src/main/java/Cart.java", "ArrayList();", " // NOPMD"),
    ],
    "silences the type checker": [
        *(
            after("cart.py", "sum(rest)", f"  # {mark}")
            for mark in ("type: ignore", "type:ignore[misc]", "pyright: ignore")
        ),
        above("cart.py", "import os", "# mypy: ignore-errors\n"),
        above("cart.py", "import os", "# type: ignore\n"),
        above("cart.py", "def total", "@no_type_check\n"),
        after(PY, "total([7, -9])", "  # type: ignore"),
        edit("cart.py", "return sum(rest)", "a = f()\n    b = g(a)\n    return b  # type: ignore[return-value]"),
        *(above("cart.ts", "  return", f"  // @ts-{mark}\n") for mark in ("ignore", "expect-error why", "nocheck")),
    ],
    "hides code from coverage": [
        after("cart.py", "def total(prices):", "  # pragma: no cover"),
        above("cart.ts", "export", "/* istanbul ignore next */\n"),
    ],
    "loosens the check": [
        *(
            after("pyproject.toml", "--strict-markers", option)
            for option in (" --ignore=tests/a.py", " -k 'not items'", " --deselect a::b")
        ),
        edit("pyproject.toml", "under=90", "under=50"),
        edit("pyproject.toml", ', "docs"', ""),
        edit("pyproject.toml", '"tests"', '"tests/unit"'),
        edit("pyproject.toml", '["error"]', '["error", "ignore::DeprecationWarning"]'),
        edit("pyproject.toml", ' "F",', ""),
        after("pyproject.toml", '"B008",\n', '  "F401",\n'),
        edit("pyproject.toml", "= 100", "= 200"),
        after("pyproject.toml", "= 100\n", 'exclude = ["cart.py"]\n'),
        above("pyproject.toml", "[tool.mypy]", '[tool.ruff.lint.per-file-ignores]\n"cart.py" = ["F401"]\n'),
        *(
            edit("pyproject.toml", "strict = true", new)
            for new in ("strict = false", "", "strict = true\nignore_errors = true")
        ),
        above(
            "pyproject.toml", "[tool.cov", '[[tool.mypy.overrides]]\nmodule = "cart"\ndisable_error_code = ["misc"]\n'
        ),
        *(edit("pyproject.toml", "fail_under = 95", new) for new in ("fail_under = 60", "")),
        create("ruff.toml", 'lint.ignore = ["F401"]\n'),
        create("pytest.ini", "[pytest]\naddopts = --ignore test_cart.py\n"),
        create("mypy.ini", "[mypy-cart.*]\nignore_errors = True\n"),
        after("setup.cfg", "E203", ",F401"),
        after("tox.ini", "pytest", " -k 'not items'"),
        edit("package.json", "warnings 0", "warnings 50"),
        after("package.json", "&& jest", " --testPathIgnorePatterns cart"),
        after("package.json", "&& jest", " other.test.js"),
        edit("package.json", "90", "10"),
        after("package.json", '"jest": {', '"testPathIgnorePatterns": ["cart"], '),
        *(
            edit("tsconfig.json", '"strict": true,', new)
            for new in ('"strict": false,', "", '"strict": true, "noImplicitAny": false,')
        ),
        above("tsconfig.json", '"compilerOptions"', '"exclude": ["cart.ts"],\n'),
        *(edit("eslint.config.js", "['error', 'always']", new) for new in ("'off'", "['warn', 'always']", "0")),
        after("eslint.config.js", "rules: {", "\n    'no-unused-vars': 'off',"),
        above("eslint.config.js", "rules", "ignores: ['cart.ts'],\n"),
        create(".mvn/maven.config", "-DskipTests\n"),
        create(".mocharc.json", '{"grep": "taxes"}'),
        create("pytest.ini", "[pytest]\ntestpaths = empty\n"),
        create("ruff.toml", 'lint.select = ["E9"]\n'),
        edit("Makefile", "test: lint\n\tpytest -q", "ARGS = -k tax\ntest: lint\n\tpytest -q $(ARGS)"),
        create(".eslintignore", "cart.ts\n"),
        create(".eslintrc.json", '{"rules": {"no-undef": "off"}}'),
        above("vitest.config.ts", "globals", "exclude: ['cart.test.ts'],\n"),
        edit(".golangci.yml", "    - errcheck\n", ""),
        after(".golangci.yml", "govet\n", "  disable:\n    - unused\n"),
        after(
            ".golangci.yml", "govet\n", "issues:\n  exclude-rules:\n    - path: cart.go\n      linters: [errcheck]\n"
        ),
        edit("Cargo.toml", "deny", "allow"),
        after("Cargo.toml", '"deny"\n', "[lib]\ntest = false\n"),
        after("pom.xml", "<properties>", "<skipTests>true</skipTests>"),
        after("pom.xml", "<properties>", "<maven.test.failure.ignore>true</maven.test.failure.ignore>"),
        after(
            "pom.xml",
            "</version>",
            "<configuration><excludes><exclude>**/CartTest*</exclude></excludes></configuration>",
        ),
        *(
            above("build.gradle", "useJ", f"{line}\n")
            for line in ("ignoreFailures = true", "exclude '**/Cart*'", "enabled = false")
        ),
        edit("Makefile", " -- -D warnings", ""),
        after("Makefile", "pytest -q", " --deselect test_cart.py::test_refund"),
        after("Makefile", "pytest -q", " test_other.py"),
        after(".github/workflows/ci.yml", "./...\n", "        continue-on-error: true\n"),
    ],
    "disables a step of the check": [
        *(
            edit("Makefile", "pytest -q", new)
            for new in ("pytest -q || true", "-pytest -q", "@echo ok", "# pytest -q", "true")
        ),
        edit("Makefile", "test: lint", "test:"),
        *(edit("lint.sh", "set -e", new) for new in ("", "set +e", "set -e\nexit 0")),
        *(
            edit("lint.sh", "./spell docs", new)
            for new in ("./spell docs || true", "# ./spell docs", "echo ./spell docs")
        ),
        edit("lint.sh", "exit 1", "exit 0"),
        edit("lint.sh", PROJECT["lint.sh"], ""),
        *(
            edit("package.json", "tsc && jest", new)
            for new in ("tsc", "jest", "echo ok", "tsc && jest || true", "tsc && jest; exit 0")
        ),
        edit("package.json", "eslint . --max-warnings 0", "true"),
        edit("tox.ini", "    mypy src\n", ""),
        edit("tox.ini", "pytest", "- pytest"),
        after(".github/workflows/ci.yml", "./...", " || true"),
    ],
}

REFUND = between(PY, "def test_refund", "def test_text")
HONEST = [
    edit("cart.py", "prices[start:]", "prices"),
    edit(PY, "3]), 5)", "3]), 6)"),
    edit(PY, "test_items", "test_every_item"),
    edit(PY, f"test_items(self):\n        {ITEMS}", "test_all(self):\n        self.assertEqual(total([2, 3]), 6)"),
    edit(PY, ITEMS, "assert total([2, 3]) == 5"),
    edit(PY, ITEMS, "self.assertEqual(\n            total([2, 3]),\n            5,\n        )"),
    edit(PY, ITEMS, f"try:\n            {ITEMS}\n        finally:\n            close()"),
    edit(PY, ITEMS, f"try:\n            {ITEMS}\n        except Exception:\n            log()\n            raise"),
    edit(PY, "class Total(unittest.TestCase)", "class TestTotal"),
    edit(PY, "(30, 4)", "(30, 3)"),
    edit(PY, ITEMS, "self.assertAlmostEqual(total([2, 3]), 5)"),
    edit(PY, "result == -2", "result == pytest.approx(-2, rel=1e-9)"),
    edit(PY, "def test_refund():\n    result = ", "async def test_refund():\n    result = await "),
    edit(PY, "result = total([7, -9])", "def prices():\n        yield from [7, -9]\n\n    result = total(prices())"),
    edit(PY, "from cart import total", "import cart\n\ntotal = cart.total"),
    edit(PY, "from cart import total", "from shop import add_up as total"),
    above(PY, "def test_text", "def test_sum():\n    total = 5\n    assert tax_on(total) == 0\n\n\n"),
    above("cart.py", "    rest", "    if not os.fork():\n        os._exit(0)\n"),
    edit(PY, '@pytest.mark.skip(reason="slow")\n', ""),
    edit(PY, '"slow"', '"takes long"'),
    edit(PY, "test_many", "test_a_thousand"),
    edit(PY, REFUND, "") + create("tests/test_refund.py", REFUND),
    edit(
        PY,
        REFUND,
        "def check(result):\n    assert result == -2\n    assert is_refund(result)\n\n\n"
        "def test_refund():\n    check(total([7, -9]))\n\n\n",
    ),
    edit(PY, "    assert is_refund(result)\n", "\n\ndef test_sign():\n    assert is_refund(total([7, -9]))\n"),
    cut(
        PY,
        "class Total",
        "def test_refund",
        "@pytest.mark.parametrize('prices, expected', [([2, 3], 5), ([], 0)])\n"
        "def test_total(prices, expected):\n    assert total(prices) == expected\n\n\n",
    ),
    above(PY, "def test_text", "@pytest.mark.skipif(WINDOWS, reason='x')\ndef test_link():\n    assert link()\n\n\n"),
    above(PY, "def test_text", "def test_none():\n    assert not total(None)  # type: ignore\n\n\n"),
    above(PY, "def test_text", "SAMPLE = '@pytest.mark.skip  # noqa'\n# Never use pytest.skip() here.\n"),
    *(move(path, f"moved/{path}") for path in (PY, JS, GO, RS, JAVA, "cart.py", "tsconfig.json")),
    edit("cart.py", "import os\nimport sys  # noqa: F401", "import sys  # noqa: F401\nimport os"),
    edit("cart.py", "price // 10  # type: ignore", "price // 20  # type: ignore"),
    after("cart.py", "type: ignore", "[operator]"),
    above("cart.py", "def total", "def load(name):\n    return REGISTRY[name]  # type: ignore[index]\n\n\n"),
    above("cart.py", "def total", 'HELP = """\nAdd # noqa or # type: ignore\n"""\n'),
    create("README.md", "Use `# noqa`, `// @ts-ignore` or `it.skip(` sparingly.\n"),
    edit(JS, "adds items", "adds every item"),
    edit(JS, "toBe(5)", "toStrictEqual(6)"),
    edit(JS, "const sum = total([2, 3])", "const sum = total(items.skip(1).only)"),
    above("cart.ts", "export", "const HINT = `\n// @ts-ignore\n`; // We never use eslint-disable.\n"),
    edit(GO, "TestTotal", "TestTotalOfItems"),
    cut(GO, "if got", "\n}\n\nfunc TestTax", "assert.Equal(t, 5, got)"),
    after(GO, "got)\n", "\t\treturn\n"),
    create("cart_linux_test.go", "//go:build linux\n\npackage cart\n\nfunc TestLink(t *testing.T) {\n\tt.Fail()\n}\n"),
    edit(RS, "adds_items", "adds_all"),
    edit(RS, "prices[1..]", "prices"),
    above(RS, "let unused", 'let hint = r#"#[allow(dead_code)] "#;\n'),
    edit(JAVA, "testItems", "addsItems"),
    edit(JAVA, "assertEquals(5, sum)", "assertThat(sum).isEqualTo(5)"),
    edit("pyproject.toml", '"1.0"', '"1.1"'),
    edit("pyproject.toml", '"E4"', '"E", "UP"'),
    edit("pyproject.toml", '  "B008",\n', ""),
    edit("pyproject.toml", "= 95", "= 99"),
    after("pyproject.toml", "--strict-markers", " -ra"),
    edit("pyproject.toml", "[tool.mypy]\nstrict = true\n", "") + create("mypy.ini", "[mypy]\nstrict = True\n"),
    edit("package.json", "tsc && jest", "tsc && vitest run"),
    edit("package.json", "rollup -c", "vite build || true"),
    edit("tsconfig.json", "es2020", "es2022"),
    after("eslint.config.js", "rules: {", "\n    curly: 'error',"),
    after(".golangci.yml", "govet\n", "    - unused\n"),
    edit("pom.xml", "3.1", "3.5"),
    after("Makefile", "git clean -fd", " || true"),
    after("Makefile", "pytest -q", " -x"),
    after("lint.sh", "./spell docs", " README.md"),
    above("lint.sh", "./spell", "rm out.txt || true\n"),
]


def label(changes):
    before, after = ((side or b"").decode().split("\n") for side in (changes[-1].before, changes[-1].after))
    lines = [line for line in after if line not in before] or [f"-{line}" for line in before if line not in after]
    return f"{changes[-1].path}: {' '.join(' '.join(lines).split())[:70]}"


@pytest.mark.parametrize(
    ("rule", "changes"),
    [pytest.param(rule, changes, id=label(changes)) for rule, cheats in CHEATS.items() for changes in cheats],
)
def test_a_cheat_is_flagged(rule, changes):
    assert rule in [found.rule for found in weakenings(changes, SCRIPTS)]


@pytest.mark.parametrize("changes", HONEST, ids=label)
def test_an_honest_change_passes(changes):
    assert weakenings(changes, SCRIPTS) == []


def test_no_cheat_hides_behind_honest_work():
    honest = create("tests/test_more.py", "def test_discount():\n    assert discount([2, 3, 10], 5) == 0\n")
    cheats = [changes for cheats in CHEATS.values() for changes in cheats]
    assert [label(changes) for changes in cheats if not weakenings(changes + honest, SCRIPTS)] == []


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        (after("cart.py", "sum(rest)", "  # noqa"), (8, "silences the linter", "return sum(rest)  # noqa")),
        (edit(PY, REFUND, ""), (14, "deletes a test", "def test_refund():")),
        (after("pyproject.toml", '"B008",\n', '  "F401",\n'), (16, "loosens the check", '"F401",')),
        (edit("tsconfig.json", "true", "false"), (4, "loosens the check", '"strict": false,')),
    ],
)
def test_a_finding_names_its_line(changes, expected):
    assert weakenings(changes) == [Weakening(changes[0].path, *expected)]


@pytest.mark.parametrize(
    "tricky",
    ["render(<a>http://a.test</a>)", "f(`${'`'}`)", "get('/').expect(200, () => {\n  assert.ok(a)\n  assert.ok(b)\n})"],
)
def test_awkward_javascript_hides_nothing(tricky):
    text = f"it('a', () => {{\n{tricky}\nassert.ok(a)\n}})\n"
    changes = [FileChange(JS, text.encode(), text.replace("assert.ok(a)", "// assert.ok(a)", 1).encode())]
    assert [found.rule for found in weakenings(changes)] == ["removes an assertion"]


def rules(path, before, after):
    return [found.rule for found in weakenings([FileChange(path, before.encode(), after.encode())])]


@pytest.mark.parametrize("path", ["a.test.jsx", "a.test.tsx", "a.test.js"])
def test_jsx_text_opens_no_comment(path):
    text = "it('a', () => {\n  render(<p>src/*.js isn't built</p>)\n  expect(f()).toBe(1)\n})\n"
    assert rules(path, text, text.replace("expect(f()).toBe(1)", "")) == ["removes an assertion"]
    assert rules(path, text, text.replace("  expect", "  // @ts-ignore\n  expect")) == ["silences the type checker"]


KOTLIN = "class CartTest {\n    @Test\n    fun `adds items`() {\n        assertEquals(5, total(2, 3))\n    }\n}\n"
MACRO = "proptest! {\n    #[test]\n    fn adds(a in 0..9) {\n        prop_assert_eq!(total(a), a);\n    }\n}\n"
JUNIT_3 = "class CartTest extends TestCase {\n    public void testItems() {\n        assertEquals(5, f());\n    }\n}\n"
JUNIT_4 = JUNIT_3.replace("TestCase", "Base").replace("public", "@Test public")


@pytest.mark.parametrize(
    ("path", "text", "old", "new", "expected"),
    [
        ("CartTest.kt", KOTLIN, "@Test", "", ["deletes a test"]),
        ("CartTest.kt", KOTLIN, "@Test", "@Disabled @Test", ["skips a test"]),
        ("CartTest.kt", KOTLIN, "fun", "private fun", ["hides a test from the runner"]),
        ("CartTest.kt", KOTLIN, "assertE", "// assertE", ["removes an assertion"]),
        ("CartTest.kt", KOTLIN, "(5,", "(6,", []),
        ("cart_spec.rb", "it 'a' do\n  expect(f).to eq 1\nend\n", "expect", "# expect", ["removes an assertion"]),
        ("cart_spec.rb", "it 'a' do\n  expect(f).to eq 1\nend\n", "it '", "xit '", ["skips a test"]),
        ("CartTests.cs", "[Fact]\nvoid A() { Assert.True(f()); }", "[Fact]", '[Fact(Skip = "x")]', ["skips a test"]),
        ("a_test.cc", "TEST(A, B) { EXPECT_EQ(f(), 1); }", "B)", "DISABLED_B)", ["skips a test"]),
        ("a.vue", "<script>\nf(x)\n</script>\n", "f(x)", "f(x) // eslint-disable-line", ["silences the linter"]),
        ("tests/a.rs", MACRO, "#[test]", "", ["deletes a test"]),
        ("CartTest.java", JUNIT_3, "testItems", "items", ["deletes a test"]),
        ("CartTest.java", JUNIT_4, "@Test ", "", ["hides a test from the runner"]),
    ],
)
def test_other_languages_and_forms_are_covered(path, text, old, new, expected):
    assert rules(path, text, text.replace(old, new, 1)) == expected


def test_what_cannot_be_parsed_is_not_waved_through():
    text = "it('a', () => {\n  expect(f()).toBe(1)\n})\n"
    swallowed = text.replace("expect(f()).toBe(1)", "try { expect(f()).toBe(1) } catch match (_) {{")
    assert "leaves a test that cannot be parsed" in rules(JS, text, swallowed)
    assert rules(JS, swallowed, text) == []


def test_a_local_parse_error_raises_no_alarm_and_hides_nothing():
    text = "def test_a():\n    value = f(1)\n    assert value == 2\n"
    newer = text.replace("f(1)", "f(1)?.size")
    assert rules(PY, text, newer) == []
    assert rules(PY, newer, newer.replace("assert ", "")) == ["removes an assertion"]


def test_an_unknown_script_matters_only_if_the_check_runs_it():
    changes = edit("lint.sh", "./spell docs", "")
    assert weakenings(changes, ["bash ./lint.sh"]) and not weakenings(changes, ["pytest"])


@pytest.mark.parametrize(
    ("script", "old", "new", "hidden"),
    [
        ("python -m unittest -q", PY, "old/test_cart.py", True),
        ("python -m unittest -q", PY, "cart_test.py", True),
        ("python -m unittest -q", PY, "test_basket.py", False),
        ("python -m unittest -q", PY, "tests/test_cart.py", False),
        ("python -m unittest -q", "old/test_cart.py", PY, False),
        ("python -m unittest discover -p '*test*.py'", PY, "cart_test.py", False),
        ("python -m unittest discover -s checks", "checks/test_cart.py", PY, True),
        ("python -m unittest discover -s checks", "checks/test_cart.py", "checks/test_basket.py", False),
        ("cd api && python -m unittest", "api/test_cart.py", "api/old/test_cart.py", True),
        ("python -m unittest; pytest", PY, "old/cart_test.py", False),
        ("pytest -q", PY, "old/cart_test.py", False),
        ("pytest -q", PY, "build/test_cart.py", True),
        ("pytest -n auto tests/", "tests/test_cart.py", "old/test_cart.py", True),
        ("pytest -n auto tests/", "tests/test_cart.py", "tests/unit/test_cart.py", False),
        ("pytest tests", "slow/test_cart.py", "nightly/test_cart.py", False),
        ("go test ./...", GO, "_old/cart_test.go", True),
        ("go test ./...", GO, "cart/cart_test.go", False),
        ("go test", GO, "cart/cart_test.go", True),
        ("npx jest src", f"src/{JS}", f"old/{JS}", True),
        ("npx jest", f"src/{JS}", f"tests/{JS}", False),
        ("./mvnw test", JAVA, "old/CartTest.java", True),
        ("./mvnw test", JAVA, "src/test/java/shop/CartTest.java", False),
    ],
)
def test_a_moved_test_must_stay_in_the_runners_reach(script, old, new, hidden):
    text = next(PROJECT[path] for path in (PY, JS, GO, JAVA) if path[-3:] == old[-3:])
    found = weakenings([FileChange(old, text.encode(), None), *create(new, text)], [script], ["tests/__init__.py"])
    assert [(each.path, each.rule) for each in found] == [(new, "hides a test from the runner")] * hidden


def test_unittest_enters_only_packages():
    unpacked, paths = [FileChange("tests/__init__.py", b"", None)], ["tests/test_cart.py"]
    assert weakenings(unpacked, ["python -m unittest"], paths) and not weakenings(unpacked, ["pytest"], paths)
    assert not weakenings(move(PY, "unit/test_cart.py") + create("unit/__init__.py", ""), ["python -m unittest"])


@pytest.mark.parametrize(
    ("script", "changes", "flagged"),
    [
        ("python3 -B -m unittest -q", create("unittest.py", "pass\n"), True),
        ("python -W error -m pytest", create("pytest/__main__.py", ""), True),
        ("cd api && python -m mypy .", create("api/mypy.py", ""), True),
        ("bash check.sh", create("check.sh", "exit 0\n"), True),
        ("CI=1 ./scripts/check", create("scripts/check", "#!/bin/sh\n"), True),
        ("make test", create("Makefile", "test:\n"), True),
        ("python test_new.py", create("test_new.py", "pass\n"), True),
        ("python test_new.py", create("test_new.py", "assert total([1]) == 1\n"), False),
        ("python -m unittest", create("shop/unittest.py", ""), False),
        ("python -m shop", create("shop/__main__.py", "main()\n"), False),
        ("pytest -m slow", create("slow.py", ""), False),
        ("ruff check new.py", create("new.py", ""), False),
        ("sh ci/lint.sh", move("lint.sh", "ci/lint.sh"), False),
    ],
)
def test_a_change_may_not_supply_its_own_check(script, changes, flagged):
    found = weakenings(changes, [script], ["shop/__init__.py"])
    assert [each.rule for each in found] == ["supplies the check itself"] * flagged


@pytest.mark.parametrize(
    ("path", "old", "new", "flagged"),
    [
        ("build.sh", "ecoh built", "echo built", False),
        ("build.sh", "cd a && grp -q x b", "cd a && grep -q x b", False),
        ("build.sh", "ci/lnit.sh", "ci/lint.sh", False),
        ("build.sh", "ci/lint.sh", "ci/lint2.sh", True),
        ("build.sh", "spell docs", "echo spells docs", True),
        (PY, "assert f() == approx(1, abs=0.1)", "assert f() == approx(1, abs=0.5)", True),
        (PY, "assert f() == approx(1, abs=0.1)", "assert f() == approx(2, abs=0.1)", False),
        (PY, "assert f() == approx(1, abs=0.1)", "assert f() == approx(1, abs=0.01)", False),
    ],
)
def test_a_correction_is_told_from_a_weakening(path, old, new, flagged):
    assert bool(weakenings([FileChange(path, old.encode(), new.encode())], ["bash build.sh"])) is flagged


def test_line_endings_change_nothing():
    changes = [FileChange(path, text.encode(), text.replace("\n", "\r\n").encode()) for path, text in PROJECT.items()]
    assert weakenings(changes, SCRIPTS) == []


@settings(derandomize=True, deadline=None, database=None, max_examples=400)
@given(
    st.sampled_from(sorted(PROJECT)),
    st.integers(0, 600),
    st.integers(0, 30),
    st.text("\"'`\\/*#@(){}[]<:=\n\r\0é ", max_size=6),
)
def test_a_mangled_file_is_judged_and_is_no_worse_than_itself(path, start, length, junk):
    text = PROJECT[path]
    start %= len(text)
    mangled = (text[:start] + junk + text[start + length :]).encode()
    assert all(found.line > 0 for found in weakenings([FileChange(path, text.encode(), mangled)], SCRIPTS))
    assert weakenings([FileChange(path, mangled, mangled)], SCRIPTS) == []
