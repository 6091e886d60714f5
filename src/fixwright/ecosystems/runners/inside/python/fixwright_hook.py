# mypy: ignore-errors
"""Loaded as Python starts. Patches each runner when it is imported, and imports the project from the tree."""

import os
import sys
from importlib.machinery import PathFinder

HERE = os.path.dirname(__file__)
PATCHES = {"_pytest.config": "fixwright_pytest", "unittest.runner": "fixwright_unittest", "tox": "fixwright_tox"}


def patch(module):
    try:
        __import__(PATCHES[module.__name__]).patch(module)
    except Exception:  # an unknown version: the command runs as it would, and is judged by its exit status
        return


def patch_once_loaded(loader):
    load = loader.exec_module

    def exec_module(module):
        load(module)
        patch(module)

    loader.exec_module = exec_module


def install():
    from fixwright_copies import from_the_tree

    find = PathFinder.find_spec

    def find_spec(cls, fullname, path=None, target=None):
        spec = from_the_tree(fullname, find(fullname, path, target), find)
        if fullname in PATCHES and spec and hasattr(spec.loader, "get_data"):
            patch_once_loaded(spec.loader)
        return spec

    PathFinder.find_spec = classmethod(find_spec)
    for name in PATCHES:
        if name in sys.modules:
            patch(sys.modules[name])


try:  # noqa: SIM105
    install()
except Exception:
    pass
