"""How go source and tests look."""

from fixwright.ecosystems.languages.language import Language
from fixwright.syntax import Grammar

LANGUAGE = Language(
    name="go",
    grammars=(
        Grammar(
            "go",
            "tree_sitter_go",
            (".go",),
            ("comment",),
            ("interpreted_string_literal", "raw_string_literal", "rune_literal"),
        ),
    ),
)
