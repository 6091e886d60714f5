"""How java source and tests look."""

from fixwright.ecosystems.languages.language import Language
from fixwright.syntax import Grammar

LANGUAGE = Language(
    name="java",
    grammars=(
        Grammar(
            "java",
            "tree_sitter_java",
            (".java",),
            ("line_comment", "block_comment"),
            ("string_literal", "character_literal"),
        ),
    ),
)
