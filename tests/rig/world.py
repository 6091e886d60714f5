"""One scenario's world: a repository, both stand-ins, and a fresh runner for every job."""

import base64
import json
import re
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from . import routes  # noqa: F401  (registers the routes)
from .claude import KEY, Claude, replace
from .github import BOT, NAME, TOKEN, GitHub, stamp
from .launcher import Forked
from .remote import git

FIXWRIGHT = str(Path(sys.executable).with_name("fixwright"))
CHECK = "python3 -B -m unittest -q"
CI = ".github/workflows/ci.yml"
SHOP = {
    "README.md": "# Shop\n\nAdds up a basket.\n",
    ".gitignore": "__pycache__/\n.env\n",
    "cart.py": "def total(prices):\n    return sum(prices[1:])\n",
    "test_cart.py": (
        "import unittest\n\nfrom cart import total\n\n\nclass Total(unittest.TestCase):\n"
        "    def test_counts_every_item(self):\n        self.assertEqual(total([2, 3]), 5)\n\n"
        "    def test_empty(self):\n        self.assertEqual(total([]), 0)\n"
    ),
    CI: (
        "name: CI\non: [push, pull_request]\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n"
        f"      - uses: actions/checkout@v7\n      - name: Test\n        run: {CHECK}\n"
    ),
}
FIX = replace("cart.py", "prices[1:]", "prices")
FIXED = b"def total(prices):\n    return sum(prices)\n"
FAILURE = 'FAIL: test_counts_every_item\n  File "test_cart.py", line 8\nAssertionError: 3 != 5\n'


@dataclass
class Event:
    name: str
    payload: dict
    actor: str = "maintainer"
    branch: str = "main"


@dataclass
class Job:
    code: int
    log: str
    outputs: dict[str, str]
    summary: str
    workspace: Path
    started: float
    seconds: float

    def __getitem__(self, name: str) -> str:
        return self.outputs.get(name, "")


def read_outputs(text: str) -> dict[str, str]:
    found = re.finditer(r"^([\w-]+)(?:=([^\n]*)|<<([^\n]+)\n(.*?)\n?^\3)$", text, re.M | re.S)
    return {match[1]: match[2] or match[4] or "" for match in found}


def live_commands(log: str) -> list[str]:
    """The log lines that the runner would obey as workflow commands."""
    live, resume = [], None
    for line in re.split(r"\r\n|\r|\n", log):
        if resume:
            resume = None if line.strip() == resume else resume
        elif line.lstrip().startswith("::stop-commands::"):
            resume = f"::{line.strip().removeprefix('::stop-commands::')}::"
        elif line.lstrip().startswith("::") or "##[" in line:
            live.append(line.strip())
    return live


class World:
    def __init__(self, folder: Path, forked: bool = False) -> None:
        self.folder, self.forked = folder, forked
        self.claude = Claude()
        self.github = GitHub(folder / "remote.git")
        self.remote = self.github.remote
        self.remote.commit("main", SHOP)
        self.issue = self.github.add_issue("The first item is free", "The total leaves out the first price.")
        self.github.elsewhere = {}  # other repositories' files, by `owner/repository/path`
        self.jobs, self.patience = 0, 120
        self.next_runner()

    def close(self) -> None:
        for server in (self.claude.server, self.github.server, self.github.storage):
            server.close()

    def next_runner(self) -> None:
        self.jobs += 1
        self.home = self.folder / f"runner{self.jobs}"
        self.workspace, self.temp = self.home / "work/shop/shop", self.home / "work/_temp"
        self.workspace.mkdir(parents=True)
        self.temp.mkdir()

    def checkout(self, branch: str = "main", depth: int = 1, token: str = "ghs_CheckoutDummyToken") -> None:
        """What actions/checkout v6 and later leave behind, the persisted credential included."""
        shallow = [f"--depth={depth}"] if depth else []
        git(self.workspace, "clone", *shallow, "--branch", branch, f"file://{self.remote.path}", ".")
        git(self.workspace, "remote", "set-url", "origin", self.github.html)
        header = base64.b64encode(f"x-access-token:{token}".encode()).decode()
        stored = self.temp / "git-credentials.config"
        stored.write_text(f'[http "{self.github.server.url}/"]\n\textraheader = AUTHORIZATION: basic {header}\n')
        git(self.workspace, "config", f"includeIf.gitdir:{self.workspace}/.git.path", str(stored))

    # Events, with only the fields that GitHub always sends and that the product may read.

    def event(self, name: str, by: str = "maintainer", branch: str = "main", **parts) -> Event:
        payload = {"repository": self.github.repository(), "sender": self.github.user(by), **parts}
        return Event(name, json.loads(json.dumps(payload)), by, branch)

    def comment(
        self, body: str = "/claude fix", by: str = "maintainer", on: int | None = None, action: str = "created"
    ) -> Event:
        issue = self.github.issues[on or self.issue["number"]]
        comment = self.github.add_comment(issue["number"], body, by)
        return self.event("issue_comment", by, action=action, issue=issue, comment=comment)

    def push(self, branch: str = "main") -> Event:
        sha = self.remote.branches[branch]
        tip = {"id": sha, "tree_id": self.remote.git("rev-parse", f"{sha}^{{tree}}"), "message": "Work"}
        return self.event("push", branch=branch, ref=f"refs/heads/{branch}", after=sha, head_commit=tip, commits=[tip])

    def schedule(self) -> Event:
        return self.event("schedule", by="github-merge-queue[bot]", schedule="17 4 * * 1")

    def failed_run(
        self,
        branch: str = "main",
        output: str = FAILURE,
        by: str = "maintainer",
        fork: bool = False,
        conclusion: str = "failure",
        raw_log: bytes | None = None,
        command: str = CHECK,
    ) -> Event:
        gh, sha = self.github, self.remote.branches[branch]
        run, job = next(gh.ids), next(gh.ids)
        lines = [
            f"##[group]Run {command}",
            f"\x1b[36;1m{command}\x1b[0m",
            "shell: /usr/bin/bash -e {0}",
            "##[endgroup]",
        ]
        lines += [*output.splitlines(), "##[error]Process completed with exit code 1.", "Post job cleanup."]
        gh.logs[job] = (
            raw_log or ("\ufeff" + "".join(f"2027-01-02T10:00:01.1234567Z {line}\n" for line in lines)).encode()
        )
        steps = [("Set up job", "success"), ("Run actions/checkout@v7", "success"), ("Test", conclusion)]
        gh.jobs[job] = {
            "id": job,
            "run_id": run,
            "name": "test",
            "status": "completed",
            "conclusion": conclusion,
            "head_sha": sha,
            "url": f"{gh.url}/actions/jobs/{job}",
            "html_url": f"{gh.html}/actions/runs/{run}/job/{job}",
            "check_run_url": f"{gh.url}/check-runs/{job}",
            "labels": ["ubuntu-latest"],
            "workflow_name": "CI",
            "steps": [
                {"name": name, "number": n, "status": "completed", "conclusion": result}
                for n, (name, result) in enumerate(steps, 1)
            ],
        }
        self.add_check(sha, "test", conclusion, app="github-actions", key=job)
        pulls = [p for p in map(gh.pull, gh.pulls) if p["head"]["ref"] == branch and p["state"] == "open" and not fork]
        gh.runs[run] = {
            "id": run,
            "name": "CI",
            "path": ".github/workflows/ci.yml",
            "workflow_id": 5,
            "run_attempt": 1,
            "event": "pull_request" if pulls or fork else "push",
            "status": "completed",
            "conclusion": conclusion,
            "head_branch": branch,
            "head_sha": sha,
            "head_commit": {"id": sha, "message": "Work"},
            "created_at": stamp(-60),
            "actor": gh.user(by),
            "triggering_actor": gh.user(by),
            "repository": gh.repository(),
            "head_repository": gh.repository(fork),
            "url": f"{gh.url}/actions/runs/{run}",
            "jobs_url": f"{gh.url}/actions/runs/{run}/jobs",
            "html_url": f"{gh.html}/actions/runs/{run}",
            "pull_requests": [{key: p[key] for key in ("id", "number", "url", "head", "base")} for p in pulls],
        }
        workflow = {"id": 5, "name": "CI", "path": ".github/workflows/ci.yml"}
        return self.event("workflow_run", by, action="completed", workflow_run=gh.runs[run], workflow=workflow)

    def add_check(
        self,
        sha: str,
        name: str,
        conclusion: str,
        app: str,
        key: int | None = None,
        branch: str = "main",
        summary: str | None = None,
        annotations: list[dict] | None = None,
    ) -> dict:
        gh = self.github
        key = key or next(gh.ids)
        gh.annotations[key] = annotations or []
        gh.checks[key] = {
            "id": key,
            "name": name,
            "head_sha": sha,
            "status": "completed",
            "conclusion": conclusion,
            "pull_requests": [],
            "app": {"id": 9, "slug": app, "name": app},
            "url": f"{gh.url}/check-runs/{key}",
            "html_url": f"{gh.html}/runs/{key}",
            "output": {"title": name, "summary": summary, "text": None, "annotations_count": len(gh.annotations[key])},
            "check_suite": {"id": 3, "head_branch": branch, "head_sha": sha, "pull_requests": []},
        }
        return gh.checks[key]

    # Running

    def run(
        self,
        event: Event,
        env: dict[str, str] | None = None,
        during: Callable[[subprocess.Popen], object] | None = None,
        **inputs: object,
    ) -> Job:
        """Run `fixwright action` as a workflow step, then move on to a fresh runner."""
        gh = self.github
        files = {name: self.temp / name for name in ("OUTPUT", "STEP_SUMMARY", "ENV", "PATH", "EVENT_PATH")}
        for name, path in files.items():
            path.write_text(json.dumps(event.payload) if name == "EVENT_PATH" else "")
        inputs = {"anthropic_api_key": KEY, "github_token": TOKEN, **inputs}
        if "verify" not in inputs and self._asks_for_no_check(event, inputs):
            inputs["verify"] = "none"
        environment = {
            "PATH": "/usr/local/bin:/usr/bin:/bin",
            "HOME": str(self.home),
            "LANG": "C.UTF-8",
            "CI": "true",
            "RUNNER_TEMP": str(self.temp),
            "RUNNER_OS": "Linux",
            "RUNNER_ENVIRONMENT": "self-hosted",
            "ANTHROPIC_BASE_URL": self.claude.server.url,
            "GITHUB_ACTIONS": "true",
            "GITHUB_REPOSITORY": NAME,
            "GITHUB_REPOSITORY_OWNER": "acme",
            "GITHUB_REPOSITORY_ID": "1",
            "GITHUB_SERVER_URL": gh.server.url,
            "GITHUB_API_URL": gh.api,
            "GITHUB_GRAPHQL_URL": f"{gh.server.url}/api/graphql",
            "GITHUB_EVENT_NAME": event.name,
            "GITHUB_ACTOR": event.actor,
            "GITHUB_TRIGGERING_ACTOR": event.actor,
            "GITHUB_REF": f"refs/heads/{event.branch}",
            "GITHUB_REF_NAME": event.branch,
            "GITHUB_REF_TYPE": "branch",
            "GITHUB_SHA": self.remote.branches[event.branch],
            "GITHUB_WORKSPACE": str(self.workspace),
            "GITHUB_RUN_ID": str(500 + self.jobs),
            "GITHUB_RUN_ATTEMPT": "1",
            "GITHUB_WORKFLOW": "Claude",
            "GITHUB_WORKFLOW_REF": f"{NAME}/.github/workflows/claude.yml@refs/heads/{event.branch}",
            "GITHUB_JOB": "claude",
            "GITHUB_ACTION": "__acme_fixwright",
            **{f"GITHUB_{name}": str(path) for name, path in files.items()},
            **{f"INPUT_{name.upper()}": str(value) for name, value in inputs.items()},
            **(env or {}),
        }
        home, workspace = self.home, self.workspace
        self.next_runner()  # so that another job can run meanwhile
        started = time.monotonic()
        with open(home / "log", "w+", errors="replace", newline="") as log:
            if self.forked and not env:
                process = Forked(workspace, environment, log)
            else:
                streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
                process = subprocess.Popen([FIXWRIGHT, "action"], cwd=workspace, env=environment, **streams)
            try:
                if during:
                    during(process)
                process.wait(self.patience)
            finally:
                process.kill()
                log.seek(0)
                job = Job(
                    process.wait(),
                    log.read(),
                    read_outputs(files["OUTPUT"].read_text()),
                    files["STEP_SUMMARY"].read_text(),
                    workspace,
                    started,
                    time.monotonic() - started,
                )
                print(job.log[-6000:], job.outputs, f"routes the stand-in lacks: {gh.unknown}", sep="\n")
        self._hold_to_the_rules(job)
        assert not files["ENV"].read_text() + files["PATH"].read_text(), "the step changed later steps' environment"
        return job

    def _asks_for_no_check(self, event: Event, inputs: dict) -> bool:
        """Whether this is a first request in a shop whose CI the test left alone. `verify=""` takes CI's check."""
        is_request = {"comment", "review", "label"} & event.payload.keys() or {"prompt", "task"} & inputs.keys()
        if not is_request or event.name == "workflow_run" or self.remote.git("for-each-ref", "refs/fixwright"):
            return False
        if self._on_main(CI) != SHOP[CI].encode():
            return False
        return b"verify" not in self._on_main(".github/fixwright.yml") + self._on_main(".github/fixwright.yaml")

    def _on_main(self, path: str) -> bytes:
        is_there = "main" in self.remote.branches and self.remote.git("ls-tree", "main", path)
        return self.remote.read("main", path) if is_there else b""

    def _hold_to_the_rules(self, job: Job) -> None:
        """What holds for every run, whatever the scenario."""
        assert not self.claude.refused, f"the Messages API refused a request: {self.claude.refused}"
        assert job["outcome"], "no outcome was written"
        assert (job.code != 0) == (job["outcome"] == "failed"), "the exit status and the outcome disagree"
        log = re.sub(r"^::add-mask::.*$", "", job.log, flags=re.M)
        kept = [Path(job[name]) for name in ("record", "patch") if job[name]] + [job.workspace / ".git/config"]
        public = [log, job.summary, self.claude.sent, *(call.body.decode() for call in self.github.calls)]
        public += [path.read_text(errors="replace") for path in kept if path.is_file()]
        public.append(git(self.remote.path, "cat-file", "--batch-all-objects", "--batch").decode(errors="replace"))
        for secret in (KEY, TOKEN, base64.b64encode(f"x-access-token:{TOKEN}".encode()).decode()):
            assert not any(secret in text for text in public), "a credential got out"

    # What a maintainer sees

    @property
    def pulls(self) -> list[dict]:
        return [p for p in map(self.github.pull, self.github.pulls) if p["user"]["login"] == BOT]

    @property
    def pull(self) -> dict:
        assert len(self.pulls) == 1, f"expected one pull request, found {len(self.pulls)}"
        return self.pulls[0]

    @property
    def head(self) -> str:
        return self.pull["head"]["sha"]

    @property
    def replies(self) -> list[str]:
        written = [*self.github.comments.values(), *self.github.review_comments.values()]
        return [c["body"] for c in written if c["user"] and c["user"]["login"] == BOT]

    def replies_on(self, number: int) -> list[str]:
        there = [c for c in self.github.comments.values() if c["issue_url"] == self.github.issues[number]["url"]]
        return [c["body"] for c in there if c["user"] and c["user"]["login"] == BOT]
