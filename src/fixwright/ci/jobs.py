"""A workflow's jobs, leg by leg, and which of them and of their steps the API means by a name."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from fixwright.ci.document import Underivable, mapping, sequence
from fixwright.ci.expressions import (
    Contexts,
    PartlyKnown,
    Pieces,
    Unknown,
    may_hold,
    parts,
    render,
    resolve,
    text,
    with_seen,
)
from fixwright.ci.files import UsedFile, WorkflowFiles
from fixwright.ci.matrix import legs_of
from fixwright.ci.seen import holes, values_in

_DEEPEST = 10  # reusable workflows that call each other
_RUNNERS_OWN = re.compile(r"Set up (?:job|runner)$|(?:Initialize|Stop) containers$|Complete (?:job|runner)$")
OTHER_SYSTEM = re.compile(r"\b(?:windows|macos)\b", re.IGNORECASE)


@dataclass(frozen=True)
class JobLeg:
    """A job, with one combination of its matrix."""

    file: UsedFile
    key: str
    body: dict[str, Any]
    contexts: Contexts
    suffixes: list[Pieces]  # the ways in which its matrix may be spelled after its name
    callers: tuple["JobLeg", ...] = ()  # the jobs that lead to it through reusable workflows
    exact: bool = True  # no part of its name had to be taken on trust

    @property
    def steps(self) -> list[dict[str, Any]]:
        """In order, those of a `parallel` group among them."""
        steps = map(mapping, sequence(self.body.get("steps")))
        return [mapping(inner) for step in steps for inner in sequence(step.get("parallel")) or [step]]

    @property
    def may_run(self) -> bool:
        return all(may_hold(leg.body.get("if"), leg.contexts) for leg in (*self.callers, self))

    def given(self, contexts: Contexts) -> "JobLeg":
        return replace(self, contexts=contexts)

    def titles(self) -> list[Pieces]:
        bare = parts(self.body.get("name") or self.key, self.contexts)
        return [bare, *([*bare, " (", *suffix, ")"] for suffix in self.suffixes)]


def own_legs(file: UsedFile, contexts: Contexts, callers: tuple[JobLeg, ...] = ()) -> Iterator[JobLeg]:
    for key, body in mapping(file.body.get("jobs")).items():
        github = PartlyKnown({"workflow": text(file.body.get("name")), **contexts["github"], "job": text(key)})
        for matrix, suffixes in legs_of(mapping(body), contexts):
            own = {**contexts, "github": github, "matrix": matrix}
            yield JobLeg(file, text(key), mapping(body), own, suffixes, callers)


def called_legs(caller: JobLeg, files: WorkflowFiles) -> list[JobLeg] | None:
    """Those of the reusable workflow that the job uses; None if that cannot be read."""
    file = files.workflow(text(caller.body["uses"]), caller.file) if len(caller.callers) < _DEEPEST else None
    if not file or any(file == leg.file for leg in (*caller.callers, caller)):
        return None
    declared = mapping(mapping(file.body.get("on")).get("workflow_call")).get("inputs")
    contexts = with_inputs(caller.contexts, declared, caller.body.get("with"))
    return list(own_legs(file, contexts, (*caller.callers, caller)))


def with_inputs(contexts: Contexts, declared: Any, given: Any) -> Contexts:
    defaults = {key: mapping(each).get("default") for key, each in mapping(declared).items()}
    inputs = {key: resolve(value, contexts) for key, value in (defaults | mapping(given)).items()}
    return {**with_seen(contexts, {}, forget=True), "inputs": inputs}


def locate(file: UsedFile, reported: Mapping[str, Any], contexts: Contexts, files: WorkflowFiles) -> JobLeg:
    name = str(reported.get("name", ""))
    legs = _likeliest(list(_named(list(own_legs(file, contexts)), name, files)), reported)
    if not legs:
        raise Underivable(f"The job `{name}` is not in the workflow file")
    first = legs[0]
    if any(leg.body != first.body for leg in legs):
        raise Underivable(f"Several jobs are called `{name}`", "give each its own `name`")
    if "uses" in first.body:
        raise Underivable(f"The job's steps are in `{first.body['uses']}`, which the token cannot read")
    shared = {key: _agreed([leg.contexts[key] for leg in legs]) for key in ("matrix", "inputs")}
    return replace(first, contexts={**first.contexts, **shared})


def _likeliest(legs: list[JobLeg], reported: Mapping[str, Any]) -> list[JobLeg]:
    """Of the legs that fit a name, those that fit the rest of the report best."""
    labels = {label.lower() for label in reported.get("labels") or ()}
    preferences: tuple[Callable[[JobLeg], bool], ...] = (
        lambda leg: leg.exact,
        lambda leg: "uses" not in leg.body,
        lambda leg: text(render(leg.body.get("runs-on"), leg.contexts)).lower() in labels,
        lambda leg: any(ran["conclusion"] in ("failure", "timed_out") for ran in reports(leg, reported).values()),
    )
    for preferred in preferences:
        legs = list(filter(preferred, legs)) or legs
    return legs


def reports(leg: JobLeg, reported: Mapping[str, Any]) -> dict[int, Mapping[str, Any]]:
    """What the API says of each step, by the step's place in the file. Background steps may come out of order."""
    steps, found, last = leg.steps, dict[int, Mapping[str, Any]](), 0
    for ran in sorted(reported.get("steps") or (), key=lambda step: step.get("number", 0)):
        name = str(ran.get("name", ""))
        places = [*range(last, len(steps)), *range(last)]
        at = next((at for at in places if at not in found and _is_step(steps[at], name, leg.contexts)), None)
        if at is not None and not _RUNNERS_OWN.match(name):
            found[at], last = ran, at
    return found


def title_of(step: dict[str, Any]) -> str:
    """With its expressions as they are written."""
    return text(step.get("name")) or f"Run {text(step.get('run') or step.get('uses')).strip()}"


def _is_step(step: dict[str, Any], name: str, contexts: Contexts) -> bool:
    pattern: Pieces = []
    for part in parts(title_of(step), contexts):
        pattern.append(part if isinstance(part, Unknown) else part.partition("\n")[0])
        if isinstance(part, str) and "\n" in part:
            break
    unevaluated = title_of(step).partition("\n")[0]  # as a skipped step has it
    return _fits(pattern, name) or _fits([unevaluated], name)


def _named(legs: list[JobLeg], name: str, files: WorkflowFiles) -> Iterator[JobLeg]:
    """Each leg that GitHub could have given this name. A reusable workflow's job is called "caller / callee"."""
    for leg in legs:
        if "uses" not in leg.body:
            yield from _as_named(leg, name)
            continue
        for slash in re.finditer(" / ", name):
            for caller in _as_named(leg, name[: slash.start()]):
                called = called_legs(caller, files)
                yield from [caller] if called is None else _named(called, name[slash.end() :], files)


def _as_named(leg: JobLeg, name: str) -> Iterator[JobLeg]:
    """The leg, if the name fits it, with the values that the name shows."""
    for title in leg.titles():
        if _fits(title, name):
            single = {source: value for source, value in values_in(title, name).items() if ", " not in value}
            exact = all(isinstance(part, str) for part in title)
            yield replace(leg, contexts=with_seen(leg.contexts, single), exact=exact)
            return


def _fits(pattern: Pieces, name: str) -> bool:
    """Whether the name could be the pattern's, an unknown standing for any text. GitHub cuts long names short."""
    joined = "".join(part if isinstance(part, str) else "\0" for part in pattern)
    tidy, name = " ".join(joined.split()), " ".join(name.split())
    first, unknown, _ = tidy.partition("\0")
    if len(name) > 90 and name.endswith("..."):
        return first.startswith(name[:-3]) or (bool(unknown) and name.startswith(first))
    return holes([re.sub(" ?\0 ?", "\0", tidy)], name) is not None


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
