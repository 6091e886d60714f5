"""The commands of a check, with those inside the package scripts that it calls, and which of them are to run."""

import json
import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from fixwright.sandbox import Visit, folders
from fixwright.values.process import Step
from fixwright.verify.running.splitting import ShellCommand, split, stops_at_failures

_SCRIPT_CALL = re.compile(
    r"(?:\w++=[\w./:,-]*+ ++)*+(?:npm|pnpm|yarn)(?: -s| --silent)?(?: run| run-script)?(?: -s| --silent| --if-present)?"
    r" (\w[\w:.-]*+)(?: [\w ./:=,@-]*+)?"
)
_OTHER_PACKAGES = re.compile(r" (?:-[rwCF]|-ws|--(?:workspace|recursive|filter|prefix|cwd|dir|ignore-scripts|script-))")
_TAKES_ARGUMENTS = re.compile(r"(?s)(?!.*(?:#|<<|\b(?:fi|done|esac)$)).*[^)}&\]]")
_BUILT_IN = {"install", "ci", "pack", "publish", "version"}  # these run the scripts of other packages too
_DEEPEST = 3
_MOST_PARTS = 12  # of one script
# Commands that only judge, so that no later one needs them.
_JUDGES = re.compile(
    r"(?:\S*/|npx |uv run |poetry run |python[\d.]*+(?: -\w)*? -m )*"
    r"(?:ruff|flake8|pylint|mypy|pyright|black|isort|eslint|prettier|biome|standard|xo|shellcheck|golangci-lint|go vet"
    r"|cargo (?:clippy|fmt)|tsc --noEmit|pytest|unittest|jest|vitest|mocha|node --test|go test)(?: [^>|;&]*+)?"
)
_REWRITES = re.compile(r"--fix|--write|(?:format|fmt|black|isort)\b(?!.*--(?:check|diff))")


@dataclass(frozen=True)
class PackageScript:
    name: str
    text: str
    around: Sequence[str]  # the names of its `pre` and `post` scripts, which are among the parts
    parts: Sequence["Part"]
    last_own: int  # the part that takes the caller's arguments


@dataclass(frozen=True)
class Part:
    label: str  # "2" for the third command, "2.0" for the first in the script that it calls
    command: ShellCommand
    script: PackageScript | None = None
    left_out: bool = False


def outline(visit: Visit, step: Step) -> list[Part]:
    """Empty if the step has to run as one piece."""
    commands = split(visit, step.script) if stops_at_failures(step) else []
    return _parts(visit, commands, "", step.directory)


def every_part(parts: Sequence[Part]) -> Iterator[Part]:
    for part in parts:
        yield part
        if part.script:
            yield from every_part(part.script.parts)


def narrowed(parts: Sequence[Part], wanted: set[int]) -> list[Part]:
    """Less what comes after the last wanted command, and what merely judges something else."""
    return [
        replace(part, left_out=True) if index > max(wanted) else _without_judges(part, keep_tests=index in wanted)
        for index, part in enumerate(parts)
    ]


def _without_judges(part: Part, keep_tests: bool) -> Part:
    if part.script:
        inner = [_without_judges(each, keep_tests) for each in part.script.parts]
        return replace(part, script=replace(part.script, parts=inner))
    text = part.command.text
    is_tests = re.search(r"test\b|jest|mocha", text) or "." not in part.label
    if _JUDGES.fullmatch(text) and not _REWRITES.search(text) and not (keep_tests and is_tests):
        return replace(part, left_out=True)
    return part


def _parts(visit: Visit, commands: Sequence[ShellCommand], prefix: str, directory: str) -> list[Part]:
    parts = []
    for index, command in enumerate(commands):
        if moved := re.fullmatch(r"cd ([\w./-]++)", command.text):
            directory = posixpath.normpath(posixpath.join(directory, moved[1]))
        label = f"{prefix}{index}"
        parts.append(Part(label, command, _script_called(visit, command.text, label, directory)))
    return parts


def _script_called(visit: Visit, text: str, label: str, directory: str) -> PackageScript | None:
    """The script that a plain `npm test` or `yarn lint` runs, if it is one chain of `&&`."""
    call = _SCRIPT_CALL.fullmatch(text)
    if not call or _OTHER_PACKAGES.search(text.partition(" -- ")[0]) or label.count(".") >= _DEEPEST:
        return None
    name, scripts = call[1], package_scripts(visit.view.tree, directory)
    settings = "".join(folders.read_within(visit.view.tree, f"{at}/.npmrc") for at in (".", directory))
    if name not in scripts or name in _BUILT_IN or "script-shell" in settings:
        return None
    own = split(visit, scripts[name])
    if (
        not 0 < len(own) <= _MOST_PARTS
        or not all(command.chained for command in own[:-1])
        or not _TAKES_ARGUMENTS.fullmatch(own[-1].text)
    ):
        return None
    around = [each for each in (f"pre{name}", f"post{name}") if each in scripts and "ignore-scripts" not in settings]
    before = [ShellCommand(_apart(scripts[each])) for each in around if each == f"pre{name}"]
    after = [ShellCommand(_apart(scripts[each])) for each in around if each == f"post{name}"]
    parts = _parts(visit, [*before, *own, *after], f"{label}.", directory)
    return PackageScript(name, scripts[name], around, parts, len(before) + len(own) - 1)


def _apart(script: str) -> str:
    """A script as a command that can change nothing in the shell around it."""
    if re.fullmatch(r"(?!cd |export |exit)[\w ./:=,@*-]++", script):
        return script
    return f"sh -c {shlex.quote(script)}"


def package_scripts(tree: Path, directory: str) -> dict[str, str]:
    try:
        scripts = json.loads(folders.read_within(tree, f"{directory}/package.json"))["scripts"]
        return {name: text for name, text in scripts.items() if isinstance(text, str)}
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return {}
