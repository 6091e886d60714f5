"""A GitHub Enterprise-shaped stand-in for one repository: REST under /api/v3, and git over HTTP."""

import base64
import itertools
import re
import subprocess
import threading
import time
import traceback
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from .remote import Remote
from .server import Request, Response, Server

TOKEN = "ghs_RigDummyToken0123456789abcdefghijkl"
NAME = "acme/shop"
BOT = "github-actions[bot]"
# Who a commit is from when GitHub itself makes it for the job's token.
SIGNED = {
    "GIT_AUTHOR_NAME": BOT,
    "GIT_AUTHOR_EMAIL": f"41898282+{BOT}@users.noreply.github.com",
    "GIT_COMMITTER_NAME": "GitHub",
    "GIT_COMMITTER_EMAIL": "noreply@github.com",
}
ROUTES: list[tuple[str, re.Pattern, Any]] = []


def route(method: str, pattern: str):
    def register(handler):
        ROUTES.append((method, re.compile(f"/repos/{NAME}{pattern}"), handler))
        return handler

    return register


def stamp(seconds: float = 0) -> str:
    return (datetime.now(UTC) + timedelta(seconds=seconds)).strftime("%Y-%m-%dT%H:%M:%SZ")


def invalid(message: str) -> Response:
    return Response(422, {"message": "Validation Failed", "errors": [{"code": "custom", "message": message}]})


@dataclass
class Fault:
    method: str
    pattern: str
    status: int
    message: str = "Server Error"
    times: int = 10**6
    after_effect: bool = False  # the write happens, and its answer is lost


class GitHub:
    def __init__(self, folder: Path) -> None:
        self.remote = Remote(folder)
        self.permissions = {"maintainer": "write", "owner": "admin"}
        self.issues: dict[int, dict] = {}
        self.pulls: dict[int, dict] = {}
        self.comments: dict[int, dict] = {}
        self.review_comments: dict[int, dict] = {}
        self.reviews: dict[int, dict] = {}
        self.runs: dict[int, dict] = {}
        self.jobs: dict[int, dict] = {}
        self.earlier_jobs: dict[tuple[int, int], list[dict]] = {}  # by run and attempt
        self.rules: list[tuple[str, dict]] = []  # each with how the names of its branches begin
        self.logs: dict[int, bytes] = {}
        self.checks: dict[int, dict] = {}
        self.annotations: dict[int, list[dict]] = {}
        self.fork: Remote | None = None
        self.fork_pushes: list[dict] = []  # newest first
        self.fork_pushed_at = stamp(-3600)
        self.assets: dict[str, bytes] = {}  # a public release's files, by their path
        self.downloads: list[Request] = []  # of those
        self.download_seconds = 0.0
        self.faults: list[Fault] = []
        self.calls: list[Request] = []
        self.unknown: list[str] = []
        self.ids = itertools.count(1000)
        self._lock = threading.Lock()
        self.server = Server(self._answer)
        self.storage = Server(self._log)
        self.api = f"{self.server.url}/api/v3"
        self.url = f"{self.api}/repos/{NAME}"
        self.html = f"{self.server.url}/{NAME}"

    # Shapes

    def user(self, login: str | None) -> dict | None:
        if login is None:
            return None
        kind = "Bot" if login.endswith("[bot]") or login == "Copilot" else "User"
        return {"login": login, "id": sum(login.encode()), "type": kind, "url": f"{self.api}/users/{login}"}

    def repository(self, fork: bool = False) -> dict:
        name = "stranger/shop" if fork else NAME
        return {
            "id": 2 if fork else 1,
            "node_id": "R_1",
            "name": "shop",
            "full_name": name,
            "fork": fork,
            "private": False,
            "pushed_at": self.fork_pushed_at if fork else stamp(-3600),
            "owner": self.user(name.split("/")[0]),
            "default_branch": "main",
            "url": f"{self.api}/repos/{name}",
            "html_url": f"{self.server.url}/{name}",
            "clone_url": f"{self.server.url}/{name}.git",
        }

    def add_issue(self, title: str, body: str | None, by: str | None = "reporter") -> dict:
        number = 7 + len(self.issues)
        self.issues[number] = {
            "id": next(self.ids),
            "node_id": f"I_{number}",
            "number": number,
            "title": title,
            "body": body,
            "state": "open",
            "user": self.user(by),
            "labels": [],
            "assignees": [],
            "author_association": "NONE",
            "created_at": stamp(-3600),
            "updated_at": stamp(-3600),
            "url": f"{self.url}/issues/{number}",
            "html_url": f"{self.html}/issues/{number}",
            "comments": 0,
            "comments_url": f"{self.url}/issues/{number}/comments",
        }
        return self.issues[number]

    def add_pull(
        self,
        head: str,
        base: str = "main",
        title: str = "A feature",
        body: str | None = None,
        by: str = "maintainer",
        draft: bool = False,
        fork: bool = False,
    ) -> dict:
        issue = self.add_issue(title, body, by)
        number = issue["number"]
        issue["pull_request"] = {"url": f"{self.url}/pulls/{number}", "html_url": f"{self.html}/pull/{number}"}
        self.pulls[number] = {"head": head, "base": base, "draft": draft, "fork": fork, "merged": False}
        return self.pull(number)

    def pull(self, number: int) -> dict:
        state, issue, branches = self.pulls[number], self.issues[number], self.remote.branches
        # Only an open pull request from this repository follows the branch of that name.
        follows = "sha" not in state or (issue["state"] == "open" and not state["fork"])
        if follows and (sha := branches.get(state["head"])) and sha != state.get("sha"):
            self.remote.git("update-ref", f"refs/pull/{number}/head", sha)
            state["sha"] = sha

        def side(ref: str, sha: str | None, fork: bool) -> dict:
            repo = self.repository(fork)
            return {
                "ref": ref,
                "sha": sha,
                "repo": repo,
                "user": repo["owner"],
                "label": f"{repo['owner']['login']}:{ref}",
            }

        return {
            **{k: v for k, v in issue.items() if k != "pull_request"},
            **issue["pull_request"],
            "node_id": f"PR_{number}",
            "issue_url": issue["url"],
            "draft": state["draft"],
            "merged": state["merged"],
            "maintainer_can_modify": state.get("takes_edits", False),
            "merged_at": stamp() if state["merged"] else None,
            "closed_at": stamp() if issue["state"] == "closed" else None,
            "merge_commit_sha": state.get("merge"),
            "head": side(state["head"], state.get("sha"), state["fork"]),
            "base": side(state["base"], branches.get(state["base"]), False),
        }

    def merge(self, number: int) -> None:
        """Squash-merge as a person would, and delete the branch."""
        pull = self.pull(number)
        tree = self.remote.git("merge-tree", "--write-tree", pull["base"]["sha"], pull["head"]["sha"])
        sha = self.remote.git(
            "commit-tree", tree, "-p", pull["base"]["sha"], "-m", f"{pull['title']} (#{number})", **SIGNED
        )
        self.remote.git("update-ref", f"refs/heads/{pull['base']['ref']}", sha)
        self.remote.git("update-ref", "-d", f"refs/heads/{pull['head']['ref']}")
        self.issues[number]["state"] = "closed"
        self.pulls[number].update(merged=True, merge=sha)

    def add_comment(self, number: int, body: str, by: str | None, age: float = 0) -> dict:
        key = next(self.ids)
        self.issues[number]["comments"] += 1
        self.comments[key] = {
            "id": key,
            "node_id": f"IC_{key}",
            "body": body,
            "user": self.user(by),
            "author_association": "CONTRIBUTOR",
            "created_at": stamp(-age),
            "updated_at": stamp(-age),
            "url": f"{self.url}/issues/comments/{key}",
            "issue_url": f"{self.url}/issues/{number}",
            "html_url": f"{self.html}/issues/{number}#issuecomment-{key}",
        }
        return self.comments[key]

    def add_review_comment(self, number: int, body: str, by: str, **place: Any) -> dict:
        key, sha = next(self.ids), self.pull(number)["head"]["sha"]
        self.review_comments[key] = {
            "id": key,
            "body": body,
            "user": self.user(by),
            "created_at": stamp(),
            "updated_at": stamp(),
            "diff_hunk": "",
            "url": f"{self.url}/pulls/comments/{key}",
            "pull_request_url": f"{self.url}/pulls/{number}",
            "html_url": f"{self.html}/pull/{number}#discussion_r{key}",
            "commit_id": sha,
            "original_commit_id": sha,
            "original_line": place.get("line"),
            **place,
        }
        return self.review_comments[key]

    def commit(self, sha: str) -> dict:
        fields = self.remote.git("log", "-1", "--format=%T%x00%P%x00%an%x00%ae%x00%cn%x00%ce%x00%ct%x00%B", sha).split(
            "\0"
        )
        tree, parents, author, author_email, committer, committer_email, seconds, message = fields
        date = datetime.fromtimestamp(int(seconds), UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        return {
            "sha": sha,
            "url": f"{self.url}/git/commits/{sha}",
            "message": message,
            "tree": {"sha": tree, "url": f"{self.url}/git/trees/{tree}"},
            "parents": [{"sha": p} for p in parents.split()],
            "author": {"name": author, "email": author_email, "date": date},
            "committer": {"name": committer, "email": committer_email, "date": date},
            "verification": {
                "verified": committer == "GitHub",
                "reason": "valid" if committer == "GitHub" else "unsigned",
            },
        }

    # Serving

    def _log(self, request: Request) -> Response:
        if request.headers.get("Authorization"):
            return Response(403, b"the signed link takes no Authorization header")
        return Response(200, self.logs[int(request.path.strip("/"))], {"Content-Type": "text/plain"})

    def _asset(self, request: Request) -> Response:
        self.downloads.append(request)
        time.sleep(self.download_seconds)
        return Response(200, self.assets[request.path]) if request.path in self.assets else Response(404)

    def _answer(self, request: Request) -> Response:
        if "/releases/download/" in request.path:
            return self._asset(request)
        credentials = request.headers.get_all("Authorization", [])
        if len(credentials) > 1:
            return Response(400, b'Duplicate header: "Authorization"')
        scheme, _, secret = "".join(credentials).partition(" ")
        if TOKEN not in (base64.b64decode(secret).decode().split(":") if scheme.lower() == "basic" else [secret]):
            return Response(401, {"message": "Bad credentials"}, {"WWW-Authenticate": 'Basic realm="GitHub"'})
        if request.path.startswith("/api/"):
            self.calls.append(request)
        for fault in self.faults:
            if fault.times and re.fullmatch(fault.method, request.method) and re.search(fault.pattern, request.path):
                fault.times -= 1
                if fault.after_effect:
                    self._route(request)
                return Response(fault.status, {"message": fault.message})
        return self._route(request)

    def _route(self, request: Request) -> Response:
        if match := re.fullmatch(rf"/{NAME}(?:\.git)?(/(?:info/refs|git-\w+-pack))", request.path):
            return self.remote.serve(request, match[1])
        if self.fork and request.path.startswith("/stranger/shop.git/"):
            return self.fork.serve(request, request.path.removeprefix("/stranger/shop.git"))
        with self._lock:
            return self._rest(request)

    def _rest(self, request: Request) -> Response:
        path = request.path.removeprefix("/api/v3")
        if path == "/api/graphql" and (
            match := re.search("markPullRequestReadyForReview|convertPullRequestToDraft", request.body.decode())
        ):
            state = self.pulls[int(re.search(r"PR_(\d+)", request.body.decode())[1])]
            state["draft"] = match[0].startswith("convert")
            return Response(
                200, {"data": {match[0]: {"clientMutationId": None, "pullRequest": {"isDraft": state["draft"]}}}}
            )
        if path == "/repos/stranger/shop/activity":
            return Response(200, self.fork_pushes)
        if path == "/user":
            return Response(403, {"message": "Resource not accessible by integration"})
        if path.startswith("/users/"):
            return Response(200, self.user(path.removeprefix("/users/")))
        for method, pattern, handler in ROUTES:
            if method == request.method and (match := pattern.fullmatch(path)):
                try:
                    answer = handler(
                        self, request, *(int(g) if g.isdigit() and len(g) < 20 else g for g in match.groups())
                    )
                except (KeyError, subprocess.CalledProcessError):
                    return Response(404, {"message": "Not Found"})
                except Exception:
                    self.unknown.append(traceback.format_exc())
                    return Response(500, {"message": "the stand-in failed"})
                return answer if isinstance(answer, Response) else Response(201 if method == "POST" else 200, answer)
        self.unknown.append(f"{request.method} {path}")
        return Response(404, {"message": "Not Found"})

    def page(self, request: Request, items: list, key: str | None = None) -> Response:
        size, number = min(int(request.query.get("per_page", 30)), 100), int(request.query.get("page", 1))
        last = max(1, -(-len(items) // size))
        pages = {"next": number + 1, "last": last} if number < last else {}
        pages |= {"prev": number - 1, "first": 1} if number > 1 else {}
        links = ", ".join(
            f'<{self.server.url}{request.path}?{urlencode(request.query | {"page": page})}>; rel="{rel}"'
            for rel, page in pages.items()
        )
        chunk = items[(number - 1) * size : number * size]
        headers = {"ETag": f'"{hash(repr(chunk))}"'} | ({"Link": links} if links else {})
        if request.headers.get("If-None-Match") == headers["ETag"]:
            return Response(304, b"", headers)
        return Response(200, {"total_count": len(items), key: chunk} if key else chunk, headers)
