"""The table of what failures look like.

A pattern is matched at the start of a line, after any indentation and any prefix that a task runner added. It takes
time linear in the line, and never tells one digit from another, since sifting sees every digit as 0. Near the start
of a pattern, `(?:x|)` is much faster than `(?:x)?`.
"""

import re
from functools import cache
from typing import NamedTuple

from fixwright.text.logs.clean import ERROR

VERDICT = 3  # a tool names what failed
TROUBLE = 2  # an error, which a passing run might print too
HINT = 1  # a worrying word
TOTALS, GENERIC = "a closing count", "any program"


class Cue(NamedTuple):
    tool: str
    weight: int
    before: int  # how many lines around it belong to it
    after: int
    pattern: str
    telling: bool = True  # whether it tells this failure from another, as a count or an exit status does not
    subject: tuple[int, ...] = ()  # where else, counting from this line, the tool says what failed


_FILE = r"[^ \t\n:(]++"
_TROUBLE = r"ERROR\b|FATAL\b|FAILED\b|\[(?:ERROR|FATAL)\]|[Ee]rror[:\[]|[Ff]atal:"
_EXCEPTION = r"[\w.$]++(?:(?<=Error)|(?<=Exception)|(?<=Failure)|(?<=Interrupt)|(?<=Exit))"

CUES = (  # the weightiest first
    Cue("pytest", VERDICT, 25, 12, r"E   +\S"),
    Cue("pytest", VERDICT, 0, 1, r"(?:FAILED|ERROR) (?:\[[\d.]++s\] )?[^\s:]++(?:::|(?<=\.py)(?: - |$))"),
    Cue("unittest", VERDICT, 0, 60, r"(?:FAIL|ERROR)(?: \[[\d.]++s\])?: (?:test\S*+|\S++ \([\w.]++\))"),
    Cue("faulthandler", VERDICT, 6, 20, r"Current thread \dx.*most recent call first", telling=False, subject=(1,)),
    Cue("Jest", VERDICT, 1, 50, r"● (?!Console|Deprecation|Validation Warning)", subject=(2,)),
    Cue("Vitest", VERDICT, 0, 40, r"FAIL  \S"),
    Cue("Mocha", VERDICT, 1, 60, r"\d++ failing$", telling=False, subject=(2, 3, 4, 5, 6)),
    Cue("TAP, node --test", VERDICT, 0, 30, r"not ok \d(?!.*# (?:TODO|SKIP))|✖ (?!\d++ problem)"),
    Cue("go test", VERDICT, 15, 25, r"--- FAIL: "),
    Cue("go test", VERDICT, 1, 30, r"panic: |fatal error: |WARNING: DATA RACE"),
    Cue("cargo test", VERDICT, 2, 12, r"thread '[^'\n]*+' (?:\(\d++\) )?(?:panicked at|has overflowed)", subject=(1,)),
    Cue("cargo test", VERDICT, 0, 12, r"---- \S.* stdout ----$"),
    Cue("cargo test, Ginkgo", VERDICT, 2, 6, r"test .* \.\.\. FAILED$|• \[FAILED\] |\[FAILED\] "),
    Cue("rustc", VERDICT, 0, 20, r"error\[E\d++\]"),
    Cue("rustc, ruff", VERDICT, 1, 10, r"--> \S+:\d", subject=(-1,)),
    Cue("Maven", VERDICT, 0, 5, r"\[ERROR\] ++(?:[^\s:]++:\[?\d|\w++\.\w++(?::\d| »|->))", subject=(1,)),
    Cue("Maven", VERDICT, 0, 25, r"\[ERROR\] (?!Tests run).*<<< (?:FAILURE|ERROR)!"),
    Cue("Gradle", VERDICT, 0, 8, r"\w++ > .* FAILED$|\* What went wrong:|e: \S+\.kts?:"),
    Cue("gcc, clang, mypy, javac", VERDICT, 2, 8, rf"{_FILE}:\d[\d:]*+ (?:- )?(?:fatal )?error\b"),
    Cue("tsc, MSVC", VERDICT, 0, 6, rf"{_FILE}\([\d,]++\) ?: (?:fatal )?error "),
    Cue("ruff, flake8, pylint", VERDICT, 0, 8, rf"{_FILE}:\d++:\d++: (?:[A-Z]++\d|SyntaxError|invalid-syntax)"),
    Cue("go build, go vet", VERDICT, 1, 3, rf"(?:vet: )?{_FILE}(?<=\.go):\d++:\d++: "),
    Cue("linkers", VERDICT, 2, 3, rf"{_FILE}:\S*+ undefined reference to"),
    Cue("ESLint", VERDICT, 12, 1, r"\d++:\d++ ++(?:error|✖) ", subject=(-1,)),
    Cue("formatters", VERDICT, 0, 12, r"[Ww]ould reformat:? |Diff in \S|\[warn\] \S++$"),
    Cue("pre-commit", VERDICT, 0, 25, r".*+(?<=\.{4}Failed)"),
    Cue("RSpec, PHPUnit, .NET", VERDICT, 2, 15, r"Failure/Error:|Failed asserting |Failed \S++ \[[<\d]"),
    Cue("sanitizers, CMake", VERDICT, 0, 25, r"==\d++== ?ERROR: |CMake Error"),
    Cue("the runner", TROUBLE, 3, 0, r"Process completed with exit code|The process '.*' failed", telling=False),
    Cue("pytest", TROUBLE, 0, 25, r"_{3,}+ [^_\s].* _{3,}$", telling=False),
    Cue("Python", TROUBLE, 2, 12, r"Traceback \(most recent call last\)|Fatal Python error", telling=False),
    Cue(TOTALS, TROUBLE, 2, 1, r"=++ \d++ (?:failed|error)|Tests?:? ++\d++ failed|FAILED \(|FAIL\s", telling=False),
    Cue(TOTALS, TROUBLE, 2, 1, r"test result: FAILED|Found \d++ error|\[ERROR\] Tests run", telling=False),
    Cue(TOTALS, TROUBLE, 2, 3, r"Summary \[.* failed|✖ \d++ problem|\d++ tests completed, ", telling=False),
    Cue("wrappers", TROUBLE, 8, 1, r"g?make(?:\[\d++\])?: \*\*\*|npm (?:ERR!|error)|ELIFECYCLE", telling=False),
    Cue("wrappers", TROUBLE, 3, 1, r"error: (?:could not compile|test failed|aborting due)", telling=False),
    Cue("exceptions", TROUBLE, 30, 12, rf"(?:Caused by: |Uncaught |Exception in thread \S++ |){_EXCEPTION}(?::| \[|$)"),
    Cue("assertions", TROUBLE, 3, 6, r"(?:Expected|Received|left|right)(?: \w++)?: |assertion\b.{0,200} failed"),
    Cue("go test", TROUBLE, 1, 4, r"\w++(?<=_test)\.go:\d++: "),
    Cue("diffs", TROUBLE, 0, 30, r"diff --git |--- a/"),
    Cue(GENERIC, TROUBLE, 4, 8, rf"{_TROUBLE}|[✗✘❌×]"),
    Cue(GENERIC, TROUBLE, 4, 8, rf"{_FILE}: (?:{_TROUBLE})"),
    Cue("shells", TROUBLE, 4, 2, rf"{_FILE}: .{{0,200}}(?:not found|No such file|Permission denied|Killed|dumped\))"),
    Cue("crashes", TROUBLE, 12, 12, r"Segmentation fault|Aborted|Killed|terminate called|!!!++ \w"),
)
_ANNOTATION = Cue("the runner", TROUBLE, 5, 8, re.escape(ERROR))
_HINT = Cue(GENERIC, HINT, 3, 4, "")

STRONG_WORDS = ("error", "fail", "fatal", "exception", "panic", "not ")
_WORDS = (
    *("error", "fail", "fatal", "exception", "panic", "assert", "denied", "refused", "not found", "no such", "cannot"),
    *("could not", "couldn't", "unable to", "timed out", "invalid", "expected", "mismatch", "missing", "abort"),
)
_WORD = re.compile("|".join(_WORDS))
_HARMLESS = re.compile(r"\b(?:0|no) (?:errors?|fail\w*+)|(?:errors|failures|failed)[:=] ?0\b|[-_/]w?errors?\b|xfail")
# Lines that report progress or success, whatever words they hold.
QUIET = re.compile(
    r"\s*+(?:[✓✔√]|ok\s|PASS\b|=== (?:RUN|PAUSE|CONT)|--- (?:PASS|SKIP)|\++ |\[INFO\] Download|Download(?:ing|ed) "
    r"|Compiling |Collecting |Requirement already|(?:\S++ )?(?:PASSED|SKIPPED|XFAIL)\b|.{0,300} \.\.\. ok$)"
)
LOCATION = re.compile(r'\.[A-Za-z]\w{0,5}(?::\[?\d|\(\d++,\d|", line \d)|^\s*+[\w./-]*/[\w.-]++$')
FOREIGN = re.compile(
    r"(?:site|dist)-packages|node_modules|node:internal|/lib/python\d|<frozen|/rustc/|\.cargo/registry|/pkg/mod/"
    r"|/src/(?:runtime|testing)/|at (?:java|jdk|org\.junit|org\.apache\.maven)\."
)
# The runner's own mark, or that of docker build, docker compose, Turborepo, pnpm or concurrently.
_PREFIX = rf"{re.escape(ERROR)}|#\d++ [\d.]++ |[\w@/.-]++(?: ++\| |:[a-z][\w:-]*: | [a-z:]++(?<=:) )|\[[a-z\d-]++\] "


@cache
def finder(weight: int) -> re.Pattern[str]:
    """Finds a newline followed by any cue of this weight or more."""
    rows = [cue.pattern for cue in CUES if cue.weight >= weight]
    located = [row.removeprefix(_FILE) for row in rows if row.startswith(_FILE)]  # one scan of the name serves them all
    return _after_newline(
        "|".join([*(row for row in rows if not row.startswith(_FILE)), f"{_FILE}(?:{'|'.join(located)})"])
    )


@cache
def _after_newline(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\n[ \t]*+(?:|(?:{_PREFIX})[ \t]*+)(?:{pattern})", re.MULTILINE | re.ASCII)


def cue_of(line: str) -> Cue | None:
    text = "\n" + line
    if finder(TROUBLE).match(text):
        return next(cue for cue in CUES if _after_newline(cue.pattern).match(text))
    if line.startswith(ERROR):
        return _ANNOTATION
    return _HINT if worry(line) >= 0 and not QUIET.match(line) else None


def worry(line: str) -> int:
    """Where the line's first worrying word is, or -1."""
    lower = line.lower()
    found = _WORD.search(lower) and _WORD.search(_HARMLESS.sub(lambda harmless: " " * len(harmless[0]), lower))
    return found.start() if found else -1
