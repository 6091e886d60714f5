# mypy: ignore-errors
"""Writes what a runner does, one line of JSON at a time."""

import os
import sys
from json import dumps, load
from os import write  # held here, since tests patch `os`

from fixwright_settings import HOOKS, RESULTS

_logs = []


class Log:
    """Until it is closed, a runner that a test starts finds no command to report for."""

    def __init__(self, runner, program):
        command = os.environ["FIXWRIGHT_COMMAND"]
        path = os.path.join(RESULTS, f"{command}_{runner}_{os.getpid()}_{len(_logs)}.log")
        self._file = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        _logs.append(self)
        self.command = os.environ.pop("FIXWRIGHT_COMMAND")
        self._header = {"directory": os.getcwd(), "program": [sys.executable, *program]}

    def add(self, event, **fields):
        header, self._header = self._header, {}
        try:
            write(self._file, (dumps(dict(header, event=event, **fields)) + "\n").encode())
        except OSError:
            return

    def close(self):
        os.environ["FIXWRIGHT_COMMAND"] = self.command


def chosen(command, runner):
    """A function that says whether the test with this file and selector is to run."""
    try:
        with open(os.path.join(HOOKS, "only", f"{command.partition('.')[0]}.{runner}"), encoding="utf-8") as file:
            tests = {(test["file"], test["selector"]) for test in load(file)}
    except OSError:
        return lambda file, selector: True
    return lambda file, selector: (file, selector) in tests or (file, "") in tests


def bounded(text):
    return text if len(text) < 32000 else text[:16000] + "\n[...]\n" + text[-16000:]


def describe(error):
    """An exception's types, its message, and the files that it passed through, innermost first."""
    frames, trace = [], getattr(error, "__traceback__", None)
    while trace:
        frames.insert(0, trace.tb_frame.f_code.co_filename)
        trace = trace.tb_next
    if isinstance(error, SyntaxError) and error.filename:
        frames.insert(0, error.filename)
    try:
        message = str(error)[:2000]
    except Exception:
        message = ""
    frames = [frame for frame in dict.fromkeys(frames) if not frame.startswith("<")]
    return {"types": [kind.__name__ for kind in type(error).__mro__], "message": message, "frames": frames}
