"""Our frozen values as JSON, and back."""

import json
from typing import TypeVar

from pydantic import TypeAdapter

T = TypeVar("T")


def to_json(value: object, **more: object) -> str:
    """`more` goes in front of the value's own fields. A byte that is not UTF-8 is written `\\udcXX`."""
    return json.dumps({**more, **TypeAdapter(type(value)).dump_python(value)}, indent=1, default=_plain)


def from_json(kind: type[T], text: str | bytes) -> T:
    """A field that is absent gets its default. Raises ValueError if the text does not fit."""
    return TypeAdapter(kind).validate_python(_frozen(json.loads(text)))


def _plain(value: object) -> object:
    """A set or a path."""
    return sorted(value, key=repr) if isinstance(value, frozenset) else str(value)


def _frozen(value: object) -> object:
    """With tuples for lists, which no set can hold."""
    if isinstance(value, dict):
        return {key: _frozen(each) for key, each in value.items()}
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
