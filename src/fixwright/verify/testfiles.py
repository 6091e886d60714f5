"""Which part of a change is tests and which is source, and the guards of the `test` and `refactor` tasks."""

import logging
import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache

from fixwright.ecosystems.languages import is_test, language_of
from fixwright.values.change import FileChange
from fixwright.verify.inline_tests import examples, with_old_code, with_old_tests
from fixwright.verify.testcases import Assertion, Suite, gaps, inline_tests, newly_unparsed, suite_of
from fixwright.verify.testsource import Source, versions, words

# Given some text, the paths of the repository's files that hold it, as `git grep -lF` lists them.
Mentions = Callable[[str], Iterable[str]]

_EXPECTED_OUTPUT = re.compile(r"(?i)snapshots?_*/|testdata/|golden|expected|\.(?:snap|ambr|stderr|stdout|out|feature)$")
_OFTEN_TEST_DATA = re.compile(r"(?i)(?:^|[/._-])(?:fixtures?|snapshots?|goldens?|expected|cassettes)[/._-]|\.expected$")
_DEFINED = re.compile(
    r"\b(?:def|fn|func(?: \([^()\n]{0,100}\))?|function|class|struct|enum|type|interface|const) (\w++)"
    r"|^(\w++) ?=|\b(?:public|protected|static) [^\n(=]{0,100}?\b(\w++)\(",
    re.MULTILINE,
)


def tests_only(changes: Sequence[FileChange], mentions: Mentions | None = None) -> list[FileChange]:
    """The part of a change that is tests and expected data, to run without the rest; empty if it tests nothing new."""
    whole = _test_side(changes, mentions)
    part = list(filter(None, (change if change.path in whole else with_old_code(change) for change in changes)))
    pairs = [versions(change) for change in part]
    before, after = _tested(old for old, _ in pairs), _tested(new for _, new in pairs)
    if not after - before:
        return []
    renamed = _renamed(changes, words(" ".join(before)) - words(" ".join(after)))
    return part if _without(renamed, after) - _without(renamed, before) else []


def source_only(changes: Sequence[FileChange], mentions: Mentions | None = None) -> list[FileChange]:
    """The change with every test, and all expected data, in its starting form."""
    whole = _test_side(changes, mentions)
    part = [with_old_tests(change) for change in changes if change.path not in whole]
    return [change for change in part if (change.before, change.old_mode) != (change.after, change.new_mode)]


def changes_as_a_test_file(change: FileChange) -> bool:
    """For a file that a runner found tests in, whatever its name. It is source if only its other functions change."""
    old, new = (suite_of(source, is_all_tests=True) for source in versions(change))
    if not (old.tests or new.tests) or "@inline" in new.language.query:
        return False
    keeps_its_tests = {case.body for case in old.tests} <= {case.body for case in new.tests}
    return not keeps_its_tests or _other_functions(old) <= _other_functions(new)


def outside_tests(change: FileChange) -> str | None:
    """Why a task that may only change tests cannot make this change."""
    if is_test(change.path):
        return None
    old, new = versions(change)
    if not old.language or "@inline" not in old.language.query:
        return (
            f"{change.path} is not a test file, and this task may change only tests. Put the tests in the project's "
            "test files, and describe any fault that you find in the code instead of fixing it."
        )
    if change.old_mode == change.new_mode and _lines_outside_tests(old) == _lines_outside_tests(new):
        return _unparsed(suite_of(old), suite_of(new))
    return (
        f"This changes {change.path} outside its `#[cfg(test)]` module, and this task may change only tests. "
        "Keep the edit inside that module, and describe any fault that you find in the code instead of fixing it."
    )


def touched_assertions(change: FileChange) -> str | None:
    """Why a task that must keep behaviour cannot make this change. Further assertions are welcome."""
    old, new = map(suite_of, versions(change))
    advice = "A refactoring must pass the tests as they are: restore it, and change the code under test instead."
    is_expected_output = is_test(change.path) and not old.source.language and _EXPECTED_OUTPUT.search(change.path)
    if is_expected_output and change.before not in (None, change.after):
        return f"This changes the expected output in {change.path}. {advice}"
    kept = Counter(_live_assertions(new))
    for assertion, in_test in _live_assertions(old):
        kept[assertion, in_test] -= 1
        if kept[assertion, in_test] < 0:
            where = f"line {old.source.line_number(assertion.start)} of {change.path}"
            return f"This changes or disables the assertion on {where}. {advice}"
    return _unparsed(old, new)


def _unparsed(old: Suite, new: Suite) -> str | None:
    offset = newly_unparsed(old, new)
    if offset is None:
        return None
    where = f"Line {new.source.line_number(offset)} of {new.source.path}"
    return f"{where} cannot be parsed, so the tests there cannot be compared. Correct it, or use plainer syntax."


def _live_assertions(suite: Suite) -> list[tuple[Assertion, bool]]:
    """Each assertion, and whether it is in a test that runs."""
    return [(assertion, case.runs and bool(case.name)) for case in suite.cases for assertion in case.assertions]


def _other_functions(suite: Suite) -> set[str]:
    spans = [span for gap in suite.between_tests for span in suite.source.spans("function", *gap)]
    return {suite.source.tokens(*span) for span in spans}


def _test_side(changes: Sequence[FileChange], mentions: Mentions | None) -> set[str]:
    """The paths of the files that belong to the tests as a whole."""
    sources = [change for change in changes if language_of(change.path)]

    @cache
    def readers(name: str) -> set[str]:
        changed = [change.path for change in sources if name.encode(errors="replace") in (change.after or b"")]
        return set(filter(language_of, [*changed, *(mentions(name) if mentions else ())]))

    return {change.path for change in changes if _belongs_to_tests(change.path, readers)}


def _belongs_to_tests(path: str, readers: Callable[[str], set[str]]) -> bool:
    if language_of(path):
        return is_test(path) or (bool(_OFTEN_TEST_DATA.search(path)) and _only_tests(readers(_stem(path)) - {path}))
    if is_test(path):  # its bare name, such as config.json, may well be that of a file which the source reads
        return all(map(is_test, readers(path)))
    found = readers(posixpath.basename(path))
    logging.getLogger(__name__).debug("%s is expected data only if no source names it; named by %s", path, found)
    if found:
        return _only_tests(found)
    return bool(_OFTEN_TEST_DATA.search(path)) or _only_tests(_readers_by_part(path, readers))


def _only_tests(paths: set[str]) -> bool:
    return bool(paths) and all(map(is_test, paths))


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def _readers_by_part(path: str, readers: Callable[[str], set[str]]) -> set[str]:
    """Code may list a folder, or put a file's name together."""
    parts = [_stem(path), *posixpath.dirname(path).split("/")[-1:]]
    texts = [text for part in filter(None, parts) for text in (f'"{part}"', f"'{part}'", f"{part}/")]
    return {reader for text in texts for reader in readers(text)}


def _tested(sources: Iterable[Source]) -> set[str]:
    """What these files put to the test, in a form that moving and reformatting do not alter."""
    found: set[str] = set()
    for source in sources:
        found.update(examples(source.text) if source.language else [source.text])
        for case in suite_of(source).cases:
            found.update([case.body], (assertion.tokens for assertion in case.assertions))
    return found - {""}


def _renamed(changes: Sequence[FileChange], unused: set[str]) -> set[str]:
    """The old and new names of what the code may have renamed. `unused` are the words that the tests dropped."""
    before, after = set[str](), set[str]()
    for change in changes:
        for names, source in zip((before, after), versions(change), strict=True):
            if source.language and source.text and not is_test(source.path):
                names.update(map("".join, _DEFINED.findall(source.code)))
                names.add(_stem(source.path))
    return before ^ after | before & unused


def _without(names: set[str], texts: set[str]) -> set[str]:
    return {re.sub(r"\w+", lambda word: "_" if word[0] in names else word[0], text) for text in texts}


def _lines_outside_tests(source: Source) -> list[str]:
    text = "".join(source.text[start:end] for start, end in gaps((0, len(source.text)), inline_tests(source)))
    return [line for line in text.split("\n") if line.strip()]
