"""Finds, in the workflow file, the job and the steps that the API reports."""

import itertools
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from fixwright.ci.document import Underivable, load, mapping, sequence
from fixwright.ci.expressions import Partial, Scope, Unknown, parts, render, resolve, text

Read = Callable[[str], bytes | None]

_MOST_LEGS = 4096  # before exclusions; GitHub runs at most 256
_DEEPEST = 4  # reusable workflows that call each other
_ANYTHING = Unknown("")
_RUNNERS_OWN = re.compile(r"Set up (?:job|runner)$|Initialize containers$")


@dataclass(frozen=True)
class Job:
    workflow: dict[str, Any]
    body: dict[str, Any]
    scope: Scope
    exact: bool  # no part of its name had to be taken on trust


def locate(workflow: dict[str, Any], reported: Mapping[str, Any], scope: Scope, read: Read) -> Job:
    name = str(reported.get("name", ""))
    jobs = list(_named(workflow, name, scope, read, _DEEPEST))
    labels = {label.lower() for label in reported.get("labels") or ()}
    narrowers: tuple[Callable[[Job], object], ...] = (
        lambda job: job.exact,
        lambda job: "uses" not in job.body,
        lambda job: text(render(job.body.get("runs-on"), job.scope)).lower() in labels,
        lambda job: any(result == "failure" for _, result in steps(job, reported)),
    )
    for narrower in narrowers:
        jobs = [job for job in jobs if narrower(job)] or jobs
    if not jobs:
        raise Underivable(f"The job `{name}` is not in the workflow file")
    first = jobs[0]
    if any(job.body != first.body for job in jobs):
        raise Underivable(f"Several jobs are called `{name}`", "give each its own `name`, or set `verify`")
    if "uses" in first.body:
        raise Underivable(f"The job's steps are in `{first.body['uses']}`, which is not in this repository")
    shared = {key: _agreed([job.scope[key] for job in jobs]) for key in ("matrix", "inputs")}
    return replace(first, scope={**first.scope, **shared})


def steps(job: Job, reported: Mapping[str, Any]) -> Iterator[tuple[dict[str, Any], str]]:
    """The job's steps with their conclusions, up to the first that failed. A step that is not in the file ends it."""
    remaining = [mapping(step) for step in sequence(job.body.get("steps"))]
    for ran in sorted(reported.get("steps") or (), key=lambda step: step.get("number", 0)):
        name, result = str(ran.get("name", "")), str(ran.get("conclusion")).replace("timed_out", "failure")
        fitting = (at for at, step in enumerate(remaining) if _is_step(step, name, job.scope))
        if not _RUNNERS_OWN.match(name) and (at := next(fitting, None)) is not None:
            yield {**remaining[at], "name": name}, result
            del remaining[: at + 1]
        if result == "failure":
            return


def _is_step(step: dict[str, Any], name: str, scope: Scope) -> bool:
    title = step.get("name") or f"Run {text(step.get('run') or step.get('uses')).strip()}"
    if not isinstance(title, str | float):
        return False
    pattern: list[str | Unknown] = []
    for part in parts(title, scope):
        pattern.append(part if isinstance(part, Unknown) else part.partition("\n")[0])
        if isinstance(part, str) and "\n" in part:
            break
    return _fits(pattern, name) or _fits([text(title).partition("\n")[0]], name)  # a skipped step's is not evaluated


def _named(workflow: dict[str, Any], name: str, scope: Scope, read: Read, depth: int) -> Iterator[Job]:
    """Every leg of every job that GitHub could have given this name."""
    callers = [(name[: found.start()], name[found.end() :]) for found in re.finditer(" / ", name)]
    for key, body in mapping(workflow.get("jobs")).items():
        body = mapping(body)
        for matrix, suffixes in _legs(mapping(body.get("strategy")).get("matrix"), scope):
            inner = {**scope, "matrix": matrix}
            title = parts(body.get("name") or key, inner)
            for pattern in [title, *([*title, " (", suffix, ")"] for suffix in suffixes)]:
                job = Job(workflow, body, inner, exact=all(isinstance(part, str) for part in pattern))
                if "uses" not in body:
                    if _fits(pattern, name):
                        yield job
                elif depth:
                    for caller, callee in callers:
                        if _fits(pattern, caller):
                            yield from _called(job, callee, read, depth - 1)


def _called(caller: Job, name: str, read: Read, depth: int) -> Iterator[Job]:
    uses = caller.body["uses"]
    source = read(uses[2:]) if isinstance(uses, str) and uses.startswith("./") else None
    if source is None:
        yield caller
        return
    workflow = load(source)
    declared = mapping(mapping(workflow.get("on")).get("workflow_call")).get("inputs")
    yield from _named(workflow, name, with_inputs(caller.scope, declared, caller.body.get("with")), read, depth)


def with_inputs(scope: Scope, declared: Any, given: Any) -> Scope:
    defaults = {key: mapping(each).get("default") for key, each in mapping(declared).items()}
    return {**scope, "inputs": {key: resolve(value, scope) for key, value in (defaults | mapping(given)).items()}}


def _legs(matrix: Any, scope: Scope) -> Iterator[tuple[Any, list[str | Unknown]]]:
    """Each combination of a matrix, with the ways in which it may be spelled after the job's name."""
    if matrix is None:
        yield {}, []
        return
    axes = {key: resolve(values, scope) for key, values in mapping(resolve(matrix, scope)).items()}
    if not axes or not all(isinstance(values, list) for values in axes.values()):
        yield Unknown("matrix"), [_ANYTHING]
        return
    include, exclude = ([mapping(entry) for entry in axes.pop(key, [])] for key in ("include", "exclude"))
    product = itertools.islice(itertools.product(*axes.values()), _MOST_LEGS if axes else 0)
    legs = [dict(zip(axes, values, strict=True)) for values in product]
    legs = [leg for leg in legs if not any(_within(entry, leg) for entry in exclude)]
    added = []
    for entry in include:
        extended = [leg for leg in legs if all(leg[key] == entry[key] for key in entry if key in axes)]
        for leg in extended:
            leg.update(entry)
        if not extended:
            added.append(entry)
    for leg in legs + added:
        leg = {key: resolve(value, scope) for key, value in leg.items()}
        yield leg, [_spelled([leg[key] for key in axes if key in leg]), _spelled(list(leg.values()))]


def _within(part: Any, whole: Any) -> bool:
    if isinstance(part, dict) and isinstance(whole, dict):
        return all(_within(value, whole.get(key)) for key, value in part.items())
    return bool(part == whole)


def _spelled(values: list[Any]) -> str | Unknown:
    leaves = list(itertools.islice(_leaves(values), 100))
    return (
        _ANYTHING if any(isinstance(leaf, Unknown) for leaf in leaves) else ", ".join(filter(None, map(text, leaves)))
    )


def _leaves(value: Any) -> Iterator[Any]:
    if value and isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _leaves(each)
    else:
        yield None if isinstance(value, dict | list) else value


def _fits(pattern: list[str | Unknown], name: str) -> bool:
    """Whether the name could be the pattern's, an unknown standing for any text. GitHub cuts long names short."""
    joined = "".join(part if isinstance(part, str) else "\0" for part in pattern)
    (first, *rest), name = " ".join(joined.split()).split("\0"), " ".join(name.split())
    if len(name) > 90 and name.endswith("..."):
        return first.startswith(name[:-3]) or (bool(rest) and name.startswith(first))
    if not rest or not name.startswith(first.rstrip()):
        return name == first
    at = len(first.rstrip())
    for part in rest[:-1]:
        if (at := name.find(part, at)) < 0:
            return False
        at += len(part)
    return name[at:].endswith(rest[-1])


def _agreed(contexts: list[Any]) -> Any:
    """What is the same in all the legs that share a name."""
    first = contexts[0]
    if all(context is first for context in contexts):
        return first
    if not all(type(context) is dict for context in contexts):
        return Partial()
    keys = {key for context in contexts for key in context}
    return {
        key: first.get(key) if all(c.get(key) == first.get(key) for c in contexts) else Unknown(key) for key in keys
    }
