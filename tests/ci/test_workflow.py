import subprocess

import pytest
import yaml
from ci.reading import from_steps, from_text, logged, reported, scripts
from hypothesis import given, settings
from hypothesis import strategies as st

BACKEND = "python3 -m pip download -q -d ~/.cache/build-backends setuptools wheel editables 'flit_core<4' || true"


def test_the_failed_step_is_the_check_under_githubs_default_shell():
    derived = from_steps({"uses": "actions/checkout@v7"}, {"name": "Test", "run": "pytest -q"})
    assert (derived.check.script, derived.check.name, derived.check.shell) == (
        "pytest -q",
        "Test",
        ("bash", "-e", "{0}"),
    )
    assert (derived.setup, derived.obstacle, derived.job.toolchain) == ((), None, "")


def test_settings_nest_from_workflow_to_step():
    check = from_steps(
        {"run": "t ${{ env.C }}", "env": {"C": "${{ env.B }}!", "ON": True}, "shell": "bash"},
        top={"env": {"A": 1, "B": "top"}, "defaults": {"run": {"shell": "sh", "working-directory": "top"}}},
        env={"B": "job"},
        defaults={"run": {"working-directory": "${{ github.workspace }}/web/"}},
    ).check
    assert (check.script, check.directory, "pipefail" in check.shell) == ("t job!", "web", True)
    assert {
        "A": "1",
        "B": "job",
        "ON": "true",
        "GITHUB_SHA": "abc",
        "GITHUB_ACTIONS": "true",
    }.items() <= check.env.items()


def test_a_checkout_in_a_folder():
    checkout = {"uses": "actions/checkout@v7", "with": {"path": "repo"}}
    assert from_steps(checkout, {"run": "pytest", "working-directory": "repo/api"}).check.directory == "api"


MATRIX = """
jobs:
  test:
    NAME
    runs-on: ${{ matrix.os }}
    strategy:
      matrix:
        os: [ubuntu-latest, windows-latest]
        py: ["3.10", 3.11]
        exclude: [{os: windows-latest, py: 3.11}]
        include: [{py: 3.11, flag: -x}, {os: ubuntu-latest, py: pypy, flag: no}]
    steps:
      - {name: Test, run: "t ${{ matrix.py }} ${{ matrix.flag || 'none' }}"}
"""


@pytest.mark.parametrize(
    ("title", "name", "script"),
    [
        ("", "test (ubuntu-latest, 3.10)", "t 3.10 none"),
        ("", "test (ubuntu-latest, 3.11)", "t 3.11 -x"),
        ("", "test (ubuntu-latest, 3.11, -x)", "t 3.11 -x"),
        ("", "test (ubuntu-latest, pypy, no)", "t pypy no"),
        ("name: Unit", "Unit (ubuntu-latest, 3.10)", "t 3.10 none"),
        ("name: Py ${{ matrix.py }}", "Py 3.10", "t 3.10 none"),
        ("name: ${{ needs.a.outputs.b }} on ${{ matrix.py }}", "fast on 3.11", "t 3.11 -x"),
        ("name: On ${{ matrix.os }}", "On ubuntu-latest", None),
        ("", "test (ubuntu-latest, 2.7)", None),
    ],
)
def test_matrix_legs(title, name, script):
    check = from_text(MATRIX.replace("NAME", title), reported(name, "Test")).check
    assert (check and check.script) == script


def test_a_computed_matrix_matters_only_to_a_step_that_uses_it():
    job = {"name": "test (a, b)", "strategy": {"matrix": "${{ fromJSON(needs.plan.outputs.legs) }}"}}
    assert from_steps("pytest", **job).check
    assert "matrix.part" in from_steps("pytest ${{ matrix.part }}", **job).obstacle


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("runner.os == 'linux' && 'a' || 'b'", "a"),
        ("github.event_name != 'push' && secrets.X || 'plain'", "plain"),
        ("format('py{0}{{}}', 3.10)", "py3.1{}"),
        ("!startsWith(github.sha, 'AB')", "false"),
        ("contains(fromJSON('[1, 2]'), 2)", "true"),
        ("github['sha']", "abc"),
        ("'it''s }}'", "it's }}"),
        ("(1 < 2) == true", "true"),
        ("secrets.X || 'guess'", None),
        ("github.event.number", None),
        ("hashFiles('a')", None),
        ("1 +", None),
        ("(" * 2000, None),
    ],
    ids=lambda value: str(value)[:30],
)
def test_expressions(expression, value):
    check = from_steps({"name": "Test", "run": "t ${{ " + expression + " }}"}).check
    assert (check and check.script) == (value and f"t {value}")


def test_a_secret_is_left_out_unless_the_script_needs_it():
    env = {"TOKEN": "${{ secrets.TOKEN }}"}
    assert "TOKEN" not in from_steps("pytest", env=env).check.env
    assert "secrets.TOKEN" in from_steps('pytest --token "$TOKEN"', env=env).obstacle


def test_a_reusable_workflow():
    caller = "jobs:\n  ci:\n    uses: ./.github/workflows/t.yml\n    with: {what: unit}\n"
    callee = """
        on: {workflow_call: {inputs: {what: {type: string}, how: {default: -q}}}}
        jobs: {run: {name: Tests, steps: [{name: Go, run: "t ${{ inputs.what }} ${{ inputs.how }}"}]}}
    """
    job = reported("ci / Tests", "Go")
    assert from_text(caller, job, {".github/workflows/t.yml": callee}).check.script == "t unit -q"
    assert "acme/ci/" in from_text(caller.replace("./", "acme/ci/").replace("t.yml", "t.yml@v1"), job).obstacle


def test_steps_of_one_name_and_skipped_steps():
    workflow = "jobs: {test: {steps: [{run: npm ci}, {name: T, run: one}, {name: T, run: two}]}}"
    derived = from_text(workflow, reported("test", "-Run npm ci", "T", "T"))
    assert (derived.check.script, derived.setup) == ("two", ())


@pytest.mark.parametrize(
    ("step", "word"),
    [
        ({"uses": "super-linter/super-linter@v8"}, "super-linter"),
        ({"run": "Invoke-Pester", "shell": "pwsh"}, "pwsh"),
        ({"run": "t", "shell": "bash '{0}"}, "malformed"),
        ({"run": "pytest", "working-directory": "../other"}, "outside"),
        ({"run": "./ship.sh", "name": "Deploy to production"}, "publishes"),
        ("npm test && npm publish", "publishes"),
        ("if true; then git push; fi", "publishes"),
        ("python -m twine upload dist/*", "publishes"),
        ("./mvnw -B clean deploy", "publishes"),
        ({"run": "./ship.sh test", "name": "Deploy to the test site"}, "publishes"),
        ({"run": "./ship.sh", "name": "Test and publish"}, "publishes"),
        ("./scripts/deploy-test.sh", "publishes"),
        ("make deploy-test", "publishes"),
        ("tox -e release", "publishes"),
        ("npm ci", "offline"),
        ("echo 'Lint failed'\nexit 1", "announces"),
        ("git diff $GITHUB_BASE_REF", "GITHUB_BASE_REF"),
    ],
)
def test_steps_that_are_no_check(step, word):
    derived = from_steps(step)
    assert derived.check is None and word in derived.obstacle and "`verify`" not in derived.obstacle


@pytest.mark.parametrize(
    ("workflow", "job", "word"),
    [
        ("jobs: [", reported("test", "T"), "YAML"),
        ("jobs: {}", reported("test", "T"), "not in the workflow"),
        ("jobs: {test: {}}", reported("test", "Initialize containers"), "outside the steps"),
        ("jobs: {test: {}}", reported("test", "T", labels=["self-hosted", "macOS"]), "macOS"),
        ("jobs: {test: {strategy: {matrix: {a: &a [*a]}}}}", reported("test", "T"), "malformed"),
    ],
)
def test_jobs_with_no_check(workflow, job, word):
    assert word in from_text(workflow, job).obstacle


def test_setup_is_what_installed_and_built():
    derived = from_steps(
        {"uses": "actions/setup-node@v4", "with": {"node-version": 22, "token": "x"}},
        "sudo apt-get update\nsudo apt-get install -y libvips\nnpm ci",
        "npm run lint",
        "npm run build",
        {"name": "Upload", "run": "./send.sh"},
        "npm run deploy:preview",
        "npm test",
    )
    assert (derived.setup[0].name, scripts(derived)[1:]) == ("Set up Node 22", ["npm ci", "npm run build"])
    assert derived.check.script == "npm run build\nnpm test"
    assert derived.job.toolchain == (
        "The CI job has `uses: actions/setup-node@v4` with `node-version: 22`, `run: sudo apt-get install -y libvips`: "
        "add what is missing before Fixwright's step."
    )


def test_a_local_action_is_followed_for_setup():
    action = """
        inputs: {install: {default: true}}
        runs:
          steps:
            - {uses: pnpm/action-setup@v4, with: {version: 9}}
            - {run: pnpm install, shell: bash, if: inputs.install == 'true'}
            - {run: pnpm add extra, shell: bash, if: runner.os == 'Windows'}
    """
    derived = from_steps({"uses": "./.github/actions/go"}, "pnpm test", files={".github/actions/go/action.yml": action})
    assert scripts(derived) == ["npm install --global --force pnpm@9", "pnpm install"]


def test_variables_from_earlier_steps():
    exports = 'echo "MODE=fast" >> $GITHUB_ENV\necho "WHEN=$(date)" >> "$GITHUB_ENV"'
    derived = from_steps(exports, {"name": "T", "run": "t ${{ env.MODE }}"}, log=logged("t fast"))
    assert (derived.check.script, scripts(derived)) == ("t fast", [exports])


@pytest.mark.parametrize(
    ("script", "check", "setup"),
    [
        ("pip install -e . && pytest", "pytest", ["pip install -e ."]),
        ("pip install '.[test]' six\npytest", "pytest", ["pip install -e '.[test]' six"]),
        ("cd web\nnpm ci\nnpm test | tee log", "cd web\nnpm test | tee log", ["cd web\nnpm ci"]),
        ("pip install \\\n  a b\npytest\ncodecov", "pytest", ["pip install \\\n  a b"]),
        ("sudo pip install a; pytest", "true; pytest", ["pip install a; true"]),
        ("if [ -f r ]; then pip install -r r; fi\nt", "if [ -f r ]; then true; fi\nt", None),
        ("grep 'a && npm ci' x # ; npm ci", None, []),
        ("cat <<E >x\nnpm ci\nE\nt", None, []),
        ("pytest tests/test_install.py tests/deploy", None, []),
        ("python3 test_publish.py && sh tests/release.sh && npm run test:release", None, []),
        ("tox run --skip-pkg-install --installpkg dist/*.whl -e py", "tox run -e py", None),
        ("cargo publish --dry-run", None, ["(cargo fetch) || true"]),
        ("uv run --python 3.12 --with x pytest -q", None, ["(uv run --python 3.12 --with x true) || true"]),
        ("A=1 uvx tox -e py -- -x", None, [BACKEND, "(A=1 uvx tox -e py --notest) || true"]),
        ("nox -s a", "nox --reuse-existing-virtualenvs -s a", None),
        (
            "uv run noxfile.py -s a",
            "uv run noxfile.py --reuse-existing-virtualenvs -s a",
            [BACKEND, "(uv run noxfile.py --reuse-existing-virtualenvs -s a --install-only) || true"],
        ),
        ("uv run tools/check.py -q", None, ["(uv sync --script tools/check.py; uv run true) || true"]),
        (
            "uvx --with 'a; b>1' --python $(cat v | tr -d -) nox -s a -- --installpkg dist/*.whl",
            "uvx --with 'a; b>1' --python $(cat v | tr -d -) nox --reuse-existing-virtualenvs -s a --",
            None,
        ),
        ("tox -e $(echo $V | tr -d .) --", None, [BACKEND, "(tox -e $(echo $V | tr -d .) --notest) || true"]),
        ("npm test", None, ["(npx --yes publint --version) || true"]),
        ("python -mpip install a\npython -Imtox", "python -Imtox", None),
        ("cd api && go test ./...", None, ["cd api && (go mod download) || true"]),
        ("make lint", None, ["(uv run true || true; uvx twin --help || true; timeout 120 make lint) || true"]),
        ("make plain", None, []),
        ("make cover", None, [BACKEND, "(timeout 120 make cover) || true"]),
    ],
)
def test_the_network_is_for_setup(script, check, setup):
    derived = from_steps(
        script,
        files={
            "Makefile": "cover: tools\n\tt\ntools:\n\tpip install coverage\nplain:\n\tt\n"
            "lint:\n\t@uv run ruff $(ALL)\n\tuvx twin\n\tuvx $(OTHER)\n",
            "pyproject.toml": "build-system.requires = ['flit_core<4']",
            "package.json": '{"scripts": {"test": "t && npx publint"}}' if script == "npm test" else "",
        },
    )
    assert derived.check.script.strip() == (check or script)
    assert setup is None or scripts(derived) == setup


TOX = "[tox]\nenvlist = py, lint\n[testenv]\ncommands = pytest\n[testenv:lint]\ncommands =\n  pre-commit run -a\n"
NOX = (
    "def tools(s):\n    s.run('poetry', 'install')\n\n@nox.session\ndef tests(s):\n    tools(s)\n\n"
    "@nox.session(\n    default=False,\n)\ndef ship(s):\n    s.run(\n        'twine', 'upload')\n\n"
    "@nox.session\ndef types(s):\n    s.install('mypy')\n    s.run('mypy')\n"
)
HATCH = '[tool.hatch.envs.lint.scripts]\nall = [\n  "pre-commit run -a",\n]\nquick = "ruff check"\n'


@pytest.mark.parametrize(
    ("step", "runs_in_setup"),
    [
        ("tox -e py", False),
        ("tox -e lint", True),
        ("tox", True),
        ({"run": "tox", "env": {"TOXENV": "py"}}, False),
        ("nox -s types", False),
        ("nox -s tests-3.13", True),
        ("nox", True),
        ("hatch run lint:quick", False),
        ("hatch run lint:all", True),
    ],
)
def test_a_task_that_installs_among_its_commands_runs_once_in_setup(step, runs_in_setup):
    derived = from_steps(step, files={"tox.ini": TOX, "noxfile.py": NOX, "pyproject.toml": HATCH})
    assert ("timeout 120" in scripts(derived)[-1]) == runs_in_setup


def test_a_session_that_publishes_is_never_run_whatever_its_name():
    assert "publishes or deploys" in from_steps("nox -s ship", files={"noxfile.py": NOX}).obstacle
    by_default = {"noxfile.py": NOX.replace("default=False", "")}
    assert scripts(from_steps("pip install nox", "nox -s types", files=by_default))[0] == "pip install nox"


def test_a_job_that_works_on_another_jobs_files():
    assert "another job" in from_steps({"uses": "actions/download-artifact@v5"}, "pytest").obstacle


def test_only_a_failed_installation_stops_setup():
    steps = "pip install a", "./install-libs.sh", {"run": "npm ci", "continue-on-error": True}, "mkdir out", "t"
    derived = from_steps(*steps, files={"install-libs.sh": "sudo apt-get install a"})
    assert [step.script.startswith("trap") for step in derived.setup] == [False, True, True, True]
    assert "mkdir -p out" in derived.check.script


def test_a_check_builds_from_the_edited_sources(tmp_path):
    build = {"run": 'cp "$FROM" ../built', "working-directory": "src", "env": {"FROM": "a b"}}
    check = from_steps(build, "grep edited built").check
    (tmp_path / "src").mkdir()
    (tmp_path / "src/a b").write_text("edited")
    assert subprocess.run(["bash", "-ec", check.script], cwd=tmp_path, env={"PATH": "/usr/bin:/bin"}).returncode == 0


quick = settings(derandomize=True, deadline=None, database=None, max_examples=60)
COMMANDS = st.sampled_from(["npm ci", "pytest", "sudo apt-get install a", "cd x", "make", "uv run t", "a | b 2>&1"])
FORMS = (
    *("{}\n{}", "{} && {}", "{} || {}", "{} &&\n  {}", "if {}; then\n{}\nfi", "({}) && ({})", "{{ {}; }}\n{}"),
    *("for a in b; do\n{}\ndone\n{}", "case $a in\nb|c) {};;\n*) {};;\nesac", "f() {{\n{}\n}}\n{}", "a=$({})\n{}"),
)
SCRIPTS = st.recursive(
    COMMANDS, lambda inner: st.builds(str.format, st.sampled_from(FORMS), inner, inner), max_leaves=5
)


def parses(script):
    return subprocess.run(["bash", "-nc", script], capture_output=True).returncode == 0


@quick
@given(SCRIPTS)
def test_dividing_a_script_keeps_it_valid(script):
    derived = from_steps({"name": "A", "run": script}, {"name": "B", "run": script})
    assert not parses(script) or all(parses(step.script) for step in (*derived.setup, derived.check) if step)


KEYS = st.sampled_from(["run", "uses", "with", "env", "shell", "strategy", "matrix", "include", "defaults", "if"])
ODD = st.recursive(
    st.none() | st.booleans() | st.sampled_from(["t", "./a", "${{", "${{ matrix.a }}", 1.5]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@quick
@given(*[st.dictionaries(KEYS, ODD, max_size=3)] * 3)
def test_any_workflow_gives_a_check_or_a_reason(job, first, second):
    steps = [{"name": "A", **first}, {"name": "B", **second}]
    derived = from_text(yaml.safe_dump({"jobs": {"test": {**job, "steps": steps}}}), reported("test", "A", "B"))
    assert (derived.check is None) != (derived.obstacle is None)
