"""Tests, assertions and rows of tables that are gone, and that the change does not bring back elsewhere."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from fixwright.values.change import Weakening
from fixwright.verify.testcases import Assertion, Case, Strength, newly_unparsed
from fixwright.verify.testsource import STRING, Source, squeezed, words
from fixwright.verify.weakening.diff import HIDES, WEAKENS, Diff, finding

_WEAK = (Strength.VAGUE, Strength.VOID)
_CALL = re.compile(r"\b(?!assert|expect|to[A-Z]|is[A-Z]|Equal|Error|Fatal|func)\w++(?=\()")
_LITERAL = re.compile(rf"{STRING}|\b\d\w*+")


def lost_tests(diff: Diff) -> Iterator[Weakening]:
    additions = _Additions(diff)
    for old, new in diff.successors.items():
        if new is None and not additions.take_in(old):
            yield finding(old.source, _title(old), "deletes a test")
    for old, new in diff.rewritten:
        if old.runs and (not new.runs or _is_needlessly_async(old, new)):
            yield finding(new.source, _title(new), HIDES)
        elif old.real - new.real:
            yield from _lost_assertion(old, new, additions)


def unparsed_tests(diff: Diff) -> Iterator[Weakening]:
    for old, new in diff.files:
        offset = newly_unparsed(diff.suites[old], diff.suites[new])
        if offset is not None:
            yield finding(new, offset, "leaves a test that cannot be parsed")


def unlinked_modules(diff: Diff) -> Iterator[Weakening]:
    """Files of tests that are compiled only while a line in another file names them."""
    files = [
        (old, new, old.language.module_link) for old, new in diff.files if old.language and old.language.module_link
    ]
    kept: set[str] = set()
    for _, new, link in files:
        kept.update(re.findall(link, new.code) if new.text else words(new.path))
    for old, _, link in files:
        for match in re.finditer(f"{link};", old.code):
            if "test" in match[1] and match[1] not in kept:
                yield finding(old, match.start(), HIDES)


def _is_needlessly_async(old: Case, new: Case) -> bool:
    """Whether a test became a coroutine that awaits nothing, which a runner may call and never run."""
    if new.start >= new.body_start:  # code outside any test, which may be a huge file that need not be queried
        return False
    was, now = (case.source.spans("coroutine", case.start, case.body_start) for case in (old, new))
    return bool(now) and not was and words(new.body).isdisjoint(("await", "async", "asyncio"))


def _title(case: Case) -> int:
    return max(case.source.code.rfind(case.name, case.start, case.body_start), case.start)


def _literals(source: Source, start: int, end: int) -> set[str]:
    found = _LITERAL.finditer(source.code, start, end)
    return {word for match in found for word in words(source.plain[match.start() : match.end()])}


def _calls(case: Case) -> set[str]:
    return set(_CALL.findall(case.source.code, case.body_start, case.end))


class _Additions:
    """What the change adds to the tests: the place where a missing test or assertion may have gone."""

    def __init__(self, diff: Diff) -> None:
        self._diff = diff
        self._between_tests = [(old, new) for old, new in diff.rewritten if not old.name]

    @cached_property
    def balance(self) -> Counter[Assertion]:
        """How many more there are of each assertion."""
        total: Counter[Assertion] = Counter()
        for old, new in self._diff.files:
            for case in self._diff.touched(new):
                total.update(case.real)
            for case in self._diff.touched(old):
                total.subtract(case.real)
        return total

    def _vocabulary(self, case: Case | None) -> Counter[str]:
        """The words of a test, or of the changed lines between the tests."""
        if case is None:
            return Counter()
        text = "\n".join(case.source.plain[start:end] for start, end in case.spans)
        if not case.name:
            lines = map(squeezed, text.split("\n"))
            text = " ".join(line for line in lines if self._diff.old_lines[line] != self._diff.new_lines[line])
        return Counter(re.findall(r"\w+", text))

    @cached_property
    def in_helpers(self) -> set[str]:
        """The new words in tables and helpers."""
        return {word for old, new in self._between_tests for word in self._vocabulary(new) - self._vocabulary(old)}

    @cached_property
    def _words(self) -> tuple[set[str], set[str]]:
        """The words of the tests that gained an assertion or a row: those that are new there, and all of them."""
        fresh, used = set(self.in_helpers), set[str]()
        earlier = {new: old for old, new in self._diff.rewritten}
        for new in (case for _, source in self._diff.files for case in self._diff.touched(source)):
            old = earlier.get(new)
            gained = new.real - old.real if old else new.real
            if new.runs and any(assertion.strength not in _WEAK for assertion in gained):
                after = self._vocabulary(new)
                fresh.update(after - self._vocabulary(old), *(words(assertion.tokens) for assertion in gained))
                used.update(after)
        return fresh, used | fresh

    def hold(self, source: Source, start: int, end: int, share: float = 1) -> bool:
        """Whether the values and the calls in this stretch of old code turn up in new assertions."""
        fresh, used = self._words
        values, calls = _literals(source, start, end), set(_CALL.findall(source.code, start, end))
        if not values and not calls:
            values = words(source.code[start:end])
        return len(values & fresh) >= share * len(values) and len(calls & used) >= share * len(calls)

    def take_in(self, case: Case) -> bool:
        """Whether a test that is gone lives on inside others."""
        if case.assertions and self._uncalled.issuperset(case.assertions):
            return False
        if case.assertions and all(self.balance[assertion] >= 0 for assertion in case.assertions):
            return True
        return self.hold(case.source, case.body_start, case.end, share=0.8)

    @cached_property
    def _uncalled(self) -> set[Assertion]:
        """The assertions that now lie outside every test, where no test calls them."""
        found: set[Assertion] = set()
        for old, new in self._between_tests:
            arrived = Counter(new.assertions) - Counter(old.assertions)
            if arrived:
                calls = {name for case in new.file.tests for name in _calls(case)}
                if calls.isdisjoint(self._vocabulary(new).keys() - words(old.source.code)):
                    found.update(arrived)
        return found


def _lost_assertion(old: Case, new: Case, additions: _Additions) -> Iterator[Weakening]:
    """The first lost assertion that has neither moved nor been corrected. Each correction needs a new one."""
    known = set(old.assertions)
    weaker = [assertion for assertion in new.assertions if assertion.strength in _WEAK and assertion not in known]
    spare = Counter(assertion.strength for assertion in (new.real - old.real).elements())
    is_reshaped = bool(spare[Strength.FIRM] or spare[Strength.ROW] or (not weaker and _calls(new) - _calls(old)))
    moved, missing = _moved_and_missing(old, new, additions, is_reshaped)
    spare.subtract(assertion.strength for assertion in moved)
    for assertion in missing:
        spare[assertion.strength] -= 1
        if spare[assertion.strength] >= 0:
            continue
        if weaker:
            yield finding(new.source, weaker[0].start, WEAKENS)
        elif assertion.strength is Strength.ROW:
            yield finding(old.source, assertion.start, "deletes a test case")
        else:
            yield finding(old.source, assertion.start, "removes an assertion")
        return


def _moved_and_missing(
    old: Case, new: Case, additions: _Additions, is_reshaped: bool
) -> tuple[list[Assertion], list[Assertion]]:
    """Of the assertions that stand nowhere as they did, those whose values and calls turn up again, and the rest."""
    moved, missing = [], []
    own_words = words(new.source.plain[new.start : new.end])
    for assertion in (old.real - new.real).elements():
        if additions.balance[assertion] >= 0 or (assertion.strength is Strength.VAGUE and is_reshaped):
            continue
        span = (assertion.start, assertion.end)
        keeps_values = (
            assertion.strength is Strength.ROW or _literals(old.source, *span) - own_words <= additions.in_helpers
        )
        is_recognisable = (is_reshaped and keeps_values) or _CALL.search(old.source.code, *span)
        if is_recognisable and additions.hold(old.source, *span):
            moved.append(assertion)
        else:
            missing.append(assertion)
    return moved, missing
