"""Scripts that stand in for the actions which install a tool or a language. They run in setup."""

import re
import shlex
from collections.abc import Callable

from fixwright.ecosystems.base import ActionCall, ActionSteps, KnownAction
from fixwright.values.process import Step

_PIP_TOOL = """\
tool=$(mktemp -d "$RUNNER_TEMP/tool-XXXXXX") && mkdir "$tool/path" && echo "$tool/path" >> "$GITHUB_PATH"
python3 -m venv --without-pip "$tool" && python3 -m pip --python "$tool" install -q {packages} ||
  python3 -m pip install {packages}
for program in "$tool"/bin/{program}*; do ln -s "$program" "$tool/path"; done"""

_LANGUAGE = """\
root=$(ls -d "${{RUNNER_TOOL_CACHE:-/opt/hostedtoolcache}}"/{folder} 2>/dev/null | sort -V | tail -n 1 || true)
if [ -z "$root" ] && ! {is_here}; then
  root=$(mktemp -d "$RUNNER_TEMP/toolchain-XXXXXX")
  {install} || echo "{name} could not be installed, so the runner's own is used."
fi
if [ -n "$root" ] && [ -d "$root/bin" ]; then
  echo "$root/bin" >> "$GITHUB_PATH"
  {exports}
fi"""


def pip_tool(program: str, *packages: str) -> Step:
    """Installs a program from PyPI apart from the project's packages, so that neither disturbs the other."""
    return Step(_PIP_TOOL.format(program=program, packages=shlex.join(packages)), f"Install {program}")


def npm_tool(program: str, package: str) -> Step:
    return Step(f"npm install --global --force {shlex.quote(package)}", f"Install {program}")


def unless_present(program: str, step: Step) -> Step:
    """For a tool whose version CI leaves open."""
    return Step(f"if ! command -v {program}; then\n{step.script}\nfi", step.name)


def language_step(name: str, folder: str, is_here: str, install: str, exports: str = "true") -> Step:
    """Takes the tool cache's `folder` (a glob), else the version that is here, else what `install` puts in $root."""
    script = _LANGUAGE.format(name=name, folder=folder, is_here=is_here, install=install, exports=exports)
    return Step(script, f"Set up {name}", tools=folder)


def exact_version(*candidates: str) -> str:
    """The first that is a plain version number."""
    found = (re.fullmatch(r"v?(\d++(?:\.\d++)*+)", candidate.strip()) for candidate in candidates)
    return next((each[1] for each in found if each), "")


def pip_requirement(package: str, version: str) -> str:
    """`version` is as an action takes it: a number, a range, or a word such as "latest"."""
    if re.fullmatch(r"[<>=~!][\w.*,<>=~! ]++", version):
        return package + version
    number = exact_version(version.removesuffix(".x"))
    if not number:
        return package
    return f"{package}=={number}" if number.count(".") > 1 else f"{package}=={number}.*"


def words(text: str) -> str:
    """An input that an action splits into arguments, as a piece of a script in which nothing else has a meaning."""
    return shlex.join(shlex.split(text))


def pip_lint(names: str, package: str, command: Callable[[ActionCall], str]) -> KnownAction:
    """A lint action whose version is its own tag."""

    def steps(call: ActionCall) -> ActionSteps:
        return ActionSteps([pip_tool(package, pip_requirement(package, call.ref))], command(call))

    return KnownAction(names, steps)
