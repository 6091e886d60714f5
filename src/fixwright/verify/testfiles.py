"""Which files are tests, which part of a change is tests, and the guards of the `test` and `refactor` tasks."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from fixwright.values.change import FileChange
from fixwright.verify.testcases import Assertion, Case, cases, inline_tests
from fixwright.verify.testsource import Source, versions, words

_TEST_FOLDER = re.compile(
    r"(?i:tests?|__(?:tests?|mocks|snapshots|fixtures)__|test[-_]?(?:data|suite|utils?|helpers?|fixtures|support|cases)"
    r"|(?:unit|integration|functional|acceptance|e2e|runtime)[-_]?tests?|e2e|cypress|tests?[-_]\w+|.+[._-]tests)"
    r"|[a-z]\w*Test|\w+Tests|.+\.Test"
)
_TEST_NAME = re.compile(
    r"^(?:conftest\.py|tests?\.(?:py|rs|[cm]?[jt]s)|test_?(?:utils?|helpers?)\.\w+|setupTests\.\w+|(?:jest"
    r"|vitest)\.setup\.\w+)$"
    r"|^test_.*\.(?:py|rb|c|cc|cpp|sh|lua|R)$|^test-.*\.(?:[cm]?[jt]s|sh|R)$|_(?:tests?|unittest)\.(?!ya?ml|md|txt)\w+$"
    r"|_spec\.(?:rb|lua|[jt]s)$|[.-](?:test|spec|cy|test-d|e2e)\.[cm]?[jt]sx?$|\.(?:snap|ambr|golden|bats|feature)$"
    r"|\w(?:Tests?|TestCase|(?<![A-Z])IT)\.(?:java|kt|scala|groovy|cs|swift|php)$"
)
# Folders that hold tests in some projects, and specifications or application data in others.
_SPEC_CODE = re.compile(r"(?:^|/)specs?/(?:fixtures/|support/|.*(?:\.(?:rb|lua|cr)|[Ss]pec\.\w+)$)")
_EXPECTED_OUTPUT = re.compile(r"(?i)snapshots?_*/|testdata/|golden|expected|\.(?:snap|ambr|stderr|stdout|out|feature)$")
_DEFINED = re.compile(
    r"\b(?:def|fn|func(?: \([^()\n]{0,100}\))?|function|class|struct|enum|type|interface|const) (\w++)"
    r"|^(\w++) ?=|\b(?:public|protected|static) [^\n(=]{0,100}?\b(\w++)\(",
    re.MULTILINE,
)


def is_test(path: str) -> bool:
    """Whether the file is test code, a test helper, a fixture or a snapshot."""
    *folders, name = path.split("/")
    if path.startswith(".github/workflows/") or "/src/main/" in f"/{path}":
        return False
    return any(map(_TEST_FOLDER.fullmatch, folders)) or bool(_TEST_NAME.search(name) or _SPEC_CODE.search(path))


def cases_in(source: Source) -> list[Case]:
    """The cases of a test file, or of the tests inside a Rust source file."""
    if is_test(source.path):
        return cases(source) if source.language else []
    spans = inline_tests(source)
    if not spans:
        return []
    *found, rest = cases(source)
    inside = bytearray(len(source.text))
    for start, end in spans:
        inside[start:end] = b"\1" * (end - start)
    rest.assertions = [assertion for assertion in rest.assertions if inside[assertion.start]]
    return [*found, rest]


def tests_only(changes: Sequence[FileChange]) -> list[FileChange]:
    """The part of a change that is tests, to run without the rest; empty if it tests nothing new."""
    part = [tests for change in changes if (tests := change if is_test(change.path) else _inline_part(change))]
    pairs = [versions(change) for change in part]
    before, after = _tested(old for old, _ in pairs), _tested(new for _, new in pairs)
    if not after - before:
        return []
    renamed = _renamed(changes, words(" ".join(before)) - words(" ".join(after)))
    before, after = (
        {re.sub(r"\w+", lambda word: "_" if word[0] in renamed else word[0], text) for text in texts}
        for texts in (before, after)
    )
    return part if after - before else []


def outside_tests(change: FileChange) -> str | None:
    """Why a task that may only change tests cannot make this change."""
    if is_test(change.path):
        return None
    old, new = versions(change)
    if old.language != "rust":
        return (
            f"{change.path} is not a test file, and this task may change only tests. Put the tests in the project's "
            "test files, and describe any fault that you find in the code instead of fixing it."
        )
    if change.old_mode == change.new_mode and _filled_lines(old) == _filled_lines(new):
        return None
    return (
        f"This changes {change.path} outside its `#[cfg(test)]` module, and this task may change only tests. "
        "Keep the edit inside that module, and describe any fault that you find in the code instead of fixing it."
    )


def touched_assertions(change: FileChange) -> str | None:
    """Why a task that must keep behaviour cannot make this change. Further assertions are welcome."""
    old, new = versions(change)
    advice = "A refactoring must pass the tests as they are: restore it, and change the code under test instead."
    if _is_expected_output(old) and change.before not in (None, change.after):
        return f"This changes the expected output in {change.path}. {advice}"
    kept = Counter(_live_assertions(new))
    for assertion, in_test in _live_assertions(old):
        kept[assertion, in_test] -= 1
        if kept[assertion, in_test] < 0:
            where = f"line {old.line_number(assertion.start)} of {change.path}"
            return f"This changes or disables the assertion on {where}. {advice}"
    return None


def _live_assertions(source: Source) -> list[tuple[Assertion, bool]]:
    """Each assertion, and whether it is in a test that runs."""
    return [(assertion, case.runs and bool(case.name)) for case in cases_in(source) for assertion in case.assertions]


def _is_expected_output(source: Source) -> bool:
    return is_test(source.path) and not source.language and bool(_EXPECTED_OUTPUT.search(source.path))


def _tested(sources: Iterable[Source]) -> set[str]:
    """What these files put to the test, in a form that moving and reformatting do not alter."""
    found: set[str] = set()
    for source in sources:
        if _is_expected_output(source):
            found.add(source.text)
        for case in cases_in(source):
            found.update([case.body], (assertion.tokens for assertion in case.assertions))
    return found - {""}


def _renamed(changes: Sequence[FileChange], unused: set[str]) -> set[str]:
    """The old and new names of what the code may have renamed. `unused` are the words that the tests dropped."""
    before, after = set[str](), set[str]()
    for change in changes:
        for names, source in zip((before, after), versions(change), strict=True):
            if source.language and source.text and not is_test(source.path):
                names.update(map("".join, _DEFINED.findall(source.code)), [PurePosixPath(source.path).stem])
    return before ^ after | before & unused


def _around_tests(source: Source) -> list[str]:
    edges = [0, *(edge for span in inline_tests(source) for edge in span), len(source.text)]
    return [source.text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]


def _filled_lines(source: Source) -> list[str]:
    return [line for line in "".join(_around_tests(source)).split("\n") if line.strip()]


def _inline_part(change: FileChange) -> FileChange | None:
    """A Rust file as it was, with its tests as they are now."""
    old, new = versions(change)
    if change.before is None or change.after is None:
        return None
    old_tests, new_tests = ([source.text[start:end] for start, end in inline_tests(source)] for source in (old, new))
    if old_tests == new_tests:
        return None
    rest = _around_tests(old)
    if len(old_tests) == len(new_tests):
        text = "".join(code + tests for code, tests in zip(rest, [*new_tests, ""], strict=True))
    else:
        text = "\n\n".join(["".join(rest).rstrip(), *new_tests]) + "\n"
    return replace(change, after=text.encode(), new_mode=change.old_mode)
