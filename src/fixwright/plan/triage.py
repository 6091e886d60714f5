"""The reasons for not paying, once it is known what has been done about this problem before."""

from contextlib import suppress
from dataclasses import replace

from fixwright.github import comments, pulls
from fixwright.github.api import ApiError
from fixwright.kit import Kit
from fixwright.settings.declaration import Settings
from fixwright.text.plain import count
from fixwright.text.writing import code
from fixwright.values.task import Breakage, Skip, Task
from fixwright.values.work import Place
from fixwright.workspace.branches import digest, state_ref


def stale(task: Task, kit: Kit) -> Skip | None:
    if task.source == "terminal":
        return None
    tip = kit.tip(task.base)
    if task.source == "failure" and task.commit not in ("", tip):
        return Skip(f"The commit that failed is not the tip of `{task.base}`.")
    if not tip and (task.commit or (task.thread and task.thread.is_pull)) and not kit.state_of(task.base):
        return Skip(f"The branch `{task.base}` no longer exists.")
    return None


def triage(task: Task, place: Place, settings: Settings, kit: Kit) -> Task | Skip:
    if task.source == "step" and place.own:
        return Skip("The event is on this bot's own branch or commit.")
    if task.source == "failure":
        return _failure(task, place, settings, kit)
    if task.source == "command" and task.thread and (task.thread.is_pull or place.pull) and settings.task == "fix":
        from fixwright.ci.failures import of_commits

        theirs = [kit.tip(task.base)] if task.thread.is_pull and not place.own else []
        breakages = of_commits([place.public, *theirs], kit)
        return replace(task, breakages=breakages, failure_ids=_ids(breakages))
    return task


def _ids(breakages: tuple[Breakage, ...]) -> tuple[str, ...]:
    return tuple(name for breakage in breakages for name in (breakage.step_id, breakage.cause_id))


def _failure(task: Task, place: Place, settings: Settings, kit: Kit) -> Task | Skip:
    from fixwright.ci.failures import of_event

    state, override = place.state, f"`{settings.trigger} fix` overrides this."
    if place.own and place.mode == "pull-request" and not place.pull:
        return Skip("The failure is on a branch of ours that has no open pull request.")
    if place.conflicted:
        return Skip(f"The open fix conflicts with `{state.base}`. Resolve or close it.")
    breakages = of_event(kit)
    if not breakages and (kit.job.event in ("workflow_run", "check_suite") or not settings.verify):
        return Skip("No job of the run failed, so there is nothing to fix.")
    steps = {breakage.step_id for breakage in breakages} or {digest(settings.verify)}
    causes = {breakage.cause_id for breakage in breakages}
    here = {digest(step, task.commit) for step in steps}
    if not place.own:
        if place.pull and steps <= set(state.failures):
            return Skip(f"A fix for this failure is already open: {place.pull.url}")
        if here <= set(state.declined) or (causes and causes <= set(state.declined)):
            return Skip(f"A person closed the fix for this failure. {override}")
        if not state.head and here <= set(state.failures):
            return Skip(f"An earlier run found nothing to change for this failure. {override}")
    another_failure = place.pull and not place.own
    if state.attempts >= settings.max_attempts and not another_failure:
        return _hand_over(place, settings, kit)
    return replace(task, breakages=breakages, failure_ids=tuple(sorted(steps | causes | here)))


def _hand_over(place: Place, settings: Settings, kit: Kit) -> Skip:
    state, attempts = place.state, count(place.state.attempts, "attempt")
    handed = replace(state, handed_over=True)
    if place.own and not state.handed_over and kit.documents.save(state_ref(state.branch), handed, place.state_commit):
        again = f"{code(f'{settings.trigger} fix')} with a hint tries again."
        with suppress(ApiError):
            for pull in [place.pull] if place.pull else pulls.from_branch(kit.api, state.branch, "open")[:1]:
                comments.post(kit.api, pull.number, f"CI still fails after {attempts}, so this needs a person. {again}")
    return Skip(f"This failure has had {attempts}, which is `max_attempts`.")
