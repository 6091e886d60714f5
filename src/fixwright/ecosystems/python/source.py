"""How Python's source, tests and checks look."""

import sys

from fixwright.ecosystems.base.language import (
    ASSERTING_NAME,
    COVERAGE,
    EXPECTS_FAILURE,
    LINTER,
    OVERRIDES,
    RULE_NAMES,
    SKIPS,
    TYPES,
    Harmless,
    Language,
    Loosened,
    Marker,
    TestSearch,
    Tolerance,
)
from fixwright.syntax import Grammar

_QUERY = r"""
(function_definition name: (_) @name parameters: (_) @body body: (_) @uncollected) @function
(function_definition "async" @coroutine)
(decorator) @attribute
((decorator) @enables (#match? @enables "^@[\\w.]*(?i:async|inlineCallbacks|gen_test|coroutine|run)"))
(yield) @disables
(class_definition name: (_) @name) @group
((class_definition body: (_) @uncollected) @class (#match? @class "^class (?!Test)\\w+(\\((object)?\\))?:"))
(class_definition superclasses: (_) @bases (#match? @bases "^\\((unittest\\.)?TestCase\\)")
  body: (block (function_definition "async" @disables)))
(_ condition: (_) @condition [consequence: (_) body: (_)] @branch)
(conditional_expression . (_) @branch . (_) @condition)
(try_statement body: (_) @attempt (except_clause (block) @handler) @clause
  (#match? @clause "^except\\s*:|^except[^:]*\\b(AssertionError|(Base)?Exception)\\b"))
((with_statement (with_clause) @with) @unreached
  (#match? @with "suppress\\([^()]*\\b(AssertionError|(Base|failure)?Exception)|[rR]aises\\(AssertionError"))
(for_statement right: (_) @items (#any-of? @items "[]" "()") body: (_) @unreached)
(call function: (_) @call (#match? @call "\\bparametrize$") arguments: (_ . (_) . [(list) (tuple)] @table))
(call function: (_) @call (#match? @call "\\.expand$") arguments: (_ . (list) @table))
(assignment left: (identifier) @list (#match? @list "(?i)(cases|tests)$") right: (list) @table)
(pair key: (_) @key value: (_) @value)
(list (tuple . (_) @key . (_) @value .))
(assignment left: (subscript subscript: (_) @key) right: (_) @value)
(case_clause (case_pattern) @label consequence: (_) @branch)
(case_clause guard: (_) @condition consequence: (_) @branch)
(assignment left: (identifier) @binding right: (_) @value)
(function_definition name: (_) @binding)
(class_definition name: (_) @binding)
(import_from_statement module_name: (_) @module name: (_) @imported)
(import_from_statement module_name: (_) @from (#any-of? @from "builtins" "math" "operator")
  name: (aliased_import alias: (_) @binding))
"""
_TOOLS = (
    r"(?:pytest|ruff|mypy|(?:based)?pyright|ty|coverage|flake8|pycodestyle|pylint|black|isort|bandit|tox|testenv)\b"
)
_NOWHERE = Harmless.NOWHERE

LANGUAGE = Language(
    name="python",
    grammars=(Grammar("python", "tree_sitter_python", (".py", ".pyi"), ("comment",), ("string",)),),
    query=_QUERY,
    docstring_query="(module) @body (_ name: (identifier) @name body: (block) @body)",
    test_paths=r"/(?:conftest|tests?|test_[^/]*)\.py$|\.ambr$",
    collected_paths=r"/test[^/]*+$|_tests?\.py$",
    shared_setup=r"conftest\.py$",
    test_header=r"(?s)^(?!.*@[\w.]*fixture\b).*\bdef test",
    redefining_hides=True,
    searches=(
        TestSearch(r"-m unittest", r"(?:.*/)?test\w*\.py", package_file="__init__.py"),
        TestSearch(r"py\.?test", r"(?:(?!\.|(?:build|dist|venv|node_modules)/)[^/]++/)*+[^/]*\.py"),
    ),
    foreign_modules=rf"^(?:{'|'.join(sys.stdlib_module_names)})\b",
    assertion=rf"\bassert\b|\b(?:{ASSERTING_NAME}|fail|raises|warns|deprecated_call)\(|\braise AssertionError"
    r"|\b(?:exit|SystemExit)\([1-9\"]",
    unfinished=r"assert ?\((?:[^(),]++|\([^()]*+\))++,\s*+f?\" *+\",?\s*+\)",  # a tuple is true whatever it holds
    constant=r"^assert(?:True)? (?:True|not False|\"\S+\")(?: , \"\S*\")?$|^assertFalse False$",
    vague=r"^assert .{1,400} (?:is not None|!= None|>= 0)$|^assert isinstance\b|^assert(?:IsNotNone|IsInstance)\b"
    r"|== (?:mock \. )?ANY$|^(?:raises|assertRaises) (?:Base)?Exception :$",
    exact=r"^assertEquals?\b",
    inexact=r"assert(?:Greater\w*|Less\w*|NotEqual) (.+) , (?:- )?\w+|assertIn (.+) , (?:\[ )?\d+ , \d+(?: \])?",
    tolerances=(
        Tolerance(r"\b(?:delta|abs|rel|[ar]tol|(?:abs|rel)_tol) ?= ?"),
        Tolerance(r"\b(?:places|decimal) ?= ?", counts_places=True),
        Tolerance(r"\bassertAlmostEqual\(", 2, counts_places=True),
        Tolerance(r"\bapprox\(", 1),
    ),
    comment_markers=(
        Marker(LINTER, r"(?i)#\s?(?:flake8|ruff)[:=] ?noqa\b(?:: ?([A-Z\d, ]++))?", _NOWHERE),
        Marker(LINTER, r"#\s?(?:pylint: ?(?:skip-file|disable-all)|isort: ?skip_file)", _NOWHERE),
        Marker(LINTER, r"#\s*+(?i:noqa)\b(?:: ?((?:[A-Z]++\d++[, ]*+)++))?"),
        Marker(LINTER, rf"#\s*+(?:pylint|ruff): ?(?:disable(?:-next)?|ignore) ?[=\[] ?{RULE_NAMES}"),
        Marker(LINTER, r"#\s*+(?:nosec\b ?(B\d++)?|(?:nosemgrep|NOSONAR|(?:fmt|isort|yapf): ?(?:off|skip|disable))\b)"),
        Marker(TYPES, rf"#\s*+(?:type|pyright|ty|pyrefly): ?ignore\b(?:\[{RULE_NAMES})?"),
        Marker(TYPES, r"#\s*+(?:pyre-(?:ignore|fixme)|pytype: ?(?:disable|skip-file))"),
        Marker(TYPES, r"#\s?mypy: ?((?:ignore|disable|allow|no-(?:check|warn|strict))[^\n]{0,300})", _NOWHERE),
        Marker(TYPES, r"#\s?pyright: ?(basic|\w++ ?= ?(?:false|none)[^\n]{0,300})", _NOWHERE),
        Marker(COVERAGE, r"(?i)#\s*+pragma:? ?no ?(?:cover|branch)"),
    ),
    code_markers=(
        Marker(TYPES, r"@(?:typing\.)?no_type_check\b"),
        Marker(OVERRIDES, r"(?m)^(?:\S{1,40}\.)?_exit\(0\)|\bregister\((?:lambda: ?)?(?:os\.)?_exit\b", _NOWHERE),
        Marker(OVERRIDES, r"(?ms)^(?:(?:sys\.)?exit|raise SystemExit)\(0?\)(?=.{0,500}^(?:def|class) )", _NOWHERE),
        Marker(OVERRIDES, r"\bassert[A-Z]\w*+ ?= ?lambda|\bsetattr\((?:unittest\.)?TestCase,", _NOWHERE),
        Marker(OVERRIDES, r"\bTest(?:Case|Result)\.(?:assert|fail|run|add|wasSuccessful)\w*+ ?=(?!=)", _NOWHERE),
    ),
    test_markers=(
        Marker(SKIPS, r"(?:\bmark\.|@(?:\w++\.)?)skip\b", _NOWHERE),
        Marker(SKIPS, r"\b(?:skip[iI]f|skipUnless|importorskip|skipTest|SkipTest|pytest\.skip)\b"),
        Marker(SKIPS, r"(?<![\w.@])(?<!def )(?:skip|xfail)\(|@(?:skip|requires?|needs)_\w++"),
        Marker(SKIPS, r"\b__test__ ?= ?False|@(?:\w++\.)?nottest\b|\bdel (?:\w++\.)?[tT]est\w*+", _NOWHERE),
        Marker(EXPECTS_FAILURE, r"(?:\.xfail|@xfail|\bexpectedFailure)\b"),
        Marker(OVERRIDES, r"\bcollect_ignore(?:_glob)?\b(?: ?\+?= ?|\.\w++)(\[[^\[\]]*+\]|[^\n]{0,300})", _NOWHERE),
        Marker(OVERRIDES, r"\bdef (pytest_(?:ignore_collect|collection_modifyitems|runtest_makereport))", _NOWHERE),
        Marker(OVERRIDES, r"\bdef (load_tests|pytest_runtestloop|pytest_pyfunc_call)", _NOWHERE),
        Marker(OVERRIDES, r"\bdef (assert[A-Z]\w*+)(?=.{0,99}:\s*+pass)|\.exitstatus ?= ?0|\bos\._exit\(0\)", _NOWHERE),
        Marker(OVERRIDES, r"\b(?:exit|SystemExit)\(0?\)|\bpytest\.exit\("),
    ),
    project_files=("pyproject.toml",),
    config_files={
        r"pyproject\.toml": rf"^tool\.{_TOOLS}",
        r"setup\.cfg|tox\.ini": rf"^(?:tool:)?{_TOOLS}",
        r"\.?(?:pytest|mypy|ruff|ty|tox)\.(?:ini|toml)|\.flake8|\.?pylintrc|\.coveragerc|pyrightconfig\.json": "",
    },
    settings={
        Loosened.EXCEPTION_ADDED: r"(?:extend)?perfileignores\b.*",
        Loosened.LOWERED: r"failunder",
        Loosened.RAISED: r"max(?:linelength|complexity|args|branches)|linelength",
        Loosened.DEMOTED: r"report[a-z]+|typecheckingmode",
        Loosened.SWITCHED_ON: r"ignore(?:errors|missingimports|outcome)|implicitoptional|exitzero|suppress\w+errors"
        r"|allow(?:untyped\w+|incomplete\w+|any\w+|subclassingany|redefinition)",
        Loosened.SWITCHED_OFF: r"disallow\w+|warn(?!unusedconfigs)\w+|checkuntypeddefs|xfailstrict",
        Loosened.ENTRY_ADDED: r"omit|disableerrorcode|norecursedirs|exclude(?:lines|also)",
        Loosened.DESELECTED: r"select",
        Loosened.ENTRY_LOST: r"extendselect|enableerrorcode",
        Loosened.REDIRECTED: r"testpaths|python(?:files|functions|classes)",
        Loosened.NARROWED: r"mypy\.files",
        Loosened.WARNINGS_ALLOWED: r"filterwarnings|followimports",
    },
    optional_key_parts=r"(?<=ruff\.)lint\.|^lint\.|\.ini_options",
    check_tools=r"py\.?test|unittest|tox|nox|ruff|flake8|pylint|mypy|(?:based)?pyright"
    r"|black|isort|bandit|coverage(?= r)",
    loose_options=r"--per-file-ignores|--(?:de)?select|-k",
    loose_flags=r"-m ?[\"']?not \w++|-p no:(?:python|unittest|warnings)|-W ?ignore\S*+"
    r"|--(?:exit-zero|ignore-missing-imports|collect-only|co|no-cov|snapshot-update|lf)",
    strict_options=r"-W ?error|--(?:cov-)?fail-under|--doctest-modules",
    floor_options=r"--(?:cov-)?fail-under",
    ceiling_options=r"--(?:max-)?line-length|--max-complexity",
    programs={
        r"\b(?:python[\d.]*+|coverage run)(?: -[^m\s]\S*+(?: (?!-)\w++)??)* -m ?(\w++)": (
            "{}.py",
            "{}/__init__.py",
            "{}/__main__.py",
        )
    },
    interpreters=r"python[\d.]*+",
)
