"""The REST routes of the GitHub stand-in. A KeyError or a failed git command answers 404."""

import base64
import re
import subprocess

from .github import BOT, SIGNED, invalid, route, stamp
from .remote import git
from .server import Response


def too_long(data):
    if len(data.get("body") or "") > 65536 or len(data.get("title") or "") > 256:
        return invalid("body is too long (maximum is 65536 characters)")
    return None


route("GET", "")(lambda gh, r: gh.repository())
route("GET", r"/issues/(\d+)")(lambda gh, r, n: gh.issues[n])
route("GET", r"/issues/comments/(\d+)")(lambda gh, r, n: gh.comments[n])
route("GET", r"/pulls/(\d+)")(lambda gh, r, n: gh.pull(n))
route("GET", r"/pulls/comments/(\d+)")(lambda gh, r, n: gh.review_comments[n])
route("GET", r"/pulls/\d+/reviews/(\d+)")(lambda gh, r, n: gh.reviews[n])
route("GET", r"/actions/runs/(\d+)(?:/attempts/\d+)?")(lambda gh, r, n: gh.runs[n])
route("GET", r"/actions/workflows/(?:5|ci\.yml)")(
    lambda gh, r: {"id": 5, "name": "CI", "path": ".github/workflows/ci.yml"}
)
route("GET", r"/actions/jobs/(\d+)")(lambda gh, r, n: gh.jobs[n])
route("GET", r"/check-runs/(\d+)")(lambda gh, r, n: gh.checks[n])
route("GET", r"/check-runs/(\d+)/annotations")(lambda gh, r, n: gh.page(r, gh.annotations.get(n, [])))
route("GET", r"/check-suites/\d+/check-runs")(lambda gh, r: gh.page(r, list(gh.checks.values()), "check_runs"))
route("GET", r"/commits/[^/]+/status")(lambda gh, r: {"state": "pending", "total_count": 0, "statuses": []})
route("GET", r"/commits/[^/]+/statuses")(lambda gh, r: [])
route("GET", r"/rules/branches/(.+)")(lambda gh, r, name: [rule for start, rule in gh.rules if name.startswith(start)])
route("GET", r"/actions/permissions/workflow")(
    lambda gh, r: Response(403, {"message": "Resource not accessible by integration"})
)
route("POST", r"/(?:issues|pulls)/(?:comments/)?\d+/reactions")(lambda gh, r: {"id": next(gh.ids), **r.json})
route("DELETE", r"/(?:issues|pulls)/(?:comments/)?\d+/reactions/\d+")(lambda gh, r: Response(204))
route("POST", r"/pulls/(\d+)/requested_reviewers")(lambda gh, r, n: gh.pull(n))
route("POST", r"/issues/(\d+)/assignees")(lambda gh, r, n: gh.issues[n])
route("POST", r"/statuses/\w+")(lambda gh, r: {"id": next(gh.ids), **r.json})
route("POST", r"/actions/(?:runs/\d+/rerun-failed-jobs|jobs/\d+/rerun)")(lambda gh, r: {})


@route("GET", r"/collaborators/([^/]+)/permission")
def permission(gh, request, login):
    if login.endswith("[bot]") or login == "Copilot":
        return Response(404, {"message": f"{login} is not a user"})
    level = gh.permissions.get(login, "read")
    return {"permission": level, "role_name": level, "user": gh.user(login)}


@route("GET", r"/issues/(\d+)/comments")
def comments(gh, request, number):
    there = [c for c in gh.comments.values() if c["issue_url"] == gh.issues[number]["url"]]
    return gh.page(request, [c for c in there if c["updated_at"] >= request.query.get("since", "")])


@route("GET", r"/issues/comments")
def all_comments(gh, request):
    return gh.page(request, [c for c in reversed(gh.comments.values()) if c["updated_at"] >= request.query["since"]])


@route("POST", r"/issues/(\d+)/comments")
def comment(gh, request, number):
    return too_long(request.json) or gh.add_comment(gh.issues[number]["number"], request.json["body"], BOT)


@route("PATCH", r"/issues/comments/(\d+)")
def edit_comment(gh, request, key):
    if refusal := too_long(request.json):
        return refusal
    gh.comments[key].update(body=request.json["body"], updated_at=stamp())
    return gh.comments[key]


@route("DELETE", r"/issues/comments/(\d+)")
def delete_comment(gh, request, key):
    del gh.comments[key]
    return Response(204)


@route("POST", r"/issues/(\d+)/labels")
def label(gh, request, number):
    names = request.json["labels"] if isinstance(request.json, dict) else request.json
    gh.issues[number]["labels"] += [{"name": name} for name in names]
    return Response(200, gh.issues[number]["labels"])


@route("GET", r"/pulls")
def pulls(gh, request):
    query = request.query
    found = [gh.pull(number) for number in sorted(gh.pulls, reverse=query.get("direction") != "asc")]
    found = [p for p in found if query.get("state", "open") in ("all", p["state"])]
    found = [p for p in found if query.get("base", p["base"]["ref"]) == p["base"]["ref"]]
    # Like GitHub, ignore a head filter that lacks its "owner:".
    found = [p for p in found if ":" not in query.get("head", "") or query["head"] == p["head"]["label"]]
    return gh.page(request, found)


@route("POST", r"/pulls")
def open_pull(gh, request):
    data, branches = request.json, gh.remote.branches
    head, base = data["head"].removeprefix("acme:"), data["base"]
    if head not in branches or base not in branches:
        return invalid("head or base is invalid")
    if any(
        (p["head"], p["base"], p["fork"], gh.issues[n]["state"]) == (head, base, False, "open")
        for n, p in gh.pulls.items()
    ):
        return invalid(f"A pull request already exists for acme:{head}.")
    if gh.remote.contains(branches[base], branches[head]):
        return invalid(f"No commits between {base} and {head}")
    return too_long(data) or gh.add_pull(head, base, data["title"], data.get("body"), BOT, data.get("draft", False))


@route("PATCH", r"/pulls/(\d+)")
def edit_pull(gh, request, number):
    if refusal := too_long(request.json):
        return refusal
    gh.issues[number].update({k: v for k, v in request.json.items() if k in ("title", "body", "state")})
    return gh.pull(number)


@route("GET", r"/pulls/(\d+)/files")
def files(gh, request, number):
    pull = gh.pull(number)
    head, base = pull["head"]["sha"], pull["base"]["sha"]
    return gh.page(
        request,
        [
            {
                "filename": path,
                "status": "modified",
                "additions": 1,
                "deletions": 1,
                "changes": 2,
                "patch": "@@" + gh.remote.git("diff", f"{base}...{head}", "--", path).partition("@@")[2],
            }
            for path in sorted(gh.remote.changed(head, base))
        ],
    )


@route("GET", r"/pulls/(\d+)/commits")
def commits_of_pull(gh, request, number):
    pull = gh.pull(number)
    return gh.page(request, commits_between(gh, request, pull["base"]["sha"], pull["head"]["sha"]))


@route("GET", r"/pulls/(\d+)/comments")
def review_comments(gh, request, number):
    return gh.page(request, [c for c in gh.review_comments.values() if c["pull_request_url"].endswith(f"/{number}")])


@route("GET", r"/pulls/\d+/reviews/(\d+)/comments")
def comments_of_review(gh, request, key):
    return gh.page(request, [c for c in gh.review_comments.values() if c.get("pull_request_review_id") == key])


@route("GET", r"/pulls/(\d+)/reviews")
def reviews(gh, request, number):
    return gh.page(request, [r for r in gh.reviews.values() if r["pull_request_url"].endswith(f"/{number}")])


@route("POST", r"/pulls/(\d+)/comments/(\d+)/replies")
def reply(gh, request, number, key):
    return gh.add_review_comment(number, request.json["body"], BOT, in_reply_to_id=gh.review_comments[key]["id"])


@route("PATCH", r"/pulls/comments/(\d+)")
def edit_review_comment(gh, request, key):
    gh.review_comments[key].update(body=request.json["body"], updated_at=stamp())
    return gh.review_comments[key]


@route("GET", r"/commits/([^/]+)/pulls")
def pulls_of_commit(gh, request, sha):
    return [
        p
        for p in map(gh.pull, gh.pulls)
        if sha in (p["head"]["sha"], p["merge_commit_sha"]) and not p["head"]["repo"]["fork"]
    ]


@route("GET", r"/commits/([^/]+)/check-runs")
def checks_of_commit(gh, request, sha):
    return gh.page(request, [c for c in gh.checks.values() if c["head_sha"] == sha], "check_runs")


@route("GET", r"/commits/(.+)")
def commit(gh, request, ref):
    sha = gh.remote.git("rev-parse", "--verify", f"{ref}^{{commit}}")
    inner = gh.commit(sha)

    def account(role):
        known = re.fullmatch(r"(maintainer)@example\.com|(?:\d+\+)?(.+)@users\.noreply\..+", inner[role]["email"])
        return gh.user(known and (known[1] or known[2]))

    paths = gh.remote.git("diff-tree", "-r", "--root", "--no-commit-id", "--name-only", "-z", sha).split("\0")
    return {
        "sha": sha,
        "url": f"{gh.url}/commits/{sha}",
        "commit": inner,
        "parents": inner["parents"],
        "author": account("author"),
        "committer": account("committer"),
        "files": [{"filename": path, "status": "modified"} for path in paths if path],
    }


def commits_between(gh, request, base, head):
    return [commit(gh, request, sha) for sha in gh.remote.git("rev-list", "--reverse", f"{base}..{head}").split()]


@route("GET", r"/commits")
def commits(gh, request):
    return gh.page(
        request,
        [commit(gh, request, sha) for sha in gh.remote.git("rev-list", request.query.get("sha", "main")).split()],
    )


@route("GET", r"/compare/(.+)\.\.\.(.+)")
def compare(gh, request, base, head):
    behind, ahead = map(int, gh.remote.git("rev-list", "--left-right", "--count", f"{base}...{head}").split())
    status = "diverged" if ahead and behind else "ahead" if ahead else "behind" if behind else "identical"
    return {
        "url": f"{gh.url}/compare/{base}...{head}",
        "status": status,
        "ahead_by": ahead,
        "behind_by": behind,
        "total_commits": ahead,
        "merge_base_commit": commit(gh, request, gh.remote.git("merge-base", base, head)),
        "commits": commits_between(gh, request, base, head),
        "files": [{"filename": path, "status": "modified"} for path in sorted(gh.remote.changed(head, base))],
    }


@route("GET", r"/branches/(.+)")
def branch(gh, request, name):
    return {"name": name, "protected": False, "commit": commit(gh, request, gh.remote.branches[name])}


def entries(gh, tree, *options):
    rows = [row.partition("\t") for row in gh.remote.git("ls-tree", "-z", *options, tree).split("\0") if row]
    return [dict(zip(("mode", "type", "sha"), facts.split(), strict=True), path=path) for facts, _, path in rows]


@route("GET", r"/contents/?(.*)")
def contents(gh, request, path):
    ref, path = request.query.get("ref", "main"), path.strip("/")
    if gh.remote.git("cat-file", "-t", f"{ref}:{path}") == "tree":
        listed = [(entry, f"{path}/{entry['path']}".lstrip("/")) for entry in entries(gh, f"{ref}:{path}")]
        return [
            {
                "type": "dir" if entry["type"] == "tree" else "file",
                "name": entry["path"],
                "path": full,
                "sha": entry["sha"],
                "url": f"{gh.url}/contents/{full}?ref={ref}",
            }
            for entry, full in listed
        ]
    data = gh.remote.read(ref, path)
    return {
        "type": "file",
        "path": path,
        "name": path.rsplit("/")[-1],
        "encoding": "base64",
        "size": len(data),
        "sha": gh.remote.blob(data),
        "content": base64.b64encode(data).decode(),
        "url": f"{gh.url}/contents/{path}",
    }


@route("GET", r"/actions/runs")
def runs(gh, request):
    wanted = {
        "head_sha": request.query.get("head_sha"),
        "head_branch": request.query.get("branch"),
        "event": request.query.get("event"),
    }
    found = [run for run in gh.runs.values() if all(value in (None, run[key]) for key, value in wanted.items())]
    found = [run for run in found if request.query.get("status") in (None, run["status"], run["conclusion"])]
    return gh.page(request, found[::-1], "workflow_runs")


@route("GET", r"/actions/runs/(\d+)/attempts/(\d+)/jobs")
def jobs_of_attempt(gh, request, key, attempt):
    earlier = gh.earlier_jobs.get((key, attempt))
    return gh.page(request, earlier, "jobs") if earlier else jobs(gh, request, key)


@route("GET", r"/actions/runs/(\d+)/jobs")
def jobs(gh, request, key):
    return gh.page(request, [job for job in gh.jobs.values() if job["run_id"] == key], "jobs")


@route("GET", r"/actions/jobs/(\d+)/logs")
def log(gh, request, key):
    return (
        Response(302, headers={"Location": f"{gh.storage.url}/{key}?sig=x"})
        if key in gh.logs
        else Response(410, {"message": "Gone"})
    )


@route("GET", r"/git/refs?/(.+)")
def ref(gh, request, name):
    sha = gh.remote.git("show-ref", "--verify", "--hash", f"refs/{name}")
    return {"ref": f"refs/{name}", "url": f"{gh.url}/git/refs/{name}", "object": {"type": "commit", "sha": sha}}


@route("GET", r"/git/matching-refs/(.*)")
def matching_refs(gh, request, start):
    names = gh.remote.git("for-each-ref", "--format=%(refname:lstrip=1)").split()
    return [ref(gh, request, name) for name in names if name.startswith(start)]


@route("POST", r"/git/refs")
def create_ref(gh, request):
    name, sha = request.json["ref"].removeprefix("refs/"), request.json["sha"]
    if any(found["ref"] == f"refs/{name}" for found in matching_refs(gh, request, name)):
        return Response(422, {"message": "Reference already exists"})
    try:
        gh.remote.git("update-ref", f"refs/{name}", sha)
    except subprocess.CalledProcessError:
        return Response(422, {"message": "Reference update failed"})
    return ref(gh, request, name)


@route("DELETE", r"/git/refs/(.+)")
def delete_ref(gh, request, name):
    gh.remote.git("update-ref", "-d", ref(gh, request, name)["ref"])
    return Response(204)


@route("PATCH", r"/git/refs/(.+)")
def move_ref(gh, request, name):
    old = ref(gh, request, name)["object"]["sha"]
    if not request.json.get("force") and not gh.remote.contains(request.json["sha"], old):
        return Response(422, {"message": "Update is not a fast forward"})
    gh.remote.git("update-ref", f"refs/{name}", request.json["sha"])
    return ref(gh, request, name)


@route("POST", r"/git/blobs")
def create_blob(gh, request):
    content = request.json["content"]
    return {"sha": gh.remote.blob(base64.b64decode(content) if request.json.get("encoding") == "base64" else content)}


@route("GET", r"/git/blobs/(\w+)")
def blob(gh, request, sha):
    data = git(gh.remote.path, "cat-file", "blob", sha)
    return {
        "sha": sha,
        "url": f"{gh.url}/git/blobs/{sha}",
        "size": len(data),
        "encoding": "base64",
        "content": base64.b64encode(data).decode(),
    }


route("GET", r"/git/commits/(\w+)")(lambda gh, r, sha: gh.commit(sha))


@route("GET", r"/git/trees/(.+)")
def tree(gh, request, sha):
    sha = gh.remote.git("rev-parse", f"{sha}^{{tree}}")
    listed = entries(gh, sha, *(["-r", "-t"] if "recursive" in request.query else []))
    return {"sha": sha, "url": f"{gh.url}/git/trees/{sha}", "tree": listed, "truncated": False}


@route("POST", r"/git/trees")
def create_tree(gh, request):
    changes = [
        (e["path"], e["mode"], gh.remote.blob(e["content"]) if "content" in e else e["sha"])
        for e in request.json["tree"]
    ]
    return tree(gh, request, gh.remote.tree(request.json.get("base_tree"), changes))


@route("POST", r"/git/commits")
def create_commit(gh, request):
    data = request.json
    parents = [word for parent in data["parents"] for word in ("-p", parent)]
    # GitHub signs only a commit that names no author and no committer of its own.
    identity = dict(SIGNED)
    for role, person in (("AUTHOR", data.get("author")), ("COMMITTER", data.get("committer") or data.get("author"))):
        if person:
            identity |= {f"GIT_{role}_NAME": person["name"], f"GIT_{role}_EMAIL": person["email"]}
    return gh.commit(gh.remote.git("commit-tree", data["tree"], *parents, "-m", data["message"], **identity))
