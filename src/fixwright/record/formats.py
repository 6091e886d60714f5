"""Our frozen values as JSON, and back."""

import json
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter

T = TypeVar("T")


def to_json(value: object, **more: object) -> str:
    """`more` goes in front of the value's own fields. A byte that is not UTF-8 is written `\\udcXX`."""
    return json.dumps({**more, **_adapter(type(value)).dump_python(value)}, indent=1, default=str)


def from_json(kind: type[T], text: str | bytes) -> T:
    """A field that is absent gets its default. Raises ValueError if the text does not fit."""
    value: T = _adapter(kind).validate_python(json.loads(text))
    return value


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
