"""What the guards need to know of a language: data only. Each `str` is a regular expression unless it says otherwise.

Patterns over code see it with comments, and the insides of strings, blanked. Patterns over an assertion see its
tokens, a space apart and without grouping brackets, as in `expect total . toBe 5`.

A query is a tree-sitter query. These captures mean something, and any other only serves a predicate:

    @function @name @body   a function, which is a test if `test_header` is found before its body
    @attribute              a decorator or attribute, which belongs to the item below it
    @group @name            a class or suite of tests
    @uncollected            code in which the runner finds no tests
    @disables, @enables     what keeps the test that holds it from running, and what undoes that
    @coroutine              the mark of a test that may be called and never awaited
    @condition @branch      code that runs only under a condition
    @label @branch          an arm of a switch
    @attempt @handler       code whose failed assertions are caught, and the code that then runs
    @unreached              other code whose assertions cannot fail the test
    @table, @row            a bracket that lists test cases, and a single case
    @key @value             an entry in a map
    @binding @value         a name that is given a value
    @imported @module       names that are imported
    @unparsed               code that the grammar leaves as tokens, such as a macro's: `patterns` read it
    @inline                 the attribute of an item that a source file holds only for its tests
    @item                   an item that such an attribute may stand on
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from fixwright.syntax import Grammar

SKIPS = "skips a test"
EXPECTS_FAILURE = "expects a test to fail"
OVERRIDES = "overrides the test run"
LINTER = "silences the linter"
TYPES = "silences the type checker"
COVERAGE = "hides code from coverage"

RULE_NAMES = r"([\w@/:. ,-]{0,300})"
SLASH_COMMENTS = r"//[^\n]*+|/\*(?:[^*]++|\*(?!/))*+(?:\*/)?"
ASSERTING_NAME = r"(?:_?assert|expect|verify|check|must|should)\w*+"
ANY_ASSERTION = r"(?i)\b(?:xct)?(?:assert|expect|refute|require_|check|should|must_)"
BRACED_IF = r"\b(?:if|while) ?(?P<condition>\((?:[^()]|\([^()]*+\)){1,200}+\))\s*+(?P<branch>\{)"


class Harmless(Enum):
    """Where a new marker cannot hide a failure that was there before."""

    ON_NEW_CODE = auto()
    IN_NEW_FILE = auto()  # and in any file that is no test
    NOWHERE = auto()


class Marker(NamedTuple):
    rule: str  # the phrase that reports it
    pattern: str  # its group, if it has one, holds the names of what it silences
    harmless: Harmless = Harmless.ON_NEW_CODE


class Loosened(Enum):
    """How a setting is made more lenient. For a key that fits several, the first counts."""

    SET_TO_NOTHING = auto()  # a condition or an exit status becomes false, 0 or none
    EXCEPTION_ADDED = auto()  # anywhere in a table of exceptions
    LOWERED = auto()
    RAISED = auto()
    DEMOTED = auto()  # from error to warning, or to off
    SWITCHED_ON = auto()
    SWITCHED_OFF = auto()
    ENTRY_ADDED = auto()
    DESELECTED = auto()  # a list of rules, which replaces the default, takes in fewer
    ENTRY_LOST = auto()  # no remaining prefix takes it in
    SHORTENED = auto()
    REDIRECTED = auto()  # tests are looked for elsewhere
    NARROWED = auto()  # a list of what to check, where none at all means everything
    WARNINGS_ALLOWED = auto()


class TestSearch(NamedTuple):
    """Where a runner looks for tests."""

    command: str
    collects: str  # matches a whole path, from the folder in which the search starts
    package_file: str = ""  # it enters only folders that hold a file of this name


class Tolerance(NamedTuple):
    """Where an assertion says how large an error it accepts."""

    pattern: str  # what stands before the number, or the call that takes it
    position: int | None = None  # among that call's arguments
    counts_places: bool = False


@dataclass(frozen=True, eq=False)
class Language:
    name: str

    # Source
    grammars: tuple[Grammar, ...] = ()
    query: str = ""
    docstring_query: str = ""  # captures each @body that may begin with examples, and the @name of its owner
    suffixes: tuple[str, ...] = ()  # of the files that no grammar reads
    comment: str = SLASH_COMMENTS  # in those files
    patterns: tuple[str, ...] = ()  # their query: groups are captures, and one that opens a bracket runs to its end

    # Tests
    test_paths: str = ""  # tests, with their helpers and data
    collected_paths: str = ""  # those in which a runner finds tests; by default, all
    shared_setup: str = ""  # the paths of files that act on other files' tests
    test_header: str = ""
    redefining_hides: bool = False  # a later test replaces an earlier one of the same name
    module_link: str = ""  # a line without which the file that its group names is not compiled
    searches: tuple[TestSearch, ...] = ()
    foreign_modules: str = ""  # imports that are not the code under test

    # Assertions
    assertion: str = ANY_ASSERTION  # where one starts, in code
    assertions_nest: bool = False  # one may hold others, in a callback or a chain
    subject_before: str = ""  # code that ends where an assertion starts, and says what it is about
    unfinished: str = ""  # the whole code of one that checks nothing
    constant: str = ""  # one that always holds
    vague: str = ""  # one that holds for nearly any value
    exact: str = ""  # one that compares with a single value
    inexact: str = ""  # the whole of one that does not; its last group is the subject
    tolerances: tuple[Tolerance, ...] = ()

    # Markers
    comment_markers: tuple[Marker, ...] = ()
    code_markers: tuple[Marker, ...] = ()
    test_markers: tuple[Marker, ...] = ()  # in code, in a file that holds tests

    # Checks
    project_files: tuple[str, ...] = ()  # a file of this name makes its folder a project
    config_files: Mapping[str, str] = field(default_factory=dict)  # their paths' ends, and the keys that set up a check
    settings: Mapping[Loosened, str] = field(default_factory=dict)  # a key's end, in lower case with no `-` or `_`
    optional_key_parts: str = ""  # what a tool's versions differ in
    check_tools: str = ""
    loose_options: str = ""  # options that take a value, which is added to the match
    loose_flags: str = ""
    strict_options: str = ""
    floor_options: str = ""  # they take a number, and a lower one asks for less
    ceiling_options: str = ""
    programs: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # a command, and the files its group may mean
    interpreters: str = ""  # commands that run the source file named after them
