"""Which checks judge a run, and what installs their tools."""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from fixwright.github.api import Api
from fixwright.values.checks import NO_VERIFY, Checks, is_a_check
from fixwright.values.plan import Plan
from fixwright.values.process import AS_ON_A_RUNNER, Step
from fixwright.values.secrets import Secrets
from fixwright.values.state import deepest
from fixwright.workspace.remote import Remote

if TYPE_CHECKING:
    from fixwright.ci.usual import UsualJob

log = logging.getLogger(__name__)

_PLACEHOLDER = re.compile(r"\$\{\{.*?\}\}")


def checks_for(plan: Plan, setup_is_input: bool, api: Api, remote: Remote) -> Checks:
    """This run's own, those of the earlier runs on its pull request, and with no `verify` those of CI."""
    settings, failures, earlier = plan.settings, plan.request.failures, plan.target.state
    verify = settings.verify or earlier.verify
    state = earlier.with_ci_failures(failures, is_a_check(verify))
    usual = [] if verify or plan.request.source == "failure" else _usual_jobs(plan, api, remote)
    verify_steps, verify_lacks = _persons_script(plan, "verify", verify, remote.secrets)
    setup_steps, setup_lacks = _persons_script(plan, "setup", settings.setup or earlier.verify_setup, remote.secrets)

    asked_for = [*state.checks, *_not_among(verify_steps, state.checks)]
    unasked = [step for failure in failures for step in failure.later] + [step for job in usual for step in job.checks]
    unasked = _not_among(unasked, asked_for)
    steps = [*asked_for, *unasked]

    from_ci = _setup_of_ci(plan, [*state.setup, *(step for job in usual for step in job.setup)], setup_is_input)
    toolchains = [failure.toolchain for failure in failures] + [job.toolchain for job in usual]
    return Checks(
        steps=tuple(steps),
        setup=tuple(_setup_for(steps, setup_steps, from_ci)),
        unchecked=(*state.unchecked, *verify_lacks, *setup_lacks),
        stands_in=any(failure.external for failure in failures),
        ci_log="\n".join(failure.log for failure in failures),
        toolchain=next(filter(None, toolchains), ""),
        history=deepest(state.history, *(job.history for job in usual)),
        from_ci=frozenset(step.identity for step in unasked),
    )


def _setup_of_ci(plan: Plan, steps: list[Step], setup_is_input: bool) -> list[Step]:
    """Those of CI's steps that are run."""
    if plan.request.source == "terminal" and plan.settings.sandbox == "off":
        log.debug("CI's setup is left out: with no sandbox it would install things on this person's machine")
        return []
    if setup_is_input:  # the config file's `setup` is written for `verify`, and may lack the failed step's tools
        return [step for step in steps if step.tools]
    return steps


def _usual_jobs(plan: Plan, api: Api, remote: Remote) -> list["UsualJob"]:
    """From the default branch, which no pull request can alter. A terminal has only its own commit."""
    from fixwright.ci.files import WorkflowFiles
    from fixwright.ci.usual import on_a_pull_request, usual_jobs

    commit = plan.trusted_commit or plan.target.start
    contexts = on_a_pull_request(str(plan.job.workspace), plan.job.repository, plan.default_branch)
    jobs = usual_jobs(WorkflowFiles.at(remote.store, commit, api), contexts, plan.asked)
    log.debug("There is no `verify`, so the check is CI's: %s", [step.name for job in jobs for step in job.checks])
    return jobs


def _persons_script(plan: Plan, name: str, script: str, secrets: Secrets) -> tuple[list[Step], list[str]]:
    """`verify` or `setup` as a step, or else the secret that the workflow of an earlier run had and this has not."""
    if not script or (name, script) == ("verify", NO_VERIFY):
        return [], []
    missing = _PLACEHOLDER.search(secrets.reveal(script))
    if missing and not getattr(plan.settings, name):
        return [], [f"An earlier run's `{name}` needs `{missing[0]}`. Give this workflow the same `{name}`."]
    on_a_runner = name == "setup" and plan.settings.sandbox != "off"
    return [Step(script, env=AS_ON_A_RUNNER if on_a_runner else {})], []


def _not_among(steps: Sequence[Step], others: Sequence[Step]) -> list[Step]:
    """Less those whose command is run in the same folder already. Jobs with different setups each keep theirs."""
    taken = {(step.script.strip(), step.directory) for step in others}
    return list({step.identity: step for step in steps if (step.script.strip(), step.directory) not in taken}.values())


def _setup_for(checks: Sequence[Step], persons: list[Step], from_ci: list[Step]) -> list[Step]:
    """For each job that a check belongs to: its languages, a person's `setup`, and then its own installations."""
    from_ci = list({step.identity: step for step in from_ci}.values())
    have_setup = list(dict.fromkeys(step.job for step in from_ci))
    jobs = list(dict.fromkeys(check.job for check in checks if check.job in have_setup)) or have_setup[:1]
    changes_language = any(step.tools and step.job == jobs[0] for step in from_ci)
    needs_its_own = any(not check.job for check in checks) and changes_language
    setup = list(persons) if needs_its_own or not jobs else []  # `verify` keeps the toolchain that it was written for
    for job in jobs:
        setup += _with_persons([step for step in from_ci if step.job == job], persons, job)
    return setup


def _with_persons(own: list[Step], persons: list[Step], job: str) -> list[Step]:
    if not persons:
        return own
    languages, installations = [step for step in own if step.tools], [step for step in own if not step.tools]
    return [*languages, *(replace(step, job=job) for step in persons), *installations]
