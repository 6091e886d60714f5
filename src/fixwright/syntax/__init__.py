"""Parsed source, on tree-sitter. It knows no language: each ecosystem describes its own grammars."""

from fixwright.syntax.grammar import Grammar
from fixwright.syntax.parsed import Parsed, Span, Token

__all__ = ["Grammar", "Parsed", "Span", "Token"]
