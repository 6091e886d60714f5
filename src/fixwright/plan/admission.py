"""Who may start a run, on which branch, and with which settings."""

from dataclasses import replace
from urllib.parse import quote

from fixwright.github import pulls
from fixwright.github.api import ApiError
from fixwright.kit import Kit
from fixwright.plan.events import FORK
from fixwright.settings.config import Config, config_in, one_config
from fixwright.settings.declaration import CONFIG_PATHS, Settings
from fixwright.settings.kinds import kinds, resolve
from fixwright.settings.parsing import suggestion
from fixwright.text.writing import code, link, sentence
from fixwright.values.errors import Failure
from fixwright.values.task import Skip, Task
from fixwright.workspace.branches import checked, refs_for
from fixwright.workspace.store import Store

Admitted = tuple[Task, Settings]


def admit(task: Task, kit: Kit) -> Admitted | Skip:
    if task.source == "terminal":
        return _in_terminal(task, kit)
    given = Settings(**kit.inputs)
    if denial := _denial(task, given, kit):
        return Skip(denial)
    if task.source == "command" and task.thread:
        kit.status.start(kit.api, task.thread, f"⏳ Working on it. {link('Follow the run', kit.job.run_url)}")
    kit.model()
    placed = _on_pull(task, kit) if task.source == "command" and task.thread and task.thread.is_pull else task
    if isinstance(placed, Skip):
        return placed
    task = replace(placed, base=placed.base or kit.default_branch)
    kit.remote.fetch(refs_for(task, replace(given, task=task.kind or given.task), kit.default_branch))
    if not (default := kit.tip(kit.default_branch)):
        raise Failure(f"The repository has no commits on `{kit.default_branch}`. Push one first.")
    config = load_config(kit.store, default)
    if task.kind and task.kind not in kinds(config):
        return _help(task.kind, given.trigger, config)
    # A failure on our branch is mended under the rules of the task that made it, so no code gets into a docs refresh.
    ours = kit.state_of(task.base) if task.source == "failure" else None
    kind = ours.kind if ours and ours.kind in kinds(config) else task.kind
    return _settle(task, resolve(kit.inputs, config, kind), kit)


def load_config(store: Store, commit: str) -> Config:
    found = zip(store.blobs([f"{commit}:{path}" for path in CONFIG_PATHS]), CONFIG_PATHS, strict=True)
    return one_config([(data, path) for data, path in found if data is not None])


def _in_terminal(task: Task, kit: Kit) -> Admitted | Skip:
    config = config_in(kit.job.workspace)
    kit.model()
    return _settle(task, resolve(kit.inputs, config), kit)


def _settle(task: Task, settings: Settings, kit: Kit) -> Admitted | Skip:
    kit.clock.limit = settings.timeout_minutes * 60
    if task.directly:
        settings = replace(settings, publish="commit")
    # A pull request and a failure have a branch of their own, which `base_branch` cannot stand in for.
    bound = task.source == "failure" or (task.source == "command" and task.thread and task.thread.is_pull)
    if settings.base_branch and not bound and (base := checked(settings.base_branch, "base_branch")) != task.base:
        task = replace(task, base=base, commit="")
    if task.source in ("step", "terminal") and not (settings.prompt or settings.brief):
        if not settings.verify:
            if task.source == "terminal":
                raise Failure("There is nothing to do. Give a prompt, a `--task`, or a failing check as `--verify`.")
            return Skip("The step has no `prompt`, no `task` and no `verify`.")
        task = replace(task, source="failure" if task.source == "step" else task.source)
    return task, settings


def _denial(task: Task, settings: Settings, kit: Kit) -> str | None:
    if not task.requester:
        return None
    login = task.requester["login"]
    if task.requester.get("type") == "Bot" or login.endswith("[bot]"):
        allowed = {name.lower().removeprefix("@").removesuffix("[bot]") for name in settings.allowed_bots}
        if login.lower().removesuffix("[bot]") in allowed or (task.commit and _is_our_commit(task, kit)):
            return None
        return f"`{login}` is a bot. Add it to `allowed_bots` to let it start runs."
    try:
        level = kit.api.get(f"/collaborators/{quote(login, safe='')}/permission").get("permission")
    except ApiError as error:
        if error.status == 401:
            raise
        return f"The access of `{login}` could not be confirmed. {error}"
    return None if level in ("write", "admin") else f"`{login}` does not have write access to this repository."


def _is_our_commit(task: Task, kit: Kit) -> bool:
    state = kit.stored(task.base)
    return bool(state and (state.head == task.commit or kit.state_of(task.base)))


def _on_pull(task: Task, kit: Kit) -> Task | Skip:
    assert task.thread
    pull = pulls.get(kit.api, task.thread.number)
    if pull.fork:
        return Skip(FORK, f"{FORK} Push the branch to this repository, and give the command there.")
    return replace(task, base=pull.base if pull.merged and not kit.state_of(pull.head) else pull.head)


def _help(asked: str, trigger: str, config: Config) -> Skip:
    known = kinds(config)
    reason = "Help was asked for." if asked == "help" else f"There is no task `{asked[:40]}`.{suggestion(asked, known)}"
    usage = (
        f"Begin a line with {code(f'{trigger} TASK')}, and add any instructions after it. "
        f"The tasks are {', '.join(map(code, known))}. On a pull request, `--commit` adds to its own branch."
    )
    return Skip(reason, usage if asked == "help" else f"{sentence(reason)}\n\n{usage}")
