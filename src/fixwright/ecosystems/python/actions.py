"""The actions of Python's tools, as the scripts that they amount to."""

import re
import shlex
from functools import partial

from fixwright.ecosystems.actions import exact_version, language_step, pip_requirement, pip_tool, unless_present, words
from fixwright.ecosystems.base import ActionCall, ActionSteps, KnownAction, LanguageInstall
from fixwright.values.process import Step

_VERSION = r"(pypy)?-?v?(3)(?:\.(\d++)(?:\.\w++)?(t)?)?"
_INSTALL = (
    'python3 -m pip install -q --target "$root/uv" uv && "$root/uv/bin/uv" python install --no-bin -i "$root" {}'
    ' && root=$(ls -d "$root"/*py*/ | tail -n 1) && rm -f "$root"/lib/*/EXTERNALLY-MANAGED'
)
_EXPORTS = """echo "pythonLocation=$root" >> "$GITHUB_ENV"
  "$root/bin/python3" -V || echo "LD_LIBRARY_PATH=$root/lib" >> "$GITHUB_ENV\""""
_PRE_COMMIT_OPTIONS = "run --show-diff-on-failure --color=always"


def _python(version: str) -> list[Step]:
    """Any patch release will do. A range, or `3.x`, means the newest."""
    found = re.match(_VERSION, version)
    if not found:
        return _python("3") if re.match(r"[<>^~]", version) else []
    pypy, major, minor, threads = found.groups("")
    number = f"{major}.{minor}" if minor else major
    request = f"{pypy}{number}{threads}"
    folder = f"{'PyPy' if pypy else 'Python'}/{number}.*/*64{'-freethreaded' if threads else ''}"
    is_here = f"python3 -V 2>&1 | grep -q '^Python {request}\\.'"
    return [language_step(f"Python {request}", folder, is_here, _INSTALL.format(request), _EXPORTS)]


def _set_up_python(call: ActionCall) -> ActionSteps:
    """Of several versions the last is the default."""
    versions = call.input("python-version").replace(",", " ").split()
    if not versions:
        file = call.file(call.input("python-version-file", ".python-version"))
        pattern = r"""(?m)^(?:(?:requires-)?python(?:_version)?[ ="']++(?:==|~=)?)?((?:pypy-?|[>^]=? ?)?3[\w.]*+)"""
        versions = re.findall(pattern, file)[:1]
    logged = call.logged(r"Successfully set up CPython \((3\.\d++)")
    if logged and len(versions) < 2 and not re.match(r"3\.\d", "".join(versions)):
        versions = [logged]
    return ActionSteps([step for version in versions[:8] for step in _python(version)])


def _tool(program: str, version: str, *more: str) -> Step:
    requirement = pip_requirement(program, version)
    step = pip_tool(program, requirement, *more)
    return unless_present(program, step) if requirement == program and not more else step


def _set_up_uv(call: ActionCall) -> ActionSteps:
    own_table = call.file("pyproject.toml").partition("[tool.uv]")[2].partition("\n[")[0]
    required = re.findall(r"""(?m)^required-version ?= ?["']([^"']++)""", call.file("uv.toml") + own_table)
    version = call.logged(r"Successfully installed uv version (\S++)") or call.input("version", "".join(required[:1]))
    python, lines = call.input("python-version"), []
    if python:
        lines.append(f'echo {shlex.quote(f"UV_PYTHON={python}")} >> "$GITHUB_ENV"')
    if call.input("activate-environment") == "true":
        lines += [
            "uv venv",
            'echo "$PWD/.venv/bin" >> "$GITHUB_PATH"',
            'echo "VIRTUAL_ENV=$PWD/.venv" >> "$GITHUB_ENV"',
        ]
    # It is installed first, by a Python that is known to have pip.
    return ActionSteps([_tool("uv", version), *_python(python), *(Step(line, "Set up uv") for line in lines)])


def _set_up_poetry(call: ActionCall) -> ActionSteps:
    version = call.input("poetry-version", call.input("version"))
    steps = [_tool("poetry", version, *call.input("plugins", call.input("poetry-plugins")).split())]
    for key in ("virtualenvs-create", "virtualenvs-in-project"):
        if call.input(key) in ("true", "false"):
            variable = f"POETRY_{key.upper().replace('-', '_')}"
            steps.append(Step(f'echo {variable}={call.input(key)} >> "$GITHUB_ENV"', "Set up Poetry"))
    if call.input("virtualenvs-in-project") == "true":
        steps.append(Step('echo VENV=.venv/bin/activate >> "$GITHUB_ENV"', "Set up Poetry"))
    return ActionSteps(steps)


def _set_up_with_python(program: str, call: ActionCall) -> ActionSteps:
    return ActionSteps([*_set_up_python(call).setup, _tool(program, call.input("version"))])


def _set_up_nox(call: ActionCall) -> ActionSteps:
    pythons = [step for version in call.input("python-versions").split(",")[:8] for step in _python(version.strip())]
    return ActionSteps([*pythons, _tool("nox", call.ref)])


def _install_poetry_project(call: ActionCall) -> ActionSteps:
    install = Step(f"poetry install {words(call.input('install-args'))}", "Install dependencies")
    return ActionSteps([*_set_up_python(call).setup, *_set_up_poetry(call).setup, install])


def _declared(call: ActionCall, package: str, file: str) -> str:
    """The version, or the range, that a list of requirements or a lock gives."""
    listed = rf"""(?m)(?:^|["']){package} ?([<>=~][\w.*,<>=~! ]*\w\*?)|^name = "{package}"\nversion = "([^"]++)"""
    found = re.search(listed, call.file(file))
    return (found[1] or found[2]) if found else ""


def _ruff(call: ActionCall) -> ActionSteps:
    declared = _declared(call, "ruff", call.input("version-file", "pyproject.toml"))
    version = call.logged(r"Successfully installed ruff version (\S++)") or call.input("version", declared)
    arguments = words(call.input("args", "check"))
    command = "" if arguments in ("--version", "version") else f"ruff {arguments} {call.input('src', '.')}"
    return ActionSteps([pip_tool("ruff", pip_requirement("ruff", version))], " ".join(command.split()))


def _black(call: ActionCall) -> ActionSteps:
    declared = _declared(call, "black", "pyproject.toml") if call.input("use_pyproject") == "true" else ""
    package = "black[jupyter]" if call.input("jupyter") == "true" else "black"
    version = call.input("version", declared or exact_version(call.ref))
    command = f"black {words(call.input('options', '--check --diff'))} {words(call.input('src', '.'))}"
    return ActionSteps([pip_tool("black", pip_requirement(package, version))], command)


def _pre_commit(call: ActionCall) -> ActionSteps:
    command = f"pre-commit {_PRE_COMMIT_OPTIONS} {words(call.input('extra_args', '--all-files'))}"
    return ActionSteps([_tool("pre-commit", "")], command)


def _prek(call: ActionCall) -> ActionSteps:
    arguments = call.input("extra-args", call.input("extra_args", "--all-files"))
    command = "" if call.input("install-only") == "true" else f"prek {_PRE_COMMIT_OPTIONS} {words(arguments)}"
    return ActionSteps([_tool("prek", call.input("prek-version"))], command)


LANGUAGE_INSTALLS = (
    LanguageInstall(
        r"""uv python install(?: --python-preference \S++| -\S++)*+ ["']?((?:pypy-?)?3[\w.]*+)["']?""", _python
    ),
)
ACTIONS = (
    KnownAction("actions/setup-python deadsnakes/action", _set_up_python),
    KnownAction("astral-sh/setup-uv hynek/setup-cached-uv yezz123/setup-uv", _set_up_uv),
    KnownAction("snok/install-poetry abatilo/actions-poetry Gr1N/setup-poetry", _set_up_poetry),
    KnownAction("packetcoders/action-setup-cache-python-poetry", _install_poetry_project),
    KnownAction("pdm-project/setup-pdm", partial(_set_up_with_python, "pdm")),
    KnownAction("pypa/hatch", lambda call: ActionSteps([_tool("hatch", call.input("version"))])),
    KnownAction("wntrblm/nox excitedleigh/setup-nox", _set_up_nox),
    KnownAction("astral-sh/ruff-action chartboost/ruff-action", _ruff),
    KnownAction("psf/black", _black),
    KnownAction("pre-commit/action tox-dev/action-pre-commit-uv", _pre_commit),
    KnownAction("j178/prek-action", _prek),
)
