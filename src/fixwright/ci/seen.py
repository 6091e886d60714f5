"""Values that only the run had, read back from a job's name or its log by laying the workflow's text over them."""

import logging
import re
from collections.abc import Mapping, Sequence
from typing import Any

from fixwright.ci.document import mapping
from fixwright.ci.expressions import Contexts, Pieces, Unknown, parts, text
from fixwright.ci.joblog import LoggedStep

log = logging.getLogger(__name__)

# A value may be words, but never a further command, and never a secret.
_UNSAFE = re.compile(r"[;|&$`()\\\x00-\x1f]|\*\*\*")


def holes(pattern: Pieces, seen: str) -> list[tuple[Unknown, str]] | None:
    """What stands in `seen` where the pattern has an unknown; None if the rest of it is not the pattern's text."""
    first, *rest = "".join(piece if isinstance(piece, str) else "\0" for piece in pattern).split("\0")
    if not rest:
        return [] if seen == first else None
    at, end = len(first), len(seen) - len(rest[-1])
    if at > end or not seen.startswith(first) or not seen.endswith(rest[-1]):
        return None
    values = []
    for literal in rest[:-1]:
        found = seen.find(literal, at, end)
        if found < 0:
            return None
        values.append(seen[at:found])
        at = found + len(literal)
    unknowns = [piece for piece in pattern if isinstance(piece, Unknown)]
    return list(zip(unknowns, [*values, seen[at:end]], strict=False))


def values_in(pattern: Pieces, seen: str) -> dict[str, str]:
    """By their expressions."""
    return usable({unknown.source: value for unknown, value in holes(pattern, seen) or ()})


def usable(values: Mapping[str, str]) -> dict[str, str]:
    return {
        source.lower(): value
        for source, value in values.items()
        if source and "secrets" not in source.lower() and not _UNSAFE.search(value)
    }


def as_logged(
    step: dict[str, Any], others: Sequence[dict[str, Any]], contexts: Contexts, logged: Sequence[LoggedStep]
) -> LoggedStep | None:
    """The step's own part of the log. None if several parts fit that differ, since one of them may be forged."""
    fitting = [each for each in logged if _fits(step, contexts, each)]
    if "run" in step:
        spelled_out = [other for other in others if _known_length(other, contexts) > _known_length(step, contexts)]
        fitting = [each for each in fitting if not any(_fits(other, contexts, each) for other in spelled_out)]
    if any(
        (each.script, each.inputs, each.env) != (fitting[0].script, fitting[0].inputs, fitting[0].env)
        for each in fitting
    ):
        log.debug("Several parts of the log fit `%s`, so none is believed", fitting[0].title)
        return None
    return next((each for each in fitting if each.failed), fitting[0] if fitting else None)


def values_of(step: dict[str, Any], env: Mapping[str, Any], contexts: Contexts, logged: LoggedStep) -> dict[str, str]:
    """For the expressions in the step's script and inputs, and in these variables."""
    found: dict[str, str] = {}
    for templates, shown in ((env, logged.env), (mapping(step.get("with")), logged.inputs)):
        for key, template in templates.items():
            if key in shown:
                found |= values_in(parts(template, contexts), shown[key])
    return found | values_in(_script(step, contexts), logged.script.rstrip("\n"))


def _script(step: dict[str, Any], contexts: Contexts) -> Pieces:
    return parts(text(step.get("run")).replace("\r\n", "\n").rstrip("\n"), contexts)


def _known_length(step: dict[str, Any], contexts: Contexts) -> int:
    return sum(len(piece) for piece in _script(step, contexts) if isinstance(piece, str))


def _fits(step: dict[str, Any], contexts: Contexts, logged: LoggedStep) -> bool:
    if "run" in step:
        return bool(logged.script) and holes(_script(step, contexts), logged.script.rstrip("\n")) is not None
    uses = text(step.get("uses"))
    if logged.title != uses and not (uses.startswith("$/") and f"{uses[1:]}@" in logged.title):
        return False
    given = {key: value for key, value in mapping(step.get("with")).items() if isinstance(value, str)}
    single_lines = {key: parts(value, contexts) for key, value in given.items() if "\n" not in value}
    return all(holes(pattern, logged.inputs.get(key, "")) is not None for key, pattern in single_lines.items())
