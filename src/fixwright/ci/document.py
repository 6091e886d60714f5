"""Reads workflow and action files as GitHub does."""

import re
from functools import cache
from typing import Any


class Underivable(Exception):
    """Why a step is no check: one sentence, with the remedy. `verify` is none, as it never stands in for a step."""

    def __init__(self, cause: str, remedy: str = "only CI's own run on the fix can judge it") -> None:
        super().__init__(f"{cause}; {remedy}.")


def load(source: str | bytes) -> dict[str, Any]:
    import yaml

    try:
        return mapping(yaml.load(source, _loader()))
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise Underivable("The workflow is not valid YAML", "mend it") from error


def mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def sequence(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


@cache
def _loader() -> Any:
    """YAML 1.2's scalars: `on`, `no` and `1:30` are text."""
    import yaml

    loader: Any = type("Loader", (yaml.SafeLoader,), {"yaml_implicit_resolvers": {}})
    for tag, pattern in (
        ("bool", "true|True|TRUE|false|False|FALSE"),
        ("null", "~|null|Null|NULL|"),
        ("float", r"[-+]?\d{1,15}(?:\.\d*)?"),
    ):
        loader.add_implicit_resolver(f"tag:yaml.org,2002:{tag}", re.compile(f"(?:{pattern})$"), None)
    return loader
