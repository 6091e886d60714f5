"""Which checks judge a run, and what installs their tools."""

import re

from fixwright.github.api import Api
from fixwright.values.checks import Checks
from fixwright.values.plan import Plan
from fixwright.values.process import AS_ON_A_RUNNER, Step
from fixwright.values.secrets import Secrets
from fixwright.workspace.remote import Remote

_PLACEHOLDER = re.compile(r"\$\{\{.*?\}\}")


def checks_for(plan: Plan, setup_is_input: bool, api: Api, remote: Remote) -> Checks:
    """This run's own, and those of the earlier runs on its pull request."""
    settings, failures, earlier = plan.settings, plan.request.failures, plan.target.state
    secrets = remote.secrets
    verify, setup_script = settings.verify or earlier.verify, settings.setup or earlier.verify_setup
    state = earlier.with_ci_failures(failures, bool(verify))
    steps, unchecked = list(state.checks), list(state.unchecked)
    if not settings.verify and (missing := _missing_secret(verify, secrets)):
        unchecked.append(f"An earlier run's `verify` needs `{missing}`. Give this workflow the same `verify`.")
    elif verify and all((step.script.strip(), step.directory) != (verify, ".") for step in steps):
        steps.append(Step(verify))
    setup = []
    if not settings.setup and (missing := _missing_secret(setup_script, secrets)):
        unchecked.append(f"An earlier run's `setup` needs `{missing}`. Give this workflow the same `setup`.")
    elif setup_script:
        setup.append(Step(setup_script, env={} if settings.sandbox == "off" else AS_ON_A_RUNNER))
    if not setup_is_input:  # the config file's `setup` is written for `verify`, and may lack the failed step's tools
        setup += state.setup
    return Checks(
        steps=tuple(steps),
        setup=tuple(setup),
        unchecked=tuple(unchecked),
        stands_in=any(failure.external for failure in failures),
        ci_log="\n".join(failure.log for failure in failures),
        history=min((failure.history for failure in failures), default=1),
        toolchain=next((failure.toolchain for failure in failures if failure.toolchain), ""),
    )


def _missing_secret(stored_script: str, secrets: Secrets) -> str | None:
    """A secret that the workflow of an earlier run had, and this one has not."""
    found = _PLACEHOLDER.search(secrets.reveal(stored_script))
    return found[0] if found else None
