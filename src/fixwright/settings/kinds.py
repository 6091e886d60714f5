"""Task kinds, and the settings that hold for one. The built-in kinds have the same form as a repository's own."""

from collections.abc import Mapping
from typing import Any

from fixwright.settings.config import Config
from fixwright.settings.declaration import Settings
from fixwright.settings.parsing import suggestion
from fixwright.values.errors import Failure

BUILT_IN: Mapping[str, Mapping[str, Any]] = {
    "fix": {},
    "docs": {
        "guard": "docs",
        "refresh": True,
        "prompt": "Bring the documentation in line with the code. Correct what is wrong before adding what is missing. "
        "Read the code before you describe it, keep each addition short, and leave correct text alone. "
        "You may change only prose files, docstrings and comments.",
    },
    "test": {
        "guard": "tests",
        "prompt": "Add tests for behaviour that is not yet covered, in the style of the existing ones. "
        "You may change only test files. If you find a bug, describe it in your summary.",
    },
    "refactor": {
        "guard": "refactor",
        "prompt": "Improve the code's structure without changing its behaviour. Leave the tests' assertions alone.",
    },
}


def kinds(config: Config) -> dict[str, Mapping[str, Any]]:
    return {name: {**BUILT_IN.get(name, {}), **config.tasks.get(name, {})} for name in {**BUILT_IN, **config.tasks}}


def resolve(inputs: Mapping[str, Any], config: Config, commanded: str = "") -> Settings:
    """An input beats the task's own value, which beats the file's, which beats the default."""
    known = kinds(config)
    name = (commanded or inputs.get("task") or config.values.get("task") or "fix").lower()
    if name not in known:
        raise Failure(f"There is no task `{name}`.{suggestion(name, known)} Set `task` to one of {', '.join(known)}.")
    kind = dict(known[name])
    brief = kind.pop("prompt", "")
    if not brief and name != "fix":
        raise Failure(f"The task `{name}` has no `prompt`. Give it one under `tasks:` in the config file.")
    return Settings(**{**config.values, **kind, **inputs, "task": name, "brief": brief})
