"""What failed in CI: each failed job's log excerpt, and its failed step as a check."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice, product

from fixwright.ci.document import Underivable
from fixwright.ci.expressions import Contexts, contexts_of
from fixwright.ci.failed import FailedJob, read_failed
from fixwright.ci.files import WorkflowFiles
from fixwright.ci.joblog import JobLog
from fixwright.ci.versions import version_of, without_versions
from fixwright.ecosystems.logs import excerpt, fingerprint
from fixwright.github.api import Api, ApiError
from fixwright.github.downloads import job_log as download_log
from fixwright.text.reading import read
from fixwright.values.clock import background
from fixwright.values.errors import Failure
from fixwright.values.failure import CiFailure
from fixwright.values.request import FAILED, Job, Json
from fixwright.workspace.branches import digest
from fixwright.workspace.remote import Remote

LOG_BYTES, AT_ONCE = 16_000, 4
OTHER_CI = "The failed check belongs to another CI system. Set `verify` to the command that it runs."


class FailureReader:
    def __init__(self, job: Job, api: Api, remote: Remote) -> None:
        self._job, self._api, self._remote = job, api, remote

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
        files = self._files_at(run["head_sha"], run)
        name = _workflow_name(files, run)
        for job, log, job_log in self._failed_jobs(run):
            found, merged_with = self._read_job(run, job, job_log, files)
            leg_free = re.sub(r" \(.*\)|[\d.]+", "", job["name"])
            for step, check in found.steps:  # under `if: always()` several can fail, and each must pass
                yield CiFailure(
                    name=" / ".join(filter(None, [name, job["name"], step])),
                    url=run["html_url"],
                    log=log,
                    step_id=digest(name, leg_free, step),
                    cause_id=digest(name, step, fingerprint(log) if log else leg_free),
                    check=None if isinstance(check, str) else check,
                    setup=tuple(found.setup),
                    obstacle=check if isinstance(check, str) else "",
                    toolchain=found.toolchain,
                    workflow=_path_of(run),
                    jobs=(job["name"],),
                    step=step,
                    merged_with=merged_with,
                    leads_to_publishing=found.leads_to_publishing,
                    history=found.history,
                    later=tuple(found.later),
                )

    def _read_job(self, run: Json, job: Json, job_log: JobLog, files: WorkflowFiles) -> tuple[FailedJob, str]:
        """The job, and the commit of the base that it was merged with."""
        found = read_failed(_path_of(run), job, job_log, files, self._contexts(run))
        if run.get("event") != "pull_request":
            return found, ""
        base = job_log.base_merged_with(run["head_sha"])
        if base and not found.located and self._remote.obtain(base):  # the workflow was the merge's too
            in_base = read_failed(_path_of(run), job, job_log, self._files_at(base, run), self._contexts(run))
            found = in_base if in_base.located else found
        if not base and found.takes_the_merge and not job_log.steps():  # the log has expired
            base = _pull_of(run).get("base", {}).get("sha") or ""
        return found, base

    def _files_at(self, commit: str, run: Json) -> WorkflowFiles:
        commits = {called["path"]: called["sha"] for called in run.get("referenced_workflows") or ()}
        return WorkflowFiles.at(self._remote.store, commit, self._api, commits)

    def _contexts(self, run: Json) -> Contexts:
        """What the workflow's expressions read."""
        values = {"github.sha": run["head_sha"], "github.event_name": run.get("event") or ""}
        if run.get("event") == "push":
            values |= {"github.ref_name": run["head_branch"], "github.ref": f"refs/heads/{run['head_branch']}"}
        pull = _pull_of(run)
        if pull and run.get("event") == "pull_request":
            values |= {
                "github.ref": f"refs/pull/{pull['number']}/merge",
                "github.base_ref": pull["base"]["ref"],
                "github.head_ref": pull["head"]["ref"],
                "github.event.pull_request.base.ref": pull["base"]["ref"],
            }
        return contexts_of(str(self._job.workspace), self._job.repository, values)

    def _failed_jobs(self, run: Json) -> Iterator[tuple[Json, str, JobLog]]:
        """Each with the excerpt of its log."""
        jobs = self._api.pages(f"/actions/runs/{run['id']}/jobs", "jobs")
        failed = [job for job in jobs if job["conclusion"] in FAILED]
        for first in range(0, len(failed), AT_ONCE):
            batch = failed[first : first + AT_ONCE]
            logs = [JobLog() for _ in batch]
            streams = [log.watch(download_log(self._api, job["id"])) for job, log in zip(batch, logs, strict=True)]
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


def _pull_of(run: Json) -> Json:
    pulls = filter(None, run.get("pull_requests") or ())
    return next((pull for pull in pulls if pull["head"]["sha"] == run["head_sha"]), {})


def _workflow_name(files: WorkflowFiles, run: Json) -> str:
    """From the file, because a `run-name` takes the place of the run's `name`, and may differ every time."""
    with suppress(Underivable):
        file = files.workflow(f"./{_path_of(run)}")
        if file and file.body.get("name"):
            return str(file.body["name"])
    return _path_of(run) or "CI"


def _of_status(status: Json) -> CiFailure:
    return _reported(status["context"], status.get("target_url") or "", status.get("description") or "")


def _reported(name: str, url: str, text: str) -> CiFailure:
    log = excerpt([text.encode(errors="replace")], LOG_BYTES)
    return CiFailure(name, url, log, digest(name), digest(name, fingerprint(log)), obstacle=OTHER_CI, external=True)


def _folded(failures: Iterable[CiFailure]) -> tuple[CiFailure, ...]:
    """One for each cause and command, by a job whose step can run here if there is one."""
    by_cause: dict[str, list[CiFailure]] = {}
    for failure in failures:
        by_cause.setdefault(failure.cause_id, []).append(failure)
    folded: list[CiFailure] = []
    for same_cause in by_cause.values():
        same_cause.sort(key=lambda failure: (failure.check is None, version_of(failure.setup).strangeness))
        by_command: dict[object, list[CiFailure]] = {}
        for failure in same_cause:
            check = failure.check or same_cause[0].check
            by_command.setdefault(check and (without_versions(check.script), check.directory), []).append(failure)
        folded += map(_as_one, by_command.values())
    return tuple(folded)


def _as_one(alike: list[CiFailure]) -> CiFailure:
    first, *others = alike
    if not others:
        return first
    return replace(
        first,
        name=f"{first.name} (and {len(others)} more alike)",
        jobs=tuple(dict.fromkeys(job for failure in alike for job in failure.jobs)),
        leads_to_publishing=any(failure.leads_to_publishing for failure in alike),
    )
