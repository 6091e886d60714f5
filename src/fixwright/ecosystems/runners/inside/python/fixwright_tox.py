# mypy: ignore-errors
"""Passes our hook on through tox, which drops variables in ways that each environment may set for itself."""

import os
import subprocess

from fixwright_settings import HOOKS


def patch(tox):
    start = subprocess.Popen.__init__

    def with_hook(self, *arguments, **options):
        if options.get("env") is not None and "FIXWRIGHT_COMMAND" in os.environ:
            env = dict(options["env"])
            env.update((name, value) for name, value in os.environ.items() if name.startswith("FIXWRIGHT_"))
            env["PYTHONPATH"] = os.pathsep.join(filter(None, [HOOKS + "/python", env.get("PYTHONPATH")]))
            options["env"] = env
        start(self, *arguments, **options)

    subprocess.Popen.__init__ = with_hook
