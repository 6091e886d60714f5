"""`fixwright doctor`: whether a run could work. It spends nothing and changes nothing."""

import sys
from argparse import Namespace
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from textwrap import indent
from typing import Any, Literal, NamedTuple

from fixwright.agent.clients import probe
from fixwright.cli.arguments import DOCTOR_FLAGS
from fixwright.cli.environment import known_secrets, model_access, private_folder, read_environment
from fixwright.cli.init import PULL_REQUEST_SETTING, SECRET
from fixwright.cli.onboarding.audit import faults, has_own_token, inputs_of
from fixwright.cli.onboarding.project import Project
from fixwright.cli.options import typed_options
from fixwright.cli.terminal import current_checkout, on_github, show
from fixwright.github.api import Api, ApiError
from fixwright.plan.checks import checks_for
from fixwright.record import Record
from fixwright.sandbox import Sandbox
from fixwright.settings.config import Config, config_in
from fixwright.settings.parsing import parse_inputs
from fixwright.tasks import known_tasks, resolve
from fixwright.text.plain import clip, one_line
from fixwright.values.clock import Clock
from fixwright.values.errors import Failure
from fixwright.values.plan import Plan, Target
from fixwright.values.request import Job, Request
from fixwright.values.settings import CONFIG_PATHS, Settings
from fixwright.values.state import State
from fixwright.verify.baseline import Baseline
from fixwright.verify.runs import CheckRuns
from fixwright.verify.verifier import Verifier
from fixwright.work.sandboxing import open_sandbox
from fixwright.workspace.branches import PREFIX
from fixwright.workspace.checkout import Checkout
from fixwright.workspace.files import discard
from fixwright.workspace.paths import PathRules
from fixwright.workspace.remote import Remote
from fixwright.workspace.store import Store
from fixwright.workspace.tree import Tree

_MARKS = {"ok": "✓", "failed": "✗", "unknown": "?"}
_NO_CHECK = (
    "There is no `verify`, and no committed workflow tests pull requests on Linux. "
    "Set `verify` to the command that runs the tests, or pull requests will be unverified."
)


class Diagnosis(NamedTuple):
    state: Literal["ok", "failed", "unknown"]
    subject: str
    text: str
    output: str = ""


def main(arguments: Namespace) -> int:
    environ, checkout = read_environment(), current_checkout()
    flags = parse_inputs(typed_options(arguments, DOCTOR_FLAGS, checkout), "The option")
    secrets, states = known_secrets(environ), list[str]()
    for line in Doctor(checkout, flags, environ).examine():
        states.append(line.state)
        show(secrets.redact(f"{_MARKS[line.state]} {line.state:8}{line.subject}: {one_line(line.text, 900)}"), environ)
        if line.output.strip():
            show(indent(secrets.redact(clip(line.output.strip(), 2000)), " " * 10 + "| ", lambda _: True), environ)
    show("\n" + ", ".join(f"{states.count(state)} {state}" for state in _MARKS), environ)
    return int("failed" in states)


class Doctor:
    def __init__(self, checkout: Checkout, flags: Mapping[str, Any], environ: Mapping[str, str]) -> None:
        self._checkout, self._environ, self._project = checkout, environ, Project.of(checkout)
        self._steps = [step for workflow in self._project.workflows for _, step in workflow.our_steps()]
        self._config: Config | None = None
        self._inputs: dict[str, Any] = {}
        for step in reversed(self._steps):  # the first workflow's choices are the ones that are tried
            with suppress(Failure):
                self._inputs |= {name: value for name, value in inputs_of(step).items() if name in DOCTOR_FLAGS}
        self._inputs |= flags
        self._job, self._no_github = Job(checkout.root), ""
        try:
            self._job, self._inputs["github_token"] = on_github(checkout, environ)
        except Failure as error:
            self._no_github = str(error)
        self._folder, self._secrets, self._clock = (
            private_folder(environ, checkout.root),
            known_secrets(environ),
            Clock(),
        )
        token, job = self._inputs.get("github_token", ""), self._job
        self._api = Api(job.api_url, job.repository, token, self._secrets, self._clock)
        self._remote = Remote(Store(self._folder, checkout.git_folder), job.url, token, self._secrets, self._clock)

    def examine(self) -> Iterator[Diagnosis]:
        parts: dict[str, Callable[[], Iterator[Diagnosis]]] = {
            "Config file": self._config_file,
            "Workflows": self._workflows,
            "Key": self._model,
            "Token": self._token,
            "Pull requests": self._pull_requests,
            "Sandbox": self._sandbox,
        }
        try:
            for subject, part in parts.items():
                try:
                    yield from part()
                except Failure as error:
                    passing = isinstance(error, ApiError) and error.passing
                    yield Diagnosis("unknown" if passing else "failed", subject, str(error))
        finally:
            discard(self._folder, patience=2)

    @property
    def _settings(self) -> Settings:
        return resolve(self._inputs, self._config or Config(), "fix")

    def _config_file(self) -> Iterator[Diagnosis]:
        config = config_in(self._checkout.root)
        for task in ("", *known_tasks(config)):
            PathRules(resolve({}, config, task))
        self._config = config
        path = next((path for path in CONFIG_PATHS if (self._checkout.root / path).is_file()), None)
        yield Diagnosis("ok", "Config file", f"{path} is valid." if path else "There is none, so the defaults hold.")

    def _workflows(self) -> Iterator[Diagnosis]:
        workflows, values = self._project.workflows, dict((self._config or Config()).values)
        for workflow in workflows:
            if not workflow.body and "fixwright" in self._project.text(workflow.path).lower():
                yield Diagnosis("failed", workflow.path, "It is not valid YAML. `actionlint` names the line.")
            elif steps := [step for _, step in workflow.our_steps()]:
                found = [Diagnosis("failed", workflow.path, fault) for fault in faults(workflow, workflows, values)]
                yield from found or [Diagnosis("ok", workflow.path, "Its inputs and permissions are in order.")]
                if any(map(has_own_token, steps)):
                    yield Diagnosis(
                        "unknown",
                        workflow.path,
                        "With its own `github_token`, CI runs the model's unreviewed code at once, with your secrets. "
                        "Remove that input, or keep secrets out of the jobs that branches start.",
                    )
        if not self._steps:
            yield Diagnosis("unknown", "Workflows", "None uses Fixwright. `fixwright init` writes them.")

    def _model(self) -> Iterator[Diagnosis]:
        access, stored = model_access(self._inputs, self._environ), self._secret_is_stored()
        if stored is not None:
            yield (
                Diagnosis("ok", "Secret", "ANTHROPIC_API_KEY is stored.")
                if stored
                else Diagnosis("failed", "Secret", SECRET)
            )
        if not access.present:
            yield Diagnosis(
                "unknown" if stored else "failed", "Key", "There is none here. Set ANTHROPIC_API_KEY to try it."
            )
            yield Diagnosis("unknown", "Model", "It cannot be tried without a key.")
            return
        tasks = (self._config or Config()).tasks.values()
        models = list(dict.fromkeys([self._settings.model, *(task["model"] for task in tasks if "model" in task)]))
        answers = [probe(access, model) for model in models]
        first = answers[0]
        if first.key is not True:
            yield Diagnosis("unknown" if first.key is None else "failed", "Key", first.text)
            yield Diagnosis("unknown", "Model", "It cannot be tried until the key works.")
            return
        yield Diagnosis("ok", "Key", f"The `{access.provider}` provider accepts it.")
        for answer in answers:
            yield Diagnosis(
                "unknown" if answer.model is None else "ok" if answer.model else "failed", "Model", answer.text
            )

    def _secret_is_stored(self) -> bool | None:
        """None if no workflow wants it, or if this token may not know."""
        paths = [workflow.path for workflow in self._project.workflows if any(workflow.our_steps())]
        text = self._project.text(*paths)
        if self._no_github or "secrets.ANTHROPIC_API_KEY" not in text or "environment:" in text:
            return None
        for place in ("secrets", "organization-secrets"):
            try:
                names = [secret["name"] for secret in self._api.pages(f"/actions/{place}", "secrets")]
            except ApiError as error:
                return False if error.status == 422 else None  # 422: the owner is not an organization
            if "ANTHROPIC_API_KEY" in names:
                return True
        return False

    def _token(self) -> Iterator[Diagnosis]:
        if self._no_github:
            yield Diagnosis("unknown", "Token", self._no_github)
            return
        self._api.get("")
        self._remote.push({f"refs/heads/{PREFIX}doctor": ("", self._checkout.head)}, rehearse=True)
        yield Diagnosis("ok", "Token", f"The one in this shell can read and push to {self._job.repository}.")

    def _pull_requests(self) -> Iterator[Diagnosis]:
        if self._steps and all(map(has_own_token, self._steps)):
            yield Diagnosis("ok", "Pull requests", "The workflows bring their own token, which needs no setting.")
            return
        allowed = None
        if not self._no_github:
            with suppress(ApiError):
                allowed = self._api.get("/actions/permissions/workflow").get("can_approve_pull_request_reviews")
        if allowed is None:
            yield Diagnosis(
                "unknown", "Pull requests", f"Only an admin's token can read the setting. {PULL_REQUEST_SETTING}"
            )
        elif allowed:
            yield Diagnosis("ok", "Pull requests", "GitHub Actions may create them.")
        else:
            yield Diagnosis("failed", "Pull requests", f"GitHub Actions may not create them. {PULL_REQUEST_SETTING}")

    def _sandbox(self) -> Iterator[Diagnosis]:
        """As in a workflow: the last commit, with nothing that is installed in this checkout."""
        settings, head, store = self._settings, self._checkout.head, self._remote.store
        self._clock.limit = settings.timeout_minutes * 60
        plan = Plan(self._job, Request("terminal"), settings, Target(head, State("", "", head)))
        plan = replace(plan, checks=checks_for(plan, "setup" in self._inputs, self._api, self._remote))
        checkout = None if plan.checks.setup else self._checkout
        with open_sandbox(settings, self._job.workspace, head, store, checkout, self._environ) as sandbox:
            if problem := sandbox.problem():
                hosted = "GitHub's own Linux runners need none of this."
                yield Diagnosis("failed" if sys.platform == "linux" else "unknown", "Sandbox", f"{problem} {hosted}")
                yield Diagnosis("unknown", "Verify", "It cannot be tried without the sandbox.")
                return
            if settings.sandbox == "off":
                yield Diagnosis("unknown", "Sandbox", "It is off, so repository code runs unconfined.")
            else:
                yield Diagnosis("ok", "Sandbox", "bubblewrap works here.")
            if self._config is None and not settings.verify:
                yield Diagnosis("unknown", "Verify", "It cannot be tried until the config file is valid.")
            elif plan.checks.steps:
                yield from self._check(plan, sandbox)
            elif settings.verify:
                yield Diagnosis("unknown", "Verify", "It is `none`, so pull requests will be unverified.")
            else:
                yield Diagnosis("failed", "Verify", _NO_CHECK)

    def _check(self, plan: Plan, sandbox: Sandbox) -> Iterator[Diagnosis]:
        head, store = self._checkout.head, self._remote.store
        record = Record(self._folder, self._secrets, lambda _: None)
        plant = partial(Tree, store, shown=self._job.workspace, objection=lambda _: None, exact=False)
        verifier = Verifier(plan, head, CheckRuns(store, plant, sandbox, record, self._clock, self._secrets))
        verifier.begin(head)
        for setup in (command for command in record.commands if command.name == "setup"):
            remedy = "" if setup.ok else " Mend the step that failed, or install the toolchain that it needs."
            yield Diagnosis("ok" if setup.ok else "failed", "Setup", f"It ran ({setup.result}).{remedy}", setup.output)
        yield from map(_line_for, verifier.baselines)


def _line_for(baseline: Baseline) -> Diagnosis:
    step = baseline.step
    it = f"CI's step `{step.name}`" if step.job else "It"
    if baseline.passes:
        return Diagnosis("ok", "Verify", f"{it} passes on the last commit, in {baseline.now.seconds:.1f} s.")
    if baseline.obstacle:
        return Diagnosis("failed", "Verify", f"{it} cannot run here. {baseline.obstacle}", baseline.output)
    remedy = "set `verify` to a check that passes" if step.job else "mend `verify`"
    text = f"{it} runs, and exits {baseline.now.code} on the last commit. If that is no bug, {remedy}."
    return Diagnosis("unknown", "Verify", text, baseline.output)
