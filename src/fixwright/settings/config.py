"""The repository's config file. Scalars are read as typed, so `verify: true` is a command and `no` is a label."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from fixwright.settings.declaration import FILE_KEYS, INPUTS, TASK_KEYS, Option
from fixwright.settings.parsing import parse, suggestion
from fixwright.values.errors import Failure

if TYPE_CHECKING:
    from yaml import Node

LARGEST = 256_000
_HINTS = {
    "\\t": "Indent with spaces, not tabs.",
    "alias": "Put a pattern that begins with `*` in quotes.",
    "mapping values": "Put a value that holds `: ` in quotes, and check the indentation.",
    "another document": "Remove the `---` line.",
}


@dataclass(frozen=True)
class Config:
    values: Mapping[str, Any] = field(default_factory=dict)
    tasks: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)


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
        problem = ", ".join(filter(None, [error.context, error.problem]))
        hint = next((hint for sign, hint in _HINTS.items() if sign in problem), "Check the quotes and the indentation.")
        mark = error.problem_mark or error.context_mark
        raise Failure(f"{path}, line {mark.line + 1 if mark else 1}: not valid YAML ({problem}). {hint}") from None
    except yaml.reader.ReaderError as error:
        line = data.count(b"\n", 0, error.position) + 1
        raise Failure(f"{path}, line {line}: {error.reason}. Save the file as plain UTF-8 text.") from None
    except RecursionError:
        raise Failure(f"{path} is nested too deeply. Write plain `key: value` lines.") from None
    return Config(values, tasks)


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
        if name == "<<":
            yield from _entries(value, path)
        elif str(key.value)[:1].isspace():
            raise Failure(f"{where} `{name}` is indented with a no-break space. Indent with ordinary spaces.")
        elif name.replace("-", "_") in seen:
            raise Failure(f"{where} `{name}` is set twice. Keep one.")
        else:
            seen.add(name.replace("-", "_"))
            yield name, value, where


def _setting(key: str, node: "Node", where: str, known: Mapping[str, Option]) -> dict[str, Any]:
    name = re.sub("[- ]", "_", key)
    if name not in known:
        if name in INPUTS:
            home = "at the top of the file" if name in FILE_KEYS else "under `with:` in the workflow"
            raise Failure(f"{where} `{name}` cannot be set here. Set it {home}.")
        hint = suggestion(name, [*known, "tasks"]) or f" The keys are {', '.join(known)}."
        raise Failure(f"{where} unknown key `{key[:60]}`.{hint}")
    items: list[Any] = node.value if isinstance(node.value, list) and node.tag.endswith(":seq") else [node]
    for item in items:
        if item.id != "scalar" or item.tag.startswith("!"):
            raise Failure(f"{where} `{name}` must be text or a list of texts. Put a value with `: ` or `!` in quotes.")
        if item.style is None and item.value.startswith(("“", "‘")) and name != "prompt":
            raise Failure(f"{where} `{name}` is in curly quotes. Use straight ones.")
    typed = [item.value for item in items if not item.tag.endswith(":null") and item.value.strip()]
    return {name: parse(known[name], typed, where)} if typed else {}


def _task(name: str, node: "Node", where: str, path: str) -> dict[str, Any]:
    if not re.fullmatch(r"[a-z0-9]+(?:[-_][a-z0-9]+)*", name) or name == "help":
        raise Failure(f"{where} `{name[:60]}` cannot name a task. Use letters, digits and hyphens, and not `help`.")
    if isinstance(node.value, str):
        return _setting("prompt", node, where, TASK_KEYS)
    return {k: v for key, value, at in _entries(node, path) for k, v in _setting(key, value, at, TASK_KEYS).items()}
