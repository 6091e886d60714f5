"""How JavaScript's and TypeScript's source, tests and checks look."""

from fixwright.ecosystems.base.language import (
    ASSERTING_NAME,
    COVERAGE,
    EXPECTS_FAILURE,
    LINTER,
    OVERRIDES,
    RULE_NAMES,
    SKIPS,
    SLASH_COMMENTS,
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
(call_expression function: (_) @call
  (#match? @call "^([xf]?it|x?test|specify|Deno\\.test)(\\.(?!describe|before|after|step|use|extend)\\w+){0,3}($|[(`])")
  arguments: (arguments . [(string) (template_string) (binary_expression)] @name . (_) @body)) @function
(call_expression function: (_) @call (#match? @call "^(it|test)\\b") arguments: (_ (generator_function) @disables))
(function_declaration name: (_) @name @binding body: (_) @body) @function
(_ condition: (_) @condition [consequence: (_) body: (_)] @branch)
(binary_expression left: (_) @condition operator: "&&" right: [(string) (number) (array) (object)] @branch)
(try_statement body: (_) @attempt handler: (catch_clause body: (_) @handler))
(call_expression function: (member_expression property: (_) @call (#eq? @call "each")) arguments: (_ . (array) @table))
(variable_declarator name: (_) @list (#match? @list "(?i)(cases|tests)$") value: (array) @table)
(pair key: (_) @key value: (_) @value)
(array (array . (_) @key . (_) @value .))
(assignment_expression left: (subscript_expression index: (_) @key) right: (_) @value)
(call_expression function: (member_expression property: (_) @call (#eq? @call "set"))
  arguments: (_ . (_) @key . (_) @value .))
(switch_case value: (_) @label) @branch
(variable_declarator name: (identifier) @binding value: (_) @value)
(class_declaration name: (_) @binding)
(import_statement (import_clause) @imported source: (_) @module)
(variable_declarator name: (_) @imported
  value: (call_expression function: (_) @call (#eq? @call "require") arguments: (_ (string) @module)))
"""
_COMMENTS = ("comment", "html_comment")
_STRINGS = ("string", "template_string", "regex", "jsx_text")
_TEST = r"(?<![\w.$])(?:it|test|describe|suite|context|specify)(?:\.\w++){0,2}?"
_NOWHERE = Harmless.NOWHERE

LANGUAGE = Language(
    name="node",
    grammars=(
        Grammar("javascript", "tree_sitter_javascript", (".js", ".jsx", ".mjs", ".cjs"), _COMMENTS, _STRINGS),
        Grammar(
            "typescript", "tree_sitter_typescript", (".ts", ".mts", ".cts"), _COMMENTS, _STRINGS, "language_typescript"
        ),
        Grammar("tsx", "tree_sitter_typescript", (".tsx",), _COMMENTS, _STRINGS, "language_tsx"),
    ),
    query=_QUERY,
    suffixes=(".vue", ".svelte", ".astro"),
    comment=rf"(?<!\w:){SLASH_COMMENTS}|<!--[^>\n]*+>?",
    test_paths=r"/(?:__(?:tests?|mocks|fixtures|\w*snapshots)__|cypress|[^/]+\.[jt]sx?-snapshots)/|_spec\.[jt]s$"
    r"|/(?:setupTests|(?:jest|vitest)\.setup)\.\w+$|/(?:tests?|test-[^/]*)\.[cm]?[jt]s$"
    r"|[.-](?:test|spec|cy|test-d|e2e)\.[cm]?[jt]sx?(?:\.snapshot)?$",
    collected_paths=r"[._-](?:test|spec|cy)s?[.-]|/(?:__tests__|tests?|specs?)[/.-]",
    test_header=r"^(?!(?:async )?function\b)",
    searches=(TestSearch(r"jest|vitest|mocha|node --test", r".*\.[cm]?[jt]sx?"),),
    foreign_modules=r"^['\"][^.@~#]",
    assertion=rf"\b(?!expect\.(?:any|not|\w+ing\b)){ASSERTING_NAME}(?:\.\w+){{0,2}}[(<]|\.should\b|\bthrow new\b"
    r"|\bt\.(?!test|plan|end|log|skip|mock|teardown)\w+\(|\bexit\([1-9]",
    assertions_nest=True,
    unfinished=r"expect\((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+\)",  # no matcher follows
    constant=r"^assert(?: \. ok)? true(?: , \"\S*\")?$|^expect (?:true|\d)(?: \. \w++)++(?: \(\))?$",
    vague=r"\. (?:toBeDefined|toBeTruthy|not \. toBe(?:Null|Undefined)) \(\)$|expect \. anything",
    exact=r"\. (?:toBe|to(?:Strict)?Equal|(?:strictE|[eE])qual) ",
    inexact=r"expect (.+) \. (?:toBe(?:Greater|Less)Than\w*|not \. to(?:Be|Equal)) .*",
    tolerances=(Tolerance(r"\btoBeCloseTo\(", 1, counts_places=True), Tolerance(r"\bcloseTo\(", 1)),
    comment_markers=(
        Marker(LINTER, rf"^\W++(?:es|ox|t?s|deno-)lint[-:](?:disable-(?:next-)?line|ignore)\b{RULE_NAMES}"),
        Marker(LINTER, rf"^\W++(?:es|ox|t?s)lint[-:]disable(?!-){RULE_NAMES}", _NOWHERE),
        Marker(LINTER, r"^/\*\s*+eslint ([\w@/-]++): ?[\"'\[]{0,2}(?:off|0|warn|1)\b", _NOWHERE),
        Marker(LINTER, r"^\W++(?:biome-ignore[\w-]*+ ([\w/]++)|prettier-ignore|jshint ignore|NOSONAR)"),
        Marker(TYPES, r"(?m)^[ \t/*]*+(?:@ts-(?:ignore|expect-error)|\$Flow(?:FixMe|Ignore))"),
        Marker(TYPES, r"^\W*@ts-nocheck", _NOWHERE),
        Marker(COVERAGE, r"^\W++(?:istanbul|[cv]8|node:coverage) (?:ignore|disable)"),
    ),
    test_markers=(
        Marker(SKIPS, rf"{_TEST}\.(?:skip|fixme)\b(?!\(\w)|(?<![\w.$])x(?:it|test|describe|context)[(.]", _NOWHERE),
        Marker(SKIPS, rf"{_TEST}\.only\b|(?<![\w.$])f(?:it|describe)\(\s*+\"", _NOWHERE),
        Marker(SKIPS, rf"{_TEST}\.(?:skipIf|runIf|todo|skip(?=\(\w))\b|\b(?:this|t|ctx|context)\.(?:skip|todo)\("),
        Marker(SKIPS, r"\", ?\{ ?(?:skip|todo|only): ?(?!false|\d)\S"),
        Marker(EXPECTS_FAILURE, rf"{_TEST}\.(?:failing|fails?)\b"),
        Marker(OVERRIDES, r"\bprocess\.exit(?:\(0?\)|Code ?= ?0)"),
    ),
    project_files=("package.json",),
    config_files={
        r"package\.json": r"^(?:scripts|jest|eslintConfig|eslintIgnore|mocha|ava|nyc|c8|xo)\b",
        r"[tj]sconfig[\w.-]*\.json|biome\.jsonc?|\.(?:eslint|oxlint|mocha|nyc|c8)rc[\w.]*": "",
        r"\.(?:eslint|prettier)ignore|(?:eslint|jest|vitest|playwright|karma)\.conf(?:ig)?\.\w+": "",
        r"vite\.config\.\w+": r"\btest\.",
    },
    settings={
        Loosened.LOWERED: r"(?:cov\w*thresholds?|thresholds)\..*"
        r"|(?<=^\.)(?:nyc\.|c8\.)?(?:lines|branches|functions|statements)",
        Loosened.RAISED: r"maxwarnings",
        Loosened.DEMOTED: r"rules\.(?!.*\.(?:allow|ignore|max)\w*$).*",
        Loosened.SWITCHED_ON: r"skiplibcheck|passwithnotests|allowunreachablecode|nocheck|dangerouslyignore\w+",
        Loosened.SWITCHED_OFF: r"no(?:implicit|unused|unchecked|fallthrough)\w+|check(?:js|coverage)"
        r"|recommended|exactoptionalpropertytypes",
        Loosened.ENTRY_ADDED: r"\w*ignorepatterns|globalignores|eslintignore|testignore|f?grep",
        Loosened.SHORTENED: r"extends",
        Loosened.REDIRECTED: r"testmatch|testregex|testnamepattern",
        Loosened.NARROWED: r"roots|spec",
    },
    optional_key_parts=r"^(?:module\.)?exports\.",
    check_tools=r"jest|vitest|mocha|ava|tap|karma|jasmine|playwright|eslint|oxlint|biome|prettier|(?:vue-)?tsc|tsgo|xo"
    r"|standard|(?:node|bun|deno) (?:--)?test|(?:npm|pnpm|yarn|bun)(?: run)? (?:test|lint|check|typecheck)[\w:-]*+",
    loose_options=r"--(?:testPathIgnorePatterns|test(?:Name|Path)Patterns?|grep)",
    loose_flags=r"--(?:pass[wW]ithNoTests|no-?[cC]heck|skipLibCheck|onlyChanged|updateSnapshot|listTests)",
    strict_options=r"--check-coverage|--max-warnings",
    floor_options=r"--lines|--branches",
    ceiling_options=r"--max-warnings",
    interpreters=r"node|tsx|bun(?! (?:run|test)\b)",
)
