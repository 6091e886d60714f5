"""What failed in CI: each failed job's log excerpt, and its failed step as a check."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice, product

from fixwright.ci import derive
from fixwright.ci.document import Underivable, load
from fixwright.ci.joblog import JobLog
from fixwright.ci.workflows import Workflow
from fixwright.ecosystems.logs import excerpt, fingerprint
from fixwright.github.api import Api, ApiError
from fixwright.github.downloads import job_log
from fixwright.text.reading import read
from fixwright.values.clock import background
from fixwright.values.errors import Failure
from fixwright.values.failure import CiFailure
from fixwright.values.task import FAILED, Job, Json
from fixwright.workspace.branches import digest
from fixwright.workspace.remote import Remote

LOG_BYTES, AT_ONCE = 16_000, 4
OTHER_CI = "The failed check belongs to another CI system. Set `verify` to the command that it runs."


class FailureReader:
    def __init__(self, job: Job, api: Api, remote: Remote) -> None:
        self._job, self._api, self._store = job, api, remote.store

    def of_event(self) -> tuple[CiFailure, ...]:
        try:
            return _folded(self._of_event())
        except ApiError as error:
            if error.status != 403:
                raise
            raise Failure(
                "The token cannot read the failed run. Add `actions: read` and `checks: read` to `permissions:`."
            ) from None

    def of_commits(self, commits: Sequence[str]) -> tuple[CiFailure, ...]:
        """Everything that is red on these commits, as far as the token can see."""
        found: list[CiFailure] = []
        for commit, source in product(dict.fromkeys(commits), (self._runs_on, self._checks_on, self._statuses_on)):
            with suppress(ApiError):
                found += source(commit)
        return _folded(found)

    def _of_event(self) -> Iterable[CiFailure]:
        payload = self._job.payload
        match self._job.event:
            case "workflow_run":
                return self._of_run(payload["workflow_run"])
            case "check_run":
                return [self._of_check(payload["check_run"])]
            case "check_suite":
                checks = self._api.pages(f"/check-suites/{payload['check_suite']['id']}/check-runs", "check_runs")
                return [self._of_check(check) for check in checks if check["conclusion"] in FAILED]
            case "status":
                return [_of_status(payload)]
        return []

    def _runs_on(self, commit: str) -> Iterator[CiFailure]:
        latest: dict[object, Json] = {}
        for run in self._api.pages("/actions/runs", "workflow_runs", head_sha=commit):
            latest.setdefault(run.get("workflow_id"), run)
        for run in latest.values():
            if run["conclusion"] in FAILED and _path_of(run) != self._job.workflow_path:
                yield from self._of_run(run)

    def _checks_on(self, commit: str) -> Iterator[CiFailure]:
        for check in self._api.pages(f"/commits/{commit}/check-runs", "check_runs"):
            if check["conclusion"] in FAILED and (check.get("app") or {}).get("slug") != "github-actions":
                yield self._of_check(check)

    def _statuses_on(self, commit: str) -> Iterator[CiFailure]:
        for status in self._api.get(f"/commits/{commit}/status")["statuses"]:
            if status["state"] in FAILED:
                yield _of_status(status)

    def _of_run(self, run: Json) -> Iterator[CiFailure]:
        read_file = partial(self._store.read, run["head_sha"])
        workflow = (read_file(_path_of(run)) or b"").decode(errors="replace")
        name = _workflow_name(workflow, run)
        for job, log, whole in self._failed_jobs(run):
            steps = job.get("steps") or []
            leg_free = re.sub(r" \(.*\)|[\d.]+", "", job["name"])
            for step in [step for step in steps if step["conclusion"] in FAILED] or [{"name": ""}]:
                # Under `if: always()` several steps can fail, and each must pass.
                others = [other for other in steps if other is step or other["conclusion"] not in FAILED]
                found = derive(workflow, {**job, "steps": others}, read_file, self._context(run))
                yield CiFailure(
                    name=" / ".join(filter(None, [name, job["name"], step["name"]])),
                    url=run["html_url"],
                    log=log,
                    step_id=digest(name, leg_free, step["name"]),
                    cause_id=digest(name, step["name"], fingerprint(log) if log else leg_free),
                    check=found.check,
                    setup=found.setup,
                    obstacle=found.obstacle or "",
                    toolchain=found.toolchain or "",
                    workflow=_path_of(run),
                    jobs=(job["name"],),
                    step=step["name"],
                    merged_with=whole.base_merged_with(run["head_sha"]) if run.get("event") == "pull_request" else "",
                    leads_to_publishing=Workflow.parse("", workflow).publishes,
                    history=0 if re.search(r"fetch-depth: .?0", workflow) else 1,
                )

    def _context(self, run: Json) -> dict[str, str]:
        """What the workflow's expressions read."""
        context = {
            "github.workspace": str(self._job.workspace),
            "github.repository": self._job.repository,
            "github.sha": run["head_sha"],
            "github.event_name": run.get("event") or "",
            "runner.os": "Linux",
        }
        if run.get("event") == "push":
            context |= {"github.ref_name": run["head_branch"], "github.ref": f"refs/heads/{run['head_branch']}"}
        for pull in filter(None, run.get("pull_requests") or ()):
            if run.get("event") == "pull_request" and pull["head"]["sha"] == run["head_sha"]:
                context |= {"github.base_ref": pull["base"]["ref"], "github.head_ref": pull["head"]["ref"]}
        return context

    def _failed_jobs(self, run: Json) -> Iterator[tuple[Json, str, JobLog]]:
        """Each with the excerpt of its log."""
        jobs = self._api.pages(f"/actions/runs/{run['id']}/jobs", "jobs")
        failed = [job for job in jobs if job["conclusion"] in FAILED]
        for first in range(0, len(failed), AT_ONCE):
            batch = failed[first : first + AT_ONCE]
            logs = [JobLog() for _ in batch]
            streams = [log.watch(job_log(self._api, job["id"])) for job, log in zip(batch, logs, strict=True)]
            excerpts = [background(partial(excerpt, stream, LOG_BYTES)) for stream in streams]
            yield from zip(batch, (each.result() for each in excerpts), logs, strict=True)

    def _of_check(self, check: Json) -> CiFailure:
        output = check.get("output") or {}
        parts = [read(output.get(key) or "").text for key in ("title", "summary", "text")]
        if output.get("annotations_count"):
            notes = list(islice(self._api.pages(f"/check-runs/{check['id']}/annotations"), 300))
            for note in sorted(notes, key=lambda note: note.get("annotation_level") != "failure"):
                parts.append(f"{note['path']}:{note['start_line']}: error: {note.get('message') or note.get('title')}")
        return _reported(check["name"], check.get("html_url") or "", "\n".join(filter(None, parts)))


def _path_of(run: Json) -> str:
    return str(run.get("path") or "").partition("@")[0]


def _workflow_name(workflow: str, run: Json) -> str:
    """From the file, because a `run-name` takes the place of the run's `name`, and may differ every time."""
    with suppress(Underivable):
        if name := load(workflow).get("name"):
            return str(name)
    return _path_of(run) or "CI"


def _of_status(status: Json) -> CiFailure:
    return _reported(status["context"], status.get("target_url") or "", status.get("description") or "")


def _reported(name: str, url: str, text: str) -> CiFailure:
    log = excerpt([text.encode(errors="replace")], LOG_BYTES)
    return CiFailure(name, url, log, digest(name), digest(name, fingerprint(log)), obstacle=OTHER_CI, external=True)


def _folded(failures: Iterable[CiFailure]) -> tuple[CiFailure, ...]:
    """One for each cause, by a job whose step can run here if there is one."""
    alike: dict[str, list[CiFailure]] = {}
    for failure in failures:
        alike.setdefault(failure.cause_id, []).append(failure)
    chosen = ((min(group, key=lambda failure: failure.check is None), len(group) - 1) for group in alike.values())
    return tuple(replace(one, name=f"{one.name} (and {more} more alike)") if more else one for one, more in chosen)
