"""The step, once a suitable Python runs it. Nothing is installed for an event that asks for nothing."""

import gc
import os
import sys

from fixwright import cli
from fixwright.cli import action
from fixwright.cli.environment import known_secrets
from fixwright.cli.outputs import outputs_of
from fixwright.github.runner import Runner
from fixwright.triggers.events import recognise
from fixwright.values.errors import Failure
from fixwright.values.task import Skip
from fixwright.values.work import Outcome


def main() -> None:
    gc.disable()
    try:
        inputs = action._inputs(os.environ)
        try:
            asked = recognise(action._job(os.environ), inputs)
        except ModuleNotFoundError:  # it takes the Markdown parser to tell a command from a quotation of one
            asked = None
        if isinstance(asked, Skip):
            _end(Outcome("skipped", asked.reason))
        import libraries

        sys.path.append(str(libraries.provide(inputs.get("provider", ""), os.environ)))
    except Failure as error:
        _end(Outcome("failed", str(error)))
    except KeyboardInterrupt:
        _end(Outcome("failed", "The job was cancelled.", "cancelled"))
    sys.argv[:] = ["fixwright", "action"]
    cli.main()


def _end(outcome: Outcome) -> None:
    runner = Runner(os.environ.get("GITHUB_OUTPUT", ""), "", known_secrets(os.environ))
    runner.set_outputs(outputs_of(outcome, None))
    if outcome.outcome == "failed":
        runner.error(outcome.reason)
    else:
        runner.log(f"Skipped: {outcome.reason}")
    cli.leave(int(outcome.outcome == "failed"))
