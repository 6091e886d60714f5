"""Finds the commands in a shell script, so that some can be left out while its structure stays."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

_TOKEN = re.compile(
    r"""(?P<comment>(?<![^\s;&|(])\#[^\n]*+)
      | <<<
      | <<-?[ ]*+['"\\]?(?P<heredoc>[A-Za-z_]\w*+)['"]?
      | \\. | '[^']*+'? | "(?:\\.|[^"\\])*+"? | `[^`]*+`?
      | \|&?(?!\|)\s*+ | [<>]&|&>
      | (?P<end>&&|\|\||;;?|&|\n)
      | [()]
      | [^\s\\'"`|&;()<>]++ | .""",
    re.VERBOSE | re.DOTALL,
)
_OPENERS = {"if", "elif", "while", "until", "!"}
_KEYWORDS = {*_OPENERS, "then", "else", "do", "{", "time"}
_STRUCTURE = re.compile(r"(?:fi|done|esac|for|case|select|function)\b|\}|\[\[|[\w-]++ *+\(\)")
_LEFT_OUT = "\0"


class Command(NamedTuple):
    """A pipeline, with any here-document that it reads."""

    text: str
    start: int
    end: int
    fixed: bool  # a condition or a piece of syntax, without which the script would mean something else


def commands(script: str) -> Iterator[Command]:
    at, start, end, depth, fixed = 0, -1, 0, 0, False
    heredoc, subshells = None, 0
    while token := _TOKEN.match(script, at):
        word, at = token[0], token.end()
        if word == "\n" and heredoc:
            closing = re.compile(rf"^\t*+{heredoc}$", re.MULTILINE).search(script, at)
            at = end = closing.end() if closing else len(script)
            heredoc = None
        elif not depth and not heredoc and (token["end"] or word == ")"):
            if start >= 0:
                label = word == ")" and not subshells  # of a `case`
                text = script[start:end]
                yield Command(text, start, end, fixed or label or bool(_STRUCTURE.match(text)))
            start, fixed = -1, fixed and word in ("&&", "||")
            subshells = max(0, subshells - (word == ")"))
        elif start < 0 and (word in _KEYWORDS or word == "("):
            fixed |= word in _OPENERS
            subshells += word == "("
        elif not token["comment"] and word.strip() not in ("", "\\"):
            heredoc = token["heredoc"] or heredoc
            depth = max(0, depth + (word == "(") - (word == ")"))
            start, end = token.start() if start < 0 else start, at
    if start >= 0:
        yield Command(script[start:end], start, end, fixed or bool(_STRUCTURE.match(script, start)))


def is_flat(script: str) -> bool:
    """Whether each line simply runs after the one before."""
    return not any(command.fixed for command in commands(script)) and not re.search(r"\|\||(?<!\$)[({]", script)


def rewrite(script: str, change: Callable[[Command], str | None]) -> str:
    """The script with each command replaced. One that is replaced by None succeeds without running."""
    out, at = [], 0
    for command in commands(script):
        new = command.text if command.fixed else change(command)
        out += [script[at : command.start], _LEFT_OUT if new is None else new]
        at = command.end
    result = "".join(out) + script[at:]
    if is_flat(script):
        result = re.sub(r"\0 *+&&(?:\s|\\\n)*+| ?&& *+\0(?! *+&)", "", result)
        result = re.sub(r"(?m)(?<![&\\]\n)^ *+\0 *+$\n?", "", result)
    return result.replace(_LEFT_OUT, "true")
