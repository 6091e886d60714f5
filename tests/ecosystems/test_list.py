"""What must hold for every module in the list, so that a new one cannot harm the others."""

import re
import subprocess
import sys
from dataclasses import fields
from importlib import import_module
from pathlib import Path

import pytest

from fixwright import ecosystems
from fixwright.ecosystems.base import Ecosystem, Patterns, any_of

LOAD = """
import re, sys
import fixwright.ecosystems as ecosystems

def watch(frame, event, _):
    if event == "call" and frame.f_code is re._compile.__code__:
        caller = frame.f_back.f_back.f_globals["__name__"]
        if caller.startswith("fixwright"):
            print(caller, "compiles a pattern")

sys.setprofile(watch)
ecosystems.known()
print(*{"yaml", "tomllib", "configparser", "xml", "tree_sitter"} & set(sys.modules), end="")
"""


def test_every_module_is_listed_once():
    folder = Path(ecosystems.__file__).parent
    files = [file for file in folder.rglob("*.py") if "\nECOSYSTEM = " in file.read_text()]
    written = [file.relative_to(folder).parts[0].removesuffix(".py") for file in files]
    assert sorted(ecosystems.MODULES) == sorted(written)


def test_loading_the_list_compiles_nothing_and_loads_no_library():
    assert subprocess.run([sys.executable, "-c", LOAD], capture_output=True, text=True, check=True).stdout == ""


@pytest.mark.parametrize("name", ecosystems.MODULES)
def test_a_module_fills_in_the_form_rightly(name):
    ecosystem = import_module(f"fixwright.ecosystems.{name}").ECOSYSTEM
    for field in fields(Ecosystem):
        value = getattr(ecosystem, field.name)
        assert type(value) is type(field.default), f"{field.name}: a tuple of one needs its comma"
        if field.type == Patterns:
            joined = re.compile(any_of(value))
            assert not joined.groups, f"{field.name}: a group would change what the joined pattern returns"
            assert not joined.match(""), f"{field.name} would match everything"
    for row in (*ecosystem.signs, *ecosystem.cues, *ecosystem.prefetches, *ecosystem.adaptations):
        assert not re.search(row.pattern, ""), row
