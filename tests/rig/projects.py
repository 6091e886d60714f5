"""One small project for each package manager, locked by the real tool. It uses acme-coins, and lacks acme-tally."""

import json
import shutil
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from .claude import create, replace
from .world import SHOP

TOOLS = Path(__file__).parents[2].joinpath(".tools/runners").resolve()
UNITTEST, NODE_TEST = ".venv/bin/python -B -m unittest -q", "node --test"
ADD_UP_PY, ADD_UP_JS = "add_up = sum\n", "exports.addUp = (all) => all.reduce((a, b) => a + b, 0);\n"
PACKAGE = json.dumps({"name": "shop", "version": "1.0.0", "dependencies": {"acme-coins": "^1.0.0"}}, indent=2) + "\n"
PYPROJECT = '[project]\nname = "shop"\nversion = "1"\nrequires-python = ">=3.11"\ndependencies = ["acme-coins>=1"]\n'
NODE = {
    "package.json": PACKAGE,
    "cart.js": "exports.total = (prices) => prices.length;\n",
    "cart.test.js": 'const { total } = require("./cart");\n'
    'require("node:test")("adds", () => require("assert").equal(total([2, 3]), 5));\n',
}
USE_PY = create("cart.py", "from acme_tally import add_up\n\ntotal = add_up\n")
USE_JS = create("cart.js", 'exports.total = require("acme-tally").addUp;\n')
NODE_FIX = [replace("package.json", '"^1.0.0"', '"^1.0.0",\n    "acme-tally": "^1.0.0"'), USE_JS]
PYPROJECT_FIX = [replace("pyproject.toml", '>=1"', '>=1", "acme-tally>=1"'), USE_PY]
POETRY = '[tool.poetry]\npackage-mode = false\n\n[[tool.poetry.source]]\nname = "own"\nurl = "<URL>/simple"\n'
BERRY = 'npmRegistryServer: "<URL>/npm"\nunsafeHttpWhitelist: ["127.0.0.1"]\nenableTelemetry: false\n'
RUST = "pub fn total(a: u8, b: u8) -> u8 {\n    a * b\n}\n"
GO_TEST = (
    'package shop\n\nimport "testing"\n\nfunc TestAdds(t *testing.T) {\n\tif Total(2, 3) != 5 {\n\t\tt.Fail()\n\t}\n}\n'
)


@dataclass
class Kind:
    files: dict
    lock: str
    make_lock: str
    setup: str
    check: str
    fix: list
    programs: str = ""  # under TOOLS
    env: dict = field(default_factory=dict)


KINDS = {
    "pip": Kind(
        {"requirements.txt": "acme-coins==1.0.0\n"},
        *("", "", "python3 -m venv .venv && .venv/bin/pip install -r requirements.txt", UNITTEST),
        [replace("requirements.txt", "\n", "\nacme-tally==1.0.0\n"), USE_PY],
    ),
    "uv": Kind({"pyproject.toml": PYPROJECT}, "uv.lock", "uv lock", "uv sync --locked", UNITTEST, PYPROJECT_FIX, "uv"),
    "poetry": Kind(
        {"pyproject.toml": PYPROJECT + POETRY},
        *("poetry.lock", "poetry lock", "poetry install", "poetry run python -B -m unittest -q", PYPROJECT_FIX),
        programs="poetry/bin",
    ),
    "npm": Kind(NODE, "package-lock.json", "npm install --package-lock-only", "npm ci", NODE_TEST, NODE_FIX),
    "pnpm": Kind(
        NODE,
        *("pnpm-lock.yaml", "pnpm install --lockfile-only", "pnpm install --frozen-lockfile", NODE_TEST, NODE_FIX),
        programs="node/managers",
    ),
    "yarn": Kind(
        {**NODE, ".yarnrc": 'registry "<URL>/npm/"\n'},
        *("yarn.lock", "yarn install", "yarn install --frozen-lockfile", NODE_TEST, NODE_FIX),
        programs="node/managers",
    ),
    "berry": Kind(
        {**NODE, ".yarnrc.yml": BERRY},
        *("yarn.lock", "yarn install", "yarn install --immutable", "yarn node --test", NODE_FIX),
        programs="berry/node_modules/.bin",
    ),
    "cargo": Kind(
        {
            "Cargo.toml": '[package]\nname = "shop"\nedition = "2021"\n\n[dependencies]\nacme-coins = "1"\n',
            ".cargo/config.toml": 'source.crates-io.replace-with = "own"\n'
            'source.own.registry = "sparse+<URL>/cargo/"\n',
            "src/lib.rs": RUST,
            "tests/adds.rs": "#[test]\nfn adds() {\n    assert_eq!(shop::total(2, 3), 5);\n}\n",
        },
        *("Cargo.lock", "cargo generate-lockfile", "cargo fetch --locked", "cargo test --locked --test adds"),
        [
            replace("Cargo.toml", '"1"', '"1"\nacme-tally = "1"'),
            replace("src/lib.rs", "a * b", "acme_tally::add(a, b)"),
        ],
        programs=str(Path(shutil.which("cargo") or "/absent/cargo").parent),
        env={"RUSTUP_HOME": str(Path.home() / ".rustup")},
    ),
    "go": Kind(
        {
            "go.mod": "module shop\n\ngo 1.21\n\nrequire acme.test/acme-coins v1.0.0\n",
            "shop.go": 'package shop\n\nimport _ "acme.test/acme-coins"\n\nfunc Total(a, b int) int { return a * b }\n',
            "shop_test.go": GO_TEST,
        },
        *("go.sum", "GOSUMDB=off go mod tidy", "go env -w GOSUMDB=off && go mod download", "go test ./..."),
        [
            replace("go.mod", "v1.0.0\n", "v1.0.0\n\nrequire acme.test/acme-tally v1.0.0\n"),
            replace("shop.go", "\n\nfunc", '\nimport "acme.test/acme-tally"\n\nfunc'),
            replace("shop.go", "a * b", "tally.Add(a, b)"),
        ],
        programs="conda/bin",
        env={"GOCACHE": str(TOOLS / "go-cache"), "CGO_ENABLED": "0", "GOFLAGS": "-modcacherw"},
    ),
}


def publish_coins(registry, version):
    registry.wheel("acme-coins", version, "CENT = 1\n")
    registry.npm("acme-coins", version, "exports.CENT = 1;\n")
    registry.crate("acme-coins", version, "")
    registry.module("acme.test/acme-coins", f"v{version}", "package coins\n")


def publish_tally(registry):
    registry.wheel("acme-tally", "1.0.0", ADD_UP_PY)
    registry.npm("acme-tally", "1.0.0", ADD_UP_JS)
    registry.crate("acme-tally", "1.0.0", "pub fn add(a: u8, b: u8) -> u8 { a + b }\n")
    registry.module("acme.test/acme-tally", "v1.0.0", "package tally\n\nfunc Add(a, b int) int { return a + b }\n")


class Shop:
    """Makes `main` a project of one kind, whose CI installs and then tests."""

    def __init__(self, world, kind, env, files=(), url=""):
        self.world, self.kind = world, kind
        programs = f"{(TOOLS / kind.programs).resolve()}:" if kind.programs else ""
        installation = (TOOLS / kind.programs.partition("/")[0]).resolve()
        if "node" in kind.programs:
            world.remote.commit("main", {".github/fixwright.yml": f"sandbox_paths: [{installation}]\n"})
        self.env = {"PATH": f"{programs}/usr/local/bin:/usr/bin:/bin", **env, **kind.env}
        steps = f"      - name: Install\n        run: {kind.setup}\n      - name: Test\n        run: {kind.check}\n"
        workflow = SHOP[".github/workflows/ci.yml"].partition("      - name:")[0] + steps
        common = {
            ".gitignore": ".venv/\nnode_modules/\n.yarn/\n.pnp.*\ntarget/\n",
            ".github/workflows/ci.yml": workflow,
        }
        own = {path: text.replace("<URL>", url) for path, text in {**kind.files, **dict(files)}.items()}
        self.commit("main", common | own)

    def commit(self, branch, files):
        """With the lock that the tool makes of them."""
        self.world.remote.commit(branch, files)
        if self.kind.lock:
            ran, folder = self.run(self.kind.make_lock, self.world.remote.branches[branch])
            assert ran.returncode == 0, ran.stdout
            self.world.remote.commit(branch, {self.kind.lock: (folder / self.kind.lock).read_bytes()})

    def run(self, script, commit):
        """As a person would, in a fresh clone."""
        home = Path(tempfile.mkdtemp(dir=self.world.folder))
        clone = f"git clone -qn {self.world.remote.path} shop; cd shop; git checkout -q {commit}"
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        command = ["bash", "-ec", f"{clone}\n{script}"]
        return subprocess.run(command, cwd=home, env={**self.env, "HOME": str(home)}, **options), home / "shop"

    def ci(self, commit):
        return self.run(f"{self.kind.setup}\n{self.kind.check}", commit)[0]

    def ask(self, *turns, event=None, **env):
        self.world.claude.script(*turns)
        event = event or self.world.comment()
        return self.world.run(event, env=self.env | env, setup=self.kind.setup, verify=self.kind.check)

    def fail_in_ci(self, branch, *turns, by="maintainer"):
        """Open the branch's pull request, run its CI for real, and hand the failure to the action."""
        world, kind = self.world, self.kind
        ran, _ = self.run(f"{kind.setup}\necho Installed.\n{kind.check}", f"origin/{branch}")
        assert ran.returncode != 0, "CI is not red"
        _, installed, output = ran.stdout.rpartition("Installed.\n")
        world.github.add_pull(branch)
        world.claude.script(*turns)
        event = world.failed_run(branch, output=output, command=kind.check if installed else kind.setup, by=by)
        (job,) = world.github.jobs.values()
        ends = {"Install": "success", "Test": "failure"} if installed else {"Install": "failure", "Test": "skipped"}
        job["steps"][2:] = [
            {"name": name, "number": number, "status": "completed", "conclusion": ends[name]}
            for number, name in enumerate(ends, 3)
        ]
        return world.run(event, env=self.env, allowed_bots=by)
