"""`fixwright action`: one workflow step."""

import difflib
import json
from collections.abc import Mapping
from pathlib import Path

from fixwright.cli.environment import known_secrets, model_access, read_environment
from fixwright.cli.outputs import outputs_of
from fixwright.github.runner import Runner
from fixwright.plan.events import has_no_secrets, recognise
from fixwright.settings.parsing import parse_inputs
from fixwright.text.writing import sentence
from fixwright.values.errors import Failure
from fixwright.values.plan import Skip
from fixwright.values.request import Job, Request
from fixwright.values.result import Outcome
from fixwright.values.secrets import Secrets
from fixwright.values.settings import INPUTS


def main(_: object) -> int:
    environ = read_environment()
    runner = runner_of(environ)
    try:
        return finish(_run(environ, runner), runner)
    except Failure as error:
        return finish(error, runner)
    except (OSError, LookupError, TypeError, AttributeError) as error:
        return finish(
            Failure(f"The runner's event or its temp folder is not usable ({error!r}). Run the job again."), runner
        )


def runner_of(environ: Mapping[str, str]) -> Runner:
    return Runner(environ.get("GITHUB_OUTPUT", ""), environ.get("GITHUB_STEP_SUMMARY", ""), known_secrets(environ))


def finish(ending: Outcome | Skip | Failure, runner: Runner) -> int:
    """Write the log's last line and the summary, and give the exit status. An `Outcome` has set its outputs."""
    outcome = ending
    if not isinstance(outcome, Outcome):
        outcome = Outcome("skipped", outcome.reason) if isinstance(outcome, Skip) else Outcome("failed", str(outcome))
        runner.set_outputs(outputs_of(outcome, None))
    if outcome.outcome == "failed":
        runner.error(outcome.reason)
    else:
        what = outcome.reason or outcome.pr_url or outcome.commit or outcome.title
        runner.log(f"{outcome.outcome.capitalize()}: {what}")
    heading = f"## Fixwright: {outcome.outcome} {outcome.pr_url}"
    runner.summarise("\n\n".join(filter(None, [heading, sentence(outcome.reason), outcome.report])))
    return int(outcome.outcome == "failed")


def decide(environ: Mapping[str, str], runner: Runner) -> tuple[Job, dict[str, str], Request | Skip]:
    """What the event asks for. Unless a comment holds the trigger, this needs no library."""
    job, typed = _job(environ, runner.known), _typed_inputs(environ)
    return job, typed, recognise(job, parse_inputs(typed))


def _run(environ: Mapping[str, str], runner: Runner) -> Outcome | Skip:
    job, typed, request = decide(environ, runner)
    if isinstance(request, Skip):
        return request
    if has_no_secrets(job) and not model_access(parse_inputs(typed), environ).present:
        return Skip("There is no key, because GitHub gives no secrets to the events of forks and of Dependabot.")
    if "github_token" not in typed:
        raise Failure("There is no `github_token`. Leave that input out to use the job's own token.")
    from fixwright.cli.session import Session
    from fixwright.workspace.checkout import Checkout

    checkout = Checkout.find(job.workspace) if (job.workspace / ".git").exists() else None
    session = Session(job, typed, environ, runner.known, runner.log, lambda *now: runner.set_outputs(outputs_of(*now)))
    return session.run(request, checkout if checkout and checkout.head else None)


def _typed_inputs(environ: Mapping[str, str]) -> dict[str, str]:
    typed = {name[6:].lower(): value for name, value in environ.items() if name.startswith("INPUT_")}
    # A job may have `INPUT_` variables of its own, so only a near miss is taken for a mistake.
    for name in typed.keys() - INPUTS.keys():
        if close := difflib.get_close_matches(name, INPUTS, 1, 0.8):
            raise Failure(f"There is no input `{name}`. Did you mean `{close[0]}`?")
    return {name: value for name, value in typed.items() if name in INPUTS and value.strip()}


def _job(environ: Mapping[str, str], secrets: Secrets) -> Job:
    app_token = environ.get("INPUT_GITHUB_TOKEN", "").startswith("ghs_")
    try:
        repository, server = environ["GITHUB_REPOSITORY"], environ["GITHUB_SERVER_URL"].rstrip("/")
        payload = json.loads(secrets.redact(Path(environ["GITHUB_EVENT_PATH"]).read_text("utf-8")))
        return Job(
            workspace=Path(environ["GITHUB_WORKSPACE"]).absolute(),
            repository=repository,
            server_url=server,
            api_url=environ["GITHUB_API_URL"].rstrip("/"),
            event=environ["GITHUB_EVENT_NAME"],
            payload=payload,
            actor=environ.get("GITHUB_ACTOR", ""),
            sha=environ.get("GITHUB_SHA", ""),
            ref=environ.get("GITHUB_REF", ""),
            workflow_path=environ.get("GITHUB_WORKFLOW_REF", "").removeprefix(f"{repository}/").partition("@")[0],
            workflow_commit=environ.get("GITHUB_WORKFLOW_SHA", ""),
            run_url=f"{server}/{repository}/actions/runs/{environ.get('GITHUB_RUN_ID', '')}",
            default_token=app_token and environ.get("FIXWRIGHT_OWN_TOKEN") != "true",
            app_token=app_token,
        )
    except KeyError as error:
        raise Failure(
            f"{error.args[0]} is not set: `action` is for workflows. In a terminal, use `fixwright run`."
        ) from None
    except (OSError, ValueError) as error:
        raise Failure(f"The event in GITHUB_EVENT_PATH cannot be read ({error}). Run the job again.") from None
