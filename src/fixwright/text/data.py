"""Marking text for the model as material, not orders."""

import re


def as_data(about: str, text: str) -> str:
    """Nothing inside can end the element early."""
    about, text = (re.sub(r"(?i)<(?=\s*/?\s*data\b)", "&lt;", part) for part in (re.sub(r'["\n>]', " ", about), text))
    return f'<data about="{about}">\n{text}\n</data>'
