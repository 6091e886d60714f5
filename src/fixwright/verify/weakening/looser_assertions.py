"""Tests that keep their assertions and ask less of them: a wider tolerance, no exact value, or a way around them."""

import re
from collections.abc import Iterator
from contextlib import suppress

from fixwright.ecosystems.base.language import SKIPS, Tolerance
from fixwright.ecosystems.languages import LANGUAGES, in_any_language
from fixwright.values.change import Weakening
from fixwright.verify.testcases import Assertion, Case, operands
from fixwright.verify.testsource import Source, SpanSet
from fixwright.verify.weakening.diff import WEAKENS, Diff, finding

_ROUNDING = 1e-6  # a tolerance up to this only allows for floating point
_NUMBER = r"(-?[\d.][\d._]{0,30}+(?:[eE]-?\d{1,3})?)[fFdDL]?"
_TOLERANCES = [tolerance for language in LANGUAGES for tolerance in language.tolerances]
_EXACT = re.compile(in_any_language(lambda language: language.exact))
_INEXACT = re.compile(in_any_language(lambda language: language.inexact))
_PLAIN_VALUE = re.compile(r"[Tt]rue|[Ff]alse|None|null|nil")
_RETURN = re.compile(r"\breturn(?: (?:\d|None|True|true|undefined|Ok\(\(\)\)|done\(\)))? *+(?=[;}\n])")
_FAILURE = re.compile(r"\w+\.(?:Error|Fail)|fail")


def loosened_tests(diff: Diff) -> Iterator[Weakening]:
    for old, new in diff.rewritten:
        for assertion in (*_without_value(old, new), *_with_wider_tolerance(old, new), *_newly_conditional(old, new)):
            yield finding(new.source, assertion.start, WEAKENS)
        yield from _early_return(old, new)


def _without_value(old: Case, new: Case) -> Iterator[Assertion]:
    """New assertions that keep the subject of an exact comparison, and drop the value that it was compared with."""
    subjects = set()
    for assertion in old.real - new.real:
        sides = operands(assertion.tokens[:400])
        if _EXACT.search(assertion.tokens) and not any(map(_PLAIN_VALUE.fullmatch, (sides[0], sides[-1]))):
            subjects |= {" , ".join(part) for cut in range(1, len(sides)) for part in (sides[:cut], sides[cut:])}
    for assertion in new.real - old.real:
        inexact = _INEXACT.fullmatch(assertion.tokens[:400])
        if inexact and inexact[inexact.lastindex or 0] in subjects:
            yield assertion


def _with_wider_tolerance(old: Case, new: Case) -> Iterator[Assertion]:
    """New assertions about the subject of a lost one, with more room for error."""
    lost = old.real - new.real
    loose = [assertion for assertion in new.real - old.real if _room(new.source, assertion) > _ROUNDING]
    for assertion in loose[:20]:
        before = [_room(old.source, was) for was in lost if _same_subject(was, assertion)]
        if before and _room(new.source, assertion) > max(before):
            yield assertion


def _same_subject(old: Assertion, new: Assertion) -> bool:
    subject = re.search(r"\b[^\W\d]\w*+", " ".join(operands(old.tokens[:400])))
    return bool(subject and f" {subject[0]} " in f" {new.tokens} ")


def _room(source: Source, assertion: Assertion) -> float:
    """The largest error that an assertion accepts."""
    start, end = assertion.start, min(assertion.end, assertion.start + 2000)
    if assertion.tokens.startswith("if "):  # it compares in the line above
        start = source.code.rfind("if ", 0, start)
    room = 0.0
    for tolerance in _TOLERANCES:
        for number in _numbers(source, tolerance, start, end):
            with suppress(ValueError, OverflowError):
                room = max(room, 10 ** -float(number) / 2 if tolerance.counts_places else float(number))
    return room


def _numbers(source: Source, tolerance: Tolerance, start: int, end: int) -> Iterator[str]:
    if tolerance.position is None:
        yield from re.findall(tolerance.pattern + _NUMBER, source.code[start:end])
        return
    for call in re.compile(tolerance.pattern).finditer(source.code, start, end):
        for span in source.items(call.end() - 1)[tolerance.position :][:1]:
            yield from re.findall(rf"^{_NUMBER}\s*$", source.code[slice(*span)])


def _newly_conditional(old: Case, new: Case) -> list[Assertion]:
    """The same assertions as before, of which one is now inside another `if` or inner function."""
    if not old.name or old.real != new.real:
        return []
    before, after = _depths(old), _depths(new)
    if sum(before.values()) >= sum(after.values()):
        return []
    return [assertion for assertion, depth in after.items() if depth > before[assertion]][:1]


def _depths(case: Case) -> dict[Assertion, int]:
    inner = SpanSet(
        [span for name in ("branch", "function") for span in case.source.spans(name, case.body_start, case.end)]
    )
    depths = dict.fromkeys(case.real, 0)
    for assertion in case.assertions:
        if assertion in depths:
            depths[assertion] += inner.depth(assertion.start)
    return depths


def _early_return(old: Case, new: Case) -> Iterator[Weakening]:
    if old.name and old.assertions:
        before, after = _returns(old), _returns(new)
        if len(after) > len(before):
            known = {old.source.line(offset) for offset in before}
            added = [offset for offset in after if new.source.line(offset) not in known]
            yield finding(new.source, (added or after)[0], SKIPS)


def _returns(case: Case) -> list[int]:
    """The plain returns that come before an assertion, other than those that follow a failure."""
    code = case.source.code
    last = max((assertion.start for assertion in case.assertions), default=0)
    failures = {assertion.end for assertion in case.assertions if _FAILURE.match(code, assertion.start)}
    found = []
    for match in _RETURN.finditer(code, case.body_start, last):
        window = max(0, match.start() - 100)
        if window + len(code[window : match.start()].rstrip("; \t\n")) not in failures:
            found.append(match.start())
    return found
