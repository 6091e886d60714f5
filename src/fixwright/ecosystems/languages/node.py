"""How node source and tests look."""

from fixwright.ecosystems.languages.language import Language
from fixwright.syntax import Grammar

_COMMENTS = ("comment", "html_comment")
_STRINGS = ("string", "template_string", "regex", "jsx_text")

LANGUAGE = Language(
    name="node",
    grammars=(
        Grammar("javascript", "tree_sitter_javascript", (".js", ".jsx", ".mjs", ".cjs"), _COMMENTS, _STRINGS),
        Grammar(
            "typescript", "tree_sitter_typescript", (".ts", ".mts", ".cts"), _COMMENTS, _STRINGS, "language_typescript"
        ),
        Grammar("tsx", "tree_sitter_typescript", (".tsx",), _COMMENTS, _STRINGS, "language_tsx"),
    ),
)
