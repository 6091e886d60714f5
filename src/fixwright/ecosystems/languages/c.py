"""How the source and tests of C look, and those of C++ and Objective-C."""

from fixwright.ecosystems.languages.language import BRACED_IF, LINTER, SKIPS, Harmless, Language, Marker
from fixwright.syntax import Grammar

_QUERY = r"""
(_ condition: (_) @condition [consequence: (_) body: (_)] @branch)
(case_statement value: (_) @label) @branch
(initializer_pair designator: (subscript_designator) @key value: (_) @value)
(initializer_list (initializer_list . (_) @key . (_) @value .))
(init_declarator declarator: [(identifier) @binding (_ declarator: (identifier) @binding)] value: (_) @value)
(preproc_def name: (_) @binding value: (_) @value)
"""
_STRINGS = ("string_literal", "char_literal", "system_lib_string")

LANGUAGE = Language(
    name="c",
    grammars=(Grammar("c", "tree_sitter_c", (".c", ".h"), ("comment",), _STRINGS),),
    query=_QUERY,
    suffixes=(".cc", ".cpp", ".cxx", ".hpp", ".m", ".mm"),
    patterns=(BRACED_IF,),
    test_paths=r"/test_[^/]*\.(?:c|cc|cpp)$",
    comment_markers=(Marker(LINTER, r"^\W++NOLINT"),),
    test_markers=(Marker(SKIPS, r"\bDISABLED_\w|\bGTEST_SKIP\b|\bXCTSkip", Harmless.NOWHERE),),
)
