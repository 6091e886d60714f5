"""Settings of test runners, linters, type checkers and coverage tools that a change makes more lenient."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property

from fixwright.values.change import Weakening
from fixwright.verify.testsource import Source
from fixwright.verify.weakening.commands import CHECK_NAME, LOOSENS, Command, loosened_options, weakened_commands
from fixwright.verify.weakening.diff import Diff
from fixwright.verify.weakening.formats import settings

_PYTHON_TOOLS = (
    r"(?:pytest|ruff|mypy|(?:based)?pyright|ty|coverage|flake8|pycodestyle|pylint|black|isort|bandit|tox|testenv)\b"
)
_MAVEN_CHECKS = r"surefire|failsafe|checkstyle|pmd|spotbugs|jacoco|spotless|compiler-plugin"
# Each file's name, and the keys in it that configure a check.
_FILES = {
    r"pyproject\.toml": rf"^tool\.{_PYTHON_TOOLS}",
    r"setup\.cfg|tox\.ini": rf"^(?:tool:)?{_PYTHON_TOOLS}",
    r"\.?(?:pytest|mypy|ruff|ty|tox)\.(?:ini|toml)|\.flake8|\.?pylintrc|\.coveragerc|pyrightconfig\.json": "",
    r"package\.json": r"^(?:scripts|jest|eslintConfig|eslintIgnore|mocha|ava|nyc|c8|xo)\b",
    r"[tj]sconfig[\w.-]*\.json|biome\.jsonc?|\.(?:eslint|oxlint|mocha|nyc|c8)rc[\w.]*|\.(?:eslint|prettier)ignore": "",
    r"(?:eslint|jest|vitest|playwright|karma)\.conf(?:ig)?\.\w+": "",
    r"maven\.config": "",
    r"vite\.config\.\w+": r"\btest\.",
    r"\.golangci\.\w+|\.?clippy\.toml|nextest\.toml|\.?codecov\.ya?ml|(?:checkstyle|suppressions"
    r"|spotbugs)[\w-]*\.xml": "",
    r"Cargo\.toml": r"^(?:workspace\.)?lints\.|^(?:lib|bin|test|package)\.(?:test|doctest|harness|autotests)$",
    r"config\.toml": r"\brustflags$",
    r"pom\.xml": rf"{_MAVEN_CHECKS}|^project\.properties\..*(?:[sS]kip|[iI]gnore|[cC]overage)",
    r"build\.gradle(?:\.kts)?": rf"(?i)\btest\b|{_MAVEN_CHECKS}|\blint|compilerArgs|WarningsAsErrors",
    r"\.pre-commit-config\.yaml": r"\b(?:exclude|args|id)$",
    r"\.gitlab-ci\.yml|\.travis\.yml": r"\b(?:script|allow_failure)$",
}
_WORKFLOW_KEYS = r"\.(?:run|continue-on-error|if)$"
_MANIFESTS = ("package.json", "pyproject.toml", "Cargo.toml", "go.mod", "pom.xml", "build.gradle", "build.gradle.kts")
_LEVELS = {
    name: rank
    for rank, names in enumerate(
        ("off 0 allow none ignore false", "warn 1 warning info basic standard", "error 2 deny forbid strict true")
    )
    for name in names.split()
}

# A judge takes a key's old and new values, and gives those that show a loosening.
Judge = Callable[[list[str], list[str]], list[str]]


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


# By the end of the key, in lower case and without dashes or underscores. The first that fits decides.
_JUDGES: tuple[tuple[str, Judge], ...] = (
    (
        r"\.(?:if|issuesexitcode|linters\.default|run\.tests|autotests|doctest|harness|test|enabled)$",
        _failing_to_passing,
    ),
    (r"(?:\.exclu(?:derules|sions)\.(?:[\w.]*\.)?(?:linters|path|paths|text)|\.suppress|\.match\.\w+)$", _gained),
    (r"\.(?:(?:extend)?perfileignores|peranalyzerignores)\b", _gained),
    (
        r"\.(?:cov\w*thresholds?|thresholds)\.|\.(?:failunder|minimum|target(?<=status\.project\.default\.target))$",
        _lowered,
    ),
    (r"^\.(?:nyc\.|c8\.)?(?:lines|branches|functions|statements)$", _lowered),
    (
        r"(?:\.max(?:linelength|complexity|warnings|args|branches|allowedviolations)|\.linelength|threshold"
        r"|\.mincomplexity)$",
        _raised,
    ),
    (
        r"\.rules\.(?!.*\.(?:allow|ignore|max)\w*$)|\.lints\.(?!.*priority$)|\.report[a-z]+$|\.typecheckingmode$",
        _demoted,
    ),
    (
        r"\.(?:ignore(?:errors|missingimports|failures|outcome)|skip(?:libcheck|tests|its|exec)?|testfailureignore"
        r"|failure\.ignore"
        r"|passwithnotests|allow(?:untyped\w+|incomplete\w+|any\w+|subclassingany|redefinition|unreachablecode"
        r"|failure)|nocheck"
        r"|implicitoptional|continueonerror|disableall|exitzero|suppress\w+errors|dangerouslyignoreunhandlederrors)$",
        _switched_on,
    ),
    (
        r"\.(?:strict\w*|disallow\w+|warn(?!unusedconfigs)\w+|no(?:implicit|unused|unchecked|fallthrough)\w+"
        r"|checkuntypeddefs|checkjs"
        r"|exactoptionalpropertytypes|xfailstrict|fails?on\w+|enableall|checkcoverage|allwarningsaserrors"
        r"|recommended)$",
        _switched_off,
    ),
    (
        r"\.(?:(?:extend)?(?:ignores?|excludes?|skips?)|\w*ignorepatterns|globalignores|eslintignore|testignore"
        r"|ignorepaths|omit|f?grep"
        r"|disable(?:errorcode)?|norecursedirs|skip(?:dirs|files)|exclude(?:dirs|files|lines|also|dgroups|tags"
        r"|testsmatching))$",
        _gained,
    ),
    (r"\.select$", lambda old, new: _lost(old, new) if old else new * bool(_lost(["F"], new))),
    (r"\.(?:extendselect|enable(?:errorcode)?)$", _lost),
    (r"\.(?:extends|hooks\.id)$", _dropped),
    (
        r"\.(?:testpaths|python(?:files|functions|classes)|testmatch|testregex|testnamepattern|includetestsmatching)$",
        _replaced,
    ),
    (r"\.(?:include|mypy\.files|roots|spec)$", _narrowed),
    (
        r"\.filterwarnings$",
        lambda old, new: (
            [v for v in _gained(old, new) if v.startswith("ignore")] or _gained(new, old)[: "error" in old]
        ),
    ),
    (r"\.followimports$", lambda old, new: [value for value in _gained(old, new) if value == "skip"]),
    (
        r"\.(?:compilerargs(?:\.arg|\.add)?)$",
        lambda old, new: [value for value in _gained(new, old) if value == "-Werror"],
    ),
)
_OPTIONS = re.compile(r"(?:^|\.)(?:addopts|args|rustflags)$")
_COMMANDS = re.compile(r"^scripts\.|(?:^|\.)(?:commands|run|script)$")


class _Settings:
    """One version of a configuration file."""

    def __init__(self, source: Source, keys: str) -> None:
        self.source = source
        found = settings(source)
        self.readable = found is not None
        self.values: defaultdict[str, list[str]] = defaultdict(list)
        for key, value in found or ():
            if re.search(keys, key):
                self.values[_SAME_KEY.sub("", key)].append(value)

    @cached_property
    def _lines(self) -> list[str]:
        return self.source.text.split("\n")

    def place(self, key: str, value: str, other: "_Settings") -> tuple[int, str]:
        """The line that most likely holds a setting: one that the other version lacks, with the value or the key."""
        name, value = key.rpartition(".")[2].lower(), value.strip().partition("\n")[0].lower()
        known = set(other._lines)

        def fit(entry: tuple[int, str]) -> tuple[bool, int]:
            line = entry[1].lower().partition("# ")[0]
            score = 2 * (name in line) + 2 * (value in line) + (len(value) > 5 and value in line)
            return bool(score) and entry[1] not in known, score

        number, line = max(enumerate(self._lines, 1), key=fit)
        return number, line.strip()[:400]


# Parts of a key that a tool's versions differ in.
_SAME_KEY = re.compile(r"(?<=ruff\.)lint\.|^lint\.|\.ini_options|^(?:module\.)?exports\.")
_MOST_PER_FILE = 20


def loosened_settings(diff: Diff) -> Iterator[Weakening]:
    new_projects = {posixpath.dirname(path) for path in diff.created if posixpath.basename(path) in _MANIFESTS} - {""}
    pairs = [
        (_Settings(old, keys), _Settings(new, keys))
        for old, new in diff.files
        if (keys := _check_keys(old.path)) is not None and posixpath.dirname(old.path) not in new_projects
    ]
    arrived, left = (_only_in([pair[::step] for pair in pairs]) for step in (-1, 1))
    for old, new in pairs:
        if old.readable and new.readable:
            found = [(*setting, LOOSENS) for setting in _judged(old, new, arrived, left)]
            found += _judged_commands(diff, old, new)
            for key, value, rule in found[:_MOST_PER_FILE]:
                side, other = (new, old) if any(value in text for text in new.values.get(key, ())) else (old, new)
                number, line = side.place(key, value, other)
                yield Weakening(old.source.path, number, rule, line)


def _check_keys(path: str) -> str | None:
    if path.startswith(".github/workflows/"):
        return _WORKFLOW_KEYS
    return next((keys for name, keys in _FILES.items() if re.fullmatch(name, posixpath.basename(path))), None)


def _normal(key: str) -> str:
    return "." + re.sub(r"[-_]", "", key.lower())


def _only_in(pairs: list[tuple[_Settings, ...]]) -> dict[tuple[Judge | None, str], set[str]]:
    """For each value that the first of a pair has and the second lacks, the files where that is so."""
    found = defaultdict(set)
    for first, second in pairs:
        for key, values in first.values.items():
            for value in _gained(second.values.get(key, []), values):
                found[_identity(key, value)].add(f"{first.source.path} {key}")
    return found


def _identity(key: str, value: str) -> tuple[Judge | None, str]:
    """What a setting is known by when it moves to another table or file."""
    judge = _judge(key)
    return judge, value if judge in (_gained, _lost, _dropped) else f"{_normal(key).rpartition('.')[2]}={value.lower()}"


def _judge(key: str) -> Judge | None:
    normal = _normal(key)[-300:]
    return next((judge for pattern, judge in _JUDGES if re.search(pattern, normal)), None)


def _judged(
    old: _Settings,
    new: _Settings,
    arrived: dict[tuple[Judge | None, str], set[str]],
    left: dict[tuple[Judge | None, str], set[str]],
) -> Iterator[tuple[str, str]]:
    for key in {**old.values, **new.values}:
        before, after = old.values.get(key, []), new.values.get(key, [])
        if before != after and not _COMMANDS.search(key) and (judge := _judge(key)):
            present = set(after)
            for value in judge(before, after):
                if _identity(key, value) not in (left if value in present else arrived):
                    yield key, value


def _judged_commands(diff: Diff, old: _Settings, new: _Settings) -> Iterator[tuple[str, str, str]]:
    path = old.source.path
    if path in diff.deleted:
        return
    for key in {**old.values, **new.values}:
        if old.values.get(key) == new.values.get(key):
            continue
        before, after = (side.values.get(key, []) for side in (old, new))
        if _OPTIONS.search(key):
            found = loosened_options(path, *([Command(" ".join(values), 0, "")] for values in (before, after)))
            if next(found, None):
                yield key, (_gained(before, after) or _gained(after, before) or after)[0], LOOSENS
        elif _COMMANDS.search(key) and after:
            name = key.removeprefix("scripts.")
            is_run = name != key and bool(
                re.search(rf"\b(?:npm|pnpm|yarn|bun)(?: run)? {re.escape(name)}(?!\S)", diff.scripts)
            )
            if name == key or is_run or CHECK_NAME.search(name):
                was, now = (
                    [Command(line.strip(), number, line) for number, line in enumerate("\n".join(values).split("\n"))]
                    for values in (before, after)
                )
                yield from ((key, found.text, found.rule) for found in weakened_commands(path, was, now, is_run))
