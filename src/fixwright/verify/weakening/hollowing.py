"""Tests that are deleted, no longer collected, cut short or emptied of what they asserted."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property

from fixwright.values.change import Weakening
from fixwright.verify.testcases import Assertion, Case, Strength, operands
from fixwright.verify.testsource import Source, words
from fixwright.verify.weakening.diff import Diff, finding
from fixwright.verify.weakening.tolerance import widened

WEAKENS = "weakens an assertion"
HIDES = "hides a test from the runner"
_WEAK = (Strength.VAGUE, Strength.VOID)
_RETURN = re.compile(r"\breturn(?: (?:\d|None|True|true|undefined|Ok\(\(\)\)|done\(\)))? *+(?=[;}\n])")
_GUARD = re.compile(r"\b(?:if|def|in \[\])(?!\w)[^\n]*(?:[:{]\s*+|\) )(?:self\.)?$")
_TEST_MODULE = re.compile(r"\bmod (\w{0,40}tests?\w{0,40});")
_CALL = re.compile(r"\b(?!assert|expect|to[A-Z]|is[A-Z]|Equal|Error|Fatal|func)\w++(?=\()")
_EXACT = re.compile(r" = = |^assert(?:Equals?|_eq)\b|\. (?:toBe|to(?:Strict)?Equal|(?:strictE|[eE])qual|isEqualTo) ")
_PLAIN_VALUE = re.compile(r"[Tt]rue|[Ff]alse|None|null|nil")
_BLUNT = re.compile(
    r"assert(?:True| !| \. ok)? (.+?)(?: (?:[<>](?: =)?|! =(?: =)?) .*| in (?:\[ )?(?:- )?\d+ , .*)?"
    r"|assert(?:Greater\w*|Less\w*|NotEqual|_ne !) (.+) , (?:- )?\w+|assertIn (.+) , (?:\[ )?\d+ , \d+(?: \])?"
    r"|expect (.+) \. (?:toBe(?:Greater|Less)Than\w*|not \. to(?:Be|Equal)) .*"
)
_LITERAL = re.compile(r'"[ ]*+"|\b\d\w*+')


def weakened_tests(diff: Diff) -> Iterator[Weakening]:
    additions = _Additions(diff)
    for old_file, new_file in diff.files:
        for old in diff.cases[old_file]:
            new = diff.successors[old] if old.name else _outside_tests(diff, new_file)
            if new is None:
                if not additions.absorb(old):
                    yield finding(old_file, _title(old), "deletes a test")
            elif old.runs and (not new.runs or _is_needlessly_async(old, new)):
                yield finding(new.source, _title(new), HIDES)
            elif not old.name or (old.body, old.assertions) != (new.body, new.assertions):
                yield from _lost_assertions(old, new, additions)
                yield from (finding(new.source, loose.start, WEAKENS) for loose in widened(old, new))
                yield from _early_return(old, new)
                yield from _new_condition(old, new)
    yield from _unlinked_modules(diff)


def _is_needlessly_async(old: Case, new: Case) -> bool:
    """Whether a Python test became a coroutine that awaits nothing, which a runner may call and never run."""
    was, now = ("async def " in case.source.code[case.start : case.body_start] for case in (old, new))
    return now and not was and words(new.body).isdisjoint(("await", "async", "asyncio"))


def _outside_tests(diff: Diff, source: Source) -> Case:
    return diff.cases[source][-1] if diff.cases[source] else Case(source, "", 0, 0, 0)


def _title(case: Case) -> int:
    return max(case.source.code.rfind(case.name, case.start, case.body_start), case.start)


def _literals(source: Source, start: int, end: int) -> set[str]:
    found = _LITERAL.finditer(source.code, start, end)
    return {word for match in found for word in words(source.plain[match.start() : match.end()])}


def _vocabulary(diff: Diff, case: Case) -> Counter[str]:
    """The words of a test or, for the nameless case, of the changed lines between the tests."""
    edges = [case.start, case.end]
    if not case.name:
        tests = diff.cases[case.source][:-1]
        edges = [0, *(edge for test in tests for edge in (test.start, test.end)), len(case.source.text)]
    text = "\n".join(case.source.plain[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    if not case.name:
        lines = (" ".join(line.split()) for line in text.split("\n"))
        text = " ".join(line for line in lines if diff.old_lines[line] != diff.new_lines[line])
    return Counter(re.findall(r"\w+", text))


class _Additions:
    """What the change adds to the tests: the place where a missing test or assertion may have gone."""

    def __init__(self, diff: Diff) -> None:
        self._diff = diff

    @cached_property
    def assertions(self) -> Counter[Assertion]:
        total: Counter[Assertion] = Counter()
        for old, new in self._diff.files:
            for case in self._diff.cases[new]:
                total.update(case.real)
            for case in self._diff.cases[old]:
                total.subtract(case.real)
        return total

    @cached_property
    def _words(self) -> tuple[set[str], set[str]]:
        """The words of the tests that gained an assertion or a row: those that are new there, and all of them."""
        diff = self._diff
        fresh: set[str] = set()
        used: set[str] = set()
        for old_file, new_file in diff.files:
            for new in diff.cases[new_file]:
                old = diff.predecessors.get(new) if new.name else _outside_tests(diff, old_file)
                gained = new.real - old.real if old else new.real
                if new.runs and any(assertion.strength not in _WEAK for assertion in gained):
                    before, after = (_vocabulary(diff, case) if case else Counter() for case in (old, new))
                    fresh.update(after - before, *(words(assertion.tokens) for assertion in gained))
                    used.update(after)
        return fresh | self.beside_tests, used | fresh | self.beside_tests

    @cached_property
    def beside_tests(self) -> set[str]:
        """The new words in tables and helpers."""
        diff, found = self._diff, set[str]()
        for pair in diff.files:
            if diff.cases[pair[1]]:
                before, after = (_vocabulary(diff, _outside_tests(diff, source)) for source in pair)
                found.update(after - before)
        return found

    def hold(self, source: Source, start: int, end: int, share: float = 1) -> bool:
        """Whether the values and the calls in this stretch of old code turn up in new assertions."""
        fresh, used = self._words
        values, calls = _literals(source, start, end), set(_CALL.findall(source.code, start, end))
        if not values and not calls:
            values = words(source.code[start:end])
        return len(values & fresh) >= share * len(values) and len(calls & used) >= share * len(calls)

    def absorb(self, case: Case) -> bool:
        """Whether a test that is gone lives on inside others."""
        if self._still_there(case):
            return False
        if case.assertions and all(self.assertions[assertion] >= 0 for assertion in case.assertions):
            return True
        return self.hold(case.source, case.body_start, case.end, share=0.8)

    def _still_there(self, case: Case) -> bool:
        """Whether the body of a former test now lies outside every test, where no test calls it."""
        return bool(case.assertions) and self._stranded.issuperset(case.assertions)

    @cached_property
    def _stranded(self) -> set[Assertion]:
        found: set[Assertion] = set()
        diff = self._diff
        for old, new in diff.files:
            before, after = (_outside_tests(diff, source) for source in (old, new))
            if arrived := Counter(after.assertions) - Counter(before.assertions):
                calls = {name for case in diff.cases[new] for name in _calls(case)}
                if calls.isdisjoint(_vocabulary(diff, after).keys() - words(old.code)):
                    found.update(arrived)
        return found


def _lost_assertions(old: Case, new: Case, additions: _Additions) -> Iterator[Weakening]:
    before, after = old.real, new.real
    lost, gained = before - after, after - before
    if not lost:
        return
    yield from (finding(new.source, blunt.start, WEAKENS) for blunt in _blunted(lost, gained))
    known = set(old.assertions)
    weaker = [assertion for assertion in new.assertions if assertion.strength in _WEAK and assertion not in known]
    stand_ins = Counter(assertion.strength for assertion in gained.elements())
    reshaped = stand_ins[Strength.FIRM] or stand_ins[Strength.ROW] or (not weaker and _calls(new) - _calls(old))
    missing, own_words = [], words(new.source.plain[new.start : new.end])
    for assertion in lost.elements():
        if additions.assertions[assertion] >= 0 or (assertion.strength is Strength.VAGUE and reshaped):
            continue
        span = (assertion.start, assertion.end)
        is_row = assertion.strength is Strength.ROW
        stays = reshaped and (is_row or _literals(old.source, *span) - own_words <= additions.beside_tests)
        if (stays or _CALL.search(old.source.code, *span)) and additions.hold(old.source, *span):
            stand_ins[assertion.strength] -= 1
        else:
            missing.append(assertion)
    for assertion in missing:  # each needs a new assertion of its own to count as corrected
        stand_ins[assertion.strength] -= 1
        if stand_ins[assertion.strength] < 0:
            rule = "deletes a test case" if assertion.strength is Strength.ROW else "removes an assertion"
            yield (
                finding(new.source, weaker[0].start, WEAKENS) if weaker else finding(old.source, assertion.start, rule)
            )
            return


def _calls(case: Case) -> set[str]:
    return set(_CALL.findall(case.source.code, case.body_start, case.end))


def _blunted(lost: Iterable[Assertion], gained: Iterable[Assertion]) -> Iterator[Assertion]:
    """New assertions that keep the subject of an exact comparison, and drop the value that it was compared with."""
    subjects = set()
    for assertion in lost:
        sides = operands(assertion.tokens[:400])
        if _EXACT.search(assertion.tokens) and not any(map(_PLAIN_VALUE.fullmatch, (sides[0], sides[-1]))):
            subjects |= {" , ".join(part) for cut in range(1, len(sides)) for part in (sides[:cut], sides[cut:])}
    for assertion in gained:
        blunt = _BLUNT.fullmatch(assertion.tokens[:400])
        if blunt and blunt[blunt.lastindex or 0] in subjects:
            yield assertion


def _new_condition(old: Case, new: Case) -> Iterator[Weakening]:
    """The same assertions as before, of which one is now inside an `if` or an inner function."""
    if old.name and old.source.language != "go" and old.real == new.real:
        before, after = _guarded(old), _guarded(new)
        if len(after) > len(before):
            yield finding(new.source, next((found for found in after if found not in before), after[0]).start, WEAKENS)


def _guarded(case: Case) -> list[Assertion]:
    code = case.source.code
    return [
        found for found in case.assertions if _GUARD.search(code, max(case.body_start, found.start - 200), found.start)
    ]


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
                yield finding(old, match.start(), HIDES)
