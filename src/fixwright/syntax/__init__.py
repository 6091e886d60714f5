"""Parsed source, on tree-sitter."""
