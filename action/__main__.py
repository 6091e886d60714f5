"""What `action.yml` runs, under `python -I -S`: find a Python, install the libraries, and become `fixwright action`.

This file and `interpreter.py` start under any Python from 3.6 on, so they keep to its syntax.
"""

import os
import sys

import interpreter

HERE = os.path.dirname(os.path.abspath(__file__))
NO_PYTHON = (
    "This runner has no Python from 3.11 to 3.14 with pip. "
    "Add a step before this one: actions/setup-python, with `python-version: 3.13` and `update-environment: false`."
)


def main():
    if interpreter.suits():
        sys.path.insert(0, os.path.join(os.path.dirname(HERE), "src"))
        import step

        step.main()
    python = interpreter.find(os.environ)
    if not python:
        with open(os.environ["GITHUB_OUTPUT"], "a") as outputs:
            outputs.write("outcome=failed\ncost_usd=0\nreason=" + NO_PYTHON + "\n")
        print("::error title=Fixwright::" + NO_PYTHON)
        sys.exit(1)
    command = [python, "-I", "-S", HERE]
    if os.name == "nt":  # where `exec` would return to the shell at once
        import subprocess

        sys.exit(subprocess.call(command))
    os.execv(python, command)


main()
