"""Marking text for the model as material, not orders."""

import re

_OUR_TAG = re.compile(r"(?i)<(?=\s*/?\s*data\b)")


def as_data(about: str, text: str) -> str:
    """Nothing inside can end the element early."""
    label = re.sub(r'["\n>]', " ", about)
    return f'<data about="{_OUR_TAG.sub("&lt;", label)}">\n{_OUR_TAG.sub("&lt;", text)}\n</data>'
