"""Which parts of an input came from `secrets`. The runner does not say, but the workflow file shows it."""

import base64
import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from fixwright.ci.document import Underivable, load, mapping, sequence
from fixwright.github.api import Api, ApiError
from fixwright.values.request import Job
from fixwright.workspace.remote import Remote

MOST_FILES = 30
_EXPRESSIONS = re.compile(r"((?:\$\{\{.*?\}\})+)", re.S)
_SECRET = re.compile(r"(?i)\bsecrets\b|\boutputs\.[\w-]*(?:token|secret|password)")
_NAMED_VALUE = re.compile(r"(?i)\b(?:env|inputs)(?:\.|\[')([\w-]+)")
_ELSEWHERE = re.compile(r"([\w.-]+/[\w.-]+)/(\.github/workflows/[^@]+)@(.+)")


@dataclass(frozen=True)
class InputTemplate:
    """One value under a `with:`, cut at its expressions."""

    key: str
    pieces: tuple[str, ...]  # text, expression, text, and so on
    secret: tuple[bool, ...]  # for each expression


@dataclass(frozen=True)
class SecretPart:
    start: int
    end: int
    placeholder: str


def templates_of(job: Job, api: Api, remote: Remote) -> list[InputTemplate]:
    """Those with a secret, of the job's workflow and of the workflows and local actions that it calls."""
    commit = job.workflow_commit or job.sha
    if not (commit and job.workflow_path and remote.obtain(commit)):
        return []
    uses, secret_names, found = [f"./{job.workflow_path}"], set[str](), []
    for name in uses:  # it grows as calls are found
        for call, env in _calls(_read(name, commit, api, remote)):
            secret_names |= {key.lower() for key, value in env.items() if _is_secret(str(value), secret_names)}
            for key, value in mapping(call.get("with")).items():
                if isinstance(value, str) and _is_secret(value, secret_names):
                    found.append(_template(str(key), value, secret_names))
            called = str(call.get("uses"))
            if (called.startswith(("./", "$/")) or _ELSEWHERE.fullmatch(called)) and len(uses) < MOST_FILES:
                secret_names |= {key.lower() for key, value in _inputs(call) if _is_secret(value, secret_names)}
                if called not in uses:
                    uses.append(called)
    return found


def secret_parts(name: str, text: str, templates: Sequence[InputTemplate]) -> list[SecretPart]:
    """In order. A caller may pass the value under another key, so a template with text of its own fits any input."""
    candidates = [template for template in templates if template.key.lower() == name or any(template.pieces[::2])]
    candidates.sort(key=lambda template: -sum(map(len, template.pieces[::2])))
    for template in candidates:
        if spans := _match(template.pieces[::2], text):
            return _parts(template, spans, text)
    return []


def _parts(template: InputTemplate, earliest: Sequence[tuple[int, int]], text: str) -> list[SecretPart]:
    """Where the text between two expressions is also in a value, nothing tells the two apart, so they count as one."""
    backwards = _match([literal[::-1] for literal in template.pieces[::-2]], text[::-1]) or []
    latest_ends = [len(text) - start for start, _ in reversed(backwards)]
    parts, first = [], 0
    for last, (_, end) in enumerate(earliest):
        if end == latest_ends[last]:
            start, codes = earliest[first][0], template.pieces[1::2][first : last + 1]
            if start < end and any(template.secret[first : last + 1]):
                parts.append(SecretPart(start, end, _placeholder(" ".join(codes))))
            first = last + 1
    return parts


def _read(uses: str, commit: str, api: Api, remote: Remote) -> dict[str, Any]:
    with suppress(Underivable, ApiError, KeyError, ValueError):
        if elsewhere := _ELSEWHERE.fullmatch(uses):
            repository, path, ref = elsewhere.groups()
            return load(base64.b64decode(api.get(f"{api.url}/repos/{repository}/contents/{path}", ref=ref)["content"]))
        paths = [posixpath.normpath(posixpath.join(uses[2:], file)) for file in (".", "action.yml", "action.yaml")]
        return load(next(filter(None, remote.store.blobs([f"{commit}:{path}" for path in paths])), b""))
    return {}


def _calls(file: Mapping[str, Any]) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    """Each job and step of a workflow or an action, with the variables that it sees."""
    for job in map(mapping, [*mapping(file.get("jobs")).values(), file.get("runs")]):
        env = mapping(file.get("env")) | mapping(job.get("env"))
        yield job, env
        for step in map(mapping, sequence(job.get("steps"))):
            yield step, env | mapping(step.get("env"))


def _inputs(call: Mapping[str, Any]) -> list[tuple[str, str]]:
    return [(str(key), str(value)) for key, value in mapping(call.get("with")).items()]


def _is_secret(value: str, secret_names: set[str]) -> bool:
    """`secret_names` are the variables and inputs that hold a secret themselves."""
    expressions = " ".join(_EXPRESSIONS.findall(value))
    named = {name.lower() for name in _NAMED_VALUE.findall(expressions)}
    return bool(_SECRET.search(expressions) or named & secret_names)


def _template(key: str, value: str, secret_names: set[str]) -> InputTemplate:
    pieces = tuple(_EXPRESSIONS.split(value.strip()))
    return InputTemplate(key, pieces, tuple(_is_secret(code, secret_names) for code in pieces[1::2]))


def _match(literals: Sequence[str], text: str) -> list[tuple[int, int]] | None:
    """Where the text has something else between these literals. Blank space around the whole does not count."""
    first, *middle, last = literals
    at, end = len(text) - len(text.lstrip()), len(text.rstrip()) - len(last)
    if not text.startswith(first, at) or not text.startswith(last, end):
        return None
    spans, at = [], at + len(first)
    for literal in middle:
        found = text.find(literal, at, end)
        if found < 0:
            return None
        spans.append((at, found))
        at = found + len(literal)
    return [*spans, (at, end)] if at <= end else None


def _placeholder(expression: str) -> str:
    """Without quotes, so that it can stand anywhere in a script."""
    return "${{ " + " ".join(re.findall(r"[\w.-]+", expression)) + " }}"
