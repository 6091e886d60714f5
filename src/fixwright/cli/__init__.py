"""The commands. Only this package reads the environment; it builds the clients and passes them down."""

import gc
import os
import sys
from contextlib import suppress
from importlib import import_module

from fixwright.values.errors import Failure


def main() -> None:
    gc.disable()  # until the SDK is loaded: collecting while importing it costs a third more
    if sys.argv[1:] == ["action"]:
        command, arguments = "action", None  # the commonest event is an ordinary comment, so not even argparse loads
    else:
        from fixwright.cli.arguments import parser

        arguments = parser().parse_args()
        command = arguments.command
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        status = import_module(f"fixwright.cli.{command}").main(arguments)
    except Failure as error:
        print(f"fixwright: {error}", file=sys.stderr)
        status = 1
    except KeyboardInterrupt:
        status = 130
    except BrokenPipeError:  # such as `| head`
        status = 141
    leave(status)


def leave(status: int) -> None:
    """Exit at once. Everything is written by now, and a thread may still be loading the SDK or waiting for the API."""
    with suppress(BrokenPipeError):
        sys.stderr.flush()
        sys.stdout.flush()
    os._exit(status)
