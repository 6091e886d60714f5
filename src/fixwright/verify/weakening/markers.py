"""Markers that skip a test or silence a checker, and whether a change really adds one."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from itertools import takewhile

from fixwright.ecosystems.base.language import COVERAGE, LINTER, TYPES, Harmless, Marker
from fixwright.ecosystems.languages import is_test
from fixwright.syntax import Span
from fixwright.values.change import Weakening
from fixwright.verify.testcases import Case, Suite, gaps
from fixwright.verify.testsource import Source, SpanSet, squeezed, words
from fixwright.verify.weakening.diff import Diff, finding

_NEXT_CODE = re.compile(r"(?:\s++|@[\w.]++(?:\([^\n]{0,300})?|#\[[^\n]{0,300}){0,20}+")
_DEFINITION = re.compile(
    r"\b(?:def|fn|func|function|class|struct|enum|impl|interface|public|private|protected|export) "
)
_NEARBY = 8
_LOOKAHEAD = 80  # how far a pattern may look into the test that follows


@dataclass(eq=False)
class _Use:
    """One use of a marker."""

    kind: Marker
    source: Source
    start: int
    names: frozenset[str]  # none means every rule
    target: str  # the line of code that it acts on
    case: Case | None

    def covers(self, other: "_Use") -> bool:
        return not self.names or bool(other.names and other.names <= self.names)

    @property
    def is_for_tests(self) -> bool:
        return self.source.language is not None and self.kind in self.source.language.test_markers


def added_markers(diff: Diff) -> Iterator[Weakening]:
    old = [marker for source, _ in diff.files for marker in _markers(diff, diff.suites[source])]
    new = [marker for _, source in diff.files for marker in _markers(diff, diff.suites[source])]

    def test(marker: _Use) -> Case | None:
        return marker.case and diff.predecessors.get(marker.case, marker.case)

    _cancel(old, new, lambda marker: (marker.source.path, marker.target, test(marker), marker.names))
    _cancel(old, new, lambda marker: (marker.target, test(marker)))
    _cancel(old, new, lambda marker: test(marker) if marker.is_for_tests and marker.case else marker)
    _cancel(old, new, lambda marker: marker.source.path, lambda was, now: _has_moved(diff, was, now))
    _cancel(
        old, new, lambda marker: marker.names, lambda was, now: _is_edited(diff, was) and _has_moved(diff, was, now)
    )
    for marker in new:
        if not _is_harmless(diff, marker):
            yield finding(marker.source, marker.start, marker.kind.rule)


def _is_edited(diff: Diff, marker: _Use) -> bool:
    return diff.old_lines[marker.target] != diff.new_lines[marker.target]


def _has_moved(diff: Diff, was: _Use, now: _Use) -> bool:
    """Whether a marker went with its code, and not from one test to another."""
    if now.is_for_tests and now.case in diff.predecessors and was.case and diff.successors[was.case]:
        return False
    if now.kind.harmless is Harmless.NOWHERE:
        return not now.case
    distance = abs(was.source.line_number(was.start) - now.source.line_number(now.start))
    return _is_edited(diff, was) or _is_edited(diff, now) or (was.kind.rule in (LINTER, TYPES) and distance <= 1)


def _cancel(
    old: list[_Use],
    new: list[_Use],
    key: Callable[[_Use], Hashable],
    same: Callable[[_Use, _Use], bool] = lambda was, now: True,
) -> None:
    """Takes out of both lists each new marker that an old one with the same key accounts for, and that old one."""
    waiting = defaultdict(list)
    for marker in reversed(old):
        waiting[marker.kind.rule, marker.kind.harmless, key(marker)].append(marker)
    matched = set()
    for now in new:
        queue = waiting[now.kind.rule, now.kind.harmless, key(now)]
        for index in range(len(queue) - 1, max(-1, len(queue) - 1 - _NEARBY), -1):
            if queue[index].covers(now) and same(queue[index], now):
                matched |= {queue.pop(index), now}
                break
    for markers in (old, new):
        markers[:] = [marker for marker in markers if marker not in matched]


def _is_harmless(diff: Diff, marker: _Use) -> bool:
    """Whether the marker touches only what this change brings, and so cannot hide a failure that was there before."""
    path, kind = marker.source.path, marker.kind
    if kind.rule == COVERAGE:
        return not re.search(r"cov|nyc|c8", diff.scripts) and path in diff.edited
    if kind.harmless is Harmless.IN_NEW_FILE and not is_test(path):
        return True
    is_in_new_test = marker.case is not None and marker.case not in diff.predecessors
    if kind.harmless is Harmless.NOWHERE:
        return kind.rule in (LINTER, TYPES) and bool(marker.names) and path in diff.new_files
    if is_in_new_test:
        return True
    if kind.rule in (LINTER, TYPES):
        return (bool(marker.names) or is_test(path)) and _amid_new_lines(diff, marker)
    shared_setup = diff.suites[marker.source].language.shared_setup
    return path in diff.new_files and not (shared_setup and re.search(shared_setup, path))


def _amid_new_lines(diff: Diff, marker: _Use) -> bool:
    """Whether the marker is in a stretch of new code, rather than on an edit to old code."""

    def is_new(line: str) -> bool:
        return diff.new_lines[line] > diff.old_lines[line]

    source, own = marker.source, words(marker.target)
    removed = diff.removed_words[source.path]
    if not is_new(marker.target) or any(2 * len(own & line) > len(own | line) for line in removed):
        return False
    start, end = source.line_span(marker.start)
    above, below = (
        _worded_lines(source.plain[max(0, start - 2000) : start]),
        _worded_lines(source.plain[start : end + 500]),
    )
    stretch = [*takewhile(is_new, reversed(above)), *takewhile(is_new, below[:3])]
    if source.path in diff.new_files or any(map(_DEFINITION.search, stretch)):
        return True
    return len(stretch) >= 3 and (is_test(source.path) or not removed)


def _worded_lines(text: str) -> list[str]:
    return [squeezed(line) for line in text.split("\n") if words(line)]


def _markers(diff: Diff, suite: Suite) -> Iterator[_Use]:
    source, ends = suite.source, [case.end for case in suite.tests]
    untouched = [(case.start, case.end) for case in suite.tests if case in diff.untouched]
    spans = [span for span in gaps((0, len(source.text)), untouched) if source.text[slice(*span)].strip()]
    for kind, start, end, listed in (*_in_comments(suite, spans), *_in_code(suite, spans)):
        target = _target(source, start, end)
        index = bisect_right(ends, target)
        is_in_test = index < len(ends) and suite.tests[index].start <= source.line_span(target)[1]
        case = suite.tests[index] if is_in_test else None
        names = frozenset(re.findall(r"[\w@][\w@/:.-]*+", listed.partition(" --")[0]))
        yield _Use(kind, source, start, names, source.plain_line(target), case)


def _target(source: Source, start: int, end: int) -> int:
    """Where the code is that a marker acts on: beside it, or else below it."""
    if re.match(r"[^@#]", source.plain_line(start)):
        return start
    following = _NEXT_CODE.match(source.code, end, end + 5000)
    return following.end() if following else end


def _in_comments(suite: Suite, spans: list[Span]) -> Iterator[tuple[Marker, int, int, str]]:
    """Each marker with its start, its end and the names that it lists."""
    region = SpanSet(spans)
    comments = [(start, suite.source.text[start:end]) for start, end in suite.source.comments if start in region]
    for kind in suite.language.comment_markers:
        pattern = re.compile(kind.pattern)
        for start, comment in comments:
            for match in pattern.finditer(comment):
                yield kind, start + match.start(), start + match.end(), "".join(match.groups(""))


def _in_code(suite: Suite, spans: list[Span]) -> Iterator[tuple[Marker, int, int, str]]:
    for kind in suite.language.code_markers + (suite.language.test_markers if suite.holds_tests else ()):
        pattern = re.compile(kind.pattern)
        for start, end in spans:
            for match in pattern.finditer(suite.source.code, start, end + _LOOKAHEAD):
                listed = suite.source.plain[slice(*match.span(1))] if match.lastindex else ""
                if match.start() < end:
                    yield kind, match.end() - len(match[0].lstrip()), match.end(), listed
