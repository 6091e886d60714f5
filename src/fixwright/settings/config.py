"""The repository's config file. Scalars are read as typed, so `verify: true` is a command and `no` is a label."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fixwright.settings.parsing import parse, suggestion
from fixwright.values.errors import Failure
from fixwright.values.settings import CONFIG_PATHS, FILE_KEYS, INPUTS, TASK_KEYS, Option

if TYPE_CHECKING:
    from yaml import MarkedYAMLError, Node

LARGEST = 256_000
_COMMANDS = ("setup", "verify")
_NUMBERED = re.compile(r" +#\d")
_HINTS = {
    "\\t": "Indent with spaces, not tabs.",
    "alias": "Put a pattern that begins with `*` in quotes.",
    "mapping values": "Put a value that holds `: ` in quotes, and check the indentation.",
    "another document": "Remove the `---` line.",
    "'`'": "Remove the backticks, or put the value in quotes.",
    "cannot start any token": "Put a value that begins with this character in quotes.",
    "expected ':'": "Write `key: value`, with an ordinary space after the colon.",
    "quoted scalar": "Close the quotes, and write a value with a backslash in single ones.",
}
_UNFINISHED = ("while scanning a simple key", "while scanning a quoted scalar", "while parsing a flow")


@dataclass(frozen=True)
class Config:
    values: Mapping[str, Any] = field(default_factory=dict)
    tasks: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)


def config_in(folder: Path) -> Config:
    return one_config([((folder / path).read_bytes(), path) for path in CONFIG_PATHS if (folder / path).is_file()])


def one_config(found: Sequence[tuple[bytes, str]]) -> Config:
    """`found` holds the content and the path of each config file that exists."""
    if len(found) > 1:
        raise Failure(f"Both {' and '.join(CONFIG_PATHS)} exist. Keep one.")
    return read_config(*found[0]) if found else Config()


def read_config(data: bytes, path: str) -> Config:
    import yaml

    if len(data) > LARGEST:
        raise Failure(f"{path} is over {LARGEST:,} bytes. Move long prompts into files that a short prompt names.")
    try:
        root = yaml.compose(data, yaml.SafeLoader)
        values, tasks = {}, {}
        for key, node, where in _entries(root, path):
            if key == "tasks":
                tasks = {name: _task(name, body, at, path) for name, body, at in _entries(node, path)}
            else:
                values.update(_setting(key, node, where, FILE_KEYS))
    except yaml.MarkedYAMLError as error:
        raise _not_yaml(error, path) from None
    except yaml.reader.ReaderError as error:
        line = data.count(b"\n", 0, error.position) + 1
        raise Failure(f"{path}, line {line}: {error.reason}. Save the file as plain UTF-8 text.") from None
    except RecursionError:
        raise Failure(f"{path} is nested too deeply. Write plain `key: value` lines.") from None
    return Config(values, tasks)


def _not_yaml(error: "MarkedYAMLError", path: str) -> Failure:
    problem = ", ".join(filter(None, [error.context, error.problem]))
    hint = next((hint for sign, hint in _HINTS.items() if sign in problem), "Check the quotes and the indentation.")
    mark = error.problem_mark or error.context_mark
    if problem.startswith(_UNFINISHED):  # that is noticed only on a later line
        mark = error.context_mark
    return Failure(f"{path}, line {mark.line + 1 if mark else 1}: not valid YAML ({problem}). {hint}")


def _entries(node: "Node | None", path: str) -> Iterator[tuple[str, "Node", str]]:
    """Each key, its value, and its place for an error message."""
    import yaml

    if node is None or node.tag.endswith(":null"):
        return
    if not isinstance(node, yaml.MappingNode):
        raise Failure(f"{path}, line {node.start_mark.line + 1}: expected `key: value`, with a space after the colon.")
    seen = set()
    for key, value in sorted(node.value, key=lambda pair: pair[0].value != "<<"):
        name, where = str(key.value).strip().lower(), f"{path}, line {key.start_mark.line + 1}:"
        if str(key.value)[:1].isspace():
            raise Failure(f"{where} `{name}` is indented with a no-break space. Indent with ordinary spaces.")
        spelled = re.sub("[- ]", "_", name)
        if spelled in seen:
            raise Failure(f"{where} `{name}` is set twice. Keep one.")
        seen.add(spelled)
        if name == "<<":
            yield from _entries(value, path)
        else:
            yield name, value, where


def _setting(key: str, node: "Node", where: str, known: Mapping[str, Option]) -> dict[str, Any]:
    name = re.sub("[- ]", "_", key)
    if name in INPUTS and name not in known:
        home = "at the top of the file" if name in FILE_KEYS else "under `with:` in the workflow"
        raise Failure(f"{where} `{name}` cannot be set here. Set it {home}.")
    if name not in known:
        hint = suggestion(name, [*known, "tasks"]) or f" The keys are {', '.join(known)}."
        raise Failure(f"{where} unknown key `{key[:60]}`.{hint}")
    typed = _texts(known[name], node, where)
    if name in _COMMANDS and _are_one_commands_words(typed, node):
        raise Failure(f"{where} `{name}` looks like one command's words. Write each command on one line, unbracketed.")
    return {name: parse(known[name], typed, where)} if typed else {}


def _texts(option: Option, node: "Node", where: str) -> list[str]:
    """A value, or each item of a list, as it was typed. Blank ones are left out."""
    name = option.name
    items: list[Any] = node.value if isinstance(node.value, list) and node.tag.endswith(":seq") else [node]
    for item in items:
        if item.id != "scalar" or item.tag.startswith("!"):
            raise Failure(f"{where} `{name}` must be text or a list of texts. Put a value with `: ` or `!` in quotes.")
        slip = _slip(option, item)
        if slip:
            raise Failure(f"{where} `{name}` {slip}")
    return [item.value for item in items if not item.tag.endswith(":null") and item.value.strip()]


def _are_one_commands_words(typed: list[str], node: "Node") -> bool:
    if len(typed) < 2:
        return False
    bracketed_words = getattr(node, "flow_style", False) and " " not in "".join(typed)
    return bracketed_words or any(line.startswith("-") for line in typed)


def _slip(option: Option, item: Any) -> str | None:
    """What YAML accepts, and reads otherwise than it was meant."""
    text = item.value
    if item.style is None and _NUMBERED.match(item.end_mark.buffer, item.end_mark.pointer):
        return "has a ` #`, which begins a comment. Put the value in quotes."
    if option.name == "prompt":
        return None
    if item.style is None and text.startswith(("“", "‘")):
        return "is in curly quotes. Use straight ones."
    if "${{" in text:
        return "holds an expression, which works only in a workflow. Set it under `with:` there."
    key = re.search(rf"(?m)^({'|'.join(FILE_KEYS)}): ", text)
    if key and option.name in _COMMANDS:
        return f"takes in the line with `{key[1]}:`. Remove that line's indentation."
    return _joined_lines(option, item)


def _joined_lines(option: Option, item: Any) -> str | None:
    lines = item.end_mark.line - item.start_mark.line + (1 if item.style is None else -1)
    if item.style not in (None, ">") or lines <= 1 or "\n" in item.value.strip():
        return None
    if option.name in _COMMANDS and item.style is None:
        return f"runs over several lines, which YAML joins into one command. Begin it with `{option.name}: |`."
    if option.form == "list" and "," not in item.value:
        return "runs over several lines, which YAML joins into one item. Begin each with `- `."
    return None


def _task(name: str, node: "Node", where: str, path: str) -> dict[str, Any]:
    if not re.fullmatch(r"[a-z0-9]+(?:[-_][a-z0-9]+)*", name) or name == "help":
        raise Failure(f"{where} `{name[:60]}` cannot name a task. Use letters, digits and hyphens, and not `help`.")
    if isinstance(node.value, str):
        return _setting("prompt", node, where, TASK_KEYS)
    values = {}
    for key, value, at in _entries(node, path):
        values.update(_setting(key, value, at, TASK_KEYS))
    return values
