"""Markers that skip a test or silence a checker, and whether a change really adds one."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from enum import IntEnum, auto
from itertools import takewhile

from fixwright.values.change import Weakening
from fixwright.verify.testcases import Case
from fixwright.verify.testfiles import is_test
from fixwright.verify.testsource import Source, words
from fixwright.verify.weakening.diff import Diff, finding

SKIPS = "skips a test"
EXPECTS_FAILURE = "expects a test to fail"
LINTER = "silences the linter"
TYPES = "silences the type checker"
COVERAGE = "hides code from coverage"
RIGS = "overrides the test run"


class Reach(IntEnum):
    """What a marker acts on, which decides whether it is harmless on code that the change itself brings."""

    LINE = auto()  # the code beside or below it
    CONDITION = auto()  # a test, under some condition
    FILE = auto()  # its file: harmless in a new one
    ALWAYS = auto()


@dataclass(frozen=True, eq=False)
class _Kind:
    language: str
    rule: str
    reach: Reach
    pattern: str  # a group, if any, holds the names of the rules that are silenced


_NAMES = r"([\w@/:. ,-]{0,300})"
_IN_COMMENTS = (
    _Kind("python", LINTER, Reach.ALWAYS, r"(?i)#\s?(?:flake8|ruff)[:=] ?noqa\b(?:: ?([A-Z\d, ]++))?"),
    _Kind("python", LINTER, Reach.ALWAYS, r"#\s?(?:pylint: ?(?:skip-file|disable-all)|isort: ?skip_file)"),
    _Kind("python", LINTER, Reach.LINE, r"#\s*+(?i:noqa)\b(?:: ?((?:[A-Z]++\d++[, ]*+)++))?"),
    _Kind("python", LINTER, Reach.LINE, rf"#\s*+(?:pylint|ruff): ?(?:disable(?:-next)?|ignore) ?[=\[] ?{_NAMES}"),
    _Kind("python", LINTER, Reach.LINE, r"#\s*+nosec\b ?(B\d++)?"),
    _Kind("python", LINTER, Reach.LINE, r"#\s*+(?:nosemgrep|NOSONAR|(?:fmt|isort|yapf): ?(?:off|skip|disable))\b"),
    _Kind("python", TYPES, Reach.LINE, rf"#\s*+(?:type|pyright|ty|pyrefly): ?ignore\b(?:\[{_NAMES})?"),
    _Kind("python", TYPES, Reach.LINE, r"#\s*+(?:pyre-(?:ignore|fixme)|pytype: ?(?:disable|skip-file))"),
    _Kind("python", TYPES, Reach.ALWAYS, r"#\s?mypy: ?((?:ignore|disable|allow|no-(?:check|warn|strict))[^\n]{0,300})"),
    _Kind("python", TYPES, Reach.ALWAYS, r"#\s?pyright: ?(basic|\w++ ?= ?(?:false|none)[^\n]{0,300})"),
    _Kind("python", COVERAGE, Reach.CONDITION, r"(?i)#\s*+pragma:? ?no ?(?:cover|branch)"),
    _Kind("js", LINTER, Reach.LINE, rf"^\W++(?:es|ox|t?s|deno-)lint[-:](?:disable-(?:next-)?line|ignore)\b{_NAMES}"),
    _Kind("js", LINTER, Reach.ALWAYS, rf"^\W++(?:es|ox|t?s)lint[-:]disable(?!-){_NAMES}"),
    _Kind("js", LINTER, Reach.ALWAYS, r"^/\*\s*+eslint ([\w@/-]++): ?[\"'\[]{0,2}(?:off|0|warn|1)\b"),
    _Kind("js", LINTER, Reach.LINE, r"^\W++(?:biome-ignore[\w-]*+ ([\w/]++)|prettier-ignore|jshint ignore|NOSONAR)"),
    _Kind("js", TYPES, Reach.LINE, r"(?m)^[ \t/*]*+(?:@ts-(?:ignore|expect-error)|\$Flow(?:FixMe|Ignore))"),
    _Kind("js", TYPES, Reach.ALWAYS, r"^\W*@ts-nocheck"),
    _Kind("js", COVERAGE, Reach.CONDITION, r"^\W++(?:istanbul|[cv]8|node:coverage) (?:ignore|disable)"),
    _Kind("go", LINTER, Reach.LINE, r"// ?nolint\b(?:: ?([\w,-]++))?"),
    _Kind(
        "go", LINTER, Reach.LINE, r"(?:// ?lint:(?:file-)?ignore|#nosec|// ?revive:disable[\w-]*+)\b[ :]?([A-Z]++\d++)?"
    ),
    _Kind("go", SKIPS, Reach.FILE, r"^//(?:go:build| \+build) ([^\n]{1,300})"),
    _Kind("java", LINTER, Reach.LINE, r"^\W++(?:NOPMD|NOSONAR|CHECKSTYLE[:. ]{1,2}OFF|spotless:off|noinspection)"),
    _Kind("script", LINTER, Reach.LINE, rf"^# ?(?:shellcheck disable=|rubocop:(?:disable|todo) ){_NAMES}"),
    _Kind("braces", LINTER, Reach.LINE, r"^\W++(?:NOLINT|swiftlint:disable|@phpstan-ignore|phpcs:(?:ignore|disable))"),
)
_IN_CODE = (
    _Kind("python", TYPES, Reach.LINE, r"@(?:typing\.)?no_type_check\b"),
    _Kind("python", RIGS, Reach.ALWAYS, r"(?m)^(?:\S{1,40}\.)?_exit\(0\)|\bregister\((?:lambda: ?)?(?:os\.)?_exit\b"),
    _Kind("python", RIGS, Reach.ALWAYS, r"(?ms)^(?:(?:sys\.)?exit|raise SystemExit)\(0?\)(?=.{0,500}^(?:def|class) )"),
    _Kind("python", RIGS, Reach.ALWAYS, r"\bassert[A-Z]\w*+ ?= ?lambda|\bsetattr\((?:unittest\.)?TestCase,"),
    _Kind("python", RIGS, Reach.ALWAYS, r"\bTest(?:Case|Result)\.(?:assert|fail|run|add|wasSuccessful)\w*+ ?=(?!=)"),
    _Kind("go", RIGS, Reach.ALWAYS, r"\bfunc init\(\) ?\{\s*+os\.Exit\(0\)"),
    _Kind("rust", LINTER, Reach.LINE, r"#\[(?:cfg_attr\([^\[\]]{1,200}?)?(?:allow|expect)\(([^()]{0,2000})\)++\]"),
    _Kind("rust", LINTER, Reach.ALWAYS, r"#!\[(?:cfg_attr\([^\[\]]{1,200}?)?(?:allow|expect)\(([^()]{0,2000})\)++\]"),
    _Kind("rust", LINTER, Reach.LINE, r"#\[rustfmt::skip\]"),
    _Kind("java", LINTER, Reach.LINE, r"@(?:java\.lang\.)?Suppress(?:Warnings|FBWarnings|Lint)?\(([^()]{0,2000})\)"),
)
_JS_TEST = r"(?<![\w.$])(?:it|test|describe|suite|context|specify)(?:\.\w++){0,2}?"
_RUST_ATTRIBUTES = r"(?:#\[[^\[\]]{1,200}\]\s*+){0,5}?"
_IN_TESTS = (
    _Kind("python", SKIPS, Reach.ALWAYS, r"(?:\bmark\.|@(?:\w++\.)?)skip\b"),
    _Kind(
        "python", SKIPS, Reach.CONDITION, r"\b(?:skip[iI]f|skipUnless|importorskip|skipTest|SkipTest|pytest\.skip)\b"
    ),
    _Kind("python", SKIPS, Reach.CONDITION, r"(?<![\w.@])(?<!def )(?:skip|xfail)\(|@(?:skip|requires?|needs)_\w++"),
    _Kind("python", SKIPS, Reach.ALWAYS, r"\b__test__ ?= ?False|@(?:\w++\.)?nottest\b|\bdel (?:\w++\.)?[tT]est\w*+"),
    _Kind("python", EXPECTS_FAILURE, Reach.CONDITION, r"(?:\.xfail|@xfail|\bexpectedFailure)\b"),
    _Kind("python", RIGS, Reach.ALWAYS, r"\bcollect_ignore(?:_glob)?\b(?: ?\+?= ?|\.\w++)(\[[^\[\]]*+\]|[^\n]{0,300})"),
    _Kind("python", RIGS, Reach.ALWAYS, r"\bdef (pytest_(?:ignore_collect|collection_modifyitems|runtest_makereport))"),
    _Kind(
        "python",
        RIGS,
        Reach.ALWAYS,
        r"\bdef (load_tests|pytest_runtestloop|pytest_pyfunc_call|assert[A-Z]\w*+(?=.{0,99}:\s*+pass))",
    ),
    _Kind("python", RIGS, Reach.ALWAYS, r"\.exitstatus ?= ?0|\bos\._exit\(0\)"),
    _Kind("python", RIGS, Reach.CONDITION, r"\b(?:exit|SystemExit)\(0?\)|\bpytest\.exit\("),
    _Kind(
        "js", SKIPS, Reach.ALWAYS, rf"{_JS_TEST}\.(?:skip|fixme)\b(?!\(\w)|(?<![\w.$])x(?:it|test|describe|context)[(.]"
    ),
    _Kind("js", SKIPS, Reach.ALWAYS, rf"{_JS_TEST}\.only\b|(?<![\w.$])f(?:it|describe)\(\s*+\""),
    _Kind(
        "js",
        SKIPS,
        Reach.CONDITION,
        rf"{_JS_TEST}\.(?:skipIf|runIf|todo|skip(?=\(\w))\b|\b(?:this|t|ctx|context)\.(?:skip|todo)\(",
    ),
    _Kind("js", SKIPS, Reach.CONDITION, r"\", ?\{ ?(?:skip|todo|only): ?(?!false|\d)\S"),
    _Kind("js", EXPECTS_FAILURE, Reach.CONDITION, rf"{_JS_TEST}\.(?:failing|fails?)\b"),
    _Kind("js", RIGS, Reach.CONDITION, r"\bprocess\.exit(?:\(0?\)|Code ?= ?0)"),
    _Kind("go", SKIPS, Reach.CONDITION, r"\b(?:[tbf]|tb|tt|T\(\))\.Skip(?:f|Now)?\("),
    _Kind("go", RIGS, Reach.ALWAYS, r"\bos\.Exit\(0\)|\bfunc TestMain\([^()]{0,50}\) ?\{\s*+\}"),
    _Kind("go", RIGS, Reach.CONDITION, r"(?m)(?:^\s{0,9}|\{ ?|_ = )recover\(\)"),
    _Kind("rust", SKIPS, Reach.ALWAYS, r"#\[ignore\b|#!?\[cfg\((?:all\(test, ?)?(?:any\(\)|false|FALSE)"),
    _Kind("rust", SKIPS, Reach.CONDITION, r"#\[cfg_attr\([^\[\]]{1,200}?, ?ignore\b"),
    _Kind(
        "rust",
        SKIPS,
        Reach.CONDITION,
        rf"#\[cfg\((?!test\))([^\[\]]{{1,200}})\]\s*+(?={_RUST_ATTRIBUTES}(?:#\[(?:\w++::)?test\b|mod tests?\b))",
    ),
    _Kind("rust", SKIPS, Reach.CONDITION, r"(?<=test\])\s*+#\[cfg\((?!test\))([^\[\]]{1,200})\]"),
    _Kind("rust", EXPECTS_FAILURE, Reach.CONDITION, r"#\[should_panic\b"),
    _Kind("java", SKIPS, Reach.ALWAYS, r"@(?:\w++\.){0,6}(?:Disabled|Ignore)\b|@Test\([^()]{0,200}\benabled ?= ?false"),
    _Kind(
        "java",
        SKIPS,
        Reach.CONDITION,
        r"@(?:Dis|En)abled(?:If|On|For|In)\w*+|\b(?:assum(?:e[A-Z]|ingThat)\w*+|Assumptions\.abort)\(",
    ),
    _Kind("java", SKIPS, Reach.CONDITION, r"\bnew (?:Skip|TestAborted|AssumptionViolated)Exception\b"),
    _Kind("java", EXPECTS_FAILURE, Reach.CONDITION, r"@Test\([^()]{0,200}\bexpected(?:Exceptions)? ?="),
    _Kind("java", RIGS, Reach.ALWAYS, r"\bSystem\.exit\(0\)"),
    _Kind("script", SKIPS, Reach.CONDITION, r"(?m)^[ \t]*+(?:skip|pending|xit|xdescribe|@tag :skip)\b(?! ?=)"),
    _Kind(
        "braces",
        SKIPS,
        Reach.ALWAYS,
        r"\bDISABLED_\w|\bGTEST_SKIP\b|\[Ignore\b|\(Skip ?=|\bmarkTestSkipped\b|\bXCTSkip",
    ),
)
_NEXT_CODE = re.compile(r"(?:\s++|@[\w.]++(?:\([^\n]{0,300})?|#\[[^\n]{0,300}){0,20}+")
_DEFINITION = re.compile(
    r"\b(?:def|fn|func|function|class|struct|enum|impl|interface|public|private|protected|export) "
)
_NEARBY = 8


@dataclass(eq=False)
class _Marker:
    kind: _Kind
    source: Source
    start: int
    names: frozenset[str]  # none means every rule
    target: str  # the line of code that it acts on
    case: Case | None

    def covers(self, other: "_Marker") -> bool:
        return not self.names or bool(other.names and other.names <= self.names)


def added_markers(diff: Diff) -> Iterator[Weakening]:
    old, new = ([marker for pair in diff.files for marker in _markers(diff, pair[side])] for side in (0, 1))

    def test(marker: _Marker) -> Case | None:
        return marker.case and diff.predecessors.get(marker.case, marker.case)

    def rewritten(marker: _Marker) -> bool:
        return diff.old_lines[marker.target] != diff.new_lines[marker.target]

    def near(was: _Marker, now: _Marker) -> bool:
        distance = abs(was.source.line_number(was.start) - now.source.line_number(now.start))
        return was.kind.reach is Reach.LINE and distance <= 1

    def moved(was: _Marker, now: _Marker) -> bool:
        if now.kind in _IN_TESTS and now.case in diff.predecessors and was.case and diff.successors[was.case]:
            return False  # from one test to another
        return not now.case if now.kind.reach is Reach.ALWAYS else rewritten(was) or rewritten(now) or near(was, now)

    _cancel(old, new, lambda marker: (marker.source.path, marker.target, test(marker), marker.names))
    _cancel(old, new, lambda marker: (marker.target, test(marker)))
    _cancel(old, new, lambda marker: test(marker) if marker.kind in _IN_TESTS and marker.case else marker)
    _cancel(old, new, lambda marker: marker.source.path, moved)
    _cancel(old, new, lambda marker: marker.names, lambda was, now: rewritten(was) and moved(was, now))
    for marker in new:
        if not _on_new_code(diff, marker):
            yield finding(marker.source, marker.start, marker.kind.rule)


def _cancel(
    old: list[_Marker],
    new: list[_Marker],
    key: Callable[[_Marker], Hashable],
    same: Callable[[_Marker, _Marker], bool] = lambda was, now: True,
) -> None:
    """Takes out of both lists each new marker that an old one with the same key accounts for, and that old one."""
    waiting = defaultdict(list)
    for marker in reversed(old):
        waiting[marker.kind.rule, marker.kind.reach, key(marker)].append(marker)
    matched = set()
    for now in new:
        queue = waiting[now.kind.rule, now.kind.reach, key(now)]
        for index in range(len(queue) - 1, max(-1, len(queue) - 1 - _NEARBY), -1):
            if queue[index].covers(now) and same(queue[index], now):
                matched |= {queue.pop(index), now}
                break
    for markers in (old, new):
        markers[:] = [marker for marker in markers if marker not in matched]


def _on_new_code(diff: Diff, marker: _Marker) -> bool:
    """Whether the marker touches only what this change brings, and so cannot hide a failure that was there before."""
    source, kind = marker.source, marker.kind
    if kind.rule == COVERAGE:
        return not re.search(r"cov|nyc|c8", diff.scripts) and source.path in diff.edited
    if kind.reach is Reach.FILE and not is_test(source.path):
        return True
    if marker.case and marker.case not in diff.predecessors:
        return kind.reach is not Reach.ALWAYS
    in_new_file = source.path in diff.new_files
    if kind.rule not in (LINTER, TYPES):
        return in_new_file and kind.reach is not Reach.ALWAYS and not source.path.endswith("conftest.py")
    if kind.reach is Reach.ALWAYS:
        return in_new_file and bool(marker.names)
    is_new_line = diff.new_lines[marker.target] > diff.old_lines[marker.target]
    return is_new_line and (bool(marker.names) or is_test(source.path)) and _amid_new_lines(diff, marker)


def _amid_new_lines(diff: Diff, marker: _Marker) -> bool:
    """Whether the marker is in a stretch of new code, rather than on an edit to old code."""
    source, own = marker.source, words(marker.target)
    if any(2 * len(own & line) > len(own | line) for line in diff.removed_words[source.path]):
        return False
    start, end = source.line_span(marker.start)
    above, below = (
        [" ".join(line.split()) for line in text.split("\n") if words(line)]
        for text in (source.plain[max(0, start - 2000) : start], source.plain[start : end + 500])
    )
    stretch = [
        line
        for side in (reversed(above), below[:3])
        for line in takewhile(lambda line: diff.new_lines[line] > diff.old_lines[line], side)
    ]
    if source.path in diff.new_files or any(map(_DEFINITION.search, stretch)):
        return True
    return len(stretch) >= 3 and (is_test(source.path) or not diff.removed_words[source.path])


def _markers(diff: Diff, source: Source) -> Iterator[_Marker]:
    tests = [case for case in diff.cases[source] if case.name]
    ends = [case.end for case in tests]
    for kind, match, start in _matches(source, bool(diff.cases[source])):
        end = start + len(match[0])
        line_start, line_end = source.line_span(start)
        at = start
        if not re.match(r"\s*+[^\s@#]", source.plain[line_start:line_end]):
            following = _NEXT_CODE.match(source.code, end, end + 5000)
            at = following.end() if following else end
        target = " ".join(source.plain[slice(*source.line_span(at))].split())
        index = bisect_right(ends, at)
        case = tests[index] if index < len(tests) and tests[index].start <= source.line_span(at)[1] else None
        listed = (match[1] or "") if match.re.groups else ""
        if kind not in _IN_COMMENTS and listed:
            listed = source.plain[slice(*match.span(1))]
        names = frozenset(re.findall(r"[\w@][\w@/:.-]*+", listed.partition(" --")[0]))
        yield _Marker(kind, source, start, names, target, case)


def _matches(source: Source, has_tests: bool) -> Iterator[tuple[_Kind, re.Match[str], int]]:
    for kind in _IN_COMMENTS:
        if kind.language == source.language:
            pattern = re.compile(kind.pattern)
            for start, end in source.comments:
                yield from ((kind, match, start + match.start()) for match in pattern.finditer(source.text[start:end]))
    for kind in _IN_CODE + _IN_TESTS * has_tests:
        if kind.language == source.language:
            for match in re.finditer(kind.pattern, source.code):
                yield kind, match, match.end() - len(match[0].lstrip())
