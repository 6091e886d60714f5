import json
import os

import pytest
from cli.samples import NODE, PYTHON, SAMPLES, fixwright, repository, write

from fixwright.ci.document import load
from fixwright.ci.expressions import evaluate
from fixwright.cli.onboarding.project import Project
from fixwright.cli.onboarding.toolchains import joined_scripts, recognise, wanted_version
from fixwright.ecosystems import known
from fixwright.settings.config import config_in

COMMENTS, FAILING = (f".github/workflows/fixwright-{name}.yml" for name in ("comments", "failing-checks"))
PYTEST = "python -m pytest -q"


def project(folder, files):
    write(folder, files)
    return Project.at(folder, list(files))


def ci(*steps, matrix="{}"):
    job = f"{{strategy: {{matrix: {matrix}}}, steps: [{{uses: actions/checkout@v7}}, {', '.join(steps)}]}}"
    return {".github/workflows/ci.yml": f"name: CI\non: push\njobs: {{test: {job}}}"}


def with_manifest(text, **more):
    return {**PYTHON, "pyproject.toml": PYTHON["pyproject.toml"] + text, **more}


@pytest.mark.parametrize(
    ("files", "installs", "verify"),
    [
        (SAMPLES["pip"], "pip install -q -e . pytest", PYTEST),
        (with_manifest("optional-dependencies = {dev = [], test = []}"), "-e '.[test]'", PYTEST),
        (with_manifest("[dependency-groups]\ndev = []"), "--group dev", PYTEST),
        ({"setup.py": "setup(extras_require={'tests': []})", "tests.py": ""}, "-e '.[tests]'", PYTEST),
        ({**PYTHON, "tox.ini": "[testenv]\ndeps =\n  mock >= 4\n  old: six"}, "-e . 'mock>=4' pytest", PYTEST),
        ({"requirements.txt": "", "requirements-dev.txt": "", "a_test.py": ""}, "-r requirements-dev.txt", PYTEST),
        ({"requirements.txt": "", "manage.py": "", "a/tests.py": ""}, "-r requirements.txt", "python manage.py test"),
        ({**PYTHON, "pyproject.toml": "[broken"}, "pip install -q pytest", PYTEST),
        (SAMPLES["uv"], "uv sync --frozen", f"uv run --no-sync {PYTEST}"),
        ({**PYTHON, "uv.lock": ""}, "uv sync", "uv run --no-sync python -m unittest discover -s tests"),
        (SAMPLES["poetry"], "poetry install", f"poetry run {PYTEST}"),
        (SAMPLES["npm"], "npm ci", "npm run test"),
        ({"package.json": "\ufeff" + NODE}, "npm install --no-package-lock", "npm run test"),
        ({"package.json": '{"scripts": {"test": "echo no test specified", "lint": "x"}}'}, "npm", "npm run lint"),
        ({"package.json": "[]"}, "npm install", ""),
        (
            {"package.json": '{"scripts": {"test": "t", "build": "b"}}', **ci("{run: npm run build && npm test}")},
            "npm install",
            "npm run build\nnpm run test",
        ),
        (SAMPLES["pnpm"], "pnpm@8", "pnpm run test"),
        ({"package.json": '{"packageManager": "pnpm@10.1.0+sha1.f"}', "yarn.lock": ""}, "pnpm@10.1.0\n", ""),
        (SAMPLES["yarn"], "--frozen-lockfile", "yarn run test"),
        ({"package.json": NODE, "yarn.lock": "__metadata:"}, "--immutable", "yarn run test"),
        (SAMPLES["bun"], "bun install", "bun run test"),
        (SAMPLES["go"], "go mod download", "go test ./..."),
        (SAMPLES["cargo"], "cargo fetch", "cargo test --workspace"),
        (SAMPLES["maven"], "go-offline", "mvn -B -o test"),
        (SAMPLES["gradle"], "gradlew", "bash gradlew --no-daemon --offline test"),
        ({**PYTHON, "package.json": "{}"}, "pip install", PYTEST),
        (
            {"api/go.mod": "", "my web/package.json": NODE, "examples/a/go.mod": ""},
            "|| true\ncd '../my web'\nnpm install",
            "cd api\ngo test ./...\ncd '../my web'\nnpm run test",
        ),
        (SAMPLES["unknown"], "", ""),
    ],
)
def test_setup_and_verify(tmp_path, files, installs, verify):
    scripts = joined_scripts(recognise(project(tmp_path, files)))
    assert installs in "\n".join(scripts.setup)
    assert "\n".join(scripts.verify) == verify


MATRIX = "{with: {python-version: '${{ matrix.py }}'}}"


@pytest.mark.parametrize(
    ("language", "files", "version"),
    [
        ("Python", {}, '"3.13"'),
        ("Python", {".python-version": "3.10\n", **ci("{with: {python-version: 3.12}}")}, '"3.10"'),
        ("Python", ci(MATRIX, matrix="{py: ['3.9', '3.11', pypy3.12]}"), '"3.11"'),
        ("Python", ci(MATRIX, matrix="{include: [{py: '3.13'}, {py: '3.15'}]}"), '"3.13"'),
        ("Python", with_manifest('requires-python = ">=3.14"'), '"3.14"'),
        ("Python", with_manifest('requires-python = ">=3.10,<3.12"'), '"3.10"'),
        ("Python", with_manifest('requires-python = ">=3.9,<4"'), '"3.13"'),
        ("Node", {".nvmrc": "v20.11.0\r\n"}, '"20.11.0"'),
        ("Node", {".nvmrc": "lts/*", ".tool-versions": "ruby 3\nnodejs 22.1.0"}, '"22.1.0"'),
        ("Node", ci("{with: {node-version: 22.x}}"), '"22"'),
        ("Go", {"go.mod": "go 1.21\ntoolchain go1.24.2\n"}, '"1.24.2"'),
        ("Rust", SAMPLES["cargo"], "install 1.90 "),
        ("Java", {"build.gradle": "languageVersion = JavaLanguageVersion.of(17)"}, '"17"'),
        ("Java", {"pom.xml": "<java.version>25</java.version>"}, '"25"'),
    ],
)
def test_the_version_is_the_repositorys_own(tmp_path, language, files, version):
    (toolchain,) = (each for each in known().toolchains if each.language == language)
    assert version in toolchain.step.format(wanted_version(toolchain, project(tmp_path, files)))


def test_only_workflows_that_judge_branches_are_watched(tmp_path):
    def flow(name, on, run):
        return f"{name}\non: {on}\njobs: {{a: {{steps: [{{run: {run}}}]}}}}"

    flows = {
        "a.yml": flow("name: C/C++ [all]", "[push]", "make check"),
        "b.yaml": flow("", "pull_request", "pytest"),
        "c.yml": flow("name: Tags", "{push: {tags: [v*]}}", "pytest"),
        "d.yml": flow("name: Deploy", "push", "npm run build"),
        "e.yml": flow("name: Nightly tests", "{schedule: []}", "pytest"),
        "f.yml": flow("name: Greet", "pull_request", "echo hi"),
        "g.yml": "on: [",
    }
    fixwright(repository(tmp_path, {f".github/workflows/{name}": text for name, text in flows.items()}), "init")
    watched = load((tmp_path / FAILING).read_text())["on"]["workflow_run"]["workflows"]
    assert watched == [r"C/C\+\+ \[all\]", ".github/workflows/b.yaml"]


def test_it_offers_to_let_the_update_bots_in(tmp_path):
    _, said = fixwright(repository(tmp_path, {".github/dependabot.yml": "", "renovate.json5": ""}), "init")
    assert "allowed_bots: dependabot[bot] renovate[bot]" in " ".join(said.split())


@pytest.fixture(scope="module")
def initialised(tmp_path_factory):
    folder = repository(tmp_path_factory.mktemp("shop"), {**SAMPLES["go"], "cmd/main.go": ""})
    return folder, fixwright(folder / "cmd", "init", "--action", "acme/bot@v2")


def test_it_writes_at_the_root_and_says_what_is_left(initialised):
    folder, (code, said) = initialised
    assert config_in(folder).values["verify"] == "go test ./..."
    assert "uses: acme/bot@v2" in (folder / COMMENTS).read_text()
    assert code == 0 and "gh secret set" in said and "create and approve" in said and "Set `verify`" not in said
    assert fixwright(folder, "init", "--action", "acme/bot@v2")[1].count("is up to date") == 4


@pytest.mark.parametrize(
    ("event", "runs"),
    [
        ({"comment": {"body": "Thanks.\n/Claude fix"}}, True),
        ({"review": {"body": "/claude fix"}}, True),
        ({"label": {"name": "claude"}}, True),
        ({"comment": {"body": "Looks good"}}, False),
        ({"review": {"body": None}}, False),
        ({"label": {"name": "bug"}}, False),
    ],
)
def test_an_ordinary_event_takes_no_runner(initialised, event, runs):
    condition = load((initialised[0] / COMMENTS).read_text())["jobs"]["fixwright"]["if"]
    assert evaluate(condition, {"github": {"event": event}}) is runs


@pytest.mark.parametrize(
    ("conclusion", "branch", "runs"),
    [
        ("failure", "main", True),
        ("success", "fixwright/ci-main", True),
        ("success", "main", False),
        ("cancelled", "fixwright/a", False),
    ],
)
def test_a_green_run_takes_a_runner_only_on_our_branches(initialised, conclusion, branch, runs):
    condition = load((initialised[0] / FAILING).read_text())["jobs"]["fixwright"]["if"]
    run = {"conclusion": conclusion, "head_branch": branch, "head_repository": {"id": 1}}
    assert evaluate(condition, {"github": {"event": {"workflow_run": run, "repository": {"id": 1}}}}) is runs


def test_where_ci_gives_the_check_it_writes_none_and_carries_the_services(tmp_path):
    options = '--health-cmd "pg_isready -U shop" --health-interval 10s --health-timeout 5s --health-retries 5'
    service = {"image": "postgres:17", "env": {"POSTGRES_PASSWORD": "no"}, "ports": ["5432:5432"], "options": options}
    jobs = {"test": {"services": {"db": service}, "steps": [{"run": "python -m unittest"}]}}
    workflow = json.dumps({"on": "pull_request", "jobs": jobs})
    code, said = fixwright(repository(tmp_path, {**PYTHON, ".github/workflows/ci.yml": workflow}), "init")
    assert code == 0 and not config_in(tmp_path).values and "python -m unittest" in said and "Set `verify`" not in said
    ours = load((tmp_path / COMMENTS).read_text())["jobs"]["fixwright"]
    assert ours["services"] == {"db": service} and ours["steps"][1]["with"]["sandbox"] == "online"


def test_without_a_terminal_existing_files_stay_and_their_timeout_holds(tmp_path):
    mine = {COMMENTS: "mine", ".github/fixwright.yaml": "tasks: {docs: {timeout_minutes: 90}}"}
    code, said = fixwright(repository(tmp_path, {**PYTHON, **mine}), "init")
    assert code == 0 and said.count("left alone") == 2 and "Set `verify`" in said and "Name your CI" in said
    assert all((tmp_path / name).read_text() == text for name, text in mine.items())
    assert "timeout-minutes: 100 " in (tmp_path / FAILING).read_text()
    fixwright(tmp_path, "init", "--force")
    assert config_in(tmp_path).values["verify"] == PYTEST


def test_on_a_terminal_it_asks_for_each_file(tmp_path):
    repository(tmp_path, {COMMENTS: "mine", FAILING: "mine"})
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"y\n\n")
    fixwright(tmp_path, "init", stdin=terminal)
    for end in (keyboard, terminal):
        os.close(end)
    assert [(tmp_path / name).read_text() == "mine" for name in (COMMENTS, FAILING)] == [False, True]


def test_it_writes_nothing_through_a_link(tmp_path):
    (tmp_path / "outside").mkdir()
    folder = repository(tmp_path / "shop", PYTHON)
    (folder / ".github").symlink_to(tmp_path / "outside")
    code, said = fixwright(folder, "init", "--force")
    assert code == 1 and "link" in said and not os.listdir(tmp_path / "outside")


def test_bad_starts_are_explained(tmp_path):
    assert "not in a git repository" in fixwright(tmp_path, "init")[1]
    assert "OWNER/REPOSITORY@REF" in fixwright(tmp_path, "init", "--action", "fixwright")[1]
