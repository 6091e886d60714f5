# mypy: ignore-errors
"""Loads our hook, and then the `sitecustomize` that this one hides."""

import os
import sys

here = os.path.dirname(__file__)
with open(os.path.join(here, "fixwright_hook.py"), "rb") as file:
    source = file.read()
if sys.hexversion >= 0x03060000:
    exec(compile(source, "<fixwright>", "exec"), {"HERE": here})

sys.path[:] = [folder for folder in sys.path if folder != here]
ours = sys.modules.pop(__name__)
try:
    __import__(__name__)
except ImportError:
    sys.modules[__name__] = ours
