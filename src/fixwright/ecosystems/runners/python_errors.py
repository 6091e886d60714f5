"""What kind of failure a Python exception is."""

import re
from dataclasses import replace

from fixwright.ecosystems.runners.base import CheckedTree
from fixwright.ecosystems.runners.events import Event
from fixwright.values.check_result import TestResult

HOOK = '. "$FIXWRIGHT_HOOKS/python.sh"'

_ASSERTIONS = {"AssertionError", "Failed", "DocTestFailure", "MultipleDoctestFailures"}
_ALWAYS_MISSING = {"ImportError", "ModuleNotFoundError", "NameError", "SyntaxError"}
_NAMED = re.compile(
    r"(?:cannot import name|No module named|has no attribute|does not have the attribute|^name) '([\w.]++)'"
    r"|unexpected keyword argument '(\w++)'|'(\w++)' is an invalid keyword"
)
_OTHER_SIGNATURE = re.compile(
    r"unexpected keyword|invalid keyword|takes .{0,40}arguments?\b|missing \d++ required|multiple values for argument"
)
_IN_DOCTEST = re.compile(r"(?s)(?:UNEXPECTED EXCEPTION|Exception raised):.*?\n\s*+(\w++): ([^\n]*+)")
_ASKS_FOR_NAME = re.compile(
    r"(?m)^[> ] +(?:assert |self\.assertTrue\()hasattr\([\w.]++, ['\"](\w++)['\"]\).*+\n(?! +\w)"
)
_NO_FIXTURE = re.compile(r"(?m)^E +fixture '(\w++)' not found")


def explain(test: TestResult, event: Event, tree: CheckedTree) -> TestResult:
    types, message = set(event.words("types")), event.text("message")
    if "Failed" in types and message.startswith("Timeout"):  # pytest-timeout
        return replace(test, outcome="hung")
    if raised := _IN_DOCTEST.search(test.output):
        types, message = {raised[1]}, raised[2]
    test = replace(test, raised_in=tree.first_known(event.words("frames"), test.directory))
    if asked := _NO_FIXTURE.search(test.output) or _ASKS_FOR_NAME.search(test.output):
        return replace(test, failure="missing_name", missing=asked[1])
    if _misses_name(types, message):
        named = _NAMED.search(message)
        return replace(test, failure="missing_name", missing=named[named.lastindex or 0] if named else "")
    return replace(test, failure="assertion" if types & _ASSERTIONS else "error")


def _misses_name(types: set[str], message: str) -> bool:
    if "UnboundLocalError" in types or message.startswith("'NoneType' object"):
        return False  # a value is wrong; no name is absent
    if "TypeError" in types:
        return bool(_OTHER_SIGNATURE.search(message))
    return "AttributeError" in types or bool(types & _ALWAYS_MISSING)
