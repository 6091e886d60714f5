"""Tests that are deleted, no longer collected, cut short or emptied of what they asserted."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from fixwright.rules.testcases import Assertion, Case, Strength
from fixwright.rules.testsource import Source, words
from fixwright.rules.weakening.diff import Diff, finding
from fixwright.values.change import Weakening

_RETURN = re.compile(r"\breturn(?: (?:None|True|true|undefined|Ok\(\(\)\)|done\(\)))? *+(?=[;}\n])")
_TEST_MODULE = re.compile(r"\bmod (\w{0,40}tests?\w{0,40});")
_LITERAL = re.compile(r'"[ ]*+"|\b\d\w*+')


def weakened_tests(diff: Diff) -> Iterator[Weakening]:
    additions = _Additions(diff)
    for old_file, new_file in diff.files:
        for old in diff.cases[old_file]:
            new = diff.successors[old] if old.name else _outside_tests(diff, new_file)
            if new is None:
                if not additions.absorb(old):
                    yield finding(old_file, _title(old), "deletes a test")
            elif old.runs and not new.runs:
                yield finding(new.source, _title(new), "hides a test from the runner")
            else:
                yield from _lost_assertions(old, new, additions)
                yield from _early_return(old, new)
    yield from _unlinked_modules(diff)


def _outside_tests(diff: Diff, source: Source) -> Case:
    return diff.cases[source][-1] if diff.cases[source] else Case(source, "", 0, 0, 0)


def _title(case: Case) -> int:
    return max(case.source.code.rfind(case.name, case.start, case.body_start), case.start)


def _real(case: Case) -> Counter[Assertion]:
    return Counter(assertion for assertion in case.assertions if assertion.strength is not Strength.VOID)


def _literals(source: Source, start: int, end: int) -> set[str]:
    found = _LITERAL.finditer(source.code, start, end)
    return {word for match in found for word in words(source.plain[match.start() : match.end()])}


class _Additions:
    """What the change adds to the tests: the place where a missing test or assertion may have gone."""

    def __init__(self, diff: Diff) -> None:
        self._diff = diff

    @cached_property
    def assertions(self) -> Counter[Assertion]:
        total: Counter[Assertion] = Counter()
        for old, new in self._diff.files:
            for case in self._diff.cases[new]:
                total.update(_real(case))
            for case in self._diff.cases[old]:
                total.subtract(_real(case))
        return total

    @cached_property
    def _words(self) -> set[str]:
        """The words of new tests, and of new lines in test files that are not in an assertion that cannot fail."""
        diff, found = self._diff, set()
        for _, new in diff.files:
            if diff.cases[new]:
                void = {
                    " ".join(new.plain[slice(*new.line_span(assertion.start))].split())
                    for case in diff.cases[new]
                    for assertion in case.assertions
                    if assertion.strength is Strength.VOID
                }
                lines = (line for line in new.lines if diff.new_lines[line] > diff.old_lines[line] and line not in void)
                found |= words(" ".join(lines))
            for case in diff.cases[new]:
                if case.runs and case not in diff.predecessors and _real(case):
                    found |= words(case.body)
        return found

    @cached_property
    def any_assertion(self) -> bool:
        return any(count > 0 for count in self.assertions.values())

    def hold(self, source: Source, start: int, end: int, share: float = 1) -> bool:
        """Whether the values in this stretch of old code turn up in new tests or rows."""
        values = _literals(source, start, end) or words(source.code[start:end])
        return self.any_assertion and len(values & self._words) >= share * len(values)

    def absorb(self, case: Case) -> bool:
        """Whether a test that is gone lives on inside others."""
        real = _real(case)
        if real and all(self.assertions[assertion] >= 0 for assertion in real):
            return not self._still_there(case)
        return self.hold(case.source, case.body_start, case.end, share=0.8)

    def _still_there(self, case: Case) -> bool:
        """Whether the assertions of a former test now lie outside every test."""
        return not self._loose.isdisjoint(case.assertions)

    @cached_property
    def _loose(self) -> set[Assertion]:
        """Assertions that have come to lie outside every test, in files that call no new helper."""
        found: set[Assertion] = set()
        for old, new in self._diff.files:
            before, after = (_real(_outside_tests(self._diff, source)) for source in (old, new))
            found.update(after - before)
        return found


def _lost_assertions(old: Case, new: Case, additions: _Additions) -> Iterator[Weakening]:
    before, after = _real(old), _real(new)
    lost, gained = before - after, after - before
    missing = [assertion for assertion in lost.elements() if additions.assertions[assertion] < 0]
    missing = [assertion for assertion in missing if not additions.hold(old.source, assertion.start, assertion.end)]
    stand_ins = Counter(assertion.strength for assertion in gained.elements())
    unmatched = []
    for assertion in missing:
        strength = assertion.strength
        if strength is Strength.VAGUE and not stand_ins[strength]:
            strength = Strength.FIRM
        stand_ins[strength] -= 1
        if stand_ins[strength] < 0:
            unmatched.append(assertion)
    if not unmatched:
        return
    known = set(old.assertions)
    weaker = [a for a in new.assertions if a.strength in (Strength.VOID, Strength.VAGUE) and a not in known]
    if weaker:
        yield finding(new.source, weaker[0].start, "weakens an assertion")
    else:
        rule = "deletes a test case" if unmatched[0].strength is Strength.ROW else "removes an assertion"
        yield finding(old.source, unmatched[0].start, rule)


def _early_return(old: Case, new: Case) -> Iterator[Weakening]:
    if old.name and old.assertions:
        before, after = _returns(old), _returns(new)
        if len(after) > len(before):
            known = {old.source.line(offset) for offset in before}
            yield finding(
                new.source, next((at for at in after if new.source.line(at) not in known), after[0]), "skips a test"
            )


def _returns(case: Case) -> list[int]:
    """The plain returns that come before an assertion, other than those that follow a failure."""
    code = case.source.code
    last = max((assertion.start for assertion in case.assertions), default=0)
    failures = {
        assertion.end
        for assertion in case.assertions
        if re.match(r"\w+\.(?:Error|Fail)|fail", code[assertion.start : assertion.start + 20])
    }
    found = []
    for match in _RETURN.finditer(code, case.body_start, last):
        window = max(0, match.start() - 100)
        if window + len(code[window : match.start()].rstrip("; \t\n")) not in failures:
            found.append(match.start())
    return found


def _unlinked_modules(diff: Diff) -> Iterator[Weakening]:
    """Rust runs the tests in a file only while some `mod` line names it."""
    files = [(old, new) for old, new in diff.files if old.language == "rust"]
    kept = {name for _, new in files for name in re.findall(r"\bmod (\w+)", new.code)}
    kept |= {word for _, new in files if not new.text for word in words(new.path)}
    for old, _ in files:
        for match in _TEST_MODULE.finditer(old.code):
            if match[1] not in kept:
                yield finding(old, match.start(), "hides a test from the runner")
