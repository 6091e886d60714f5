"""Workflows, jobs and logs for the reader's tests."""

from dataclasses import dataclass

import yaml

from fixwright.ci.expressions import contexts_of
from fixwright.ci.failed import FailedJob, read_failed
from fixwright.ci.files import WorkflowFiles
from fixwright.ci.joblog import JobLog
from fixwright.ci.usual import on_a_pull_request, usual_jobs
from fixwright.ecosystems.folder import ProjectFolder

PATH = ".github/workflows/ci.yml"
CHECKOUT = {"uses": "actions/checkout@v7"}
CONTEXTS = contexts_of("/work/shop", "acme/shop", {"github.sha": "abc", "github.event_name": "push"})


@dataclass
class Derived:
    job: FailedJob

    @property
    def check(self):
        return None if self.obstacle else self.job.steps[0][1]

    @property
    def obstacle(self):
        outcome = self.job.steps[0][1]
        return outcome if isinstance(outcome, str) else None

    @property
    def setup(self):
        return tuple(self.job.setup)


def files_of(texts):
    return WorkflowFiles(ProjectFolder({path: text.encode() for path, text in texts.items()}.get, texts))


def reported(name, *steps, labels=("ubuntu-latest",)):
    """A job as the API gives it. The last step failed, and one that starts with `-` was skipped."""
    results = [(step.lstrip("-"), "skipped" if step[0] == "-" else "success") for step in ("Set up job", *steps[:-1])]
    results += [(steps[-1], "failure"), ("Complete job", "success")]
    listed = [{"name": step, "number": n, "conclusion": result} for n, (step, result) in enumerate(results, 1)]
    return {"name": name, "labels": list(labels), "steps": listed}


def logged(script, *output, env=None):
    """One step's part of a log."""
    lines = [f"##[group]Run {script.splitlines()[0]}", *(f"\x1b[36;1m{line}\x1b[0m" for line in script.splitlines())]
    lines += ["shell: /usr/bin/bash -e {0}", "env:", *(f"  {key}: {value}" for key, value in (env or {}).items())]
    return "".join(f"2027-01-02T10:00:01.1234567Z {line}\n" for line in (*lines, "##[endgroup]", *output))


def read_log(text, size=7):
    log, data = JobLog(), text.encode()
    assert b"".join(log.watch(data[at : at + size] for at in range(0, len(data), size))) == data
    return log


def from_text(workflow, job, files=None, log=""):
    return Derived(read_failed(PATH, job, read_log(log), files_of({PATH: workflow, **(files or {})}), CONTEXTS))


def from_steps(*steps, name="test", files=None, top=None, log="", then=(), others=None, **job):
    """The last step failed, and `then` were never reached. A step is a script or a mapping."""
    steps, then = ([{"run": step} if isinstance(step, str) else step for step in each] for each in (steps, then))
    names = [step.get("name") or "Run " + (step.get("run") or step["uses"]).splitlines()[0] for step in steps]
    jobs = {"test": {**job, "steps": steps + then}, **(others or {})}
    return from_text(yaml.safe_dump({**(top or {}), "jobs": jobs}, sort_keys=False), reported(name, *names), files, log)


def usual(jobs, on="pull_request", files=None, request=""):
    texts = {PATH: yaml.safe_dump({"on": on, "jobs": jobs}, sort_keys=False), **(files or {})}
    return usual_jobs(files_of(texts), on_a_pull_request("/work/shop", "acme/shop", "main"), request)


def scripts(derived):
    return [step.script.removeprefix("trap 'exit 0' EXIT\n").strip() for step in derived.setup]
