"""Reads a configuration file of any common format as flat pairs of a dotted key and one value."""

import re
import tomllib
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from fixwright.verify.testsource import Source

Setting = tuple[str, str]
_DEEPEST = 12


def settings(source: Source) -> list[Setting] | None:
    """None if the file cannot be read; its tool will then refuse it too."""
    path = PurePosixPath(source.path)
    if path.name.endswith("ignore"):
        return [
            ("ignore", line) for line in Source(source.path, source.text.encode(), "script").lines if line[0] != "!"
        ]
    if path.name == "maven.config":
        return [("args", option) for option in source.text.split()]
    default = _braces if source.language or source.text.lstrip().startswith(("{", "/")) else _ini
    read = {".toml": _toml, ".yml": _yaml, ".yaml": _yaml, ".xml": _xml}.get(path.suffix, default)
    try:
        return list(read(source)) if source.text.strip() else []
    except (ValueError, SyntaxError, RecursionError):
        return None


def _flat(value: Any, key: str) -> Iterator[Setting]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _flat(inner, f"{key}.{name}" if key else name)
    elif isinstance(value, list):
        for inner in value:
            yield from _flat(inner, key)
    else:
        yield key, str(value).lower() if isinstance(value, bool) else str(value)


def _toml(source: Source) -> Iterator[Setting]:
    return _flat(tomllib.loads(source.text), "")


def _ini(source: Source) -> Iterator[Setting]:
    section = key = ""
    for line in Source(source.path, source.text.encode(), "script").plain.split("\n"):
        header, option = re.match(r"\[(.{1,200})\]", line), re.match(r"([\w.-]{1,100})\s*+[=:](.*)", line)
        if header:
            section, key, line = header[1], "", ""
        elif option:
            key, line = option.groups()
        if key and not line.lstrip().startswith(";"):
            values = [line.strip()] if key in ("addopts", "commands") else re.split(r"[,\s]", line)
            yield from ((f"{section}.{key}", value) for value in values if value)


def _yaml(source: Source) -> Iterator[Setting]:
    """Works on the parser's events, so that an alias is never expanded."""
    import yaml

    try:
        yield from _yaml_settings(yaml.parse(source.text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)))
    except yaml.YAMLError as error:
        raise ValueError(error) from error


def _yaml_settings(events: Iterator[Any]) -> Iterator[Setting]:
    import yaml

    levels: list[list[str] | None] = []  # for a mapping, its key while the value is awaited; None for a sequence
    for event in events:
        if len(levels) > 4 * _DEEPEST:
            raise ValueError("nested too deeply")
        if isinstance(event, yaml.CollectionStartEvent):
            levels.append([] if isinstance(event, yaml.MappingStartEvent) else None)
            continue
        if isinstance(event, yaml.CollectionEndEvent):
            levels.pop()
        elif isinstance(event, yaml.ScalarEvent) and levels:
            if levels[-1] == []:
                levels[-1] = [event.value[:100]]
                continue
            yield ".".join(level[0] for level in levels if level), event.value
        if levels and levels[-1]:
            levels[-1] = []


def _xml(source: Source) -> Iterator[Setting]:
    from xml.etree import ElementTree

    def walk(element: ElementTree.Element, parent: str) -> Iterator[Setting]:
        name = element.findtext("{*}artifactId") or element.get("name") or element.tag.rpartition("}")[2]
        key = f"{parent}.{name}".lstrip(".")[-400:]
        yield from ((key, value) for value in [(element.text or "").strip(), *element.attrib.values()] if value)
        for child in element:
            yield from walk(child, key)

    return walk(ElementTree.fromstring(source.text), "")


def _braces(source: Source) -> Iterator[Setting]:
    """JSON with comments, and the literals in a JavaScript or Gradle file."""
    script = source if source.language else Source(source.path, source.text.encode(), "node")
    is_gradle = ".gradle" in source.path
    statement_ends = ";\n" if is_gradle else ",;"
    keys: list[str] = []
    key = ""
    for match in re.finditer(r'("[ ]*+"|[\w.$-]++)(\s*+(?::|=(?![=>])))?|[{}\[\](),;\n]', script.code):
        token = script.plain[slice(*match.span(1))] if match[1] else match[0]
        value = token[1:-1].replace('\\"', '"') if match[0][0] == '"' else token
        if match[2] or (match[1] and is_gradle and not key and value == token):  # Gradle needs no `=`
            key = value[:100]
        elif match[1]:
            yield ".".join(filter(None, [*keys[-_DEEPEST:], key])), value
        elif token in "{[(":
            keys.append(key)
            key = ""
        elif token in "}])" + statement_ends:
            key = ""
            if token in "}])" and keys:
                keys.pop()
