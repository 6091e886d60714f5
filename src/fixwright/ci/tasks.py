"""Reads the repository's own script, or the tasks of make, just, npm, tox and the like, that a command runs."""

import json
import posixpath
import re

from fixwright.ci.purposes import without_wrappers
from fixwright.ci.script import joined_lines, without_variables
from fixwright.ecosystems import known
from fixwright.ecosystems.base import ReadFile
from fixwright.values.process import Step

_TASK_FILES = {"make": "Makefile", "just": "justfile"}
_RUNS_SCRIPT = re.compile(r"\b(?:npm|pnpm|yarn|bun) (?:run )?([\w:.-]++)")
_SELECTS_TASKS = re.compile(r"\w*(?:ENV|SESSION)")
_RULE = re.compile(r"^(\w[\w .-]*+):(?!=)(.*+)(?:\n[ \t].*+)*+", re.MULTILINE)  # targets, prerequisites, recipe


def source_run_by(command: str, step: Step, read: ReadFile) -> str:
    """Blank if the command runs nothing of the repository's."""

    def source(file: str) -> str:
        path = posixpath.normpath(posixpath.join(step.directory, file))
        if path.startswith(("/", "..")):
            return ""
        return (read(path) or b"").decode(errors="replace")

    program, *arguments = without_variables(joined_lines(command))[1].split() or [""]
    if program in _TASK_FILES:
        return _recipes(source(_TASK_FILES[program]), arguments)
    if program in ("npm", "pnpm", "yarn", "bun"):
        return _package_scripts(source("package.json"), arguments)
    if program in ("bash", "sh") and arguments:
        return source(arguments[0])
    line = joined_lines(command)[:2000]
    in_full = " ".join([without_wrappers(line), without_variables(line)[0], *task_variables(step)])
    tasks = [reader(in_full, source) for reader in known().task_readers]
    return "\n".join(filter(None, tasks)) or (source(program) if "/" in program else "")


def task_variables(step: Step) -> list[str]:
    """Those, such as `TOXENV=lint`, that say which task a command runs."""
    return [f"{name}={value}" for name, value in step.env.items() if _SELECTS_TASKS.fullmatch(name)]


def _recipes(source: str, arguments: list[str]) -> str:
    """The named rules and their prerequisites; the first rule if no argument names one."""
    rules = {name: rule for rule in _RULE.finditer(source) for name in rule[1].split()}
    wanted = [name for name in arguments if name in rules] or list(rules)[:1]
    for name in wanted:  # grows as it is walked
        wanted += [needed for needed in rules[name][2].split() if needed in rules and needed not in wanted]
    return "\n".join(rules[name][0].partition("\n")[2] for name in wanted)


def _package_scripts(manifest: str, arguments: list[str]) -> str:
    """The named script, those that go before and after it, and those that these run."""
    try:
        scripts = {name: str(line) for name, line in json.loads(manifest)["scripts"].items()}
    except (ValueError, LookupError, TypeError, AttributeError):
        return ""
    wanted = [word for word in arguments if word != "run" and not word.startswith("-")][:1]
    for name in wanted:  # grows as it is walked
        others = [f"pre{name}", f"post{name}", *_RUNS_SCRIPT.findall(scripts.get(name, ""))]
        wanted += [other for other in dict.fromkeys(others) if other in scripts and other not in wanted]
    return "\n".join(scripts.get(name, "") for name in wanted)
