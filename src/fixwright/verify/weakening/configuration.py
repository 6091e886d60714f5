"""Settings of test runners, linters, type checkers and coverage tools that a change makes more lenient."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from functools import cached_property, lru_cache

from fixwright.ecosystems.base.language import Loosened
from fixwright.ecosystems.languages import LANGUAGES, in_any_language
from fixwright.values.change import Weakening
from fixwright.verify.testsource import Source
from fixwright.verify.weakening.commands import CHECK_NAME, LOOSENS, CheckLine, loosened_options, weakened_commands
from fixwright.verify.weakening.diff import Diff
from fixwright.verify.weakening.formats import settings

_FILES = {name: keys for language in LANGUAGES for name, keys in language.config_files.items()}
_PROJECT_FILES = {name for language in LANGUAGES for name in language.project_files}
_OPTIONAL_KEY_PARTS = re.compile(in_any_language(lambda language: language.optional_key_parts))
_OPTIONS = re.compile(r"(?:^|\.)(?:addopts|args|rustflags)$")
_COMMANDS = re.compile(r"^scripts\.|(?:^|\.)(?:commands|run|script)$")
_MOST_PER_FILE = 20
_LEVELS = {
    name: rank
    for rank, names in enumerate(
        ("off 0 allow none ignore false", "warn 1 warning info basic standard", "error 2 deny forbid strict true")
    )
    for name in names.split()
}

# Takes a key's old and new values, and gives those that show a loosening.
_Comparison = Callable[[list[str], list[str]], list[str]]


def _gained(old: list[str], new: list[str]) -> list[str]:
    known = set(old)
    return [value for value in new if value not in known]


def _lost(old: list[str], new: list[str]) -> list[str]:
    """Rule prefixes and paths that no new value takes in."""
    kept = {value.rstrip("/*") for value in new}
    if kept & {"ALL", "all", ".", ""}:
        return []
    return [value for value in old if not any(value[:size] in kept for size in range(1, min(len(value), 200) + 1))]


def _dropped(old: list[str], new: list[str]) -> list[str]:
    return _gained(new, old) if len(new) < len(old) else []


def _narrowed(old: list[str], new: list[str]) -> list[str]:
    """For a list of what to check, where none at all means everything."""
    if not old:
        return [value for value in new if re.search(r"/[\w.-]+\.\w+$|^test_\w+(?:\.py)?$|/\w+$", value[-200:])]
    lost = _lost(old, new) if new else []
    return lost if len(new) < len(old) or any(value.startswith(tuple(lost[:20])) for value in _gained(old, new)) else []


def _replaced(old: list[str], new: list[str]) -> list[str]:
    """For the places and names under which tests are found."""
    if not old and not re.search(r"(?i)test|spec|src|^\.$", " ".join(new)):
        return new
    return _gained(old, new) if old and len(new) == len(old) and _lost(old, new) else _narrowed(old, new)


def _switched_on(old: list[str], new: list[str]) -> list[str]:
    return [value for value in new if value.lower() == "true"][sum(value.lower() == "true" for value in old) :]


def _switched_off(old: list[str], new: list[str]) -> list[str]:
    """Also by leaving out a switch that was on."""
    was, now = ([value for value in values if value.lower() == "false"] for values in (old, new))
    return now[len(was) :] or ([] if new else _switched_on([], old))


def _numbers(values: list[str]) -> list[float]:
    return [float(value.rstrip("%")) for value in values if re.fullmatch(r"\d{1,9}(?:\.\d{1,9})?%?", value)]


def _lowered(old: list[str], new: list[str]) -> list[str]:
    return (new or old) if sum(_numbers(new)) < sum(_numbers(old)) else []


def _raised(old: list[str], new: list[str]) -> list[str]:
    """A limit that is first set counts when it is far above any tool's default."""
    return new if max(_numbers(new), default=0) > max(_numbers(old), default=120) else []


def _demoted(old: list[str], new: list[str]) -> list[str]:
    was, now = ([_LEVELS[value] for value in values if value in _LEVELS] for values in (old, new))
    if not now:
        return old if 2 in was and not new else []
    return new if now.count(0) > was.count(0) or (was and max(now) < max(was)) else []


def _failing_to_passing(old: list[str], new: list[str]) -> list[str]:
    return [value for value in _gained(old, new) if value in ("0", "false", "none")]


def _deselected(old: list[str], new: list[str]) -> list[str]:
    """A list that is first set must keep the `F` rules, which the tools select by default."""
    if old:
        return _lost(old, new)
    return new if _lost(["F"], new) else []


def _warnings_allowed(old: list[str], new: list[str]) -> list[str]:
    silenced = [value for value in _gained(old, new) if value.startswith(("ignore", "skip"))]
    return silenced or [value for value in _gained(new, old) if value.startswith(("error", "-Werror"))]


_COMPARISONS: dict[Loosened, _Comparison] = {
    Loosened.SET_TO_NOTHING: _failing_to_passing,
    Loosened.EXCEPTION_ADDED: _gained,
    Loosened.LOWERED: _lowered,
    Loosened.RAISED: _raised,
    Loosened.DEMOTED: _demoted,
    Loosened.SWITCHED_ON: _switched_on,
    Loosened.SWITCHED_OFF: _switched_off,
    Loosened.ENTRY_ADDED: _gained,
    Loosened.DESELECTED: _deselected,
    Loosened.ENTRY_LOST: _lost,
    Loosened.SHORTENED: _dropped,
    Loosened.REDIRECTED: _replaced,
    Loosened.NARROWED: _narrowed,
    Loosened.WARNINGS_ALLOWED: _warnings_allowed,
}


class _ToolSettings:
    """One version of a configuration file."""

    def __init__(self, source: Source, keys: str) -> None:
        self.source = source
        found = settings(source)
        self.readable = found is not None
        self.values: defaultdict[str, list[str]] = defaultdict(list)
        for key, value in found or ():
            if re.search(keys, key):
                self.values[_OPTIONAL_KEY_PARTS.sub("", key)].append(value)

    @cached_property
    def _lines(self) -> list[str]:
        return self.source.text.split("\n")

    def place(self, key: str, value: str, other: "_ToolSettings") -> tuple[int, str]:
        """The line that most likely holds a setting: one that the other version lacks, with the value or the key."""
        name, value = key.rpartition(".")[2].lower(), value.strip().partition("\n")[0].lower()
        known = set(other._lines)

        def fit(entry: tuple[int, str]) -> tuple[bool, int]:
            line = entry[1].lower().partition("# ")[0]
            score = 2 * (name in line) + 2 * (value in line) + (len(value) > 5 and value in line)
            return bool(score) and entry[1] not in known, score

        number, line = max(enumerate(self._lines, 1), key=fit)
        return number, line.strip()[:400]


def loosened_settings(diff: Diff) -> Iterator[Weakening]:
    pairs = list(_config_files(diff))
    arrived = {setting for old, new in pairs for setting in _only_in(new, old)}
    left = {setting for old, new in pairs for setting in _only_in(old, new)}
    for old, new in pairs:
        if not old.readable or not new.readable:
            continue
        found: list[tuple[str, str, str]] = []
        for key in {**old.values, **new.values}:
            before, after = old.values.get(key, []), new.values.get(key, [])
            if before != after:
                found += [(key, value, LOOSENS) for value in _looser_values(key, before, after, arrived, left)]
                found += _weakened_commands(diff, old.source.path, key, before, after)
        for key, value, rule in found[:_MOST_PER_FILE]:
            yield _located(old, new, key, value, rule)


def _located(old: _ToolSettings, new: _ToolSettings, key: str, value: str, rule: str) -> Weakening:
    is_in_new = any(value in text for text in new.values.get(key, ()))
    number, line = new.place(key, value, old) if is_in_new else old.place(key, value, new)
    return Weakening(old.source.path, number, rule, line)


def _config_files(diff: Diff) -> Iterator[tuple[_ToolSettings, _ToolSettings]]:
    """Those of a project that the change itself adds had no check to loosen."""
    new_projects = {posixpath.dirname(path) for path in diff.created if posixpath.basename(path) in _PROJECT_FILES} - {
        ""
    }
    for old, new in diff.files:
        keys = [keys for name, keys in _FILES.items() if re.search(f"/(?:{name})$", f"/{old.path}")]
        if keys and posixpath.dirname(old.path) not in new_projects:
            yield _ToolSettings(old, keys[0]), _ToolSettings(new, keys[0])


def _normal(key: str) -> str:
    return "." + re.sub(r"[-_]", "", key.lower())[-300:]


def _only_in(first: _ToolSettings, second: _ToolSettings) -> Iterator[Hashable]:
    for key, values in first.values.items():
        yield from (_identity(key, value) for value in _gained(second.values.get(key, []), values))


def _identity(key: str, value: str) -> Hashable:
    """What a setting is known by when it moves to another table or file."""
    comparison = _comparison(key)
    if comparison in (_gained, _lost, _dropped):
        return comparison, value
    return comparison, _normal(key).rpartition(".")[2], value.lower()


@lru_cache
def _comparison(key: str) -> _Comparison | None:
    normal = _normal(key)
    for way, comparison in _COMPARISONS.items():
        endings = [language.settings[way] for language in LANGUAGES if way in language.settings]
        if re.search(rf"\.(?:{'|'.join(endings)})$", normal):
            return comparison
    return None


def _looser_values(
    key: str, before: list[str], after: list[str], arrived: set[Hashable], left: set[Hashable]
) -> Iterator[str]:
    """A value that only came from, or went to, another table or file is left out."""
    comparison = _comparison(key)
    if comparison and not _COMMANDS.search(key):
        present = set(after)
        for value in comparison(before, after):
            if _identity(key, value) not in (left if value in present else arrived):
                yield value


def _weakened_commands(
    diff: Diff, path: str, key: str, before: list[str], after: list[str]
) -> Iterator[tuple[str, str, str]]:
    if path in diff.deleted:
        return
    if _OPTIONS.search(key):
        if any(loosened_options(path, _as_script([" ".join(before)]), _as_script([" ".join(after)]))):
            yield key, (_gained(before, after) or _gained(after, before) or after)[0], LOOSENS
    elif _COMMANDS.search(key) and after:
        name = key.removeprefix("scripts.")
        is_run = name != key and bool(
            re.search(rf"\b(?:npm|pnpm|yarn|bun)(?: run)? {re.escape(name)}(?!\S)", diff.scripts)
        )
        if name == key or is_run or CHECK_NAME.search(name):
            for found in weakened_commands(path, _as_script(before), _as_script(after), is_run):
                yield key, found.text, found.rule


def _as_script(values: list[str]) -> list[CheckLine]:
    return [CheckLine(line.strip(), number, line) for number, line in enumerate("\n".join(values).split("\n"))]
