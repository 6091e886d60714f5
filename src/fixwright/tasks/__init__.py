"""The list of tasks, and the settings that hold for one. A repository's own tasks have the same keys as ours."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from fixwright.settings.config import Config
from fixwright.settings.parsing import suggestion
from fixwright.tasks import ask, conflicts, docs, fix, refactor, test
from fixwright.tasks.base import Task, nothing_to_find
from fixwright.values.errors import Failure
from fixwright.values.settings import Settings

TASKS = (fix.TASK, ask.TASK, docs.TASK, test.TASK, refactor.TASK, conflicts.TASK)


def known_tasks(config: Config) -> dict[str, Mapping[str, Any]]:
    """Each task's keys, by its name. Naming a built-in task in the config file changes only the keys given there."""
    built_in = {task.name: {"prompt": task.prompt, "guard": task.guard, "refresh": task.refresh} for task in TASKS}
    return {name: {**built_in.get(name, {}), **config.tasks.get(name, {})} for name in {**built_in, **config.tasks}}


def resolve(inputs: Mapping[str, Any], config: Config, commanded: str = "") -> Settings:
    """An input beats the task's own value, which beats the file's, which beats the default."""
    known = known_tasks(config)
    name = (commanded or inputs.get("task") or config.values.get("task") or "fix").lower()
    if name not in known:
        raise Failure(f"There is no task `{name}`.{suggestion(name, known)} Set `task` to one of {', '.join(known)}.")
    keys = dict(known[name])
    brief = keys.pop("prompt", "")
    if not brief and name != "fix":
        raise Failure(f"The task `{name}` has no `prompt`. Give it one under `tasks:` in the config file.")
    return Settings(**{**config.values, **keys, **inputs, "task": name, "brief": brief})


def task_of(settings: Settings) -> Task:
    """How a run with these settings behaves: as the task whose guard it has, finding work only if it refreshes."""
    guarded = next(task for task in TASKS if task.guard == settings.guard)
    if not settings.refresh:
        return replace(guarded, find_work=nothing_to_find)
    return guarded if guarded.refresh else replace(guarded, find_work=docs.find_work)
