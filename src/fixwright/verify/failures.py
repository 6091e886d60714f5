"""Reading a failure's output: whether two are the same, whether CI had it too, and whether it shows a bug."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from fixwright.values.check_result import TestResult
from fixwright.verify.observations import Observation
from fixwright.verify.obstacles import shows_failed_test

_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_FRAME = re.compile(r'\s*(?:at |File "|\S+:\d+(?::\d+)?: in )|\s*>?\s*\d*\s*[|│]')
_MESSAGE = re.compile(r"(?i)^E\s|error|exception|assert|expect|actual|received|panic|fail|\bgot\b|\bwant|left:|right:")
_INCIDENTAL = re.compile(r"(?<=\w):\d+(?::\d+)?\b|\bline \d+|0x[0-9a-fA-F]+|[\d.]+ ?m?s\b|/tmp/\S+")
_COUNT = re.compile(r"(?i)\b(\d+) (?:tests? )?(?:error|fail|problem|warning)|\b(?:failures?|errors?|fail)[ =:]+(\d+)")
_PASSED = re.compile(r"\bPASS(?:ED)?\b|\bSKIP|\.\.\. (?:ok|skipped)|^\s*(?:ok|[✓✔√]) ")
_RUNS_TESTS = re.compile(r"(?i)test|spec|prove|bats|\bava\b|\btap\b")
_NO_SUCH_NAME = re.compile(
    r"(?i)hasattr|typeof|import ?error|no module|cannot find|not (?:a function|defined|declared)|has no attribute"
    r"|undefined (?:reference|method|function|symbol)|undeclared|implicit declaration|uninitialized constant"
    r"|unexpected keyword|not found|does not (?:exist|contain|provide)"
)
_GOT_NOTHING = re.compile(r"'NoneType' object|non-iterable NoneType|properties of null")  # from the code under test
_COUNTED = re.compile(r"(\d (?:error|warning|problem|issue|file|violation|offense))s\b")
_WORD = re.compile(r"[^\W\d]\w*")


def same_way(before: Observation, after: Observation, ignoring_values: bool = False) -> bool:
    """A command may have lost some of its complaints, but has no new one."""
    if before.status != after.status or before.key != after.key:
        return False
    if before.test and after.test:
        if before.test.failure != after.test.failure:
            return False
        old, new = _message(before.output), _message(after.output)
        return _words(old) == _words(new) if ignoring_values else old == new
    old_lines, new_lines = (Counter(map(_words, _lines(each.output))) for each in (before, after))
    return set(new_lines - old_lines) <= {""} and failure_count(after.output) <= failure_count(before.output)


def failure_count(output: str) -> int:
    """The largest number of failures that the output reports."""
    return max((int(first or second) for first, second in _COUNT.findall(output)), default=0)


def named_in(log: str, red: Sequence[Observation]) -> list[Observation]:
    """Those of these tests that a log names, other than as passing."""
    text = "\n".join(line for line in log.split("\n") if not _PASSED.search(line))
    return [each for each in red if each.test and _is_named(each, text)]


def runs_tests(command: Observation) -> bool:
    """Whether a command with no runner that we know is a suite of tests, and not a linter or a build."""
    words = [word for word in command.name.split() if "=" not in word and not word.startswith("-")]
    named = [word for word in words[:3] if not word.endswith("/") and word not in ("tests", "specs")]
    return any(map(_RUNS_TESTS.search, named)) or shows_failed_test(command.output)


def shows_a_bug(failure: Observation, new_names: Collection[str]) -> bool:
    """For a new test on the starting source. One that only misses a name that the change adds shows nothing."""
    test = failure.test
    if test and (test.whole_file or test.missing in new_names):
        return False
    if test and test.in_test_code and _is_its_own_fault(test):
        return False
    complaints = [line for line in failure.output.split("\n") if _NO_SUCH_NAME.search(line)]
    return not any(word in new_names for line in complaints for word in _WORD.findall(line))


def _is_its_own_fault(test: TestResult) -> bool:
    return test.failure == "missing_name" or (test.failure == "error" and not _GOT_NOTHING.search(test.output))


def _is_named(test: Observation, text: str) -> bool:
    name = test.file if test.is_whole_file else re.split(r"::| [>›] |\.(?=\w+(?:$|\[))", test.name)[-1]
    return bool(name) and name in text and bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text))


def _lines(output: str) -> list[str]:
    """Less the frames, the quoted code, and what differs between any two runs."""
    lines = _COLOUR.sub("", output).split("\n")
    return [_INCIDENTAL.sub("", line).strip() for line in lines if not _FRAME.match(line)]


def _message(output: str) -> str:
    return "\n".join(line for line in _lines(output) if _MESSAGE.search(line))


def _words(text: str) -> str:
    """Without numbers, and so "2 errors" reads as "1 error"."""
    words = re.findall(r"\w+", _COUNTED.sub(r"\1", text))
    return " ".join(word for word in words if word.isalpha() or word.isidentifier())
