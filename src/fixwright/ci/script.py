"""Finds the commands in a shell script, so that some can be left out while its structure stays."""

import re
from collections.abc import Callable
from typing import NamedTuple

VARIABLES = r"""(?:\w++=(?:"[^"]*+"|'[^']*+'|[^\s"'(`])*+ )*+"""  # the `NAME=value ` words that lead a command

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
_ONE_WORD = re.compile(r"""\$\([^()]*+\)|`[^`]*+`|"[^"]*+"|'[^']*+'""")
_GLUE = str.maketrans(" |>", "\ue000\ue001\ue002")  # characters that no script uses
_UNGLUE = {glued: plain for plain, glued in _GLUE.items()}


class ScriptLine(NamedTuple):
    """A pipeline, with any here-document that it reads."""

    text: str
    start: int
    end: int
    fixed: bool  # a condition or a piece of syntax, without which the script would mean something else


class _CommandFinder:
    """Takes a script's tokens one by one, and keeps track of the command that they belong to."""

    def __init__(self, script: str) -> None:
        self.script = script
        self.found: list[ScriptLine] = []
        self.start: int | None = None  # None between commands
        self.end = 0
        self.is_condition = False
        self.brackets = 0  # open inside the command
        self.subshells = 0  # open around it
        self.heredoc = ""  # the word that will close one

    def take(self, token: re.Match[str]) -> int:
        """Says where the next token starts."""
        word = token[0]
        if word == "\n" and self.heredoc:
            return self._take_heredoc(token.end())
        if not self.brackets and not self.heredoc and (token["end"] or word == ")"):
            self.end_command(word)
        elif self.start is None and word == "(":
            self.subshells += 1
        elif self.start is None and word in _KEYWORDS:
            self.is_condition |= word in _OPENERS
        elif not token["comment"] and word.strip() not in ("", "\\"):
            self._take_word(token)
        return token.end()

    def end_command(self, separator: str) -> None:
        if self.start is not None:
            text = self.script[self.start : self.end]
            is_case_label = separator == ")" and not self.subshells
            fixed = self.is_condition or is_case_label or bool(_STRUCTURE.match(text))
            self.found.append(ScriptLine(text, self.start, self.end, fixed))
        self.start = None
        if separator not in ("&&", "||"):
            self.is_condition = False
        if separator == ")" and self.subshells:
            self.subshells -= 1

    def _take_word(self, token: re.Match[str]) -> None:
        if self.start is None:
            self.start = token.start()
        self.end = token.end()
        if token["heredoc"]:
            self.heredoc = token["heredoc"]
        elif token[0] == "(":
            self.brackets += 1
        elif token[0] == ")" and self.brackets:
            self.brackets -= 1

    def _take_heredoc(self, at: int) -> int:
        closing = re.compile(rf"^\t*+{self.heredoc}$", re.MULTILINE).search(self.script, at)
        self.end = closing.end() if closing else len(self.script)
        self.heredoc = ""
        return self.end


def commands(script: str) -> list[ScriptLine]:
    finder, at = _CommandFinder(script), 0
    while token := _TOKEN.match(script, at):
        at = finder.take(token)
    finder.end_command("")
    return finder.found


def joined_lines(command: str) -> str:
    return " ".join(command.replace("\\\n", " ").split())


def glued(command: str) -> str:
    """With each quotation and `$(…)` as one word, so that a pattern's `\\S+` takes it whole."""
    return _ONE_WORD.sub(lambda word: word[0].translate(_GLUE), command)


def unglued(command: str) -> str:
    return command.translate(_UNGLUE)


def without_variables(command: str) -> tuple[str, str]:
    """The `NAME=value ` words that lead a command, and the rest."""
    rest = re.sub(f"^{VARIABLES}", "", command)
    return command.removesuffix(rest), rest


def is_flat(script: str) -> bool:
    """Whether each line simply runs after the one before."""
    return not any(command.fixed for command in commands(script)) and not re.search(r"\|\||(?<!\$)[({]", script)


def rewrite(script: str, change: Callable[[ScriptLine], str | None]) -> str:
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
