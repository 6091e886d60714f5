"""How pip, uv and Poetry projects get new packages: wheels are unpacked aside online, and put in place offline.

The project's environment never holds a new package while there is a network, so no `.pth` file of one runs then.
"""

import re
import shlex
from collections.abc import Iterable
from pathlib import Path

from fixwright.ecosystems.lockers.base import LeftToAPerson, LockRequest, Requirement
from fixwright.ecosystems.lockers.groups import groups_in_use

_INSIDE = Path(__file__).with_name("inside")
_OWN_ENVIRONMENTS = r"(?<![\w.-])(tox|nox|hatch|pipenv|pdm|pixi)(?![\w.-])"
BASE = '"$(cat "$OUT/python")"'  # the interpreter that the project's environment was made from
WANTED = '"$OUT/wanted.txt"'
PIP = f'{BASE} -I -S "$OUT/with_pip.py"'
UV_INSTALL = f'uv pip install --python {BASE} --target "$OUT/site" --no-build -r {WANTED}'


def survey(request: LockRequest, ask: str = "") -> str:
    """`ask` is a command that prints the folder of the project's environment."""
    manager = re.search(_OWN_ENVIRONMENTS, request.check)
    if manager:
        raise LeftToAPerson(f"The check runs in environments that {manager[1]} makes, which cannot be updated here.")
    scripts = [written(f'"$OUT/{file.name}"', [file.read_text()]) for file in sorted(_INSIDE.glob("*.py"))]
    return f'{"".join(scripts)}{_find_python(request, ask)}"$python" "$OUT/environment.py" survey\n'


def place(request: LockRequest, ask: str = "") -> str:
    kept = {each.name for each in in_use(request, request.project.requirements)}
    dropped = {each.name for each in in_use(request, request.before.requirements)} - kept
    names = shlex.join([" ".join(sorted(dropped)), " ".join(sorted(kept))])
    return f'{_find_python(request, ask)}"$python" "$OUT/environment.py" place {names}\n'


def in_use(request: LockRequest, requirements: Iterable[Requirement]) -> list[Requirement]:
    used = groups_in_use(request)
    return sorted(each for each in requirements if each.group in used and each.from_registry)


def with_pip(flags: str = "") -> str:
    """Unpack what `WANTED` needs and the environment lacks."""
    report = f'install --dry-run --report "$OUT/report.json" --only-binary :all: {flags} -r {WANTED}'
    return f'if [ -e "$OUT/tools" ]; then\n{PIP} {report}\n{PIP} unpack\nelse\n{UV_INSTALL} {flags}\nfi\n'


def written(file: str, lines: Iterable[str]) -> str:
    text = "\n".join(lines)
    return f"printf '%s\\n' {shlex.quote(text)} >{file}\n"


def _find_python(request: LockRequest, ask: str) -> str:
    """Sets `$python`: from the environment that the check names, the tool's own, or the usual places."""
    named = re.findall(r"([\w./~-]+)/bin/(?:python|pytest|activate)", request.check)
    named = [re.sub("^~", "$HOME", each) for each in named]
    folders = [*named, *(f"$GITHUB_WORKSPACE/{each}" for each in named)]
    folders += [f"$({ask} 2>/dev/null)"] if ask else []
    folders += ["${UV_PROJECT_ENVIRONMENT:-}", "${VIRTUAL_ENV:-}", ".venv", "venv", "$GITHUB_WORKSPACE/.venv"]
    listed = " ".join(f'"{folder}"' for folder in folders)
    return (
        "python=$(command -v python || command -v python3)\n"
        f"for folder in {listed}; do\n"
        '  if [ -f "$folder/pyvenv.cfg" ]; then python=$folder/bin/python; break; fi\ndone\n'
    )
