"""How Go's source, tests and checks look."""

from fixwright.ecosystems.languages.language import (
    ASSERTING_NAME,
    LINTER,
    OVERRIDES,
    SKIPS,
    Harmless,
    Language,
    Loosened,
    Marker,
    TestSearch,
    Tolerance,
)
from fixwright.syntax import Grammar

_QUERY = r"""
(function_declaration name: (_) @name body: (_) @body) @function
(method_declaration name: (_) @name body: (_) @body) @function
(if_statement condition: (_) @condition consequence: (_) @branch)
(composite_literal type: [(slice_type element: (struct_type)) (map_type value: (struct_type))] body: (_) @table)
(short_var_declaration left: (_) @list (#match? @list "(?i)(cases|tests)$")
  right: (_ (composite_literal body: (_) @table)))
(var_spec name: (_) @list (#match? @list "(?i)(cases|tests)$") value: (_ (composite_literal body: (_) @table)))
(composite_literal type: [(map_type) (slice_type) (array_type)]
  body: (_ (keyed_element key: (_) @key value: (_) @value)))
(assignment_statement left: (_ (index_expression index: (_) @key)) right: (_) @value)
(expression_case value: (_) @label) @branch
([(var_spec name: (_) @binding value: (_) @value) (const_spec name: (_) @binding value: (_) @value)])
(short_var_declaration left: (_ . (identifier) @binding) right: (_) @value)
"""
_STRINGS = ("interpreted_string_literal", "raw_string_literal", "rune_literal")

LANGUAGE = Language(
    name="go",
    grammars=(Grammar("go", "tree_sitter_go", (".go",), ("comment",), _STRINGS),),
    query=_QUERY,
    collected_paths=r"_test\.go$",
    test_header=r"^func (?:\([^()]*\) )?(?:Test|Fuzz|Example)(?![a-z]|Main\b)",
    searches=(
        TestSearch(r"go test(?=.*\.\.\.)", r"(?:(?![._]|testdata/)[^/]++/)*+(?![._])[^/]*_test\.go"),
        TestSearch(r"go test(?!.*\.\.\.)", r"(?![._])[^/]*_test\.go"),
    ),
    assertion=r"\b(?:[tbf]|tb|tt)\.(?:Error|Fatal|Fail)\w*+\(|\b(?:assert|require|is|qt)\.(?!New\()\w+\("
    rf"|\b(?i:{ASSERTING_NAME})\(|\b(?:s|suite)\.(?:Require|Equal|NoError|Error|True|False|Nil|NotNil|Len|Contains)\w*+\(",
    subject_before=r"\bif [^\n]*\{\s*+$",
    constant=r"^(?:assert|require) \. True (?:t , )?true\b|^if (\w++) != \1 \{",
    vague=r"^(?:assert|require) \. NotNil\b",
    tolerances=(Tolerance(r"\bIn(?:Delta|Epsilon)\(", 3),),
    comment_markers=(
        Marker(LINTER, r"// ?nolint\b(?:: ?([\w,-]++))?"),
        Marker(LINTER, r"(?:// ?lint:(?:file-)?ignore|#nosec|// ?revive:disable[\w-]*+)\b[ :]?([A-Z]++\d++)?"),
        Marker(SKIPS, r"^//(?:go:build| \+build) ([^\n]{1,300})", Harmless.IN_NEW_FILE),
    ),
    code_markers=(Marker(OVERRIDES, r"\bfunc init\(\) ?\{\s*+os\.Exit\(0\)", Harmless.NOWHERE),),
    test_markers=(
        Marker(SKIPS, r"\b(?:[tbf]|tb|tt|T\(\))\.Skip(?:f|Now)?\("),
        Marker(OVERRIDES, r"\bos\.Exit\(0\)|\bfunc TestMain\([^()]{0,50}\) ?\{\s*+\}", Harmless.NOWHERE),
        Marker(OVERRIDES, r"(?m)(?:^\s{0,9}|\{ ?|_ = )recover\(\)"),
    ),
    project_files=("go.mod",),
    config_files={r"\.golangci\.\w+": ""},
    settings={
        Loosened.SET_TO_NOTHING: r"issuesexitcode|linters\.default|run\.tests",
        Loosened.EXCEPTION_ADDED: r"exclu(?:derules|sions)\.(?:[\w.]*\.)?(?:linters|paths?|text)",
        Loosened.RAISED: r"mincomplexity",
        Loosened.SWITCHED_ON: r"disableall",
        Loosened.SWITCHED_OFF: r"enableall",
        Loosened.ENTRY_ADDED: r"(?:skip|exclude)(?:dirs|files)",
    },
    check_tools=r"(?:go|\$\(GO\)) (?:test|vet)|golangci-lint|staticcheck|gotestsum",
    loose_options=r"-run|-skip",
    loose_flags=r"--issues-exit-code[= ]0|-short|-vet=off",
    strict_options=r"-race\b",
    interpreters=r"go run",
)
