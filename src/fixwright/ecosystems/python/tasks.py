"""The commands that tox, nox, Hatch or Poe would run, read from their settings and never by running them."""

import re
from collections.abc import Callable, Iterator

Source = Callable[[str], str]  # a file's text, or blank
_SELECTS = r"\s-(?:[efkmst]|-sessions?|-tags?)\b|\b(?:TOX_?ENV|NOXSESSION)="
_TABLE = r"(?ms)^\[([^\]\n]++)\](.*?)(?=^\[[\w\"]|\Z)"
_FUNCTION = r"(?ms)^((?:@nox\.session.*?)?)^def (\w++)(.*?)(?=^(?:@|def |class )|\Z)"


def commands_behind(command: str, source: Source) -> str:
    """One to a line, without their quotes. `command` begins with its program, and ends with its variables."""
    words = set(re.findall(r"\w+", command.replace("-", "_"))) | set(re.findall(r"[^\W_]+", command))
    is_bare = not re.search(_SELECTS, command)
    program = re.split(r"[@ ]", re.sub(r"^python\S* ", "", command))[0]
    lines: Iterator[str] = iter(())
    if program == "tox":
        lines = _of_tox(source("tox.ini") or source("tox.toml") or source("pyproject.toml"), words, is_bare)
    elif program in ("nox", "noxfile.py"):
        lines = _of_nox(source("noxfile.py"), words, is_bare)
    elif program in ("hatch", "poe"):
        lines = _of_scripts(source("pyproject.toml") + source("hatch.toml"), words)
    return "\n".join(" ".join(re.sub(r"""[][{}"',()]""", " ", line).split()) for line in lines)


def _of_tox(settings: str, words: set[str], is_bare: bool) -> Iterator[str]:
    if is_bare:
        words = words | set(re.findall(r"\w+", "".join(_values(settings, "env_?list"))))
    for header, body in re.findall(_TABLE, settings):
        own = re.match(r"(?:testenv:|(?:tool\.tox\.)?env\.)\W*+(\w++)", header)
        if (own and own[1] in words) or re.fullmatch(r"testenv|(?:tool\.tox\.)?env_run_base", header):
            yield from _values(body, r"commands\w*+")


def _of_nox(source: str, words: set[str], is_bare: bool) -> Iterator[str]:
    functions = {name: (decorator, body) for decorator, name, body in re.findall(_FUNCTION, source)}
    if is_bare:
        listed = re.search(r"nox\.options\.sessions[^=]*+= *+[\[(]([^\])]*+)", source)
        usual = [name for name, (decorator, _) in functions.items() if decorator and "default=False" not in decorator]
        words = set(re.findall(r"\w+", listed[1].replace("-", "_")) if listed else usual)
    wanted = [name for name in functions if name in words]
    for name in wanted:  # grows as it is walked
        body = functions[name][1]
        wanted += [other for other in functions if f"{other}(" in body and other not in wanted]
        yield from re.findall(r"\.run\(([^()]*+)", body)


def _of_scripts(settings: str, words: set[str]) -> Iterator[str]:
    for header, body in re.findall(_TABLE, settings):
        hatch = re.fullmatch(r"(?:tool\.hatch\.)?envs\.([\w-]++)\.scripts", header)
        if header == "tool.poe.tasks" or (hatch and hatch[1].replace("-", "_") in {"default", *words}):
            yield from _values(body, "|".join(word.replace("_", "[-_]") for word in sorted(words)))


def _values(table: str, keys: str) -> Iterator[str]:
    """The lines of these keys' values, in INI or TOML."""
    for value in re.findall(rf"(?m)^(?:{keys}) *+=(.*+(?:\n[ \t\]].*+)*+)", table):
        yield from value.splitlines()
