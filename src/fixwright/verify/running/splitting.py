"""Cuts a shell script into the commands that get a result of their own."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from fixwright.ecosystems.runners.base import INSIDE
from fixwright.sandbox import Visit
from fixwright.values.process import Step

_OPERATOR = re.compile(r"(?s)\\.|(&&|\|\||;|\n)")  # which of these end a command, bash says
_MOST_OPERATORS = 1000
_LONGEST_SCRIPT = 30_000
_COMMENTS = re.compile(r"(?:\s++|\\\n|#[^\n]*+)*+")
_CONDITION = re.compile(r"(?:! ++)?(?:test|\[\[?|command -v|which|type|hash|grep(?: -\S++)*? -\w*q\w*+)\s|\(\(")
_SETS_CONTEXT = re.compile(
    r"(?:export|source|\.|eval|declare|readonly|set|shopt)\s|\w++=(?:\$\(.*\)|\"[^\"]*+\"|\S)*+$|"
    r"(?!\()(?:(?!\(\s*+cd ).)*?(?<![^\s;&|{])(?:cd|pushd|popd)(?![^\s;])",
    re.DOTALL,
)
_LEAVES = re.compile(r"(?<![\w./-])(?:exit|return)(?![\w./-])")
_READS_STATUS = re.compile(r"\$\{?\?|PIPESTATUS")
# From one of these on, the script handles failures itself, or needs its commands to share a process and a parser.
_TAKES_OVER = re.compile(r"\bset \+(?:\w*e|o errexit)|\|\|[\s{]*+(?:\w++=|\(\()|\balias |\btrap .*ERR\b")
_ONLY_FAILURES = re.compile(r"(?: --)? --(?:lf|last-failed|onlyFailures)(?= |$)")
_BACKGROUND = re.compile(r"(?<![&>|<])&(?![&>])")
_WAITS = re.compile(r"\b(?:wait|jobs|fg|disown)(?![\w.-])| %[\d%+]")

_known: dict[str, list["ShellCommand"]] = {}


@dataclass(frozen=True)
class ShellCommand:
    text: str
    chained: bool = False  # `&&` follows

    @property
    def is_guard(self) -> bool:
        """If it is false, the rest of its chain is not meant to run."""
        return self.chained and bool(_CONDITION.match(self.text))

    @property
    def sets_context(self) -> bool:
        """If it fails, the rest would run in the wrong folder or without its variables."""
        return bool(_SETS_CONTEXT.match(self.text))


def stops_at_failures(step: Step) -> bool:
    """Whether the step runs in bash or sh with `-e`, where a line that fails hides the next."""
    return posixpath.basename(step.shell[0]) in ("bash", "sh") and any(re.match(r"-\w*e", w) for w in step.shell[1:])


def split(visit: Visit, script: str) -> list[ShellCommand]:
    """The script's commands, or nothing if bash cannot parse it."""
    if script not in _known:
        pieces = _pieces(visit, script)
        if pieces is None:
            return []
        _known[script] = list(_commands(list(_statements(pieces))))
    return _known[script]


def _pieces(visit: Visit, script: str) -> list[tuple[str, str]] | None:
    """Each text between two operators of the outermost level, with the operator after it."""
    script = script.rstrip() + "\n"
    operators = [found for found in _OPERATOR.finditer(script) if found[1]]
    if len(script) > _LONGEST_SCRIPT:
        return None
    if len(operators) == 1 and re.fullmatch(r"[\w\s./:=,@-]++", script):
        return [(script.strip(), "\n")]
    if not operators or len(operators) > _MOST_OPERATORS or "\0" in script or operators[-1].end() < len(script):
        return None
    starts = [0, *(found.end() for found in operators)]
    pairs = "".join(
        f"{script[start : found.start()]}\0{found[1]}\0" for start, found in zip(starts, operators, strict=False)
    )
    shell = ("bash", "--noprofile", "--norc", "{0}", visit.view.script("operators", pairs))
    ran = visit.run_offline(Step((INSIDE / "split.sh").read_text(encoding="utf-8"), shell=shell), 60, None)
    if ran.code != 0:
        return None
    cuts = [operators[int(line)] for line in ran.output.splitlines() if line.isdecimal()]
    starts = [0, *(cut.end() for cut in cuts)]
    return [(script[start : cut.start()], cut[1]) for start, cut in zip(starts, cuts, strict=False)]


def _statements(pieces: Sequence[tuple[str, str]]) -> Iterator[list[tuple[str, str]]]:
    """Runs of pieces that `&&` and `||` join, less comments and blank lines."""
    statement = []
    for piece, operator in pieces:
        text = _COMMENTS.sub("", piece, count=1)
        text = re.sub(r"(?:(?<!\\)[ \t]|\\\n)+$", "", text)
        if text:
            statement.append((text, operator))
            if operator in (";", "\n"):
                yield statement
                statement = []


def _joined(statement: Sequence[tuple[str, str]]) -> str:
    return "".join(f"{text} {operator} " for text, operator in statement[:-1]) + statement[-1][0]


def _without_retries(statement: Sequence[tuple[str, str]]) -> Sequence[tuple[str, str]]:
    """Of `pytest || pytest --lf`, the first. Failures are run again anyway, and a retry would count each test twice."""
    (first, _), (_, ending) = statement[0], statement[-1]
    are_alternatives = all(operator == "||" for _, operator in statement[:-1])
    if are_alternatives and all(_ONLY_FAILURES.sub("", text) == first for text, _ in statement[1:]):
        return [(first, ending)]
    return statement


def _commands(statements: Sequence[Sequence[tuple[str, str]]]) -> Iterator[ShellCommand]:
    statements = list(map(_without_retries, statements))
    texts = [_joined(statement) for statement in statements]
    separate = _separable(texts)
    for statement, text in zip(statements[:separate], texts, strict=False):
        has_alternative = any(operator == "||" for _, operator in statement)
        if has_alternative or _LEAVES.search(text) or _BACKGROUND.search(statement[-1][0]):
            yield ShellCommand(text)
        else:
            yield from (ShellCommand(part, operator == "&&") for part, operator in statement)
    if texts[separate:]:
        yield ShellCommand("\n".join(texts[separate:]))


def _separable(texts: Sequence[str]) -> int:
    """How many of the statements can run apart."""
    waits = any(map(_WAITS.search, texts))
    for index, text in enumerate(texts):
        if _READS_STATUS.search(text.partition("||")[0]):
            return max(index - 1, 0)
        if _TAKES_OVER.search(text) or (waits and _BACKGROUND.search(text)):
            return index
    return len(texts)
