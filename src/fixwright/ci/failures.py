"""What failed in CI: each failed job's log excerpt, and its failed step as a check."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice, product

from fixwright.ci import derive
from fixwright.ecosystems.logs import excerpt, fingerprint
from fixwright.github.api import ApiError
from fixwright.github.downloads import job_log
from fixwright.kit import Kit
from fixwright.plan.events import FAILED
from fixwright.text.reading import read
from fixwright.values.clock import background
from fixwright.values.errors import Failure
from fixwright.values.task import Breakage, Json
from fixwright.workspace.branches import digest

LOG_BYTES, AT_ONCE = 16_000, 4
OTHER_CI = "The failed check belongs to another CI system. Set `verify` to the command that it runs."


def of_event(kit: Kit) -> tuple[Breakage, ...]:
    payload = kit.job.payload
    try:
        match kit.job.event:
            case "workflow_run":
                return _folded(_of_run(payload["workflow_run"], kit))
            case "check_run":
                return (_of_check(payload["check_run"], kit),)
            case "check_suite":
                checks = kit.api.pages(f"/check-suites/{payload['check_suite']['id']}/check-runs", "check_runs")
                return _folded(_of_check(check, kit) for check in checks if check["conclusion"] in FAILED)
            case "status":
                return (_of_status(payload),)
    except ApiError as error:
        if error.status != 403:
            raise
        raise Failure(
            "The token cannot read the failed run. Add `actions: read` and `checks: read` to `permissions:`."
        ) from None
    return ()


def of_commits(commits: Sequence[str], kit: Kit) -> tuple[Breakage, ...]:
    """Everything that is red on these commits, as far as the token can see."""

    def actions(commit: str) -> Iterator[Breakage]:
        latest: dict[object, Json] = {}
        for run in kit.api.pages("/actions/runs", "workflow_runs", head_sha=commit):
            latest.setdefault(run.get("workflow_id"), run)
        for run in latest.values():
            if run["conclusion"] in FAILED and (run.get("path") or "").partition("@")[0] != kit.job.workflow_path:
                yield from _of_run(run, kit)

    def checks(commit: str) -> Iterator[Breakage]:
        for check in kit.api.pages(f"/commits/{commit}/check-runs", "check_runs"):
            if check["conclusion"] in FAILED and (check.get("app") or {}).get("slug") != "github-actions":
                yield _of_check(check, kit)

    def statuses(commit: str) -> Iterator[Breakage]:
        yield from (_of_status(s) for s in kit.api.get(f"/commits/{commit}/status")["statuses"] if s["state"] in FAILED)

    found: list[Breakage] = []
    for commit, source in product(dict.fromkeys(commits), (actions, checks, statuses)):
        with suppress(ApiError):
            found += source(commit)
    return _folded(found)


def _of_run(run: Json, kit: Kit) -> Iterator[Breakage]:
    commit, name = run["head_sha"], run.get("name") or "CI"
    workflow = kit.store.read(commit, (run.get("path") or "").partition("@")[0]) or b""
    context = {
        "github.workspace": str(kit.job.workspace),
        "github.repository": kit.job.repository,
        "github.sha": commit,
        "github.event_name": run.get("event") or "",
        "runner.os": "Linux",
    }
    if run.get("event") == "push":
        context |= {"github.ref_name": run["head_branch"], "github.ref": f"refs/heads/{run['head_branch']}"}
    for pull in filter(None, run.get("pull_requests") or ()):
        if run.get("event") == "pull_request" and pull["head"]["sha"] == commit:
            context |= {"github.base_ref": pull["base"]["ref"], "github.head_ref": pull["head"]["ref"]}

    def read_file(path: str) -> bytes | None:
        return kit.store.read(commit, path)

    for job, log in _failed_jobs(run, kit):
        steps = job.get("steps") or []
        leg_free = re.sub(r" \(.*\)|[\d.]+", "", job["name"])
        for step in [step for step in steps if step["conclusion"] in FAILED] or [{"name": ""}]:
            # Under `if: always()` several steps can fail, and each must pass.
            alone = {**job, "steps": [other for other in steps if other is step or other["conclusion"] not in FAILED]}
            found = derive(workflow.decode(errors="replace"), alone, read_file, context)
            yield Breakage(
                name=" / ".join(filter(None, [name, job["name"], step["name"]])),
                url=run["html_url"],
                log=log,
                step_id=digest(name, leg_free, step["name"]),
                cause_id=digest(name, step["name"], fingerprint(log) if log else leg_free),
                check=found.check,
                setup=found.setup,
                obstacle=found.obstacle or "",
                toolchain=found.toolchain or "",
            )


def _failed_jobs(run: Json, kit: Kit) -> Iterator[tuple[Json, str]]:
    """Each with the excerpt of its log."""
    jobs = [job for job in kit.api.pages(f"/actions/runs/{run['id']}/jobs", "jobs") if job["conclusion"] in FAILED]
    for first in range(0, len(jobs), AT_ONCE):
        batch = jobs[first : first + AT_ONCE]
        logs = [background(partial(excerpt, job_log(kit.api, job["id"]), LOG_BYTES)) for job in batch]
        yield from zip(batch, (log.result() for log in logs), strict=True)


def _of_check(check: Json, kit: Kit) -> Breakage:
    output = check.get("output") or {}
    parts = [read(output.get(key) or "").text for key in ("title", "summary", "text")]
    if output.get("annotations_count"):
        notes = list(islice(kit.api.pages(f"/check-runs/{check['id']}/annotations"), 300))
        for note in sorted(notes, key=lambda note: note.get("annotation_level") != "failure"):
            parts.append(f"{note['path']}:{note['start_line']}: error: {note.get('message') or note.get('title')}")
    return _reported(check["name"], check.get("html_url") or "", "\n".join(filter(None, parts)))


def _of_status(status: Json) -> Breakage:
    return _reported(status["context"], status.get("target_url") or "", status.get("description") or "")


def _reported(name: str, url: str, text: str) -> Breakage:
    log = excerpt([text.encode(errors="replace")], LOG_BYTES)
    return Breakage(name, url, log, digest(name), digest(name, fingerprint(log)), obstacle=OTHER_CI, external=True)


def _folded(breakages: Iterable[Breakage]) -> tuple[Breakage, ...]:
    """One for each cause, by a job whose step can run here if there is one."""
    alike: dict[str, list[Breakage]] = {}
    for breakage in breakages:
        alike.setdefault(breakage.cause_id, []).append(breakage)
    chosen = ((min(group, key=lambda breakage: breakage.check is None), len(group) - 1) for group in alike.values())
    return tuple(replace(one, name=f"{one.name} (and {more} more alike)") if more else one for one, more in chosen)
