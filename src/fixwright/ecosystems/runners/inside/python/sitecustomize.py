# mypy: ignore-errors
"""Loads our hook, and then the `sitecustomize` that this one hides."""

import os
import sys

if sys.hexversion >= 0x03060000:
    from importlib.machinery import PathFinder

    __import__("fixwright_hook")
    hidden = PathFinder.find_spec(__name__, [folder for folder in sys.path if folder != os.path.dirname(__file__)])
    if hidden:
        from importlib.util import module_from_spec

        sys.modules[__name__] = module_from_spec(hidden)
        hidden.loader.exec_module(sys.modules[__name__])
