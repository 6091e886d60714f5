"""What an event asks for, from its payload alone."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from fixwright.github.comments import is_ours
from fixwright.text.commands import find_command
from fixwright.values.plan import Skip
from fixwright.values.request import FAILED, TESTS_THE_BRANCH, Job, Json, Request, Thread
from fixwright.values.settings import Settings
from fixwright.workspace.branches import PREFIX

# Only someone with write access can cause these.
TRUSTED = {"schedule", "push", "workflow_dispatch", "repository_dispatch", "release", "create", "merge_group"}
# A step on these may leave its prompt to the config file, or be a step that follows a failed one.
BUILDS = {*TRUSTED, "pull_request"}
FORK = "The pull request comes from a fork, which is worked on only when a writer gives a command in a comment."


def recognise(job: Job, inputs: Mapping[str, Any]) -> Request | Skip:
    settings = Settings(**inputs)
    if job.event in _COMMENTS:
        return _command(job, settings)
    if job.event == "workflow_run" and job.payload["workflow_run"].get("conclusion") == "success":
        return _success(job, settings)
    if job.event in _FAILURES:
        return _FAILURES[job.event](job)
    label = (job.payload.get("label") or {}).get("name", "")
    if job.event == "issues" and job.payload["action"] == "labeled":
        if label.lower() != settings.trigger_label.lower():
            return Skip(f"The label is not `{settings.trigger_label}`, which is `trigger_label`.")
        thread = _thread(job.payload["issue"])
        return Request("command", requester=_sender(job), thread=replace(thread, command=f"/issues/{thread.number}"))
    if not settings.prompt and job.event not in BUILDS:
        return Skip(f"Nothing in this `{job.event}` event asks for a run, and the step has no `prompt`.")
    return _step(job)


def has_no_secrets(job: Job) -> bool:
    """GitHub withholds secrets from the events of forks and of Dependabot."""
    pull = job.payload.get("pull_request")
    return job.actor == "dependabot[bot]" or bool(pull and _is_fork(pull["head"].get("repo"), job))


def _is_fork(repository: Json | None, job: Job) -> bool:
    return bool((repository or {}).get("id") != job.payload["repository"]["id"])


def _sender(job: Job) -> Json:
    return job.payload.get("sender") or {"login": job.actor}


def _thread(issue: Json) -> Thread:
    return Thread(
        number=issue["number"],
        title=issue.get("title") or "",
        body=issue.get("body") or "",
        author=(issue.get("user") or {}).get("login", "ghost"),
        is_pull="head" in issue or bool(issue.get("pull_request")),
        comments=issue.get("comments"),
    )


_COMMENTS = {
    "issue_comment": ("comment", "created", "/issues/comments/{}"),
    "pull_request_review_comment": ("comment", "created", "/pulls/comments/{}"),
    "pull_request_review": ("review", "submitted", ""),  # a review takes no reaction
}


def _command(job: Job, settings: Settings) -> Request | Skip:
    key, action, path = _COMMENTS[job.event]
    comment = job.payload[key]
    if job.payload.get("action") != action:
        return Skip(f"Only a new {key} starts a run, and this one was {job.payload.get('action')}.")
    if is_ours(comment.get("body")):
        return Skip("The comment is this bot's own.")
    command = find_command(comment.get("body") or "", settings.trigger)
    if not command:
        return Skip(f"No line of the {key} begins with `{settings.trigger}`.")
    if command.is_stop and key == "comment" and "path" not in comment:
        return Skip("A run on this thread sees the stop for itself, and this job has nothing to do.")
    thread = replace(
        _thread(job.payload.get("issue") or job.payload["pull_request"]),
        until=comment.get("updated_at") or comment.get("created_at") or comment.get("submitted_at") or "",
        command=path.format(comment["id"]),
        command_text=comment["body"],
        reply_to=(comment.get("in_reply_to_id") or comment["id"]) if "path" in comment else None,
        review=comment["id"] if key == "review" else None,
    )
    requester = comment.get("user") or _sender(job)
    request = Request("command", requester=requester, thread=thread, directly=command.directly, words=command.request)
    if command.word in ("help", "stop") and not command.alone:
        return replace(request, instructions=command.request, plain=True)
    return replace(request, task=command.word, instructions=command.instructions, plain=not command.word)


def _step(job: Job) -> Request | Skip:
    request = Request("step", requester=None if job.event in TRUSTED else _sender(job))
    if pull := job.payload.get("pull_request"):
        if _is_fork(pull["head"].get("repo"), job):
            return Skip(FORK)
        if pull.get("merged"):
            return replace(request, base=pull["base"]["ref"], thread=_thread(pull))
        theirs = pull["number"] if pull.get("state") == "open" else None
        head = pull["head"]
        request = replace(request, pull_base=pull["base"]["ref"] if theirs else "")
        return replace(request, base=head["ref"], commit=head["sha"], thread=_thread(pull), their_pull=theirs)
    if job.payload.get("deleted"):
        return Skip("The push deleted its branch.")
    if issue := job.payload.get("issue"):
        return replace(request, thread=_thread(issue))
    if job.ref.startswith("refs/heads/"):
        return replace(request, base=job.ref.removeprefix("refs/heads/"), commit=job.sha)
    return request


_DID_NOT_FAIL = Skip("The run did not fail.")


def _workflow_run(job: Job) -> Request | Skip:
    run = job.payload["workflow_run"]
    if _is_fork(run.get("head_repository"), job):
        return Skip("The run came from a fork, whose code is not run.")
    if run.get("conclusion") not in FAILED:
        return _DID_NOT_FAIL
    if (run.get("path") or "").partition("@")[0] == job.workflow_path or run.get("event") in _COMMENTS:
        return Skip("The run that failed is this bot's own workflow, or one that a comment started.")
    return _failure(run.get("head_branch"), run["head_sha"], run.get("actor") or _sender(job), _pull_of(run))


def _success(job: Job, settings: Settings) -> Request | Skip:
    """Only a run of our own branch's code can settle a verdict. Any other costs nothing."""
    run = job.payload["workflow_run"]
    branch, named = run.get("head_branch") or "", settings.branch.removeprefix("refs/heads/")
    if not branch.startswith((PREFIX, named or PREFIX)):
        return _DID_NOT_FAIL
    if run.get("event") not in TESTS_THE_BRANCH or _is_fork(run.get("head_repository"), job):
        return _DID_NOT_FAIL
    return Request("success", branch, run["head_sha"])


def _pull_of(run: Json) -> int | None:
    """A run lists the pull requests of its branch, which need not have started it."""
    listed = [pull for pull in run.get("pull_requests") or () if pull and pull["head"]["sha"] == run["head_sha"]]
    ours = [pull for pull in listed if pull["base"]["repo"]["id"] == pull["head"]["repo"]["id"]]
    return ours[0]["number"] if ours and run.get("event") == "pull_request" else None


def _check(job: Job) -> Request | Skip:
    check = job.payload[job.event]
    if check.get("conclusion") not in FAILED:
        return _DID_NOT_FAIL
    if job.payload.get("action") in ("rerequested", "requested_action"):
        return Skip("The check was asked to run again; it has not failed anew.")
    if (check.get("app") or {}).get("slug") == "github-actions":
        return Skip("The check belongs to GitHub Actions, whose failures arrive as `workflow_run`.")
    # With no branch named, these are only guesses, which count if the commit proves to be their tip.
    guesses = [pull["head"]["ref"] for pull in check.get("pull_requests") or () if pull]
    branch = (check.get("check_suite") or check).get("head_branch") or next(iter(guesses), None)
    return _failure(branch or job.payload["repository"]["default_branch"], check["head_sha"])


def _status(job: Job) -> Request | Skip:
    if job.payload.get("state") not in FAILED:
        return _DID_NOT_FAIL
    sha, default = job.payload["sha"], job.payload["repository"]["default_branch"]
    tips = [branch["name"] for branch in job.payload.get("branches") or () if branch["commit"]["sha"] == sha]
    return _failure(default if default in tips else next(iter(tips), None), sha)


def _failure(branch: str | None, commit: str, requester: Json | None = None, pull: int | None = None) -> Request | Skip:
    if not branch:
        return Skip("The commit that failed is not the tip of a branch of this repository.")
    return Request("failure", branch, commit, requester=requester, their_pull=pull)


_FAILURES: dict[str, Callable[[Job], Request | Skip]] = {
    "workflow_run": _workflow_run,
    "check_run": _check,
    "check_suite": _check,
    "status": _status,
}
