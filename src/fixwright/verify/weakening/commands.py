"""Commands of the check, in scripts, make targets and settings, that no longer run or can no longer fail."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from typing import NamedTuple

from fixwright.ecosystems.languages import in_any_language
from fixwright.values.change import Weakening
from fixwright.verify.testsource import Source, squeezed
from fixwright.verify.weakening.diff import Diff

LOOSENS = "loosens the check"
DISABLES = "disables a step of the check"
CHECK_NAME = re.compile(
    r"(?i)(?<![a-z])(?:tests?|lint\w*|check\w*|type-?check|types|verify|ci|vet|clippy|unit|e2e|spec|tsc|jest|eslint"
    r"|cov\w*)(?![a-z])"
)

_TOOL = re.compile(rf"(?<![\w.-]){in_any_language(lambda language: language.check_tools)}(?![\w./=-])")
_INERT = re.compile(
    r"(?:echo|printf|true|:|exit 0|cd|set|export|then|else|fi|do|done|esac|mkdir|rm|sleep)(?!\S)|\w++=\S*+$|\W*+$"
)
_INSTALLS = re.compile(r"\b(?:install|add)\b")
_IGNORES_FAILURE = re.compile(
    r"\|\| ?(?:true|:|exit 0|echo\b(?!.*exit [1-9])|/bin/true)|; ?(?:true|exit 0)\b|^@?-|(?<!&)&$"
)
_ENDS_EARLY = re.compile(
    r"^@?(?:exit(?: 0)?|return 0)(?: ?[;&]|$)|^set \+(?:e|o (?:errexit|pipefail))|^\.IGNORE\b|^if false\b"
)
_LOOSE_OPTION = re.compile(
    rf"(?<!\S)(?:{in_any_language(lambda language: language.loose_options)}[= ]\S++"
    rf"|{in_any_language(lambda language: language.loose_flags)}(?![\w=-]))"
)
_STRICT_OPTION = re.compile(rf"(?<!\S){in_any_language(lambda language: language.strict_options)}")
_FLOOR = re.compile(in_any_language(lambda language: language.floor_options) + r"[= ](\d{1,9})")
_CEILING = re.compile(in_any_language(lambda language: language.ceiling_options) + r"[= ](\d{1,9})")
_PART_OF_SUITE = r"(?!-)[\w./-]*\.(?:py|[jt]sx?|go)(?:::\S+)?|tests?[_./][\w./]+|\./\w[\w/]*(?:\.\.\.)?"
_STOPS_ON_ERROR = re.compile(r"^set -[a-z]*e")
_SCRIPT = re.compile(r"(?i)(?:^|/)(?:(?:gnu)?makefile|\.?justfile|[^/]*\.(?:mk|sh|bash)|(?:scripts?|bin|ci)/[^/.]+)$")
_TARGET = re.compile(r"([\w./-][\w./ -]*+):(?![:=])([^=]*+)$")


class CheckLine(NamedTuple):
    text: str
    line: int
    original: str  # the line as it stands in the file


def weakened_scripts(diff: Diff) -> Iterator[Weakening]:
    for old, new in diff.files:
        if not old.text or old.path in diff.deleted:
            continue
        if re.search(r"(?i)(?:makefile|justfile|\.mk)$", old.path):
            calls = re.findall(r"\b(?:make|just)\b(.*)", diff.scripts)
            wanted = set(re.findall(r"[\w./-]+", " ".join(calls))) if calls else None
            yield from weakened_commands(old.path, _recipes(old, wanted), _recipes(new, wanted), bool(calls))
        elif _SCRIPT.search(old.path) or _is_shell_script_of_check(diff, old):
            yield from weakened_commands(old.path, _commands(old), _commands(new), diff.is_run(old.path))


def _is_shell_script_of_check(diff: Diff, source: Source) -> bool:
    if source.language and source.language.name != "script":
        return False
    return diff.is_executed(source.path) or (diff.is_run(source.path) and source.text.startswith("#!"))


def weakened_commands(
    path: str, old: Sequence[CheckLine], new: Sequence[CheckLine], is_run: bool
) -> Iterator[Weakening]:
    """Compares two versions of a script. In one that the check runs, every step counts; elsewhere, known tools."""
    old_checks = [command for command in old if _steps(command, is_run)]
    new_checks = [command for command in new if _steps(command, is_run)]
    if not old_checks:
        return
    lost, gained = _lost_and_gained(old, new, is_run)
    disabling = [*_more(_IGNORES_FAILURE, old_checks, new_checks), *_early_exits(old, new, new_checks, is_run)]
    if lost and not any(map(_TOOL.search, gained)) and (is_run or not _delegates(old, new)):
        disabling.append(_first_dropped(old, new, lost, is_run))
    elif is_run:
        disabling += _more(_STOPS_ON_ERROR, new, old)
    for command in disabling:
        yield Weakening(path, command.line, DISABLES, command.original)
    if not lost and _texts(old) - _texts(new):
        yield from loosened_options(path, _with_tools(old_checks), _with_tools(new_checks))
        yield from _narrowed(path, _with_tools(old_checks), _with_tools(new_checks))


def _texts(commands: Sequence[CheckLine]) -> set[str]:
    return {command.text for command in commands}


def _with_tools(commands: Sequence[CheckLine]) -> list[CheckLine]:
    return [command for command in commands if _TOOL.search(command.text)]


def _steps(command: CheckLine, is_run: bool) -> list[str]:
    """The tools that a command runs and, in a script of the check, its other programs too."""
    found = []
    for part in _parts(command):
        if _INERT.match(part) or _INSTALLS.search(part):
            continue
        tool = _TOOL.search(part)
        if tool:
            found.append(tool[0])
        elif is_run:
            found.append(part.split()[0])
    return found


def _lost_and_gained(old: Sequence[CheckLine], new: Sequence[CheckLine], is_run: bool) -> tuple[set[str], set[str]]:
    before = Counter(step for command in old for step in _steps(command, is_run))
    after = Counter(step for command in new for step in _steps(command, is_run))
    lost = set(before - after) if is_run else before.keys() - after.keys()
    return lost.difference(_respelt(old, new)), set(after - before)


def _first_dropped(old: Sequence[CheckLine], new: Sequence[CheckLine], lost: set[str], is_run: bool) -> CheckLine:
    kept = _texts(new)
    users = [command for command in old if lost.intersection(_steps(command, is_run))]
    return min(users, key=lambda command: command.text in kept)


def _early_exits(
    old: Sequence[CheckLine], new: Sequence[CheckLine], checks: list[CheckLine], is_run: bool
) -> Iterator[CheckLine]:
    last_check = checks[-1].line if checks else 0
    for command in _more(_ENDS_EARLY, old, new):
        if is_run or (command.line <= last_check and not command.original[:1].isspace()):
            yield command


def _parts(command: CheckLine) -> list[str]:
    unquoted = re.sub(r"\"[^\"]*+\"|'[^']*+'", '""', command.text)
    return [part.strip("@-( ") for part in re.split(r"&&|\|\||;", unquoted)]


def _respelt(old: Sequence[CheckLine], new: Sequence[CheckLine]) -> Iterator[str]:
    """The programs whose names were slips, now corrected: `ecoh` for `echo`."""
    before, after = (
        Counter(word[:100] for command in commands for part in _parts(command) for word in part.split()[:1])
        for commands in (old, new)
    )
    gained = list(after - before)[:20]
    for name in [name for name in before if name not in after and not _TOOL.search(name)][:20]:
        # Paths that differ by a letter or two are often different scripts.
        if any(sorted(name) == sorted(other) for other in gained) or (
            name.isalpha() and get_close_matches(name, gained, cutoff=0.75)
        ):
            yield name


def loosened_options(path: str, old: Sequence[CheckLine], new: Sequence[CheckLine]) -> Iterator[Weakening]:
    changed = [*_more(_LOOSE_OPTION, old, new, distinct=True), *_more(_STRICT_OPTION, new, old, distinct=True)]
    for pattern, sign in ((_FLOOR, 1), (_CEILING, -1)):
        limits = [sign * int(number) for command in old for number in pattern.findall(command.text)]
        lowest = min(limits, default=-(10**9))
        changed += [command for command in new if any(sign * int(n) < lowest for n in pattern.findall(command.text))]
    for command in changed:
        yield Weakening(path, command.line, LOOSENS, command.original)


def _narrowed(path: str, old: Sequence[CheckLine], new: Sequence[CheckLine]) -> Iterator[Weakening]:
    """Commands that ran a whole suite, and now name a part of it."""
    whole = {re.sub(r" (?:\.|\./\.\.\.|tests?/?)$", "", command.text) for command in old}
    kept = _texts(new)
    for command in new:
        start, _, last = command.text.rpartition(" ")
        if start in whole and start not in kept and re.fullmatch(_PART_OF_SUITE, last[:200]):
            yield Weakening(path, command.line, LOOSENS, command.original)


def _delegates(old: Sequence[CheckLine], new: Sequence[CheckLine]) -> bool:
    """Whether the script gained a command that does something, which may be the check in another form."""
    texts = _texts(old)
    return any(
        command.text not in texts and not _INERT.match(command.text.lstrip("@-")) and not _TOOL.search(command.text)
        for command in new
    )


def _more(
    pattern: re.Pattern[str], old: Sequence[CheckLine], new: Sequence[CheckLine], distinct: bool = False
) -> Iterator[CheckLine]:
    """The commands of `new` in which the pattern finds what `old` lacks."""
    known = Counter(found for command in old for found in pattern.findall(command.text))
    texts = _texts(old)
    for command in sorted(new, key=lambda command: command.text not in texts):
        for found in pattern.findall(command.text):
            if known[found] <= 0:
                yield command
                break
            known[found] -= not distinct


def _commands(source: Source) -> list[CheckLine]:
    script = Source(source.path, source.text.encode(), "script")
    originals, found, number = script.text.split("\n"), [], 1
    for match in re.finditer(r"(?:[^\n\\]++|\\.?)*+\n?", script.plain, re.DOTALL):
        text = squeezed(match[0].replace("\\\n", " "))
        if text:
            found.append(CheckLine(text, number, originals[number - 1][:400].rstrip()))
        number += match[0].count("\n")
    return found


def _recipes(source: Source, wanted: set[str] | None) -> list[CheckLine]:
    """The commands of the targets that the check runs, or else of those named like checks, with their prerequisites."""
    recipes, needs = _targets(source)
    named = [target for target in needs if not target.startswith(".")]
    if wanted is None:
        pending = list(filter(CHECK_NAME.search, named))
    else:
        pending = [target for target in named if target in wanted] or named[:1]
    found, seen = set(recipes[".IGNORE"]), set()
    while pending:
        target = pending.pop()
        if target not in seen:
            seen.add(target)
            found.update(recipes[target])
            pending += needs[target] + re.findall(r"(?:make|MAKE\)) (\S+)", "\n".join(_texts(recipes[target])))
    return sorted(found, key=lambda command: command.line)


def _targets(source: Source) -> tuple[dict[str, list[CheckLine]], dict[str, list[str]]]:
    """For each target of a makefile, its commands and its prerequisites."""
    recipes: defaultdict[str, list[CheckLine]] = defaultdict(list)
    needs: defaultdict[str, list[str]] = defaultdict(list)
    current: list[str] = []
    variables: dict[str, str] = {}
    for command in _commands(source):
        variable = re.match(r"(\w++) ?[:?]?= ?(.{0,200})", command.text)
        rule = _TARGET.match(command.text.partition(";")[0])
        if command.original[:1].isspace():
            text = re.sub(r"\$[({](\w++)[)}]", lambda use: variables.get(use[1], use[0]), command.text)
            for target in current:
                recipes[target].append(command._replace(text=text))
        elif variable:
            variables[variable[1]] = variable[2]
        elif command.text.startswith(".IGNORE"):
            recipes[".IGNORE"].append(command)
        elif rule:
            current = rule[1].split()[:10]
            for target in current:
                needs[target] += rule[2].split()
                recipes[target] += [command._replace(text=text) for text in command.text.split(";", 1)[1:]]
    return recipes, needs
