import json

import pytest
from sandbox.checks import named, outcomes

CART = "exports.total = (prices) => prices.slice(1).reduce((a, b) => a + b);\n"
TESTS = """\
describe("cart", () => {
  it("sums (all)", () => assert.strictEqual(cart.total([2, 3]), 5));
  it("skips the first", () => assert.strictEqual(cart.total([2, 3]), 3));
  it("is empty", () => cart.total([]));
  it("has a subtotal", () => cart.subtotal([]));
  it.skip("later", () => {});
});
"""
OUTCOMES = {
    "cart > sums (all)": "assertion",
    "cart > skips the first": "passed",
    "cart > is empty": "error",
    "cart > has a subtotal": "missing_name",
    "cart > later": "skipped",
    "test/broken.test.js": "missing_name",
}
REQUIRES = 'const assert = require("assert");\nconst cart = require("../cart.js");\n'
HEADS = {
    "node": REQUIRES + 'const { describe, it } = require("node:test");\n',
    "jest": REQUIRES,
    "mocha": REQUIRES,
    "vitest": 'import assert from "assert";\nimport { describe, it } from "vitest";\nimport cart from "../cart.js";\n',
}
COMMANDS = {
    "node": "node --test --test-reporter=spec",
    "jest": "NODE_OPTIONS=--no-warnings jest --bail --json --outputFile=own.json",
    "mocha": "c8 mocha --bail --reporter json --reporter-option output=own.json",
    "vitest": "vitest run --bail 1",
}
VITEST_CONFIG = 'export default { test: { reporters: ["default", "json"], outputFile: "own.json" } };\n'


def start(project, runner, files, **scripts):
    project.use_node_modules()
    project.commit({"cart.js": CART, "package.json": json.dumps({"scripts": scripts}), **files})
    if runner == "vitest":
        project.commit({"vitest.config.mjs": VITEST_CONFIG})


@pytest.mark.parametrize(
    ("name", "manager"), [("node", "npm"), ("jest", "yarn"), ("mocha", "pnpm"), ("vitest", "npm run")]
)
def test_every_outcome(project, name, manager):
    broken = 'import "../tax.js";\n' if name == "vitest" else 'require("../tax.js");\n'
    start(project, name, {"test/cart.test.js": HEADS[name] + TESTS, "test/broken.test.js": broken}, test=COMMANDS[name])
    script = f"{manager} test\n" + ("true" if name == "node" else "grep -q 'skips the first' own.json")
    result = project.check(script)
    assert outcomes(result) == OUTCOMES
    assert [(each.ran.code, each.runners, each.complete) for each in result.commands] == [
        (1, (name,), True),
        (0, (), True),
    ]
    empty, new, broken = (
        named(result, name) for name in ("cart > is empty", "cart > has a subtotal", "test/broken.test.js")
    )
    assert (empty.file, empty.raised_in, empty.in_test_code) == ("test/cart.test.js", "cart.js", False)
    assert "Reduce of empty array" in empty.output
    assert (new.missing, new.in_test_code) == ("subtotal", True)
    assert broken.whole_file and broken.in_test_code and broken.missing.endswith("tax.js")

    sums = named(result, "cart > sums (all)")
    assert [test.id for test in project.check(script, only=[sums]).tests if not test.whole_file] == [sums.id]
    alone = project.run_alone(sums, script)
    assert "sums (all)" in alone.output and alone.code != 0


@pytest.mark.parametrize(
    ("name", "script"),
    [("node", "node --test"), ("jest", "npx jest"), ("mocha", "node_modules/.bin/mocha")],
)
def test_the_test_that_hangs_is_named(project, name, script):
    start(project, name, {"test/a.test.js": HEADS[name] + 'it("quick", () => {});\nit("loop", () => { for (;;); });\n'})
    result = project.check(script, seconds=10 if name == "jest" else 4)
    assert outcomes(result) == {"quick": "passed", "loop": "hung"} and not result.commands[0].complete


@pytest.mark.parametrize(("name", "script"), [("node", "node --test"), ("mocha", "npx mocha")])
def test_a_runner_that_a_test_starts_is_left_alone(project, name, script):
    inner = 'require("node:test")("inner", () => { throw new Error("no"); });\n'
    outer = """it("outer", () => {
      const env = { ...process.env, NODE_TEST_CONTEXT: "" };
      const ran = require("child_process").spawnSync("node", ["inner.js"], { env });
      assert.match(String(ran.stdout), /fail 1/);
    });"""
    start(project, name, {"inner.js": inner, "test/a.test.js": HEADS[name] + outer})
    assert outcomes(project.check(script)) == {"outer": "passed"}


def test_node_with_subtests_hooks_modules_and_plain_scripts(project):
    tests = """import { test, describe, it, before } from "node:test";
    test("outer", async (t) => { await t.test("inner", () => { throw new Error("no"); }); });
    test("twice", () => {}); test("twice", () => {});
    test("slow", { timeout: 20 }, () => new Promise((done) => setTimeout(done, 200)));
    test("to do", { todo: true }, () => { throw new Error("no"); });
    describe("till", () => { before(() => { throw new Error("shut"); }); it("opens", () => {}); });
    """
    missing = 'import { tax } from "../rates.mjs";\n'
    project.commit({"test/a.mjs": tests, "test/b.mjs": missing, "test/c.js": "1;\n", "rates.mjs": "export {};\n"})
    result = project.check("node --test")
    assert outcomes(result) == {
        "outer": "passed",
        "outer > inner": "error",
        "twice": "passed",
        "slow": "hung",
        "to do": "skipped",
        "till": "error",
        "till > opens": "error",
        "test/b.mjs": "missing_name",
        "test/c.js": "passed",
    }
    assert len(result.tests) == 10 and named(result, "test/b.mjs").missing == "tax"


def test_node_that_finds_no_tests_has_still_run(project):
    (command,) = project.check("node --test").commands
    assert (command.runners, command.tests) == (("node",), ())


def test_each_part_of_a_package_script_has_its_own_result(project):
    scripts = {"pretest": "echo before; false", "test": "npm run lint && node --test", "posttest": "echo after"}
    scripts["lint"] = "grep -c none cart.js && echo 'styled $5'"
    start(project, "node", {"test/cart.test.js": HEADS["node"] + TESTS, "test/other.js": "x;\n"}, **scripts)
    result = project.check("npm test -- test/cart.test.js")
    assert [(each.script.partition(" › ")[2], each.ran.code, len(each.tests)) for each in result.commands] == [
        ("sh -c 'echo before; false'", 1, 0),
        ("npm run lint › grep -c none cart.js", 1, 0),
        ("npm run lint › echo 'styled $5'", 0, 0),
        ("node --test", 1, 5),
        ("echo after", 0, 0),
    ]
    assert result.commands[2].ran.output == "styled $5\n" and result.ran.code == 1


def test_our_hook_does_not_count_against_coverage(project):
    project.commit({"test/a.js": 'require("node:test")("a", () => {});\n'})
    result = project.check("node --test --experimental-test-coverage")
    assert outcomes(result) == {"a": "passed"} and ".cjs" not in result.ran.output
