"""The step, once a suitable Python runs it. Nothing is installed for an event that asks for nothing."""

import gc
import os
import sys
from importlib import import_module

from fixwright import cli
from fixwright.cli import action
from fixwright.cli.environment import known_secrets
from fixwright.cli.outputs import outputs_of
from fixwright.github.runner import Runner
from fixwright.triggers.events import recognise
from fixwright.values.clock import background
from fixwright.values.errors import Failure
from fixwright.values.task import Skip
from fixwright.values.work import Outcome

# Loaded while the installer works: the rest of the program, and what the libraries want of Python's own.
MEANWHILE = ("fixwright.cli.session", "asyncio", "decimal", "http.cookiejar", "importlib.metadata", "uuid", "zoneinfo")


def main() -> None:
    gc.disable()
    runner = Runner(os.environ.get("GITHUB_OUTPUT", ""), "", known_secrets(os.environ))
    try:
        if skip := _plain_skip(runner):
            _end(Outcome("skipped", skip.reason), runner)
        _add_libraries()
    except Failure as error:
        _end(Outcome("failed", str(error)), runner)
    except KeyboardInterrupt:
        _end(Outcome("failed", "The job was cancelled.", "cancelled"), runner)
    sys.argv[:] = ["fixwright", "action"]
    cli.main()


def _plain_skip(runner: Runner) -> Skip | None:
    """The program's own first decision, where the standard library is enough to make it."""
    try:
        asked = recognise(action._job(os.environ, runner.known), action._inputs(os.environ))
    except Failure:
        raise
    except Exception:  # chiefly the want of a Markdown parser, to tell a command from a quotation of one
        return None
    return asked if isinstance(asked, Skip) else None


def _add_libraries() -> None:
    import libraries

    loading = background(lambda: [import_module(name) for name in MEANWHILE])
    folder = libraries.provide(os.environ.get("INPUT_PROVIDER", "").strip().lower(), os.environ)
    loading.exception()  # only waits: the program's own import reports any fault
    sys.path.append(str(folder))


def _end(outcome: Outcome, runner: Runner) -> None:
    runner.set_outputs(outputs_of(outcome, None))
    if outcome.outcome == "failed":
        runner.error(outcome.reason)
    else:
        runner.log(f"Skipped: {outcome.reason}")
    cli.leave(int(outcome.outcome == "failed"))
