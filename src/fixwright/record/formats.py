"""Our frozen values as JSON, and back."""

import json
from typing import TypeVar

from pydantic import TypeAdapter

T = TypeVar("T")


def to_json(value: object, **more: object) -> str:
    """`more` goes in front of the value's own fields. A byte that is not UTF-8 is written `\\udcXX`."""
    return json.dumps({**more, **TypeAdapter(type(value)).dump_python(value)}, indent=1, default=str)


def from_json(kind: type[T], text: str | bytes) -> T:
    """A field that is absent gets its default. Raises ValueError if the text does not fit."""
    return TypeAdapter(kind).validate_python(json.loads(text))
