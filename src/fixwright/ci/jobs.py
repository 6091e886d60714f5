"""Finds, in the workflow file, the job and the steps that the API reports."""

import itertools
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from fixwright.ci.document import Underivable, load, mapping, sequence
from fixwright.ci.expressions import Contexts, PartlyKnown, Unknown, parts, render, resolve, text
from fixwright.ecosystems.base import ReadFile

_MOST_LEGS = 4096  # before exclusions; GitHub runs at most 256
_DEEPEST = 4  # reusable workflows that call each other
_ANYTHING = Unknown("")
_RUNNERS_OWN = re.compile(r"Set up (?:job|runner)$|Initialize containers$")


@dataclass(frozen=True)
class JobLeg:
    """A job, with one combination of its matrix."""

    workflow: dict[str, Any]
    body: dict[str, Any]
    contexts: Contexts
    exact: bool  # no part of its name had to be taken on trust


def locate(workflow: dict[str, Any], reported: Mapping[str, Any], contexts: Contexts, read: ReadFile) -> JobLeg:
    name = str(reported.get("name", ""))
    legs = _likeliest(list(_named(workflow, name, contexts, read, _DEEPEST)), reported)
    if not legs:
        raise Underivable(f"The job `{name}` is not in the workflow file")
    first = legs[0]
    if any(leg.body != first.body for leg in legs):
        raise Underivable(f"Several jobs are called `{name}`", "give each its own `name`, or set `verify`")
    if "uses" in first.body:
        raise Underivable(f"The job's steps are in `{first.body['uses']}`, which is not in this repository")
    shared = {key: _agreed([leg.contexts[key] for leg in legs]) for key in ("matrix", "inputs")}
    return replace(first, contexts={**first.contexts, **shared})


def _likeliest(legs: list[JobLeg], reported: Mapping[str, Any]) -> list[JobLeg]:
    """Of the legs that fit a name, those that fit the rest of the report best."""
    labels = {label.lower() for label in reported.get("labels") or ()}
    preferences: tuple[Callable[[JobLeg], bool], ...] = (
        lambda leg: leg.exact,
        lambda leg: "uses" not in leg.body,
        lambda leg: text(render(leg.body.get("runs-on"), leg.contexts)).lower() in labels,
        lambda leg: any(conclusion == "failure" for _, conclusion in steps_run(leg, reported)),
    )
    for preferred in preferences:
        legs = list(filter(preferred, legs)) or legs
    return legs


def steps_run(leg: JobLeg, reported: Mapping[str, Any]) -> Iterator[tuple[dict[str, Any], str]]:
    """The job's steps with their conclusions, up to the first that failed. A step that is not in the file ends it."""
    remaining = [mapping(step) for step in sequence(leg.body.get("steps"))]
    for ran in sorted(reported.get("steps") or (), key=lambda step: step.get("number", 0)):
        name, conclusion = str(ran.get("name", "")), str(ran.get("conclusion")).replace("timed_out", "failure")
        at = next((at for at, step in enumerate(remaining) if _is_step(step, name, leg.contexts)), None)
        if at is not None and not _RUNNERS_OWN.match(name):
            yield {**remaining[at], "name": name}, conclusion
            del remaining[: at + 1]
        if conclusion == "failure":
            return


def _is_step(step: dict[str, Any], name: str, contexts: Contexts) -> bool:
    title = step.get("name") or f"Run {text(step.get('run') or step.get('uses')).strip()}"
    if not isinstance(title, str | float):
        return False
    pattern: list[str | Unknown] = []
    for part in parts(title, contexts):
        pattern.append(part if isinstance(part, Unknown) else part.partition("\n")[0])
        if isinstance(part, str) and "\n" in part:
            break
    return _fits(pattern, name) or _fits([text(title).partition("\n")[0]], name)  # a skipped step's is not evaluated


def _named(workflow: dict[str, Any], name: str, contexts: Contexts, read: ReadFile, depth: int) -> Iterator[JobLeg]:
    """Every leg of every job that GitHub could have given this name."""
    for key, body in mapping(workflow.get("jobs")).items():
        for leg, title in _titled_legs(workflow, key, mapping(body), contexts):
            if "uses" not in leg.body:
                if _fits(title, name):
                    yield leg
            elif depth:
                for slash in re.finditer(" / ", name):  # a reusable workflow's job is called "caller / callee"
                    if _fits(title, name[: slash.start()]):
                        yield from _called(leg, name[slash.end() :], read, depth - 1)


def _titled_legs(
    workflow: dict[str, Any], key: str, body: dict[str, Any], contexts: Contexts
) -> Iterator[tuple[JobLeg, list[str | Unknown]]]:
    """Each leg of a job, once for each name that GitHub may give it."""
    for matrix, suffixes in _legs(mapping(body.get("strategy")).get("matrix"), contexts):
        inner = {**contexts, "matrix": matrix}
        bare = parts(body.get("name") or key, inner)
        for title in [bare, *([*bare, " (", suffix, ")"] for suffix in suffixes)]:
            yield JobLeg(workflow, body, inner, exact=all(isinstance(part, str) for part in title)), title


def _called(caller: JobLeg, name: str, read: ReadFile, depth: int) -> Iterator[JobLeg]:
    uses = caller.body["uses"]
    source = read(uses[2:]) if isinstance(uses, str) and uses.startswith("./") else None
    if source is None:
        yield caller
        return
    workflow = load(source)
    declared = mapping(mapping(workflow.get("on")).get("workflow_call")).get("inputs")
    yield from _named(workflow, name, with_inputs(caller.contexts, declared, caller.body.get("with")), read, depth)


def with_inputs(contexts: Contexts, declared: Any, given: Any) -> Contexts:
    defaults = {key: mapping(each).get("default") for key, each in mapping(declared).items()}
    return {**contexts, "inputs": {key: resolve(value, contexts) for key, value in (defaults | mapping(given)).items()}}


def _legs(matrix: Any, contexts: Contexts) -> Iterator[tuple[Any, list[str | Unknown]]]:
    """Each combination of a matrix, with the ways in which it may be spelled after the job's name."""
    if matrix is None:
        yield {}, []
        return
    axes = {key: resolve(values, contexts) for key, values in mapping(resolve(matrix, contexts)).items()}
    if not axes or not all(isinstance(values, list) for values in axes.values()):
        yield Unknown("matrix"), [_ANYTHING]
        return
    include, exclude = (list(map(mapping, axes.pop(key, []))) for key in ("include", "exclude"))
    for written in _with_included(_combinations(axes, exclude), include, axes):
        leg = {key: resolve(value, contexts) for key, value in written.items()}
        yield leg, [_spelled([leg[key] for key in axes if key in leg]), _spelled(list(leg.values()))]


def _combinations(axes: dict[str, Any], exclude: list[dict[str, Any]]) -> list[dict[str, Any]]:
    if not axes:
        return []
    product = itertools.islice(itertools.product(*axes.values()), _MOST_LEGS)
    legs = [dict(zip(axes, values, strict=True)) for values in product]
    return [leg for leg in legs if not any(_within(entry, leg) for entry in exclude)]


def _with_included(
    legs: list[dict[str, Any]], include: list[dict[str, Any]], axes: dict[str, Any]
) -> list[dict[str, Any]]:
    """An entry extends each leg whose axes it agrees with, or else is a leg of its own."""
    added = []
    for entry in include:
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


def _spelled(values: list[Any]) -> str | Unknown:
    leaves = list(itertools.islice(_leaves(values), 100))
    if any(isinstance(leaf, Unknown) for leaf in leaves):
        return _ANYTHING
    return ", ".join(filter(None, map(text, leaves)))


def _leaves(value: Any) -> Iterator[Any]:
    if value and isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _leaves(each)
    else:
        yield None if isinstance(value, dict | list) else value


def _fits(pattern: list[str | Unknown], name: str) -> bool:
    """Whether the name could be the pattern's, an unknown standing for any text. GitHub cuts long names short."""
    joined = "".join(part if isinstance(part, str) else "\0" for part in pattern)
    first, *rest = " ".join(joined.split()).split("\0")
    name = " ".join(name.split())
    if len(name) > 90 and name.endswith("..."):
        return first.startswith(name[:-3]) or (bool(rest) and name.startswith(first))
    if not rest or not name.startswith(first.rstrip()):
        return name == first
    at = len(first.rstrip())
    for part in rest[:-1]:
        at = name.find(part, at)
        if at < 0:
            return False
        at += len(part)
    return name[at:].endswith(rest[-1])


def _agreed(contexts: list[Any]) -> Any:
    """What is the same in all the legs that share a name."""
    first = contexts[0]
    if all(context is first for context in contexts):
        return first
    if not all(type(context) is dict for context in contexts):
        return PartlyKnown()
    keys = {key for context in contexts for key in context}
    return {
        key: first.get(key) if all(c.get(key) == first.get(key) for c in contexts) else Unknown(key) for key in keys
    }
