"""From what a person typed to a setting's value."""

import difflib
import math
import re
from collections.abc import Iterable, Mapping
from typing import Any

from fixwright.settings.declaration import INPUTS, Option
from fixwright.values.errors import Failure

LONGEST = 100_000
_FLAGS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}
_WANTED = {
    "flag": "`true` or `false`",
    "count": "a whole number from 1 up",
    "amount": "a number above 0, with a point for decimals",
    "shard": "`K/N` with K from 1 to N, such as `2/4`",
    "text": "one line of text",
}


def suggestion(word: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(word.lower(), list(known), 1)
    return f" Did you mean `{close[0]}`?" if close else ""


def parse(option: Option, typed: str | list[str], where: str) -> Any:
    """`where` names the setting's source for an error, such as "The input"."""
    text = (typed if isinstance(typed, str) else "\n".join(typed)).replace("\r\n", "\n").strip()
    if len(text) > LONGEST:
        raise Failure(f"{where} `{option.name}` is over {LONGEST:,} characters. Shorten it, or name a file in it.")
    try:
        return _value(option, text)
    except (ValueError, KeyError):
        wanted = _WANTED.get(option.form) or "one of " + ", ".join(f"`{choice}`" for choice in option.choices)
        shown = "" if option.scope == "secret" else f" is `{' '.join(text.split())[:60]}`, but"
        raise Failure(f"{where} `{option.name}`{shown} must be {wanted}.{suggestion(text, option.choices)}") from None


def _value(option: Option, text: str) -> Any:
    match option.form:
        case "flag":
            return _FLAGS[text.lower()]
        case "count" | "amount":
            number = float(text.removeprefix("$"))
            if not 0 < number < math.inf or (option.form == "count" and number % 1):
                raise ValueError
            return int(number) if option.form == "count" else number
        case "list":
            lines = (line for line in map(str.strip, text.split("\n")) if not line.startswith("#"))
            items = (item.strip() for line in lines for item in line.removeprefix("- ").split(","))
            return tuple(filter(None, items))
        case "choice":
            return option.choices[option.choices.index(re.sub("[_ ]", "-", text.lower()))]
        case "shard":
            share, total = map(int, text.split("/"))
            if not 1 <= share <= total:
                raise ValueError
            return share, total
        case "text" if "\n" in text:
            raise ValueError
    return text


def parse_inputs(typed: Mapping[str, str], where: str = "The input") -> dict[str, Any]:
    """The inputs that are set. A blank one is not."""
    return {name: parse(INPUTS[name], text, where) for name, text in typed.items() if text.strip()}
