"""Reads the repository's own script, or the make or just tasks, that a command runs."""

import posixpath
import re

from fixwright.ci.script import joined_lines, without_variables
from fixwright.ecosystems.base import ReadFile

_TASK_FILES = {"make": "Makefile", "just": "justfile"}
_RULE = re.compile(r"^(\w[\w .-]*+):(?!=)(.*+)(?:\n[ \t].*+)*+", re.MULTILINE)  # targets, prerequisites, recipe


def source_run_by(command: str, directory: str, read: ReadFile) -> str:
    """Blank if the command runs nothing of the repository's."""

    def source(file: str) -> str:
        path = posixpath.normpath(posixpath.join(directory, file))
        if path.startswith(("/", "..")):
            return ""
        return (read(path) or b"").decode(errors="replace")

    program, *arguments = without_variables(joined_lines(command))[1].split() or [""]
    if program in _TASK_FILES:
        return _recipes(source(_TASK_FILES[program]), arguments)
    if program in ("bash", "sh") and arguments:
        return source(arguments[0])
    return source(program) if "/" in program else ""


def _recipes(source: str, arguments: list[str]) -> str:
    """The named rules and their prerequisites; the whole file if no argument names a rule."""
    rules = {name: rule for rule in _RULE.finditer(source) for name in rule[1].split()}
    wanted = [name for name in arguments if name in rules]
    for name in wanted:  # grows as it is walked
        wanted += [needed for needed in rules[name][2].split() if needed in rules and needed not in wanted]
    return "".join(rules[name][0] for name in wanted) or source
