"""`fixwright run`: the pipeline in the current checkout."""

import json
import sys
from argparse import Namespace
from collections.abc import Mapping
from dataclasses import replace

from fixwright.agent.model import Model
from fixwright.cli.arguments import FLAGS, bare_value
from fixwright.cli.environment import known_secrets, read_environment
from fixwright.cli.options import typed_options
from fixwright.cli.outputs import outputs_of
from fixwright.cli.session import Session
from fixwright.cli.terminal import current_checkout, on_github, show
from fixwright.github.api import Api
from fixwright.settings.parsing import LONGEST, parse_inputs
from fixwright.text.plain import count, dollars
from fixwright.values.clock import Clock
from fixwright.values.request import Job, Request
from fixwright.values.result import Outcome
from fixwright.workspace.checkout import Checkout


def main(arguments: Namespace) -> int:
    environ, checkout = read_environment(), current_checkout()
    if arguments.verbose:
        environ["RUNNER_DEBUG"] = "1"
    _take_prompt_from_flag(arguments)
    typed = {"publish": "none", **typed_options(arguments, FLAGS, checkout)}
    typed["prompt"] = sys.stdin.read(LONGEST + 1) if arguments.prompt == "-" else arguments.prompt
    outcome, session = run_here(checkout, typed, environ)
    if arguments.json:
        print(json.dumps({**outputs_of(outcome, session.record), "turns": outcome.turns}))
    else:
        tell(outcome, session)
    return int(outcome.outcome == "failed")


def _take_prompt_from_flag(arguments: Namespace) -> None:
    """In `--publish "Fix it"`, the prompt is not the flag's value."""
    for name, option in FLAGS.items():
        given = getattr(arguments, name)
        if bare_value(option) and given and " " in given[-1] and not arguments.prompt:
            arguments.prompt, given[-1] = given[-1], bare_value(option)


def run_here(
    checkout: Checkout, typed: Mapping[str, str], environ: Mapping[str, str], model: Model | None = None
) -> tuple[Outcome, Session]:
    secrets, inputs = known_secrets(environ), parse_inputs(typed, "The option")
    job, request = Job(checkout.root), Request("terminal")
    if inputs["publish"] != "none":
        job, token = on_github(checkout, environ)
        repository = Api(job.api_url, job.repository, token, secrets, Clock()).get("")
        job = replace(job, payload={"repository": repository}, app_token=token.startswith("ghs_"))
        typed = {**typed, "github_token": token}
        base = inputs.get("base_branch") or checkout.branch or repository["default_branch"]
        request = Request("terminal", base, checkout.head)

    def log(line: str) -> None:
        show(secrets.redact(line), environ, sys.stderr)

    session = Session(job, typed, environ, secrets, log, lambda *_: None, model)
    return session.run(request, checkout), session


def tell(outcome: Outcome, session: Session) -> None:
    patch = session.record.patch.read_bytes()
    if patch:
        show("\n" + patch.decode(errors="replace"), session.environ)
    if outcome.summary:
        show(f"\n{outcome.summary}", {"NO_COLOR": "1"})
    session.log(f"\n{'✗' if outcome.outcome == 'failed' else '✓'} {' · '.join(_facts(outcome, bool(patch)))}")
    if outcome.reason:
        session.log(outcome.reason)
    if outcome.stop:
        session.log(f"Record: {session.record.path}")
    if patch:
        session.log(f"Patch: {session.record.patch}")


def _facts(outcome: Outcome, changed: bool) -> list[str]:
    facts = [outcome.outcome.capitalize()]
    if outcome.pr_url or outcome.commit:
        facts.append(outcome.pr_url or outcome.commit)
    if not outcome.stop:
        return facts
    if changed:
        facts.append(f"verdict: {outcome.verdict}")
    if outcome.stop != "finished":
        facts.append(f"stop: {outcome.stop}")
    return [*facts, count(outcome.turns, "turn"), dollars(outcome.cost_usd)]
