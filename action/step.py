"""The step, once a suitable Python runs it. Nothing is installed for an event that asks for nothing."""

import gc
import os
import sys
from importlib import import_module

from fixwright import cli
from fixwright.cli import action
from fixwright.cli.outputs import outputs_of
from fixwright.github.runner import Runner
from fixwright.values.clock import background
from fixwright.values.errors import Failure
from fixwright.values.plan import Skip
from fixwright.values.result import Outcome

# Loaded while the libraries arrive: the rest of the program, and what the libraries want of Python's own.
MEANWHILE = ("fixwright.cli.session", "asyncio", "decimal", "http.cookiejar", "importlib.metadata", "uuid", "zoneinfo")


def main() -> None:
    gc.disable()
    runner = action.runner_of(os.environ)
    try:
        if skip := _plain_skip(runner):
            cli.leave(action.finish(skip, runner))
        _add_libraries()
    except Failure as error:
        cli.leave(action.finish(error, runner))
    except KeyboardInterrupt:
        cancelled = Outcome("failed", "The job was cancelled.", "cancelled")
        runner.set_outputs(outputs_of(cancelled, None))
        cli.leave(action.finish(cancelled, runner))
    sys.argv[:] = ["fixwright", "action"]
    cli.main()


def _plain_skip(runner: Runner) -> Skip | None:
    """The program's own first decision, where the standard library is enough to make it."""
    try:
        _, _, asked = action.decide(os.environ, runner)
    except Failure:
        raise
    except Exception:  # chiefly the want of a Markdown parser, to tell a command from a quotation of one
        return None
    return asked if isinstance(asked, Skip) else None


def _add_libraries() -> None:
    import bundle
    import libraries

    loading = background(lambda: [import_module(name) for name in MEANWHILE])
    folder = libraries.provide(os.environ.get("INPUT_PROVIDER", "").strip().lower(), os.environ)
    loading.exception()  # only waits: the program's own import reports any fault
    bundle.make_importable(folder)
