"""Tells what a command is for, by the shell's own words and each ecosystem's patterns."""

import re
from enum import Enum, auto
from functools import cache, lru_cache

from fixwright.ci.script import VARIABLES, glued, joined_lines, unglued
from fixwright.ecosystems import known
from fixwright.ecosystems.base import WORD_END, any_of


class Purpose(Enum):
    PUBLISH = auto()  # acts on the world outside: never run
    REPORT = auto()  # sends results elsewhere, which a check can do without
    SYSTEM = auto()  # changes the machine, which the sandbox cannot
    INSTALL = auto()  # needs the network
    CHECK = auto()
    BUILD = auto()  # makes files from the sources, so it has to run again after an edit
    FILES = auto()  # part of an installation if its step has one, else of a build
    EXPORT = auto()  # sets a variable or PATH for later steps
    CONTEXT = auto()  # shapes the shell for the commands that follow
    OTHER = auto()


_SHIPS = "(?:deploy|publish|release|upload)"
_SENDS_RESULTS = re.compile(
    r"(?i)(?:upload|publish|send).*\b(?:coverage|codecov|coveralls|results?|reports?|artifacts?|logs?)\b"
)
_NAMED_FOR_PUBLISHING = re.compile(rf"(?i)(?:^\W*+|(?:\band|&|\bthen)[ _-])(?:{_SHIPS}|notify)(?:ing)?(?![a-z])")
_NAMED_FOR_ITS_TESTS = re.compile(rf"(?i){_SHIPS}[ _-](?:(?!to\b)\w++[ _-])?(?:tests?|checks?|lint|build|mode)")
_PUBLISHING_ACTION = re.compile(
    r"(?i)deploy|publish|release|pages|push|commit|changesets|netlify|vercel|wrangler|pull-request"
)
# For a command that no pattern knows, the step's name is the evidence.
_STEP_NAMES = (
    (Purpose.CHECK, r"^(?!install|set ?up|build|prepare|generate).*\b(?:test|lint|check|verif|validat|cover)"),
    (Purpose.CHECK, r"^(?!install|set ?up).*\bdoc(?:s|umentation)\b|^build (?:and|&) test"),
    (Purpose.INSTALL, r"\b(?:install|dependenc|deps\b|set ?up\b|bootstrap)"),
    (Purpose.BUILD, r"\b(?:build|compile|generate|prepare|configure)\b"),
)
_JUDGES_NOTHING = re.compile(r"(?:ls|cat|pwd|tree|which|jq(?! -e)|tar|unzip|rm|mv|env|printenv)(?: [^|]*+)?$")
_SAYS_CHECK = (
    r"(?!(?:mkdir|cp|mv|ln|touch|chmod|echo|cat|rm|ls|sed|tar|git|find) )"
    r".{0,200}?(?<![a-z])(?:tests?|lint|(?:type-?)?check)\b"
)


@lru_cache(maxsize=4096)  # the legs of a matrix share most of their commands
def purpose_of(command: str, step_name: str = "") -> Purpose:
    line = joined_lines(command)[:2000]
    bare = without_wrappers(line)
    purpose = next((purpose for purpose, pattern in _commands() if re.match(pattern, bare)), Purpose.OTHER)
    if purpose is Purpose.INSTALL and line.startswith("sudo "):
        return purpose  # in the sandbox it installs into the home
    by_root = re.search(r"(?:^|\| ?)sudo ", line)
    if by_root and purpose in (Purpose.OTHER, Purpose.BUILD, Purpose.FILES, Purpose.INSTALL):
        return Purpose.SYSTEM
    if purpose is not Purpose.OTHER or step_name.startswith("Run " + line[:20]):
        return purpose
    if _SENDS_RESULTS.match(step_name):
        return Purpose.REPORT
    if name_publishes(step_name):
        return Purpose.PUBLISH
    by_name = _purpose_by_name(step_name[:200].lower())
    return Purpose.OTHER if by_name is Purpose.CHECK and _JUDGES_NOTHING.match(bare) else by_name


def name_publishes(name: str) -> bool:
    """Of a step or a job: "Deploy to the test site" does, and "Release tests" does not."""
    if _NAMED_FOR_ITS_TESTS.fullmatch(name) or _SENDS_RESULTS.match(name) or name.startswith("Run "):
        return False
    return bool(_NAMED_FOR_PUBLISHING.search(name[:200]))


def action_publishes(uses: str, step_name: str) -> bool:
    action = uses.partition("@")[0].partition("/")[2]
    if re.search("pre-commit|commitlint|test-re(?:sult|port)|upload-artifact", action):
        return False
    return bool(_PUBLISHING_ACTION.search(action)) or name_publishes(step_name)


def only_says_check(command: str) -> bool:
    """Whether a word such as "test" is all that makes it one: its program is none that we know."""
    bare = without_wrappers(joined_lines(command)[:2000])
    return not re.match(any_of(known().checks), bare)


def without_wrappers(line: str) -> str:
    return unglued(_wrappers().sub("", glued(line), count=1))


def _purpose_by_name(name: str) -> Purpose:
    return next((purpose for purpose, pattern in _STEP_NAMES if re.search(pattern, name)), Purpose.OTHER)


@cache
def _wrappers() -> re.Pattern[str]:
    wrapper = any_of([*known().wrappers, r"\S{0,200}bin/", r"\./"])
    return re.compile(f"(?:{VARIABLES}{wrapper})*+{VARIABLES}")


@cache
def _commands() -> tuple[tuple[Purpose, str], ...]:
    """The first row that matches the start of a command, once its wrappers are off, decides."""
    task = any_of(known().task_runners)
    script = rf"{any_of(known().interpreters)}?\S{{0,200}}?(?<![a-z])"
    of_tests = (
        r"(?!(?:\S++ )?(?:\S{0,200}?[/_.-])?(?:tests?|spec|check|lint)[/_.-])"  # tests/release.sh, test_publish.py
    )
    return (
        (Purpose.EXPORT, r"(?:echo|printf) .*>> ?\"?\$\{?GITHUB_(?:ENV|PATH)\b"),
        (
            Purpose.CONTEXT,
            r"(?:cd|pushd|popd|export|unset|set|source|\.|shopt|ulimit|umask|\[|test|true|:|exit)(?: |$)",
        ),
        (Purpose.CONTEXT, r"\w++=|(?:echo|printf)\b[^>|]*+$"),
        (Purpose.CHECK, r".{0,300} --dry-?run\b"),
        (Purpose.CONTEXT, r"\S++ (?:--version|-V)$"),
        (Purpose.PUBLISH, any_of(known().publishes)),
        (
            Purpose.PUBLISH,
            rf"{task}(?:(?!test|lint|check)\w++[:-])?(?:deploy|{_SHIPS}(?![\w:-]*(?:check|test|lint|build)))",
        ),
        (Purpose.REPORT, any_of(known().reports)),
        (
            Purpose.PUBLISH,
            r"curl .{0,300}(?:-X ?(?:POST|PUT|PATCH|DELETE)|--upload-file)(?!.{0,300}(?:localhost|127\.0\.0\.1))",
        ),
        (Purpose.PUBLISH, rf"{of_tests}{script}{_SHIPS}(?:\.\w++)?(?: |$)"),
        (Purpose.PUBLISH, rf"{any_of(known().interpreters)}?(?:(?!tests?/)[\w.-]++/)*+deploy[\w-]*+(?:\.sh)?(?: |$)"),
        (Purpose.SYSTEM, any_of(known().changes_system)),
        (Purpose.INSTALL, any_of(known().installs)),
        (Purpose.INSTALL, rf"{task}(?:install|deps|dependencies|setup|bootstrap|requirements|init)[\w:-]*+$"),
        (Purpose.INSTALL, rf"{script}(?:install|bootstrap|setup(?!\.py))[\w-]*+(?:\.\w++)?(?: |$)"),
        (Purpose.CHECK, rf"{task}(?:build[:-])?docs?\b"),
        (Purpose.BUILD, any_of(known().skips_tests)),
        (Purpose.CHECK, any_of(known().checks)),
        (Purpose.CHECK, _SAYS_CHECK),
        (Purpose.BUILD, rf"{task}(?:build|compile|generate|codegen|prepare|all){WORD_END}|{task}build[:-]"),
        (Purpose.BUILD, any_of(known().builds)),
        (Purpose.FILES, r"(?:mkdir|cp|ln|touch|chmod) "),
    )
