# mypy: ignore-errors
# ruff: noqa: F821
"""Run as Python starts, with HERE set to its folder. Patches each runner as it is imported.

Our code has no file name, so that coverage tools do not count it against the project.
"""

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder

PATCHES = {"_pytest.config": "fixwright_pytest", "unittest.runner": "fixwright_unittest", "tox": "fixwright_tox"}
SOURCES = {}  # read at once, since tests may fake the file system


class OurLoader:
    def create_module(self, spec):
        return None

    def exec_module(self, module):
        exec(compile(SOURCES[module.__name__], "<fixwright>", "exec"), vars(module))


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


def read_sources():
    for name in os.listdir(HERE):
        if name.startswith("fixwright_"):
            with open(os.path.join(HERE, name), "rb") as file:
                SOURCES[name[:-3]] = file.read()


def install():
    find, copies = PathFinder.find_spec, None

    def find_spec(cls, fullname, path=None, target=None):
        if fullname in SOURCES:
            return ModuleSpec(fullname, OurLoader())
        spec = find(fullname, path, target)
        if copies:
            spec = copies.from_the_tree(fullname, spec, find)
        if fullname in PATCHES and spec and hasattr(spec.loader, "get_data"):
            patch_once_loaded(spec.loader)
        return spec

    read_sources()
    PathFinder.find_spec = classmethod(find_spec)
    copies = __import__("fixwright_copies")
    for name in PATCHES:
        if name in sys.modules:
            patch(sys.modules[name])


try:
    sys.path[:] = [folder for folder in sys.path if folder != HERE]
    if "fixwright_settings" not in sys.modules:
        install()
except Exception:
    pass
