import re

import pytest
from cli.samples import fixwright, write

from fixwright.ci.document import load
from fixwright.ci.workflows import Workflow
from fixwright.cli.onboarding.audit import faults
from rig.claude import KEY, error
from rig.github import NAME, TOKEN
from rig.remote import git
from rig.server import Response, Server
from rig.world import CHECK, FIXED

CONFIG, PATH = ".github/fixwright.yml", ".github/workflows/bot.yml"
WORKFLOW = """\
on: issue_comment
jobs:
  bot:
    permissions: {contents: write, issues: write, pull-requests: write}
    timeout-minutes: 40
    steps:
      - uses: fixwright/fixwright@v1
        with:
          anthropic_api_key: ${{ secrets.ANTHROPIC_API_KEY }}
"""


@pytest.fixture
def doctor(world):
    """Runs in a clone. `admin` holds the answers that only an administrator's token gets."""
    world.remote.commit("main", {"cart.py": FIXED})
    world.checkout()
    servers = []

    def run(*arguments, files=None, admin=None, model=None, **env):
        def github(request):
            answer = (admin or {}).get(request.path.rpartition("/actions/")[2])
            return Response(200, answer) if answer else world.github._answer(request)

        servers.extend([Server(github), Server(model or world.claude._answer)])
        git(world.workspace, "remote", "set-url", "origin", f"{servers[0].url}/{NAME}.git")
        write(world.workspace, files or {})
        before = git(world.workspace, "status", "--porcelain", "--ignored"), world.remote.git("show-ref")
        given = {"GITHUB_SERVER_URL": servers[0].url, "GH_ENTERPRISE_TOKEN": TOKEN}
        given |= {"ANTHROPIC_BASE_URL": servers[1].url, "ANTHROPIC_API_KEY": KEY, **env}
        code, said = fixwright(world.workspace, "doctor", *arguments, **given)
        assert before == (git(world.workspace, "status", "--porcelain", "--ignored"), world.remote.git("show-ref"))
        assert not world.claude.requests and {call.method for call in world.github.calls} <= {"GET"}
        assert KEY not in said and TOKEN not in said and "Traceback" not in said
        lines = {found[1]: f"{found[0]} {found[2]}" for found in re.findall(r"(?m)^[✓✗?] (\w+) +(.+?): (.*)", said)}
        assert code == any(line.startswith("failed") for line in lines.values())
        return {**lines, "": said}

    yield run
    for server in servers:
        server.close()


def states(lines, *subjects):
    return [lines[subject].split()[0] for subject in subjects]


def test_all_is_well(doctor):
    admin = {
        "permissions/workflow": {"can_approve_pull_request_reviews": True},
        "secrets": {"secrets": [{"name": "ANTHROPIC_API_KEY"}]},
    }
    config = f"setup: touch ~/ready\nverify: test -e ~/ready && {CHECK}"
    lines = doctor(files={CONFIG: config, PATH: WORKFLOW}, admin=admin)
    subjects = ("Config file", PATH, "Secret", "Key", "Model", "Token", "Pull requests", "Sandbox", "Setup", "Verify")
    assert states(lines, *subjects) == ["ok"] * 10


def test_with_no_verify_it_tries_the_steps_of_ci(doctor, world):
    workflow = f"on: pull_request\njobs: {{test: {{steps: [{{name: Unit tests, run: {CHECK}}}]}}}}"
    write(world.workspace, {".github/workflows/ci.yml": workflow})
    git(world.workspace, "commit", "-qam", "Test pull requests")
    assert doctor()["Verify"].startswith("ok CI's step `Unit tests` passes")


def test_each_fault_has_its_remedy(doctor):
    nothing = {"secrets": [], "total_count": 0}
    admin = {"permissions/workflow": {"can_approve_pull_request_reviews": False}}
    admin |= {"secrets": nothing, "organization-secrets": nothing}
    files = {CONFIG: "setup: echo no registry; false\nverify: absent-tool", PATH: WORKFLOW}
    lines = doctor(files=files, admin=admin, ANTHROPIC_API_KEY="sk-ant-wrong-dummy")
    assert states(lines, "Secret", "Key", "Pull requests", "Setup", "Verify") == ["failed"] * 5
    assert "gh secret set" in lines["Secret"] and "Settings > Actions" in lines["Pull requests"]
    assert "absent-tool" in lines["Verify"] and "| no registry" in lines[""]


def test_what_cannot_be_known_is_not_guessed(doctor):
    own_token = WORKFLOW + "          github_token: ${{ secrets.PAT }}\n"
    files = {PATH: own_token, ".github/workflows/other.yml": WORKFLOW}
    lines = doctor(
        "--verify", "echo 3 != 5; false", files=files, model=lambda _: Response(404, {"message": "No route"})
    )
    assert states(lines, PATH, "Key", "Model", "Pull requests", "Verify") == ["unknown"] * 5
    assert "unreviewed code" in lines[PATH] and "Secret" not in lines


def test_with_no_credentials_the_rest_is_still_examined(doctor):
    lines = doctor(files={CONFIG: "\nverfy: x"}, ANTHROPIC_API_KEY="", GH_ENTERPRISE_TOKEN="")
    assert re.match("failed .*line 2.*Did you mean `verify`", lines["Config file"])
    assert states(lines, "Key", "Token", "Workflows", "Sandbox") == ["failed", "unknown", "unknown", "ok"]


def test_a_wrong_model_a_token_that_cannot_push_and_no_check(doctor, world):
    world.remote.git("config", "http.receivepack", "false")
    git(world.workspace, "rm", "-qr", ".github")
    git(world.workspace, "commit", "-qm", "Drop CI")
    lines = doctor("--model", "claude-nope", model=lambda _: error(404, "not_found_error", "model: claude-nope"))
    assert states(lines, "Key", "Model", "Token", "Verify") == ["ok", "failed", "failed", "failed"]
    assert "cannot push" in lines["Token"]


@pytest.mark.parametrize(
    ("old", "new", "remedy"),
    [
        ("contents: write", "contents: read", "Add `contents: write`"),
        ("{contents: write, issues: write, pull-requests: write}", "read-all", "`issues: write`"),
        ("anthropic_api_key:", "anthropic_key:", "Did you mean `anthropic_api_key`?"),
        ("with:", "with:\n          max_turns: many", "a whole number"),
        ("with:", "env: {ANTHROPIC_FEDERATION_RULE_ID: x}\n        with:", "`id-token: write`"),
        ("40", "30", "Raise `timeout-minutes`"),
        ("jobs:", "concurrency: bot\njobs:", "Move it to the job"),
        ("issue_comment", "{workflow_run: {workflows: [Tests]}}", "`actions: read`"),
        ("issue_comment", "{workflow_run: {workflows: [tsts]}}", "No workflow matches `tsts`"),
    ],
)
def test_faults_in_a_workflow(old, new, remedy):
    others = [Workflow("ci.yml", {"name": "Tests"})]
    assert not list(faults(Workflow(PATH, load(WORKFLOW)), others, {}))
    assert remedy in " ".join(faults(Workflow(PATH, load(WORKFLOW.replace(old, new))), others, {}))
