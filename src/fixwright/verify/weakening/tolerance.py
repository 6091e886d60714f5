"""Comparisons that accept a larger error than they did."""

import re
from collections.abc import Iterator
from contextlib import suppress

from fixwright.verify.testcases import Assertion, Case, operands
from fixwright.verify.testsource import Source

_ROUNDING = 1e-6  # a tolerance up to this only allows for floating point
_NUMBER = r"(-?[\d.][\d._]{0,30}+(?:[eE]-?\d{1,3})?)[fFdDL]?"
# Where a tolerance is written, and whether it counts decimal places.
_NAMED = (
    (rf"\b(?:delta|abs|rel|[ar]tol|(?:abs|rel)_tol|epsilon|max_relative) ?= ?{_NUMBER}", False),
    (rf"\b(?:places|decimal) ?= ?{_NUMBER}", True),
    (rf"\b[aA]bs\([^\n<>]{{0,200}}[<>]=? ?{_NUMBER}", False),
)
# The same for a call, with the position of the argument.
_POSITIONAL = (
    (r"\bassertAlmostEqual\(", 2, True),
    (r"\btoBeCloseTo\(", 1, True),
    (r"\b(?:approx|closeTo)\(", 1, False),
    (r"\bassert(?:Array)?Equals\(", 2, False),
    (r"\bIn(?:Delta|Epsilon)\(", 3, False),
    (r"\b(?:within|offset)\((?=[\d.]++\)\))", 0, False),
)


def widened(old: Case, new: Case) -> Iterator[Assertion]:
    """New assertions about the subject of a lost one, with more room for error."""
    gained = [(assertion, _tolerance(new.source, assertion)) for assertion in new.real - old.real]
    loose = [(assertion, room) for assertion, room in gained if room > _ROUNDING][:20]
    lost = old.real - new.real if loose else ()
    for assertion, room in loose:
        before = [_tolerance(old.source, was) for was in lost if _same_subject(was, assertion)]
        if before and room > max(before):
            yield assertion


def _same_subject(old: Assertion, new: Assertion) -> bool:
    subject = re.search(r"\b[^\W\d]\w*+", " ".join(operands(old.tokens[:400])))
    return bool(subject and f" {subject[0]} " in f" {new.tokens} ")


def _tolerance(source: Source, assertion: Assertion) -> float:
    start, end = assertion.start, min(assertion.end, assertion.start + 2000)
    if assertion.tokens.startswith("if "):  # Go compares in the line above
        start = source.code.rfind("if ", 0, start)
    written = [(number, places) for pattern, places in _NAMED for number in re.findall(pattern, source.code[start:end])]
    for pattern, position, places in _POSITIONAL:
        for call in re.compile(pattern).finditer(source.code, start, end):
            for span in source.items(call.end() - 1)[position : position + 1]:
                if argument := re.fullmatch(_NUMBER, source.code[slice(*span)].strip()):
                    written.append((argument[1], places))
    room = 0.0
    for number, places in written:
        with suppress(ValueError, OverflowError):
            room = max(room, 10 ** -float(number) / 2 if places else float(number))
    return room
