"""What the tools have in common."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from fixwright.values.errors import Refusal

T = TypeVar("T")
Arguments = Mapping[str, Any]
LONGEST_ANSWER = 20_000
_KINDS = {str: "text", int: "a whole number", bool: "true or false", list: "a list"}


@dataclass(frozen=True)
class Done:
    answer: str  # for the model
    result: str  # for the record: a few words, and never a file's content
    diff: bytes = b""
    ok: bool = True
    output: str = ""  # a command's output, for the record


@dataclass(frozen=True)
class Tool:
    declaration: Mapping[str, Any]
    describe: Callable[[Arguments], tuple[str, str]]  # a call's name and target for the record, however malformed
    run: Callable[[Arguments], Done]


def argument(arguments: Arguments, name: str, kind: type[T], default: T | None = None) -> T:
    value = arguments.get(name)
    if value is None and default is not None:
        return default
    if type(value) is not kind:
        raise Refusal(f"`{name}` must be given, as {_KINDS[kind]}. Send the call again with it.")
    if isinstance(value, str) and not value.isascii() and any("\ud800" <= char <= "\udfff" for char in value):
        raise Refusal(f"`{name}` holds half of a surrogate pair. Send whole characters.")
    return value


def schema(required: list[str], **properties: Mapping[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": required}
