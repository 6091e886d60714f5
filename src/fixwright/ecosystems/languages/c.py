"""How c source and tests look."""

from fixwright.ecosystems.languages.language import Language
from fixwright.syntax import Grammar

LANGUAGE = Language(
    name="c",
    grammars=(
        Grammar(
            "c", "tree_sitter_c", (".c", ".h"), ("comment",), ("string_literal", "char_literal", "system_lib_string")
        ),
    ),
)
