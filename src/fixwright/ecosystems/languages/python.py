"""How python source and tests look."""

from fixwright.ecosystems.languages.language import Language
from fixwright.syntax import Grammar

LANGUAGE = Language(
    name="python",
    grammars=(Grammar("python", "tree_sitter_python", (".py", ".pyi"), ("comment",), ("string",)),),
)
