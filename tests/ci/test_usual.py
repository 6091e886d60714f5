"""The check of a run that has no `verify`."""

import pytest
from ci.reading import CHECKOUT, usual

PYTHON = {"uses": "actions/setup-python@v7", "with": {"python-version": "${{ matrix.python }}"}}


def job(*steps, **more):
    return {"steps": [CHECKOUT, *({"run": step} if isinstance(step, str) else step for step in steps)], **more}


def commands(jobs):
    return [check.script for each in jobs for check in each.checks]


def test_tests_come_first_and_other_work_is_left_out():
    jobs = {
        "lint": job("ruff check"),
        "docs": job("tox -e html"),
        "test": job("pip install -e .", "pytest", {"name": "Check the docs", "run": "make html"}),
        "live": job("pytest live", environment="production"),
        "main": job("pytest slow", **{"if": "github.ref == 'refs/heads/main'"}),
        "mac": job("pytest mac", **{"runs-on": "macos-15"}),
        "old": job("python -m pytest", container="python:2.7"),
        "news": job({"name": "Check for news", "run": "towncrier check"}),
        "publish": job("npm test"),
    }
    assert commands(usual(jobs)) == ["pytest", "ruff check"]


@pytest.mark.parametrize(
    ("versions", "chosen"),
    [
        (["pypy3.11", "3.15", "3.10", "3.12"], "3.12"),
        (["3.14t", "3.15", "3.14"], "3.14"),
        ("${{ fromJSON(needs.a.outputs.b) }}", "3.13"),
    ],
)
def test_one_ordinary_linux_leg(versions, chosen):
    matrix = {"os": ["windows-latest", "ubuntu-latest"], "python": versions}
    more = {"strategy": {"matrix": matrix}, "runs-on": "${{ matrix.os }}"}
    jobs = usual({"test": job(PYTHON, "pytest ${{ matrix.os }} ${{ matrix.python }}", **more)})
    assert commands(jobs) == [f"pytest ubuntu-latest {chosen}"] and jobs[0].setup[0].name == f"Set up Python {chosen}"


def test_a_python_that_uv_installs_counts_as_the_legs():
    steps = ["uv python install ${{ matrix.python }}", "uv run tox -e ${{ matrix.python }}"]
    (taken,) = usual({"test": job(*steps, strategy={"matrix": {"python": ["3.7", "3.13", "3.15"]}})})
    assert commands([taken]) == ["uv run tox -e 3.13"] and taken.setup[0].name == "Set up Python 3.13"
    assert "uv python install 3.13" not in [step.script for step in taken.setup]


def test_a_job_that_only_restores_a_cache_gets_the_install_that_fills_it():
    cache = {"uses": "actions/cache@v5", "id": "c", "with": {"path": "node_modules", "key": "${{ hashFiles('l') }}"}}
    install = {"run": "npm ci", "if": "steps.c.outputs.cache-hit != 'true'"}
    restore = cache | {"uses": "actions/cache/restore@v5"}
    (taken,) = usual({"install": job(cache, install), "test": job(restore, "npm test", needs="install")})
    assert [step.script for step in taken.setup] == ["npm ci"]


def test_a_step_that_only_looks_at_files_is_no_check_whatever_its_name():
    steps = [{"name": "Check the folder", "run": "ls -l"}, {"name": "Check the licence", "run": "grep MIT LICENSE"}]
    assert commands(usual({"test": job(*steps)})) == ["grep MIT LICENSE"]


@pytest.mark.parametrize("versions", [["pypy3.11", "3.9", "3.13"], "${{ fromJSON(needs.a.outputs.b) }}"])
def test_a_version_that_no_action_sets_up_is_an_ordinary_one(versions):
    jobs = usual({"test": job("uvx --python ${{ matrix.python }} pytest", strategy={"matrix": {"python": versions}})})
    assert commands(jobs) == ["uvx --python 3.13 pytest"] and jobs[0].setup[0].name == "Set up Python 3.13"


def test_one_command_with_another_task_is_another_check():
    tox = {"name": "Test", "run": "tox", "env": {"TOXENV": "${{ matrix.task }}"}}
    both = job(tox, strategy={"matrix": {"task": ["typing", "py313"]}})
    jobs = usual({"lint": job(tox | {"env": {"TOXENV": "pylint"}}), "test": both})
    assert {check.env["TOXENV"] for each in jobs for check in each.checks} == {"pylint", "py313"}


def test_a_step_may_name_its_job_and_workflow():
    export = 'echo "KEY=${{ github.job }}-$GITHUB_WORKFLOW" >> $GITHUB_ENV'
    (taken,) = usual({"test": job(export, "pytest")})
    assert "KEY=test-" in taken.setup[0].script and "GITHUB_WORKFLOW" in taken.setup[0].env
    assert not {"GITHUB_WORKFLOW", "GITHUB_JOB"} & taken.checks[0].env.keys()


def test_the_leg_that_also_lints_is_preferred():
    lint = {"run": "ruff check", "if": "matrix.python == '3.10'"}
    jobs = usual({"test": job(PYTHON, "pytest", lint, strategy={"matrix": {"python": ["3.13", "3.10"]}})})
    assert [(each.version.number, commands([each])) for each in jobs] == [("3.10", ["pytest", "ruff check"])]


def test_an_old_leg_gives_only_the_lint_that_no_other_has():
    lint = {"run": "ruff check", "if": "matrix.python == '3.8'"}
    cover = {"run": "pytest --cov", "if": "matrix.python == '3.8'"}
    jobs = usual({"test": job(PYTHON, "pytest", lint, cover, strategy={"matrix": {"python": ["3.8", "3.12"]}})})
    assert [(each.version.number, commands([each])) for each in jobs] == [("3.12", ["pytest"]), ("3.8", ["ruff check"])]


@pytest.mark.parametrize(
    ("asked", "chosen"),
    [
        ("It crashes on Python 3.9", "3.9"),
        ("**Python version:** 3.10.4", "3.10"),
        ('File "/usr/lib/python3.9/json/decoder.py", line 3', "3.9"),
        ("Fine on python 3.13, broken on CPython 3.14", "3.14"),
        ("Broken on Python 3.8, which CI does not test", "3.13"),
        ("Since shop 3.9 the total is 3.10", "3.13"),
        ("Python 3.99", "3.13"),
    ],
)
def test_the_version_that_the_request_names_is_taken(asked, chosen):
    matrix = {"python": ["3.9", "3.10", "3.13", "3.14"]}
    (taken,) = usual({"test": job(PYTHON, "pytest", strategy={"matrix": matrix})}, request=asked)
    assert taken.version.number == chosen


@pytest.mark.parametrize(
    ("action", "install"),
    [
        ("py-actions/py-dependency-install@v4", "pip install -q -r requirements.txt"),
        ("mamba-org/setup-micromamba@v2", "pip install -q -r requirements.txt"),
        ("borales/actions-yarn@v5", "yarn install --frozen-lockfile"),
        ("awalsh128/cache-apt-pkgs-action@v1", None),
        ("taiki-e/install-action@v2", None),
    ],
)
def test_the_manifests_stand_in_for_an_unknown_action_that_installs(action, install):
    files = {"requirements.txt": "six\n", "package.json": "{}", "yarn.lock": "\n"}
    (taken,) = usual({"test": job({"uses": action}, "make test")}, files=files)
    assert [step.script.splitlines()[-1] for step in taken.setup] == ([install] if install else [])


def test_tests_that_follow_a_download_of_an_artifact_are_taken_for_want_of_others():
    built = job({"uses": "actions/download-artifact@v7"}, "npm run check-package", "npm test")
    assert commands(usual({"built": built})) == ["npm test"]
    assert commands(usual({"built": built, "plain": job("npx vitest run")})) == ["npx vitest run"]


def test_a_node_that_nvm_installs_counts_as_the_legs():
    install = 'nvm install --default ${{ matrix.v }}\ndirname "$(nvm which ${{ matrix.v }})" >> "$GITHUB_PATH"'
    jobs = {"test": job(install, "npm install", "npm test", strategy={"matrix": {"v": ["0.10", "18.20", "22.1"]}})}
    assert [step.name for step in usual(jobs)[0].setup] == ["Set up Node 22", "Run npm install"]
    assert usual(jobs, request="Node.js v18.2.0")[0].version.number == "18"


@pytest.mark.parametrize(
    ("on", "taken"),
    [
        ("push", True),
        ({"pull_request": {"branches": ["ma*"]}}, True),
        ({"pull_request": {"branches": ["**/**"]}}, True),
        ({"pull_request": {"branches": ["next"]}}, False),
        ({"pull_request": {"types": ["closed"]}}, False),
        ({"push": {"tags": ["v*"]}}, False),
        ({"push": {"branches": ["main"]}}, False),
        ("pull_request_target", False),
    ],
)
def test_only_workflows_that_judge_pull_requests(on, taken):
    assert bool(usual({"test": job("pytest")}, on)) is taken


def test_a_broken_workflow_and_one_that_calls_itself_hide_no_other():
    loop = "on: pull_request\njobs: {a: {uses: ./.github/workflows/b.yml}}"
    files = {".github/workflows/a.yml": "on: [", ".github/workflows/b.yml": loop}
    assert commands(usual({"test": job("pytest")}, files=files)) == ["pytest"]
