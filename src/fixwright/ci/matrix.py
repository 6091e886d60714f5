"""A job's matrix: its legs, and how each is spelled after the job's name."""

import itertools
import re
from collections.abc import Iterator
from typing import Any

from fixwright.ci.document import mapping, sequence
from fixwright.ci.expressions import Contexts, PartlyKnown, Pieces, Unknown, resolve, text

_MOST_LEGS = 4096  # before exclusions; GitHub runs at most 256


def legs_of(job: dict[str, Any], contexts: Contexts) -> Iterator[tuple[dict[str, Any], list[Pieces]]]:
    """Each combination, with its spellings. What an earlier job computed is one leg, whose values are unknown."""
    matrix = mapping(job.get("strategy")).get("matrix")
    if matrix is None:
        yield {}, []
        return
    axes = {key: resolve(values, contexts) for key, values in mapping(resolve(matrix, contexts)).items()}
    include, exclude = axes.pop("include", []), axes.pop("exclude", [])
    axes = {key: values if isinstance(values, list) else [Unknown(f"matrix.{key}")] for key, values in axes.items()}
    legs = _with_included(_combinations(axes, sequence(exclude)), sequence(include), axes)
    for written in legs:
        leg = {key: resolve(value, contexts) for key, value in written.items()}
        yield leg, [_spelled([leg[key] for key in axes if key in leg]), _spelled(list(leg.values()))]
    if not legs or not isinstance(include, list):
        used = set(re.findall(r"\bmatrix\.[\w.-]+", _text_in(job)))
        yield PartlyKnown(), [[Unknown(used.pop() if len(used) == 1 else "")]]


def _text_in(job: dict[str, Any]) -> str:
    return " ".join(map(text, itertools.islice(_leaves({**job, "strategy": None}), 5000)))


def _combinations(axes: dict[str, Any], exclude: list[Any]) -> list[dict[str, Any]]:
    if not axes:
        return []
    product = itertools.islice(itertools.product(*axes.values()), _MOST_LEGS)
    legs = [dict(zip(axes, values, strict=True)) for values in product]
    return [leg for leg in legs if not any(_within(entry, leg) for entry in exclude)]


def _with_included(legs: list[dict[str, Any]], include: list[Any], axes: dict[str, Any]) -> list[dict[str, Any]]:
    """An entry extends each leg whose axes it agrees with, or else is a leg of its own."""
    added = []
    for entry in map(mapping, include):
        extended = [leg for leg in legs if all(leg[key] == entry[key] for key in entry if key in axes)]
        for leg in extended:
            leg.update(entry)
        if not extended:
            added.append(entry)
    return legs + added


def _within(part: Any, whole: Any) -> bool:
    if isinstance(part, dict) and isinstance(whole, dict):
        return all(_within(value, whole.get(key)) for key, value in part.items())
    return bool(part == whole)


def _spelled(values: list[Any]) -> Pieces:
    pieces: Pieces = []
    for leaf in itertools.islice(_leaves(values), 100):
        if text(leaf):
            pieces += [", ", leaf if isinstance(leaf, Unknown) else text(leaf)]
    return pieces[1:]


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _leaves(each)
    else:
        yield value
