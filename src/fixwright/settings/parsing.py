"""From what a person typed to a setting's value."""

import difflib
import re
from collections.abc import Iterable, Mapping
from typing import Any

from fixwright.values.errors import Failure
from fixwright.values.settings import INPUTS, Option

LONGEST = 100_000
_FLAGS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}
_WANTED = {
    "flag": "`true` or `false`",
    "count": "a whole number from 1 to a million",
    "amount": "a number above 0 and at most a million, with a point for decimals",
    "shard": "`K/N` with K from 1 to N, such as `2/4`",
    "text": "one line of text",
}
_LOGIN_LISTS = ("reviewers", "allowed_bots")
_PATTERN_LISTS = ("paths", "protected_paths", "include_changes")
_NOT_PATTERNS = {  # each would silently protect nothing
    r"^[^{}]*\{[^}]*$": "Patterns have no `{a,b}`: write one for each.",
    r"/\s|\s\*|[/*]\S{0,200};": "Put a comma or a new line between patterns.",
    r"\\[^\W_]": "Write `/` between folders.",
    r"^-[^\s-]": "Put a space after the `-` of a list.",
}


def suggestion(word: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(word.lower(), list(known), 1)
    return f" Did you mean `{close[0]}`?" if close else ""


def parse(option: Option, typed: str | list[str], where: str) -> Any:
    """`where` names the setting's source for an error, such as "The input"."""
    text = (typed if isinstance(typed, str) else "\n".join(typed)).replace("\r\n", "\n").strip()
    if len(text) > LONGEST:
        raise Failure(f"{where} `{option.name}` is over {LONGEST:,} characters. Shorten it, or name a file in it.")
    if option.name != "prompt":
        text = text.replace("\xa0", " ")
    try:
        value = _value(option, text)
    except (ValueError, KeyError):
        wanted = _WANTED.get(option.form) or "one of " + ", ".join(f"`{choice}`" for choice in option.choices)
        shown = "" if option.scope == "secret" else f" is `{' '.join(text.split())[:60]}`, but"
        raise Failure(f"{where} `{option.name}`{shown} must be {wanted}.{suggestion(text, option.choices)}") from None
    if option.name in _PATTERN_LISTS:
        _check_patterns(value, f"{where} `{option.name}`")
    return value


def _check_patterns(patterns: Iterable[str], setting: str) -> None:
    for pattern in patterns:
        for slip, remedy in _NOT_PATTERNS.items():
            if re.search(slip, pattern):
                raise Failure(f"{setting} has `{pattern[:60]}`, which would match nothing. {remedy}")


def _value(option: Option, text: str) -> Any:
    match option.form:
        case "flag":
            return _FLAGS[text.lower()]
        case "count" | "amount":
            return _number(text, whole=option.form == "count")
        case "list":
            return _items(text, r"[,;\s]" if option.name in _LOGIN_LISTS else ",")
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


def _number(text: str, whole: bool) -> float:
    number = float(text.removeprefix("$"))
    if not 0 < number <= 1e6 or (whole and number % 1):
        raise ValueError
    return int(number) if whole else number


def _items(text: str, separator: str) -> tuple[str, ...]:
    """An input is always text, so people write YAML's and JSON's lists inside it."""
    if text.startswith("[") and text.endswith("]") and re.search(r"""^\[\s*["'\]]|^[^\]]*,[^\]]*\]$""", text):
        text = text[1:-1]
    lines = (re.split(r"(?:^|\s)#(?:\s|$)|^#", line.strip())[0].removeprefix("- ") for line in text.split("\n"))
    items = (item.strip() for line in lines for item in re.split(separator, line))
    return tuple(filter(None, (re.sub(r"""^(["'])(.*)\1$""", r"\2", item) for item in items)))


def parse_inputs(typed: Mapping[str, str], where: str = "The input") -> dict[str, Any]:
    """The inputs that are set. A blank one is not."""
    return {name: parse(INPUTS[name], text, where) for name, text in typed.items() if text.strip()}
