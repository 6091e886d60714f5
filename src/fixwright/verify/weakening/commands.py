"""Commands of the check, in scripts, make targets and settings, that no longer run or can no longer fail."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from typing import NamedTuple

from fixwright.values.change import Weakening
from fixwright.verify.testsource import Source
from fixwright.verify.weakening.diff import Diff

LOOSENS = "loosens the check"
DISABLES = "disables a step of the check"
CHECK_NAME = re.compile(
    r"(?i)(?<![a-z])(?:tests?|lint\w*|check\w*|type-?check|types|verify|ci|vet|clippy|unit|e2e|spec|tsc|jest|eslint"
    r"|cov\w*)(?![a-z])"
)

_TOOL = re.compile(
    r"(?<![\w.-])(?:py\.?test|unittest|tox|nox|ruff|flake8|pylint|mypy|(?:based)?pyright|black|isort|bandit"
    r"|coverage(?= r)"
    r"|jest|vitest|mocha|ava|tap|karma|jasmine|playwright|eslint|oxlint|biome|prettier|(?:vue-)?tsc|tsgo|xo|standard"
    r"|(?:node|bun|deno) (?:--)?test|(?:go|\$\(GO\)) (?:test|vet)|golangci-lint|staticcheck|gotestsum|shellcheck|rspec"
    r"|cargo (?:\+\S++ )?(?:test|nextest|clippy|fmt|check)|mvnw?|gradlew?|pre-commit(?= run)"
    r"|(?:npm|pnpm|yarn|bun|make|just|\$\(MAKE\))(?: run)? (?:test|lint|check|typecheck)[\w:-]*+)(?![\w./=-])"
)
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
    r"(?<!\S)(?:(?:--(?:(?:extend-)?(?:ignore|exclude)(?:-glob|-pattern|-path)?|per-file-ignores|(?:de)?select"
    r"|disable[\w-]*+|skip"
    r"|testPathIgnorePatterns|test(?:Name|Path)Patterns?|grep|cap-lints|allow)|-(?:k|A|run|skip|Dtest))[= ]\S++"
    r"|-m ?[\"']?not \w++|-x (?:test|check)\w*+|-p no:(?:python|unittest|warnings)|-W ?ignore\S*+"
    r"|(?:--(?:exit-zero|pass[wW]ithNoTests|no-strict\S*+|ignore-missing-imports|collect-only|co|no-run|no-cov"
    r"|no-?[cC]heck"
    r"|skipLibCheck|issues-exit-code[= ]0|fail-never|onlyChanged|updateSnapshot|snapshot-update|lf|listTests|version"
    r"|help)"
    r"|-fn|-short|-vet=off|-Awarnings|-D(?:skip\w*Tests|skipITs|[\w.]*\.skip"
    r"|maven\.test\.failure\.ignore)(?:=true)?)(?![\w=-]))"
)
_STRICT_OPTION = re.compile(
    r"(?<!\S)(?:--strict[\w-]*+|--check\b|(?:-D|--deny) ?(?:warnings|clippy::\w++)|-W ?error|-race\b|--check-coverage"
    r"|--(?:max-warnings|(?:cov-)?fail-under)|--doctest-modules)"
)
_FLOOR = re.compile(r"--(?:(?:cov-)?fail-under(?:-lines)?|lines|branches)[= ](\d{1,9})")
_CEILING = re.compile(r"--(?:max-warnings|(?:max-)?line-length|max-complexity)[= ](\d{1,9})")
_PART_OF_SUITE = r"(?!-)[\w./-]*\.(?:py|[jt]sx?|go)(?:::\S+)?|tests?[_./][\w./]+|\./\w[\w/]*(?:\.\.\.)?"
_STOPS_ON_ERROR = re.compile(r"^set -[a-z]*e")
_SCRIPT = re.compile(r"(?i)(?:^|/)(?:(?:gnu)?makefile|\.?justfile|[^/]*\.(?:mk|sh|bash)|(?:scripts?|bin|ci)/[^/.]+)$")
_TARGET = re.compile(r"([\w./-][\w./ -]*+):(?![:=])([^=]*+)$")


class Command(NamedTuple):
    text: str
    line: int
    original: str  # the line as it stands in the file


def neutered_scripts(diff: Diff) -> Iterator[Weakening]:
    for old, new in diff.files:
        is_run = diff.is_run(old.path)
        if not old.text or not (
            _SCRIPT.search(old.path) or (is_run and old.language in ("", "script") and _runs(diff, old))
        ):
            continue
        if re.search(r"(?i)(?:makefile|justfile|\.mk)$", old.path):
            wanted = set(re.findall(r"[\w./-]+", " ".join(re.findall(r"\b(?:make|just)\b(.*)", diff.scripts))))
            is_run = bool(re.search(r"\b(?:make|just)\b", diff.scripts))
            before, after = _recipes(old, wanted, is_run), _recipes(new, wanted, is_run)
        else:
            before, after = _commands(old), _commands(new)
        if new.text or old.path not in diff.deleted:
            yield from weakened_commands(old.path, before, after, is_run)


def _runs(diff: Diff, source: Source) -> bool:
    name = re.escape(source.path)
    return source.text.startswith("#!") or bool(re.search(rf"\b(?:ba|z)?sh (?:-\w+ )?(?:\./)?{name}", diff.scripts))


def weakened_commands(path: str, old: Sequence[Command], new: Sequence[Command], is_run: bool) -> Iterator[Weakening]:
    """Compares two versions of a script. In one that the check runs, every step counts; elsewhere, known tools."""

    def steps(command: Command) -> list[str]:
        working = [part for part in _parts(command) if not _INERT.match(part) and not _INSTALLS.search(part)]
        return [
            tool[0] if (tool := _TOOL.search(part)) else part.split()[0]
            for part in working
            if is_run or _TOOL.search(part)
        ]

    old_checks, new_checks = ([command for command in commands if steps(command)] for commands in (old, new))
    if not old_checks:
        return
    for command in _more(_IGNORES_FAILURE, old_checks, new_checks):
        yield Weakening(path, command.line, DISABLES, command.original)
    last_check = new_checks[-1].line if new_checks else 0
    for command in _more(_ENDS_EARLY, old, new):
        if is_run or (command.line <= last_check and not command.original[:1].isspace()):
            yield Weakening(path, command.line, DISABLES, command.original)

    before, after = (Counter(step for command in commands for step in steps(command)) for commands in (old, new))
    lost, gained = before - after, after - before
    if not is_run:
        lost = Counter(lost.keys() - after.keys())
    for step in _respelt(old, new):
        del lost[step]
    if lost and not any(map(_TOOL.search, gained)) and (is_run or not _delegates(old, new)):
        texts = {command.text for command in new}
        gone = [command for command in old_checks if not lost.keys().isdisjoint(steps(command))]
        command = next((command for command in gone if command.text not in texts), gone[0])
        yield Weakening(path, command.line, DISABLES, command.original)
    elif is_run:
        for command in _more(_STOPS_ON_ERROR, new, old):
            yield Weakening(path, command.line, DISABLES, command.original)
    if not lost:
        texts = {command.text for command in old}
        edited = texts - {command.text for command in new}
        tools = [[command for command in checks if _TOOL.search(command.text)] for checks in (old_checks, new_checks)]
        if edited:
            yield from loosened_options(path, *tools)
            yield from _narrowed(path, *tools)


def _parts(command: Command) -> list[str]:
    unquoted = re.sub(r"\"[^\"]*+\"|'[^']*+'", '""', command.text)
    return [part.strip("@-( ") for part in re.split(r"&&|\|\||;", unquoted)]


def _respelt(old: Sequence[Command], new: Sequence[Command]) -> Iterator[str]:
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


def loosened_options(path: str, old: Sequence[Command], new: Sequence[Command]) -> Iterator[Weakening]:
    changed = [*_more(_LOOSE_OPTION, old, new, distinct=True), *_more(_STRICT_OPTION, new, old, distinct=True)]
    for pattern, sign in ((_FLOOR, 1), (_CEILING, -1)):
        limits = [sign * int(number) for command in old for number in pattern.findall(command.text)]
        lowest = min(limits, default=-(10**9))
        changed += [command for command in new if any(sign * int(n) < lowest for n in pattern.findall(command.text))]
    for command in changed:
        yield Weakening(path, command.line, LOOSENS, command.original)


def _narrowed(path: str, old: Sequence[Command], new: Sequence[Command]) -> Iterator[Weakening]:
    """Commands that ran a whole suite, and now name a part of it."""
    whole = {re.sub(r" (?:\.|\./\.\.\.|tests?/?)$", "", command.text) for command in old}
    kept = {command.text for command in new}
    for command in new:
        start, _, last = command.text.rpartition(" ")
        if start in whole and start not in kept and re.fullmatch(_PART_OF_SUITE, last[:200]):
            yield Weakening(path, command.line, LOOSENS, command.original)


def _delegates(old: Sequence[Command], new: Sequence[Command]) -> bool:
    """Whether the script gained a command that does something, which may be the check in another form."""
    texts = {command.text for command in old}
    return any(
        command.text not in texts and not _INERT.match(command.text.lstrip("@-")) and not _TOOL.search(command.text)
        for command in new
    )


def _more(
    pattern: re.Pattern[str], old: Sequence[Command], new: Sequence[Command], distinct: bool = False
) -> Iterator[Command]:
    """The commands of `new` in which the pattern finds what `old` lacks."""
    known = Counter(found for command in old for found in pattern.findall(command.text))
    texts = {command.text for command in old}
    for command in sorted(new, key=lambda command: command.text not in texts):
        for found in pattern.findall(command.text):
            if known[found] <= 0:
                yield command
                break
            known[found] -= not distinct


def _commands(source: Source) -> list[Command]:
    script = Source(source.path, source.text.encode(), "script")
    originals, found, number = script.text.split("\n"), [], 1
    for match in re.finditer(r"(?:[^\n\\]++|\\.?)*+\n?", script.plain, re.DOTALL):
        if text := " ".join(match[0].replace("\\\n", " ").split()):
            found.append(Command(text, number, originals[number - 1][:400].rstrip()))
        number += match[0].count("\n")
    return found


def _recipes(source: Source, wanted: set[str], is_run: bool) -> list[Command]:
    """The commands of the targets that the check runs, or that are named like checks, and of their prerequisites."""
    recipes: defaultdict[str, list[Command]] = defaultdict(list)
    needs: defaultdict[str, list[str]] = defaultdict(list)
    found: list[Command] = []
    current: list[str] = []
    variables: dict[str, str] = {}
    for command in _commands(source):
        if command.original[:1].isspace():
            text = re.sub(r"\$[({](\w++)[)}]", lambda use: variables.get(use[1], use[0]), command.text)
            for target in current:
                recipes[target].append(command._replace(text=text))
        elif variable := re.match(r"(\w++) ?[:?]?= ?(.{0,200})", command.text):
            variables[variable[1]] = variable[2]
        elif command.text.startswith(".IGNORE"):
            found.append(command)
        elif rule := _TARGET.match(command.text.partition(";")[0]):
            current = rule[1].split()[:10]
            for target in current:
                needs[target] += rule[2].split()
                recipes[target] += [command._replace(text=text) for text in command.text.split(";", 1)[1:]]
    named = [target for target in needs if not target.startswith(".")]
    roots = (
        [target for target in named if target in wanted] or named[:1] if is_run else filter(CHECK_NAME.search, named)
    )
    pending, seen = list(roots), set()
    while pending:
        if (target := pending.pop()) not in seen:
            seen.add(target)
            found += recipes[target]
            pending += needs[target]
            pending += [
                name for command in recipes[target] for name in re.findall(r"(?:make|MAKE\)) (\S+)", command.text)
            ]
    return sorted(set(found), key=lambda command: command.line)
