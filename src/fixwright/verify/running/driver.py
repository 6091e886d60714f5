"""Writes into the sandbox the hooks, and the scripts that run a check's commands one by one."""

import os
import re
import shlex
import shutil
from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import quote

from fixwright.ecosystems.runners import RUNNERS
from fixwright.ecosystems.runners.base import INSIDE
from fixwright.sandbox import Visit, folders
from fixwright.sandbox.views import Confined, View
from fixwright.values.check_result import TestResult
from fixwright.values.process import Step
from fixwright.verify.running.outline import PackageScript, Part

_HOOKS = "node_modules/fixwright"  # where coverage tools and compilers for Node leave files alone
_NEXT = """\
fixwright_prefix={prefix} fixwright_count={count}
fixwright_next() {{
  case $fixwright_at in
{successors}
    *) exit "$fixwright_failed" ;;
  esac
  (
    fixwright_begin
    case $fixwright_at in
{commands}
    esac 7>&-
    {{ fixwright_status=$? fixwright_flags=$-; set +ex; }} 2>/dev/null
    fixwright_survived
    fixwright_next "$@"
  )
  fixwright_exited $?
  fixwright_next "$@"
}}
fixwright_next "$@"
"""
# npm, pnpm and Yarn start this in place of sh. Anything but the script that we expect goes to sh after all.
_SCRIPT_SHELL = """\
#!/bin/sh
unset npm_config_script_shell
fixwright_script={text}
for fixwright_text; do :; done
case ${{npm_lifecycle_event-}} in {around}) exit 0 ;; esac
case $fixwright_text in
  "$fixwright_script" | "$fixwright_script "*) eval "set -- ${{fixwright_text#"$fixwright_script"}}" ;;
  *) exec sh "$@" ;;
esac
"""


def prepare(visit: Visit, step: Step, parts: Sequence[Part], only: Sequence[TestResult], mark: str) -> Step:
    """A step that does what this one does, and leaves traces."""
    if os.name == "nt":
        return step
    view = visit.view
    shutil.copytree(INSIDE, view.scripts / _HOOKS, copy_function=shutil.copy, ignore=shutil.ignore_patterns("__py*"))
    for shim in (view.scripts / _HOOKS / "shims").glob("*/*"):
        shim.chmod(0o755)
    variables = {
        "FIXWRIGHT_HOOKS": view.inside(view.scripts / _HOOKS),
        "FIXWRIGHT_RESULTS": view.inside(view.files),
        "FIXWRIGHT_ROOT": str(view.root),
        "FIXWRIGHT_CONFINED": "1" if isinstance(view, Confined) else "",
        "FIXWRIGHT_MARK": mark,
        "FIXWRIGHT_COMMAND": "0",
    }
    view.script(f"{_HOOKS}/python/fixwright_settings.py", _python_settings(visit))
    _write_narrowing(view, only)
    step = replace(step, env={**step.env, **variables})
    if parts:
        return replace(step, script=_hooks() + _driver(view, parts, ""))
    launcher = view.script("launcher", f'{_hooks()}fixwright_hooks\nexec "$@"\n')
    return replace(step, shell=("/bin/sh", launcher, *step.shell))


def _hooks() -> str:
    lines = "\n".join(dict.fromkeys(runner.HOOK for runner in RUNNERS))
    return f'. "$FIXWRIGHT_HOOKS/hooks.sh"\nfixwright_hooks() {{\n{lines}\n}}\n'


def _python_settings(visit: Visit) -> str:
    """A file and not variables, so that it holds in a process that a test starts with none."""
    view = visit.view
    declared = "".join(folders.read(view.tree / name) for name in ("pyproject.toml", "setup.cfg"))
    named = re.search(
        r"(?m)^\[(?:project|tool\.poetry|metadata)\]\n(?:[^\[\n].*+\n|\n)*?name *+= *+[\"']?([\w.-]++)", declared
    )
    settings = {
        "HOOKS": view.inside(view.scripts / _HOOKS),
        "RESULTS": view.inside(view.files),
        "ROOT": str(view.root),
        "PROJECTS": [f"file://{quote(os.fsencode(origin))}" for origin in (view.root, *visit.origins)],
        "NAME": re.sub(r"[-_.]+", "_", named[1]).lower() if named else "",
    }
    return "".join(f"{name} = {value!a}\n" for name, value in settings.items())


def _write_narrowing(view: View, only: Sequence[TestResult]) -> None:
    (view.scripts / _HOOKS / "only").mkdir()
    for runner in RUNNERS:
        own = [test for test in only if test.runner == runner.NAME]
        for command in {test.top_command for test in own}:
            if text := runner.narrowing([test for test in own if test.top_command == command], str(view.root)):
                view.script(f"{_HOOKS}/only/{command}.{runner.NAME}", text)


def _driver(view: View, parts: Sequence[Part], prefix: str, takes_arguments: int = -1) -> str:
    successors, commands = [], []
    for index, part in enumerate(parts):
        chain_end = next(at for at in range(index, len(parts)) if not parts[at].command.chained)
        if_failed = len(parts) if part.command.sets_context else index + 1
        successors.append(f"    {index}) fixwright_if_false={chain_end + 1} fixwright_if_failed={if_failed} ;;")
        text = _text(view, part, ' "$@"' if index == takes_arguments else "")
        commands.append(f"{index}) fixwright_options\n{text}\n;;")
    body = _NEXT.format(prefix=prefix, count=len(parts), successors="\n".join(successors), commands="\n".join(commands))
    return f'. "$FIXWRIGHT_HOOKS/commands.sh"\n{body}'


def _text(view: View, part: Part, arguments: str) -> str:
    if part.left_out:
        return ":"
    text = part.command.text + arguments
    if part.script:
        text = f"npm_config_script_shell={shlex.quote(_script_shell(view, part.label, part.script))} {text}"
    if part.command.is_guard:
        return f"{{ {text}\n}} && :"
    if part.command.chained or "." in part.label:  # where `-e` does not apply
        return f"{{ {text}\n}} || exit"
    return text


def _script_shell(view: View, label: str, script: PackageScript) -> str:
    head = _SCRIPT_SHELL.format(
        around=" | ".join(map(shlex.quote, script.around)) or "/",
        text=shlex.quote(script.text),
    )
    name = f"script-{label}"
    path = view.script(name, head + _hooks() + _driver(view, script.parts, f"{label}.", script.last_own))
    (view.scripts / name).chmod(0o755)
    return path
