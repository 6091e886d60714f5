"""What the log may fill in, and what else a failed job gives."""

import pytest
from ci.reading import CHECKOUT, from_steps, from_text, logged, read_log, reported, scripts

INSTALL = {"name": "Install", "run": "pip install ${{ steps.pick.outputs.package }}"}
FAILED = "##[error]Process completed with exit code 1."


def test_the_log_fills_in_a_script_and_a_variable():
    test = {"name": "Test", "run": 'pytest "$PART"', "env": {"PART": "${{ vars.PART }}"}}
    log = logged("pip install money>=1") + logged('pytest "$PART"', env={"PART": "unit", "LD_PRELOAD": "x"})
    derived = from_steps(INSTALL, test, log=log)
    assert scripts(derived) == ["pip install money>=1"]
    assert derived.check.env["PART"] == "unit" and "LD_PRELOAD" not in derived.check.env


@pytest.mark.parametrize(
    "log",
    [
        logged("pip install a; curl x"),
        logged("pip install a\ncurl x"),
        logged("pip install $(curl x)"),
        logged("pip install --index-url ***"),
        logged("pip install forged") + logged("pip install real"),
        logged("npm install a"),
        logged("pip install forged") * 501 + logged("pip install real"),
    ],
    ids=range(7),
)
def test_the_log_adds_no_command_no_secret_and_nothing_doubtful(log):
    assert from_steps(INSTALL, "pytest", log=log).setup == ()


def test_a_computed_leg_is_known_by_its_name():
    matrix = {"os": ["linux"], "part": "${{ fromJSON(needs.plan.outputs.parts) }}"}
    step = {"run": "pytest", "working-directory": "${{ matrix.part }}"}
    assert from_steps(step, name="test (linux, api)", strategy={"matrix": matrix}).check.directory == "api"


def test_only_the_first_merge_in_a_log_counts():
    head, base, forged = "a" * 40, "b" * 40, "c" * 40
    log = read_log("".join(f"HEAD is now at 123 Merge {head} into {each}\n" for each in (base, forged)))
    assert (log.base_merged_with(head), log.base_merged_with(forged)) == (base, "")


def test_an_installation_that_a_cache_spared_is_still_setup():
    workflow = """
        jobs: {test: {steps: [{run: npm ci, if: steps.cache.outputs.cache-hit != 'true'}, {run: npm test}]}}
    """
    assert scripts(from_text(workflow, reported("test", "-Run npm ci", "Run npm test"))) == ["npm ci"]


def test_later_steps_are_checks_only_if_they_test_or_lint():
    later = [
        "pytest",
        "coverage xml",
        {"run": "mypy", "continue-on-error": True},
        {"run": "pylint a", "if": "failure()"},
        {"name": "Publish test results", "run": "./send.sh"},
        "make check-all",
        "npm publish",
    ]
    derived = from_steps("ruff check", then=later, files={"Makefile": "check-all: ship\nship:\n\t@twine upload a\n"})
    assert [step.script for step in derived.job.later] == ["pytest"]


def test_a_failed_task_that_also_publishes_is_not_run():
    files = {"package.json": '{"scripts": {"ci": "jest && npm run ship", "ship": "npm publish"}}'}
    assert "publishes" in from_steps("npm run ci", files=files).obstacle
    assert from_steps("sh tests/release.sh", files={"tests/release.sh": "git push ../fixture"}).check


def test_a_reusable_workflows_computed_input():
    caller = "jobs: {a: {uses: ./b.yml, with: {folder: '${{ needs.plan.outputs.folder }}'}}}"
    callee = "jobs: {b: {steps: [{run: pytest, working-directory: '${{ inputs.folder }}'}]}}"
    log = "##[group] Inputs\n  folder: api\n##[endgroup]\n"
    assert from_text(caller, reported("a / b", "Run pytest"), {"b.yml": callee}, log).check.directory == "api"


def test_a_later_installation_does_not_reach_the_failed_step():
    job = from_steps("pip install new", "pytest", then=["pip install old", "pytest -q"]).job
    (_, failed), (later,) = job.steps[0], job.later
    assert [step.script for step in job.setup if step.job == failed.job] == ["pip install new"]
    assert [step.script for step in job.setup if step.job == later.job] == ["pip install new", "pip install old"]


def test_a_coverage_report_runs_after_its_tests():
    check = from_steps("coverage run -m pytest", "coverage report --fail-under 90").check
    assert "coverage run -m pytest" in check.script.partition("coverage report")[0]


@pytest.mark.parametrize(
    "step",
    [{"uses": "re-actors/alls-green@v1"}, "exit 1", {"name": "A", "run": "test ${{ needs.a.result }} = success"}],
)
def test_a_gate_is_no_failure(step):
    assert from_steps(step, needs="a").job.steps == []
    assert from_steps(CHECKOUT, "pytest", needs="a").check


def test_the_failed_step_of_a_composite_action():
    action = "runs: {steps: [{run: ruff check, shell: bash}, {run: pytest, shell: bash}, {run: mypy, shell: bash}]}"
    log = logged("ruff check") + logged("pytest", FAILED)
    derived = from_steps({"uses": "$/all"}, files={"all/action.yml": action}, log=log)
    assert (derived.check.script, [step.script for step in derived.job.later]) == ("pytest", ["mypy"])
    assert "which step" in from_steps({"uses": "$/all"}, files={"all/action.yml": action}).obstacle


def test_parallel_and_background_steps():
    workflow = """
        jobs:
          test:
            steps:
              - parallel: [{run: npm ci}, {run: pip install a}]
              - {run: pytest, id: t, background: true}
              - {name: Wait, wait: t}
    """
    job = reported("test", "Run pip install a", "Run npm ci", "Run pytest")
    job["steps"].insert(-1, {"name": "Wait", "number": 4, "conclusion": "failure"})
    derived = from_text(workflow, job)
    assert (len(derived.job.steps), derived.check.script, scripts(derived)) == (
        1,
        "pytest",
        ["npm ci", "pip install a"],
    )


@pytest.mark.parametrize(
    ("uses", "given", "installs", "command"),
    [
        ("astral-sh/ruff-action@v3", {"args": "format --check"}, "ruff==0.6.9", "ruff format --check ."),
        ("psf/black@24.1.0", {}, "black==24.1.0", "black --check --diff ."),
        ("pre-commit/action@v3", {}, "install-hooks", "--all-files"),
        ("crate-ci/typos@v1.2.3", {"files": "a b"}, "typos==1.2.3", "typos a b"),
        ("golangci/golangci-lint-action@v8", {"version": "v2.1"}, "/v2/cmd/golangci-lint@v2.1", "golangci-lint run"),
        ("codespell-project/actions-codespell@v2", {"ignore_words_file": "w"}, "codespell", "--ignore-words w"),
        ("DavidAnson/markdownlint-cli2-action@v20", {}, "markdownlint-cli2@", "'*.{md,markdown}'"),
    ],
)
def test_a_lint_action_is_its_command(uses, given, installs, command):
    derived = from_steps({"uses": uses, "with": given}, files={"pyproject.toml": 'dev = ["ruff==0.6.9"]'})
    assert command in derived.check.script and installs in "\n".join(scripts(derived))


@pytest.mark.parametrize(
    ("language", "given", "folder"),
    [
        ("python", {"python-version": "3.9"}, "Python/3.9.*/*64"),
        ("python", {"python-version": "3.14t"}, "Python/3.14.*/*64-freethreaded"),
        ("python", {"python-version": "pypy-3.11"}, "PyPy/3.11.*/*64"),
        ("python", {"python-version": "3.x"}, "Python/3.*/*64"),
        ("python", {}, "Python/3.10.*/*64"),
        ("node", {"node-version-file": ".nvmrc"}, "node/20.*/*64"),
        ("go", {"go-version-file": "go.mod"}, "go/1.24.*/*64"),
        ("java", {"java-version": "1.8"}, "Java_*_jdk/8.*/*64"),
    ],
)
def test_the_legs_version(language, given, folder):
    files = {".python-version": "3.10.4\n", ".nvmrc": "v20.1.0\n", "go.mod": "go 1.21\ntoolchain go1.24.2\n"}
    (step,) = from_steps({"uses": f"actions/setup-{language}@v6", "with": given}, "t", files=files).setup
    assert step.tools == folder


@pytest.mark.parametrize(
    ("other", "publishes"),
    [
        ({"needs": "test", "steps": [{"run": "npm publish"}]}, True),
        ({"needs": ["test"], "environment": "live"}, True),
        ({"needs": "test", "uses": "acme/ci/.github/workflows/a.yml@v1"}, True),
        ({"needs": "test", "steps": [{"uses": "pypa/gh-action-pypi-publish@v1"}]}, True),
        ({"needs": "test", "if": "github.event_name == 'release'", "environment": "live"}, False),
        ({"steps": [{"run": "npm publish"}]}, False),
        ({"needs": "test", "steps": [{"name": "Upload coverage", "uses": "codecov/codecov-action@v5"}]}, False),
    ],
)
def test_whether_running_it_again_would_publish(other, publishes):
    assert from_steps("pytest", others={"other": other}).job.leads_to_publishing is publishes


@pytest.mark.parametrize(
    ("given", "before", "depth"),
    [({}, "true", 1), ({"fetch-depth": 0}, "true", 0), ({"fetch-depth": 5}, "true", 5), ({}, "git fetch --tags", 0)],
)
def test_how_much_history_the_job_had(given, before, depth):
    assert from_steps({**CHECKOUT, "with": given}, before, "pytest").job.history == depth
