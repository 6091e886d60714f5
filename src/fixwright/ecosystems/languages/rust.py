"""How Rust's source, tests and checks look."""

from fixwright.ecosystems.languages.language import (
    ASSERTING_NAME,
    EXPECTS_FAILURE,
    LINTER,
    SKIPS,
    Harmless,
    Language,
    Loosened,
    Marker,
    Tolerance,
)
from fixwright.syntax import Grammar

_TEST = r"#\[(?:\w+::){0,3}(?:test|rstest|test_case|quickcheck|proptest|wasm_bindgen_test)\b"
_QUERY = r"""
(function_item name: (_) @name body: (_) @body) @function
(macro_invocation (token_tree) @unparsed)
(macro_rule right: (_) @unparsed)
(attribute_item) @attribute
(mod_item name: (_) @name) @group
((attribute_item) @inline (#match? @inline "^#\\[cfg\\((all\\()?test\\b|^TEST"))
((attribute_item) . (_) @item)
((attribute_item) @row (#match? @row "^#\\[(case|test_case)\\b"))
(let_declaration pattern: (_) @list (#match? @list "(cases|tests)$") value: (array_expression) @table)
((let_declaration value: (_) @unreached) @let (#match? @let "^let _\\w* = [\\w:]*catch_unwind"))
(_ condition: (_) @condition [consequence: (_) body: (_)] @branch)
(match_arm pattern: (_) @label value: (_) @branch)
(array_expression (tuple_expression . (_) @key . (_) @value .))
(call_expression function: (field_expression field: (_) @call (#eq? @call "insert"))
  arguments: (_ . (_) @key . (_) @value .))
(let_declaration pattern: (identifier) @binding value: (_) @value)
([(const_item name: (_) @binding value: (_) @value) (static_item name: (_) @binding value: (_) @value)])
""".replace("TEST", _TEST.replace("\\", "\\\\"))
_STRINGS = ("string_literal", "raw_string_literal", "char_literal")
_ALLOW = r"\[(?:cfg_attr\([^\[\]]{1,200}?)?(?:allow|expect)\(([^()]{0,2000})\)++\]"
_CONDITION = r"#\[cfg\((?!test\))([^\[\]]{1,200})\]"
_BEFORE_TEST = r"\s*+(?=(?:#\[[^\[\]]{1,200}\]\s*+){0,5}?(?:#\[(?:\w++::)?test\b|mod tests?\b))"

LANGUAGE = Language(
    name="rust",
    grammars=(Grammar("rust", "tree_sitter_rust", (".rs",), ("line_comment", "block_comment"), _STRINGS),),
    query=_QUERY,
    patterns=(
        r"(?P<function>(?:#\[[^\]]{1,300}+\]\s*+){1,9}+(?:async )?fn (?P<name>\$?\w++))[^{};]{0,300}+(?P<body>\{)",
        r"\bif (?P<condition>[^{};]{1,200}+)(?P<branch>\{)",
    ),
    test_paths=r"/tests?\.rs$|\.(?:snap\.new|pending-snap)$",
    test_header=_TEST,
    module_link=r"\bmod (\w++)",
    assertion=rf"\b(?:(?:debug_|prop_)?{ASSERTING_NAME}|panic|eqnice\w*+)!|(?<!\.)\b{ASSERTING_NAME}\(|\.assert\w*+\(",
    constant=r"^assert ! true(?: , \"\S*\")?$",
    exact=r"^assert_eq\b",
    inexact=r"assert_ne ! (.+) , (?:- )?\w+",
    tolerances=(Tolerance(r"\b(?:epsilon|max_relative) ?= ?"),),
    code_markers=(
        Marker(LINTER, rf"#{_ALLOW}|#\[rustfmt::skip\]"),
        Marker(LINTER, rf"#!{_ALLOW}", Harmless.NOWHERE),
    ),
    test_markers=(
        Marker(SKIPS, r"#\[ignore\b|#!?\[cfg\((?:all\(test, ?)?(?:any\(\)|false|FALSE)", Harmless.NOWHERE),
        Marker(SKIPS, r"#\[cfg_attr\([^\[\]]{1,200}?, ?ignore\b"),
        Marker(SKIPS, _CONDITION + _BEFORE_TEST),
        Marker(SKIPS, rf"(?<=test\])\s*+{_CONDITION}"),
        Marker(EXPECTS_FAILURE, r"#\[should_panic\b"),
    ),
    project_files=("Cargo.toml",),
    config_files={
        r"Cargo\.toml": r"^(?:workspace\.)?lints\.|^(?:lib|bin|test|package)\.(?:test|doctest|harness|autotests)$",
        r"config\.toml": r"\brustflags$",
        r"\.?clippy\.toml|nextest\.toml": "",
    },
    settings={
        Loosened.SET_TO_NOTHING: r"autotests|doctest|harness|test",
        Loosened.DEMOTED: r"lints\.(?!.*priority$).*",
    },
    check_tools=r"cargo (?:\+\S++ )?(?:test|nextest|clippy|fmt|check)",
    loose_options=r"--cap-lints|--allow|-A",
    loose_flags=r"--no-run|-Awarnings",
    strict_options=r"(?:-D|--deny) ?(?:warnings|clippy::\w++)",
    floor_options=r"--fail-under-lines",
)
