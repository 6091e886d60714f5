"""GitHub's `${{ }}` expressions, evaluated as far as the known values allow and never further."""

import json
import math
import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Unknown:
    """A value that only the run itself had."""

    source: str  # its expression

    @property
    def written(self) -> str:
        return "${{ " + self.source[:80] + " }}"


class PartlyKnown(dict[str, Any]):
    """A context of which only some keys are known. In a plain dict, a missing key is null."""


Contexts = Mapping[str, Any]  # what an expression can name: `github`, `matrix`, `env` and so on
Pieces = list[str | Unknown]  # a text, with gaps where its values are unknown

_SEEN = "<seen>"  # among the contexts: values read back from the run, by their expressions
_CACHE_HIT = re.compile(r"\bsteps\.[\w-]++\.outputs\.cache-hit")
_EMBEDDED = re.compile(r"\$\{\{((?:'[^']*+'|[^'}$])*+)\}\}")
_TOKEN = re.compile(r"'(?:[^']|'')*+'|-?\d[\d.]*+|[\w-]++|[=!<>]=|&&|\|\||\S")
_LITERALS = {"true": True, "false": False, "null": None}
_LEVELS = (("||",), ("&&",), ("==", "!="), ("<", "<=", ">", ">="))
_COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def text(value: Any) -> str:
    """A scalar as GitHub prints it."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


def contexts_of(workspace: str, repository: str, values: Mapping[str, str]) -> Contexts:
    """Those of a Linux job, with these further values by their dotted names."""
    github = PartlyKnown(workspace=workspace)
    if repository:
        github.update(repository=repository, repository_owner=repository.partition("/")[0])
    contexts = PartlyKnown(github=github, runner=PartlyKnown(os="Linux", temp="/tmp"), inputs={})
    for dotted, value in values.items():
        *path, last = dotted.split(".")
        holder = contexts
        for key in path:
            holder = holder.setdefault(key, PartlyKnown())
        holder[last] = value
    if github.get("event_name") == "workflow_dispatch":
        contexts["inputs"] = PartlyKnown()
    return contexts


def with_seen(contexts: Contexts, values: Mapping[str, str], forget: bool = False) -> Contexts:
    """These values stand in only where an expression is otherwise unknown."""
    return {**contexts, _SEEN: {**({} if forget else contexts.get(_SEEN, {})), **values}}


def may_hold(condition: Any, contexts: Contexts) -> bool:
    """Whether an `if:` lets its job or step run when nothing has failed and no cache is warm, or cannot be told."""
    written = _CACHE_HIT.sub("''", text(condition)) or "true"
    return bool(resolve(written, contexts) if "${{" in written else evaluate(written, contexts))


def parts(template: Any, contexts: Contexts) -> Pieces:
    """A template as its stretches of known text, and the unknown values between them."""
    if isinstance(template, dict | list):
        return [Unknown("a value that is not text")]
    found: Pieces = []
    for index, part in enumerate(_EMBEDDED.split(text(template))):
        value = evaluate(part, contexts) if index % 2 else part
        if isinstance(value, Unknown | dict | list) or (not index % 2 and "${{" in part):
            found.append(Unknown(" ".join(part.split())))
        else:
            found.append(text(value))
    return found


def render(template: Any, contexts: Contexts) -> str | Unknown:
    found = parts(template, contexts)
    return next((part for part in found if isinstance(part, Unknown)), None) or "".join(map(str, found))


def resolve(template: Any, contexts: Contexts) -> Any:
    """Like `render`, but a value that is one expression, or none, keeps its type."""
    if not isinstance(template, str):
        return template
    alone = _EMBEDDED.fullmatch(template.strip())
    return evaluate(alone[1], contexts) if alone else render(template, contexts)


def evaluate(expression: str, contexts: Contexts) -> Any:
    evaluator = _Evaluator(expression, contexts)
    try:
        value = evaluator.binary(0)
    except (ValueError, LookupError, TypeError, RecursionError):
        value = evaluator.unknown
    return evaluator.or_seen(evaluator.unknown if evaluator.tokens else value, evaluator.unknown.source)


def _number(value: Any) -> float:
    try:
        return float(value or 0)
    except (TypeError, ValueError):
        return math.nan


def _compare(sign: str, left: Any, right: Any) -> bool:
    if isinstance(left, str) and isinstance(right, str):
        return bool(_COMPARISONS[sign](left.lower(), right.lower()))
    return bool(_COMPARISONS[sign](_number(left), _number(right)))


def _scalar(value: Any) -> str:
    if isinstance(value, Unknown | dict | list):
        raise TypeError("not a scalar")
    return text(value)


def _contains(whole: Any, item: Any) -> bool:
    if isinstance(whole, list):
        return any(_compare("==", each, item) for each in whole)
    return _scalar(item).lower() in _scalar(whole).lower()


def _format(template: Any, *values: Any) -> str:
    def fill(found: re.Match[str]) -> str:
        return _scalar(values[int(found[1])]) if found[1] else found[0][0]

    return re.sub(r"\{\{|\}\}|\{(\d++)\}", fill, _scalar(template))


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "contains": _contains,
    "startswith": lambda whole, start: _scalar(whole).lower().startswith(_scalar(start).lower()),
    "endswith": lambda whole, end: _scalar(whole).lower().endswith(_scalar(end).lower()),
    "format": _format,
    "fromjson": json.loads,
    "always": lambda: True,
    "success": lambda: True,  # the question is always what runs when nothing fails
    "failure": lambda: False,
    "cancelled": lambda: False,
}


class _Evaluator:
    def __init__(self, expression: str, contexts: Contexts) -> None:
        self.tokens: list[str] = _TOKEN.findall(expression)[::-1]
        self.contexts = contexts
        self.unknown = Unknown(" ".join(expression.split()))

    def or_seen(self, value: Any, source: str) -> Any:
        return self.contexts.get(_SEEN, {}).get(source.lower(), value) if isinstance(value, Unknown) else value

    def take(self, *wanted: str) -> str | None:
        return self.tokens.pop() if self.tokens and self.tokens[-1] in wanted else None

    def closed(self, bracket: str) -> Any:
        value = self.binary(0)
        if not self.take(bracket):
            raise ValueError(f"expected {bracket}")
        return value

    def binary(self, level: int) -> Any:
        if level == len(_LEVELS):
            return self.unary()
        left = self.binary(level + 1)
        while sign := self.take(*_LEVELS[level]):
            right = self.binary(level + 1)
            if isinstance(left, Unknown):
                continue
            if sign in _COMPARISONS:
                left = right if isinstance(right, Unknown) else _compare(sign, left, right)
            elif (isinstance(left, dict | list) or bool(left)) == (sign == "&&"):
                left = right
        return left

    def unary(self) -> Any:
        if self.take("!"):
            value = self.unary()
            return value if isinstance(value, Unknown) else not value
        before = list(self.tokens)
        value = self.atom()
        while opener := self.take(".", "["):
            value = self.member(value, self.tokens.pop() if opener == "." else self.closed("]"))
        return self.or_seen(value, "".join(reversed(before[len(self.tokens) :])))

    def atom(self) -> Any:
        token = self.tokens.pop()
        if token == "(":
            return self.closed(")")
        if token.startswith("'"):
            return token[1:-1].replace("''", "'")
        if token.lstrip("-")[:1].isdigit():
            return float(token)
        if not self.take("("):
            return _LITERALS[token] if token in _LITERALS else self.contexts.get(token.lower(), self.unknown)
        arguments = []
        while not self.take(")"):
            arguments.append(self.binary(0))
            self.take(",")
        if token.lower() not in _FUNCTIONS or any(isinstance(argument, Unknown) for argument in arguments):
            return self.unknown
        return _FUNCTIONS[token.lower()](*arguments)

    def member(self, holder: Any, key: Any) -> Any:
        if isinstance(holder, Unknown) or isinstance(key, Unknown) or key == "*":
            return self.unknown
        if isinstance(holder, list):
            return holder[int(key)]
        if not isinstance(holder, dict):
            return None
        for name, value in holder.items():
            if text(name).lower() == text(key).lower():
                return value
        return self.unknown if isinstance(holder, PartlyKnown) else None
