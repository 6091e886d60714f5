"""How rust source and tests look."""

from fixwright.ecosystems.languages.language import Language
from fixwright.syntax import Grammar

LANGUAGE = Language(
    name="rust",
    grammars=(
        Grammar(
            "rust",
            "tree_sitter_rust",
            (".rs",),
            ("line_comment", "block_comment"),
            ("string_literal", "raw_string_literal", "char_literal"),
        ),
    ),
)
