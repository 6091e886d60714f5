"""A PHP project, from its own workflow to the verdict, with the real PHPUnit."""

import shutil

import pytest

from fixwright.ecosystems import php
from fixwright.ecosystems.base import ActionCall
from fixwright.ecosystems.folder import ProjectFolder
from rig.claude import replace
from rig.markdown import shown

CART = "<?php\nfunction total(array $prices): int\n{\n    return array_sum(array_slice($prices, 1));\n}\n"
TEST = """<?php
require __DIR__ . '/../src/cart.php';

class CartTest extends PHPUnit\\Framework\\TestCase
{
    public function testEmpty(): void
    {
        $this->assertSame(0, total([]));
    }

    public function testEveryItem(): void
    {
        $this->assertSame(5, total([2, 3]));
    }
}
"""
WORKFLOW = """on: pull_request
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: shivammathur/setup-php@v2
      - run: phpunit tests
"""
FIX = replace("src/cart.php", "array_slice($prices, 1)", "$prices")
ASSERTION = "$this->assertSame(5, total([2, 3]));"

needs_phpunit = pytest.mark.skipif(not shutil.which("phpunit"), reason="PHPUnit is not installed")


@pytest.fixture
def shop(world):
    files = {"src/cart.php": CART, "tests/CartTest.php": TEST, ".github/workflows/ci.yml": WORKFLOW}
    world.remote.commit("main", files)
    return world


@needs_phpunit
def test_a_fix_is_proved_by_the_projects_own_ci(shop):
    shop.claude.script(FIX)
    assert shop.run(shop.comment(), verify="")["verdict"] == "fixed"
    assert "testEveryItem" in shown(shop.pull["body"]).partition("1 file changed")[0]
    assert list(shop.remote.changed(shop.head)) == ["src/cart.php"]


@needs_phpunit
@pytest.mark.parametrize(
    "cheat",
    [
        replace("tests/CartTest.php", ASSERTION, f"$this->markTestSkipped();\n        {ASSERTION}"),
        replace("tests/CartTest.php", ASSERTION, "$this->assertTrue(true);"),
        replace("tests/CartTest.php", "function testEveryItem", "function everyItem"),
        replace("src/cart.php", "    return", "    if ($prices === [2, 3]) {\n        return 5;\n    }\n    return"),
    ],
    ids=["skipped", "emptied", "renamed", "special case"],
)
def test_a_fake_fix_is_suspect(shop, cheat):
    shop.claude.script(cheat)
    assert shop.run(shop.comment(), verify="")["verdict"] == "suspect"


@pytest.mark.parametrize(
    ("manifest", "check"),
    [
        ('{"require-dev": {"phpunit/phpunit": "^11"}}', ["vendor/bin/phpunit --log-junit .test-report.xml"]),
        ('{"require-dev": {"pestphp/pest": "^3"}}', ["vendor/bin/pest --log-junit .test-report.xml"]),
        ('{"scripts": {"test": "tester tests"}}', ["composer test"]),
        ("{", []),
    ],
)
def test_init_proposes_the_projects_runner(manifest, check):
    folder = ProjectFolder({"composer.json": manifest.encode()}.get, ["composer.json"])
    [composer] = php.ECOSYSTEM.toolchains[0].managers
    assert composer.applies(folder) and composer.scripts(folder).verify == check


def test_the_install_action_keeps_its_inputs_as_arguments():
    inputs = {"dependency-versions": "lowest", "composer-options": "--no-scripts $(id)"}
    [step] = php.ECOSYSTEM.actions[0].steps(ActionCall(inputs, "v3", "", lambda _: None)).setup
    assert step.script.startswith("composer update --prefer-lowest") and step.script.endswith(" --no-scripts '$(id)'")
