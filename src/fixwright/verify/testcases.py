"""Finds the test cases of a file and their assertions, and tells an assertion that can fail from one that cannot."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum, auto
from functools import cached_property

from fixwright.ecosystems.base.language import Language
from fixwright.ecosystems.languages import in_any_language, is_test
from fixwright.syntax import Span
from fixwright.verify.testsource import Captures, Source, SpanSet, squeezed

_CONSTANT = re.compile(in_any_language(lambda language: language.constant))
_VAGUE = re.compile(in_any_language(lambda language: language.vague))
_NEVER_TRUE = re.compile(r"^(?:[Ff]alse|0|None|not True|! true)(?:$| and | & & )|(?:& &|\band) [Ff]alse$")
_FAILS_AGAIN = re.compile(r"\b(?:raise|throw|fail|assert\w*+|expect|reject|done(?=\(\w))\b")
_FOLLOWS_STATEMENT = re.compile(r"(?:[{;)]\s++|\)\s*+\.)$")
_DEFINES = re.compile(r"\b(?:def|fn|func|function|void|boolean) $")
_STEERS = re.compile(r"\b(?:try|catch|except|if|while|with|yield|def|fn|func)\b|\b(?:it|test)\(|@Test|#\[test")


class Strength(IntEnum):
    FIRM = auto()
    VAGUE = auto()  # holds for nearly any value, like `is not None`
    ROW = auto()  # one entry in a table of cases
    VOID = auto()  # cannot fail, is never reached, or has its failure caught


@dataclass(frozen=True)
class Assertion:
    tokens: str
    strength: Strength
    start: int = field(compare=False)
    end: int = field(compare=False)


@dataclass(eq=False)
class Case:
    """A test or, with no name, all that lies between a file's tests. Most never change, so it is read lazily."""

    file: "Suite"
    name: str = ""
    start: int = 0
    body_start: int = 0
    end: int = 0
    group: str = ""
    runs: bool = True  # whether the test runner would collect it

    @property
    def source(self) -> Source:
        return self.file.source

    @property
    def spans(self) -> list[Span]:
        return [(self.start, self.end)] if self.name else self.file.between_tests

    @cached_property
    def assertions(self) -> list[Assertion]:
        return [assertion for span in self.spans for assertion in self.file.assertions(*span)]

    @cached_property
    def real(self) -> Counter[Assertion]:
        """The assertions that can fail."""
        return Counter(assertion for assertion in self.assertions if assertion.strength is not Strength.VOID)

    @cached_property
    def body(self) -> str:
        return self.source.tokens(self.body_start, self.end)


class Suite:
    """The tests that lie in some spans of a file."""

    def __init__(self, source: Source, spans: list[Span]) -> None:
        self.source = source
        self.language = source.language or Language("none")
        self._spans = spans if source.language else []
        self.holds_tests = bool(self._spans)
        self.rest = Case(self)

    @cached_property
    def tests(self) -> list[Case]:
        if not self._spans or not self.language.test_header:
            return []
        found: list[Case] = []
        for function in self.source.matches("function"):
            if not found or function["function"][0] >= found[-1].end:
                found += self._test(function)
        if self.language.redefining_hides:
            last = {(case.group, case.name): case for case in found}
            for case in found:
                case.runs &= last[case.group, case.name] is case
        return found

    @property
    def cases(self) -> list[Case]:
        return [*self.tests, self.rest]

    @cached_property
    def between_tests(self) -> list[Span]:
        tests = [(case.start, case.end) for case in self.tests]
        return [gap for span in self._spans for gap in gaps(span, tests)]

    def _test(self, function: Captures) -> Iterator[Case]:
        source = self.source
        start, end = with_attributes(source, function["function"][0]), max(function["function"][1], function["body"][1])
        body_start = function["body"][0]
        if re.search(self.language.test_header, source.code[start:body_start]):
            group = self._group(start)
            runs = (
                self._is_collected and start not in self._uncollected and not self._is_disabled(start, body_start, end)
            )
            yield Case(self, source.tokens(*function["name"]), start, body_start, end, group, runs)

    def _group(self, offset: int) -> str:
        groups = self.source.matches("group")
        index = bisect_right(groups, offset, key=lambda group: group["group"][0])
        for group in reversed(groups[max(0, index - 20) : index]):
            if offset < group["group"][1]:
                return self.source.text[slice(*group["name"])]
        return ""

    @cached_property
    def _is_collected(self) -> bool:
        return bool(re.search(self.language.collected_paths, f"/{self.source.path}"))

    @cached_property
    def _uncollected(self) -> SpanSet:
        return SpanSet(self.source.spans("uncollected") + self._unreached_spans)

    def _is_disabled(self, start: int, body_start: int, end: int) -> bool:
        marks = self.source.spans("disables", start, end)
        if not marks or self.source.spans("enables", start, body_start):
            return False
        inner_functions = SpanSet(self.source.spans("function", body_start, end))
        return any(offset not in inner_functions for offset, _ in marks)

    @cached_property
    def _unreached_spans(self) -> list[Span]:
        """Blocks that never run, or whose failures are caught."""
        source = self.source
        spans = source.spans("unreached")
        for match in source.matches("branch"):
            if "condition" in match and _NEVER_TRUE.search(source.tokens(*match["condition"])):
                spans.append(match["branch"])
        first_handlers = {match["attempt"]: match["handler"] for match in reversed(source.matches("handler"))}
        return spans + [
            span for span, handler in first_handlers.items() if not _FAILS_AGAIN.search(source.code, *handler)
        ]

    @cached_property
    def _unreached(self) -> SpanSet:
        return SpanSet(self._unreached_spans)

    @cached_property
    def _starts(self) -> list[int]:
        return [match.start() for match in re.finditer(self.language.assertion, self.source.code)]

    def assertions(self, start: int, end: int) -> Iterator[Assertion]:
        """The assertions, and then the rows of tables, that begin between two offsets."""
        source, done = self.source, start
        starts = self._starts[bisect_left(self._starts, start) : bisect_left(self._starts, end)]
        limits = [*filter(self._stands_apart, starts), end]
        for offset in starts:
            if offset >= done and not _DEFINES.search(source.code, max(0, offset - 9), offset):
                subject = self._subject_start(offset, done)
                done = source.statement_end(offset, limits[bisect_right(limits, offset)])
                tokens = source.tokens(subject, done)
                yield Assertion(tokens, self._strength(offset, done, tokens), offset, done)
        rows, done = source.spans("row", start, end), start
        for table_start, table_end in source.spans("table", start, end):
            if table_start >= done:
                rows += source.items(table_start)
                done = table_end
        yield from (Assertion(source.tokens(*row), Strength.ROW, *row) for row in rows)

    def _stands_apart(self, offset: int) -> bool:
        """An assertion in another's callback, or chained after it, counts on its own."""
        code = self.source.code
        return self.language.assertions_nest and bool(_FOLLOWS_STATEMENT.search(code, max(0, offset - 60), offset))

    def _subject_start(self, offset: int, earliest: int) -> int:
        """Where the thing that is asserted is named, which may be before `.should` or `.assert_called`."""
        window = max(earliest, offset - 300)
        before = self.source.code[window:offset]
        subject = self.language.subject_before and re.search(self.language.subject_before, before)
        if subject:
            return window + subject.start()
        if self.source.code[offset] == "." or re.search(r"(?<!self)(?<!pytest)\.$", before[-7:]):
            return window + before.rfind("\n") + 1
        return offset

    def _strength(self, start: int, end: int, tokens: str) -> Strength:
        if start in self._unreached or _CONSTANT.search(tokens) or self._compares_nothing(start, end, tokens):
            return Strength.VOID
        return Strength.VAGUE if _VAGUE.search(tokens) else Strength.FIRM

    def _compares_nothing(self, start: int, end: int, tokens: str) -> bool:
        code = squeezed(self.source.code[start:end])
        if not code.startswith(("assert", "require", "expect")) or self.source.code.endswith(").", 0, start):
            return False
        if re.fullmatch(self.language.unfinished, code):
            return not self.source.code.endswith(".", 0, start)
        sides = operands(tokens)
        half = len(sides) // 2
        return half > 0 and (sides[:half] == sides[half:] or not re.search(r"[^\W\d]", " ".join(sides)))


def suite_of(source: Source, is_all_tests: bool = False) -> Suite:
    """The tests of a test file, or those inside a source file."""
    if is_all_tests or is_test(source.path):
        return Suite(source, [(0, len(source.text))])
    return Suite(source, inline_tests(source))


def inline_tests(source: Source) -> list[Span]:
    """The items of a source file that exist only for its tests."""
    if not source.language or "@inline" not in source.language.query:
        return []
    attributes = set(source.spans("attribute"))
    spans: list[Span] = []
    items = [span for span in source.spans("item") if span not in attributes and source.code[span[0]] != " "]
    for start, end in source.spans("inline"):
        index = bisect_left(items, (end, 0))
        if index < len(items) and (not spans or start >= spans[-1][1]):
            spans.append((start, items[index][1]))
    return spans


def with_attributes(source: Source, start: int) -> int:
    """Where the decorators or attributes of the item at `start` begin."""
    attributes = source.matches("attribute")
    index = bisect_left(attributes, start, key=lambda match: match["attribute"][0])
    while index and not source.code[attributes[index - 1]["attribute"][1] : start].strip():
        index -= 1
        start = attributes[index]["attribute"][0]
    return start


def gaps(whole: Span, parts: list[Span]) -> list[Span]:
    """What is left of a span without these parts, which are in order."""
    inside = parts[bisect_left(parts, whole[0] + 1, key=lambda part: part[1]) : bisect_left(parts, (whole[1], 0))]
    edges = [whole[0], *(edge for part in inside for edge in part), whole[1]]
    return list(zip(edges[::2], edges[1::2], strict=True))


def newly_unparsed(old: Suite, new: Suite) -> int | None:
    """Where the change leaves tests that the grammar cannot follow. An error inside an expression does not count."""
    if not (old.holds_tests or new.holds_tests) or not new.language.test_header:
        return None
    if not old.source.parsed or not new.source.parsed:
        return None
    known = {old.source.tokens(*span) for span in old.source.parsed.errors}
    for span in new.source.parsed.errors:
        code = new.source.code[slice(*span)]
        if (_STEERS.search(code) or re.search(new.language.assertion, code)) and new.source.tokens(*span) not in known:
            return span[0]
    return None


def operands(tokens: str) -> list[str]:
    """What an assertion compares, without the words that do the comparing."""
    compared = re.sub(r"^(?:assert|require) \. \w++ (?:t , )?|^\w++ (?:! )?", "", tokens)
    return re.split(r" (?:,|===?|is|\. (?:to|is)[A-Z.]?\w*+(?: \. \w++)*+) ", compared)
