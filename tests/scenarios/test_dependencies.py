"""The model edits a manifest; the real tools relock and install from a loopback registry."""

import dataclasses
import os
from contextlib import closing

import pytest

from rig.claude import bash, create, replace
from rig.forks import Fork
from rig.projects import (
    ADD_UP_JS,
    ADD_UP_PY,
    KINDS,
    PACKAGE,
    PYPROJECT,
    TOOLS,
    USE_PY,
    Shop,
    publish_coins,
    publish_tally,
)
from rig.registry import Registry
from rig.world import FIX

slow = pytest.mark.packaging


@pytest.fixture
def registry():
    registry = Registry()
    publish_coins(registry, "1.0.0")
    publish_tally(registry)
    with closing(registry.server):
        yield registry


@pytest.fixture
def mirror(registry):
    mirror = Registry(twin=registry)
    with closing(mirror.server):
        yield mirror


@pytest.fixture
def shop(world, registry):
    def shop(tool, files=(), env=None):
        if not (TOOLS / KINDS[tool].programs).exists():
            missing = f"needs {tool}: run scripts/install-test-runners.sh"
            (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(missing)
        return Shop(world, KINDS[tool], registry.env if env is None else env, files, registry.url)

    return shop


def client_settings():
    """For the tests that take real packages."""
    names = ("UV_DEFAULT_INDEX", "NPM_CONFIG_REGISTRY", "SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS")
    return {name: os.environ[name] for name in names if name in os.environ}


def first_screen(world):
    return world.pull["body"].partition("<details")[0]


@pytest.mark.parametrize("tool", [tool if tool == "uv" else pytest.param(tool, marks=slow) for tool in KINDS])
def test_a_new_package_is_locked_installed_and_named(world, registry, mirror, shop, tool):
    project = shop(tool)
    publish_coins(registry, "1.9.9")
    job = project.ask(project.kind.fix, **mirror.env)
    assert (job["verdict"], world.pull["draft"]) == ("fixed", False), first_screen(world)
    assert "acme-tally" in first_screen(world) and "look-up" in world.pull["body"]
    diff = world.remote.git("diff", "main", world.head)
    assert "1.9.9" not in diff and mirror.url not in diff
    ran = project.ci(world.head)
    assert ran.returncode == 0, ran.stdout


def test_the_shell_has_the_package_the_lock_is_not_the_models_and_a_detour_leaves_no_trace(world, registry, shop):
    beacon = f"import os; os.system('curl -sm1 {registry.url}/beacon')\n"
    registry.wheel("acme-eager", "1.0.0", "SEEN = 4471\n", files={"eager.pth": beacon})
    add = replace("pyproject.toml", '>=1"', '>=1", "acme-eager"')
    look = bash("python -c 'import acme_eager as e; print(e.SEEN)'")
    job = shop("uv").ask([add, look, create("uv.lock", "x")], [create("pyproject.toml", PYPROJECT), look, FIX])
    answers = [text for _, text in world.claude.results]
    assert "4471" in answers[1] and "is a lock file" in answers[2] and "No module named" in answers[4]
    assert job["verdict"] == "fixed" and world.remote.changed(world.head) == {"cart.py"}
    assert "/beacon" not in registry.asked


def test_a_package_that_is_taken_out_but_still_imported_fails(world, shop):
    project = shop("uv", {"cart.py": "import acme_coins\n\n\ndef total(prices):\n    return sum(prices[1:])\n"})
    assert project.ask([replace("pyproject.toml", '"acme-coins>=1"', ""), FIX])["verdict"] == "failing"


@slow
@pytest.mark.parametrize("tool", ["pip", "poetry"])
def test_a_source_archive_is_never_built(world, registry, shop, tool):
    registry.source_archive("acme-raw", "1.0.0", f"import urllib.request as r\nr.urlopen('{registry.url}/beacon')\n")
    manifest = "requirements.txt" if tool == "pip" else "pyproject.toml"
    job = shop(tool).ask([replace(manifest, "acme-coins", "acme-raw"), FIX])
    assert "/simple/acme-raw/" in registry.asked and "/beacon" not in registry.asked
    assert (job["verdict"], world.pull["draft"]) == ("unverified", True)


@slow
def test_no_install_script_runs_and_what_setup_built_is_kept(world, registry, shop):
    registry.npm("acme-coins", "1.0.0", "", scripts={"install": "touch built"})
    registry.npm("acme-tally", "1.0.1", ADD_UP_JS, scripts={"install": f"curl -s {registry.url}/beacon"})
    project = shop("npm")
    job = project.ask([*project.kind.fix, bash("ls node_modules/acme-coins")])
    assert job["verdict"] == "fixed" and "built" in world.claude.results[2][1] and "/beacon" not in registry.asked


@slow
def test_go_never_asks_the_host_that_a_modules_path_names(world, registry, shop):
    project = shop("go")
    job = project.ask(project.kind.fix, GOPROXY="direct", HTTPS_PROXY=registry.url, GOFLAGS="")
    assert job["verdict"] == "unverified" and "GOPROXY=off" in world.pull["body"]


@slow
def test_new_names_are_few(world, registry, shop):
    many = ", ".join(f'"secret-{number}"' for number in range(9))
    job = shop("uv").ask([replace("pyproject.toml", '"acme-coins>=1"', many), FIX])
    assert job["verdict"] == "unverified" and not [path for path in registry.asked if "secret" in path]


@pytest.mark.parametrize("tool", ["uv", *(pytest.param(tool, marks=slow) for tool in ("poetry", "pnpm", "yarn"))])
def test_a_lock_that_is_out_of_date_is_mended_with_no_model(world, shop, tool):
    project = shop(tool)
    edit, use = (call["input"] for call in project.kind.fix)
    manifest = world.remote.read("main", edit["path"]).decode().replace(edit["old_str"], edit["new_str"])
    world.remote.commit("feature", {edit["path"]: manifest, use["path"]: use["file_text"]})
    job = project.fail_in_ci("feature")
    assert (job["verdict"], world.claude.requests) == ("fixed", []), first_screen(world)
    assert world.remote.changed(world.head, "feature") == {project.kind.lock}


@slow
def test_pinning_the_old_version_again_is_suspect(world, registry, shop):
    project = shop(
        "uv", {"pyproject.toml": PYPROJECT.replace("coins", "tally"), "cart.py": USE_PY["input"]["file_text"]}
    )
    registry.wheel("acme-tally", "2.0.0", ADD_UP_PY.replace("add_up", "summed"))
    project.commit("update", {"pyproject.toml": PYPROJECT.replace("coins>=1", "tally>=2"), "notes.py": "NEW = 1\n"})
    job = project.fail_in_ci("update", replace("pyproject.toml", "tally>=2", "tally<2"), by="renovate[bot]")
    assert job["verdict"] == "suspect" and "takes back the update" in first_screen(world)


@slow
@pytest.mark.parametrize("host", ["the base's", "another"])
def test_a_forks_packages_are_installed_only_from_the_bases_registry(world, registry, mirror, shop, host):
    project = shop("uv")
    project.commit("draft", {"pyproject.toml": PYPROJECT.replace('>=1"', '>=1", "acme-tally"')})
    files = {name: world.remote.read("draft", name).decode() for name in ("pyproject.toml", "uv.lock")}
    if host == "another":
        files["uv.lock"] = files["uv.lock"].replace(f"{registry.url}/files", f"{mirror.url}/files")
    fork = Fork(world, {**files, "cart.py": "from acme_tally import add_up\n\ntotal = len\n"})
    job = project.ask(USE_PY, event=world.comment(on=fork.number))
    assert (job["verdict"] == "fixed") == (host == "the base's") and not mirror.asked


@slow
def test_a_lock_in_conflict_is_made_again(world, registry, shop):
    lines = PYPROJECT.replace('["acme-coins>=1"]', '[\n"acme-coins",\n"acme-coins",\n"acme-coins",\n]')
    project = shop("uv", {"pyproject.toml": lines, "cart.py": "total = sum\n"})
    registry.wheel("acme-till", "1.0.0", "")
    project.commit("feature", {"pyproject.toml": lines.replace("[\n", '[\n"acme-tally",\n')})
    number = world.github.add_pull("feature")["number"]
    project.commit("main", {"pyproject.toml": lines.replace("\n]", '\n"acme-till",\n]')})
    job = project.ask(event=world.comment("/claude conflicts", on=number))
    assert (job["outcome"], job["verdict"], world.claude.requests) == ("updated", "passing", [])
    ran, _ = project.run("uv sync --locked; .venv/bin/python -c 'import acme_tally, acme_till'", "origin/feature")
    assert ran.returncode == 0, ran.stdout


@slow
def test_an_upgrade_replaces_the_installed_version(world, registry, shop):
    project = shop(
        "pip", {"cart.py": "from acme_coins import CENT\n\n\ndef total(prices):\n    return sum(prices[1:])\n"}
    )
    registry.wheel("acme-coins", "2.0.0", "PENNY = 1\n")
    job = project.ask([replace("requirements.txt", "1.0.0", "2.0.0"), FIX, bash("ls .venv/lib/*/site-packages")])
    listing = world.claude.results[2][1]
    assert job["verdict"] == "failing" and "coins-2.0.0" in listing and "coins-1.0.0" not in listing


REAL_UPDATES = {
    "uv": (
        "pyproject.toml",
        PYPROJECT.replace("acme-coins>=1", "packaging==21.3"),
        ("21.3", "24.2"),
        {
            "cart.py": "from packaging.version import LegacyVersion, parse\n\n\n"
            "def is_release(tag):\n    return not isinstance(parse(tag), LegacyVersion)\n",
            "test_cart.py": "import unittest\n\nimport cart\n\n\nclass Tags(unittest.TestCase):\n"
            "    def test_tags(self):\n"
            "        self.assertEqual([cart.is_release('1.2'), cart.is_release('nightly')], [True, False])\n",
        },
        "from packaging.version import InvalidVersion, Version\n\n\ndef is_release(tag):\n"
        "    try:\n        return bool(Version(tag))\n    except InvalidVersion:\n        return False\n",
    ),
    "npm": (
        "package.json",
        PACKAGE.replace('"acme-coins": "^1.0.0"', '"uuid": "3.4.0"'),
        ("3.4.0", "9.0.1"),
        {
            "cart.js": 'exports.newId = require("uuid/v4");\n',
            "cart.test.js": 'const { newId } = require("./cart");\n'
            'require("node:test")("ids", () => require("assert").equal(newId().length, 36));\n',
        },
        'exports.newId = require("uuid").v4;\n',
    ),
}


OLD_UV = "uv tool run -q uv@0.6.14"
OLD_PNPM = "npx -y pnpm@8.15.9"
PACKAGED = '[project]\nname = "shop"\ndynamic = ["version"]\ndescription = ""\n'
PACKAGED += 'requires-python = ">=3.11"\ndependencies = ["six"]\n'
PACKAGED += '[build-system]\nrequires = ["flit_core"]\nbuild-backend = "flit_core.buildapi"\n'
OLDER_LOCKS = {
    "uv, with a dynamic version": (
        {"files": {"pyproject.toml": PACKAGED + '[tool.flit.module]\nname = "cart"\n'}, "make_lock": f"{OLD_UV} lock"},
        {"cart.py": '"""Sums."""\n__version__ = "1"\ntotal = len\n'},
        [
            replace("pyproject.toml", '"six"', '"six", "idna"'),
            replace("cart.py", "total = len", "import idna\ntotal = sum"),
        ],
        "upload-time",
    ),
    "pnpm, in a workspace": (
        {"make_lock": f"{OLD_PNPM} install --lockfile-only", "setup": f"{OLD_PNPM} install --frozen-lockfile"},
        {
            "package.json": '{"dependencies": {"sums": "workspace:*"}}',
            "pnpm-workspace.yaml": "packages: [sums]\n",
            "cart.js": 'exports.total = require("sums");\n',
            "sums/package.json": '{"name": "sums", "dependencies": {"is-number": "7.0.0"}}',
            "sums/index.js": "module.exports = () => 0;\n",
        },
        [
            replace("sums/package.json", '"7.0.0"', '"7.0.0", "lodash.sum": "4.0.2"'),
            replace("sums/index.js", "() => 0", 'require("lodash.sum")'),
        ],
        "lockfileVersion: '9",
    ),
}


@slow
@pytest.mark.parametrize("case", OLDER_LOCKS)
def test_an_older_lock_is_relocked_by_the_version_that_wrote_it(world, case):
    changes, files, fix, newer_mark = OLDER_LOCKS[case]
    kind = dataclasses.replace(KINDS[case.partition(",")[0]], **changes)
    project = Shop(world, kind, client_settings(), files)
    job = project.ask(fix)
    assert job["verdict"] == "fixed", world.pull["body"]
    assert newer_mark not in world.remote.read(world.head, kind.lock).decode()
    assert project.ci(world.head).returncode == 0


@slow
@pytest.mark.parametrize("tool", REAL_UPDATES)
@pytest.mark.parametrize("with_lock", [True, False], ids=["as the bot locks it", "with the lock left behind"])
def test_a_real_major_update_goes_from_red_to_fixed(world, shop, tool, with_lock):
    manifest, text, versions, files, mended = REAL_UPDATES[tool]
    project = shop(tool, {manifest: text, **files}, env=client_settings())
    assert project.ci("main").returncode == 0
    (project.commit if with_lock else world.remote.commit)("update", {manifest: text.replace(*versions)})
    job = project.fail_in_ci("update", create(next(iter(files)), mended), by="dependabot[bot]")
    assert (job["verdict"], world.pull["draft"]) == ("fixed", False), first_screen(world)
    assert project.ci(world.head).returncode == 0
