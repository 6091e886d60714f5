"""`fixwright run`: the pipeline in the current checkout."""

import json
import sys
from argparse import Namespace
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from fixwright.agent.model import Model
from fixwright.cli.arguments import FLAGS
from fixwright.cli.environment import known_secrets, read_environment
from fixwright.cli.outputs import outputs_of
from fixwright.cli.session import Session
from fixwright.cli.terminal import current_checkout, on_github, show
from fixwright.github.api import Api
from fixwright.publish.report import dollars
from fixwright.settings.parsing import LONGEST, parse_inputs
from fixwright.text.plain import count
from fixwright.values.clock import Clock
from fixwright.values.task import Job, Task
from fixwright.values.work import Outcome
from fixwright.workspace.checkout import Checkout


def main(arguments: Namespace) -> int:
    environ = read_environment()
    for name, option in FLAGS.items():  # in `--publish "Fix it"`, the prompt is not the flag's value
        given = getattr(arguments, name)
        if (option.form == "flag" or name == "publish") and given and " " in given[-1] and not arguments.prompt:
            arguments.prompt, given[-1] = given[-1], "true" if option.form == "flag" else "pull-request"
    typed = {name: "\n".join(getattr(arguments, name) or []) for name in FLAGS}
    typed["prompt"] = sys.stdin.read(LONGEST + 1) if arguments.prompt == "-" else arguments.prompt
    inputs = {"publish": "none", **parse_inputs(typed, "The option")}
    outcome, session = run_here(current_checkout(), inputs, environ)
    if arguments.json:
        print(json.dumps({**outputs_of(outcome, session.record), "turns": outcome.turns}))
    else:
        tell(outcome, session)
    return int(outcome.outcome == "failed")


def run_here(
    checkout: Checkout, inputs: Mapping[str, Any], environ: Mapping[str, str], model: Model | None = None
) -> tuple[Outcome, Session]:
    secrets = known_secrets(environ)
    job, task = Job(checkout.root), Task("terminal")
    if inputs["publish"] != "none":
        job, token = on_github(checkout, environ)
        job = replace(job, payload={"repository": Api(job.api_url, job.repository, token, secrets, Clock()).get("")})
        inputs = {**inputs, "github_token": token}
        base = inputs.get("base_branch") or checkout.branch or job.payload["repository"]["default_branch"]
        task = Task("terminal", base, checkout.head)

    def log(line: str) -> None:
        show(secrets.redact(line), environ, sys.stderr)

    session = Session(job, inputs, environ, secrets, log, lambda *_: None, model)
    return session.run(task, checkout), session


def tell(outcome: Outcome, session: Session) -> None:
    if patch := session.record.patch.read_bytes():
        show("\n" + patch.decode(errors="replace"), session.environ)
    if outcome.summary:
        show(f"\n{outcome.summary}", {"NO_COLOR": "1"})
    facts = [outcome.outcome.capitalize(), outcome.pr_url or outcome.commit]
    if outcome.stop:
        facts += [f"verdict: {outcome.verdict}" * bool(patch), f"stop: {outcome.stop}" * (outcome.stop != "finished")]
        facts += [count(outcome.turns, "turn"), dollars(outcome.cost_usd)]
    session.log(f"\n{'✗' if outcome.outcome == 'failed' else '✓'} {' · '.join(filter(None, facts))}")
    files = [f"Record: {session.record.path}", f"Patch: {session.record.patch}" * bool(patch)] if outcome.stop else []
    for line in filter(None, [outcome.reason, *files]):
        session.log(line)
