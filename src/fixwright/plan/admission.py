"""Who may start a run, on which branch, and with which settings."""

import logging
from dataclasses import replace

from fixwright.github import pulls
from fixwright.github.access import can_write
from fixwright.github.api import Api, ApiError
from fixwright.plan import forks
from fixwright.settings.config import Config, one_config
from fixwright.settings.parsing import suggestion
from fixwright.tasks import TASKS, known_tasks, task_of
from fixwright.text.plain import one_line
from fixwright.text.writing import code, escaped, sentence
from fixwright.values.checks import is_a_check
from fixwright.values.errors import Failure
from fixwright.values.plan import Skip
from fixwright.values.request import Request
from fixwright.values.settings import CONFIG_PATHS, Settings
from fixwright.workspace import states
from fixwright.workspace.branches import checked
from fixwright.workspace.remote import Remote
from fixwright.workspace.store import Store

log = logging.getLogger(__name__)


def denial(request: Request, settings: Settings, api: Api, remote: Remote) -> str | None:
    """Why the account behind this request may not start a run."""
    if not request.requester:
        return None
    login = request.requester["login"]
    if request.requester.get("type") == "Bot" or login.endswith("[bot]"):
        allowed = {name.lower().removeprefix("@").removesuffix("[bot]") for name in settings.allowed_bots}
        if login.lower().removesuffix("[bot]") in allowed or _is_our_commit(request, remote):
            log.debug("`%s` is let in: it is in `allowed_bots`, or the commit is ours", login)
            return None
        return f"`{login}` is a bot. Add it to `allowed_bots` to let it start runs."
    try:
        is_writer = can_write(api, login)
    except ApiError as error:
        if error.status == 401:
            raise
        return f"The access of `{login}` could not be confirmed. {error}"
    log.debug("Whether `%s` can write: %s", login, is_writer)
    return None if is_writer else f"`{login}` does not have write access to this repository."


def _is_our_commit(request: Request, remote: Remote) -> bool:
    state = states.of_branch(remote, request.base) if request.commit else None
    return state is not None and (state.head == request.commit or state.base != state.branch)


def on_pull(request: Request, api: Api, remote: Remote) -> Request | Skip:
    """A command on a pull request works from its branch, or once that is merged, from where it went."""
    assert request.thread
    pull = pulls.get(api, request.thread.number)
    if pull.fork and pull.open:
        return forks.on_fork(request, request.thread, pull, api)
    if not pull.fork and states.of_our_branch(remote, pull.head):
        return replace(request, base=pull.head, pull_base=pull.base if pull.open else "")
    if pull.merged:
        log.debug("Pull request %d is merged, so the run works from `%s`", pull.number, pull.base)
        return replace(request, base=pull.base)
    if not pull.open:
        return Skip("The pull request is closed. Reopen it, or give the command on an issue.")
    return replace(request, base=pull.head, their_pull=pull.number, pull_base=pull.base)


def config_at(store: Store, commit: str) -> Config:
    found = zip(store.blobs([f"{commit}:{path}" for path in CONFIG_PATHS]), CONFIG_PATHS, strict=True)
    return one_config([(data, path) for data, path in found if data is not None])


def settle(request: Request, settings: Settings) -> tuple[Request, Settings] | Skip:
    """The request and the settings, each with what the other has to say about it."""
    if request.fork:
        return forks.confined(request, settings)
    merges = task_of(settings).merges_base and request.their_pull and settings.publish != "none"
    if request.directly or merges:
        settings = replace(settings, publish="commit")
    if settings.publish == "commit" and not task_of(settings).keeps_changes:
        settings = replace(settings, publish="pull-request")  # so that it can be asked on the default branch
    # A pull request and a failure have a branch of their own, which `base_branch` cannot stand in for.
    if settings.base_branch and request.source != "failure" and not request.is_command_on_pull:
        base = checked(settings.base_branch, "base_branch")
        if base != request.base:
            request = replace(request, base=base, commit="", their_pull=None, pull_base="")
    if request.source in ("command", "failure") or settings.prompt or settings.brief:
        return request, settings
    if request.source == "terminal":
        if not is_a_check(settings.verify):
            raise Failure("There is nothing to do. Give a prompt, a `--task`, or a failing check as `--verify`.")
        return request, settings
    if not is_a_check(settings.verify):
        return Skip("The step has no `prompt`, no `task` and no `verify`.")
    log.debug("The step has only `verify`, so its task is to make that pass")
    return replace(request, source="failure"), settings


def with_task(request: Request, trigger: str, config: Config) -> Request | Skip:
    """A comment's first word picks a task if it names one. Otherwise all of it is a request to `fix`."""
    known, word = known_tasks(config), request.task
    if request.plain:
        return replace(request, task="fix")
    if not word or word in known:
        return request
    if word == "help":
        return Skip("Help was asked for.", _help(trigger, config))
    if word == "stop":
        return Skip(f"A review is not watched for `{trigger} stop`. Say it in an ordinary comment.")
    if not request.instructions and (meant := suggestion(word, [*known, "help", "stop"])):
        reason = f"There is no task `{word[:40]}`.{meant}"
        return Skip(reason, f"{sentence(reason)}\n\n{_help(trigger, config)}")
    log.debug("`%s` is no task, so the whole comment is the request", word)
    return replace(request, task="fix", instructions=request.words, plain=True)


def _help(trigger: str, config: Config) -> str:
    built_in = {task.name: task.help or task.prompt.partition(". ")[0] + "." for task in TASKS}
    rows = {"…": "Any request, in any language. It is fixed, or else answered."}
    for name, keys in known_tasks(config).items():
        rows[f"{name} …"] = built_in.get(name) or escaped(one_line(keys.get("prompt", ""), 100))
    rows |= {
        "stop": "Ends the earlier commands on this thread, and leaves their work as a draft.",
        "help": "Shows this.",
    }
    table = "\n".join(f"| {code(f'{trigger} {words}')} | {text} |" for words, text in rows.items())
    commit = "On a pull request, `--commit` adds to its own branch."
    return f"Begin a line with one of these. {commit}\n\n| Command | Does |\n|:--|:--|\n{table}"
