"""The decisions, in the order that costs least."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

from fixwright.github import pulls
from fixwright.github.api import Api
from fixwright.github.comments import StatusComment
from fixwright.plan import admission, forks, last_judge, merging, triage
from fixwright.plan.checks import checks_for
from fixwright.plan.pushable import make_sure_of_delivery
from fixwright.plan.red_pull import with_red_pull
from fixwright.plan.secrets import without_secrets
from fixwright.plan.target import TargetFinder
from fixwright.settings.config import Config, config_in
from fixwright.settings.parsing import parse_inputs
from fixwright.tasks import known_tasks, resolve
from fixwright.text.writing import link
from fixwright.values.clock import Clock
from fixwright.values.errors import Failure
from fixwright.values.plan import PassedInCi, Plan, Skip, Target
from fixwright.values.request import Job, Request
from fixwright.values.result import Moved
from fixwright.values.settings import Settings
from fixwright.workspace import states
from fixwright.workspace.branches import refs_for, state_ref
from fixwright.workspace.checkout import Checkout
from fixwright.workspace.remote import Remote

log = logging.getLogger(__name__)


class Planner:
    def __init__(
        self,
        job: Job,
        inputs: Mapping[str, str],
        api: Api,
        remote: Remote,
        checkout: Checkout | None,
        status: StatusComment,
        clock: Clock,
        load_model: Callable[[], object],
    ) -> None:
        """`inputs` are as typed, less the credentials. `load_model` starts loading the SDK, or fails for a key."""
        self._job, self._inputs, self._api, self._remote = job, inputs, api, remote
        self._checkout, self._status, self._clock, self._load_model = checkout, status, clock, load_model

    def plan(self, request: Request) -> Plan | PassedInCi | Skip:
        if request.source == "success":
            return self._on_success(request)
        admitted = self._in_terminal(request) if request.source == "terminal" else self._on_event(request)
        if isinstance(admitted, Skip):
            return admitted
        request, settings = admitted
        self._clock.limit = settings.timeout_minutes * 60
        if skip := triage.out_of_date(request, settings, self._remote):
            return skip
        plan = self._plan_for(request, settings)
        worthwhile = triage.triage(plan, self._api, self._remote)
        if isinstance(worthwhile, Skip):
            return replace(worthwhile, plan=plan)
        plan = self._with_base_that_ci_merged(worthwhile)
        plan = make_sure_of_delivery(plan, self._finder, self._api, self._remote, self._checkout)
        plan = with_red_pull(plan, self._api, self._remote)
        plan = replace(plan, checks=checks_for(plan, "setup" in self._inputs, self._api, self._remote))
        plan = forks.with_trusted_setup(plan, self._api, self._remote)
        return merging.with_asked_merge(plan, self._api, self._remote)

    def plan_again(self, plan: Plan, moved: Moved) -> Plan:
        """The plan with the target that GitHub has now. Fails if the work has nowhere left to go."""
        log.debug("Planning again: %s", moved.reason)
        old, request, settings = moved.target, replace(plan.request, commit=""), plan.settings
        branches = [f"refs/heads/{name}" for name in (old.state.branch, old.state.base)]
        self._remote.fetch([*branches, state_ref(old.state.branch)], again=True)
        if request.their_pull and not (theirs := pulls.get(self._api, request.their_pull)).open:
            if not theirs.merged:
                raise Failure(f"Pull request {theirs.number} was closed during the run.")
            self._remote.fetch([f"refs/heads/{theirs.base}"], again=True)
            log.debug("Pull request %d was merged, so the work follows it to `%s`", theirs.number, theirs.base)
            request = replace(request, base=theirs.base, their_pull=None)
        if moved.as_pull_request or request.base != plan.request.base:
            settings = replace(settings, publish="pull-request")
        target = self._finder.find(request, settings, catch_up=moved.catch_up or None)
        if old.pull and target.closed_at and request.source != "command":
            raise Failure(f"Pull request {old.pull.number} was closed during the run.")
        if not moved.catch_up and _position(target) == _position(old):
            state = replace(target.state, origin=old.state.origin)
            target = replace(old, state=state, state_commit=target.state_commit, pull=target.pull)
        newer = replace(plan, request=request, settings=settings, target=target)
        if plan.asked_merge:
            return merging.with_same_merge(newer, plan.asked_merge, self._api, self._remote)
        return with_red_pull(newer, self._api, self._remote)

    @cached_property
    def _default_branch(self) -> str:
        if not self._job.repository:
            return ""
        return str((self._job.payload.get("repository") or self._api.get(""))["default_branch"])

    @cached_property
    def _finder(self) -> TargetFinder:
        return TargetFinder(self._job, self._default_branch, self._api, self._remote, self._checkout)

    def _in_terminal(self, request: Request) -> tuple[Request, Settings] | Skip:
        config = config_in(self._job.workspace)
        self._load_model()
        return admission.settle(request, resolve(parse_inputs(self._inputs), config))

    def _on_event(self, request: Request) -> tuple[Request, Settings] | Skip:
        api, remote, given = self._api, self._remote, Settings(**parse_inputs(self._inputs))
        if denial := admission.denial(request, given, api, remote):
            return Skip(denial)
        if request.commanded_on:
            working = f"⏳ Working on it. {link('Follow the run', self._job.run_url)}"
            self._status.start(api, request.commanded_on, working)
        self._load_model()
        placed = admission.on_pull(request, api, remote) if request.is_command_on_pull else request
        if isinstance(placed, Skip):
            return placed
        request = replace(placed, base=placed.base or self._default_branch)
        remote.fetch(refs_for(request, replace(given, task=request.task or given.task), self._default_branch))
        inputs, config = self._inputs_and_config()
        request = merging.with_task_of_words(request, config, api, remote)
        understood = admission.with_task(request, given.trigger, config)
        if isinstance(understood, Skip):
            return understood
        request = understood
        # A failure on our branch is mended under the rules of the task that made it, so no code gets into the docs.
        ours = states.of_our_branch(remote, request.base) if request.source == "failure" else None
        task = ours.kind if ours and ours.kind in known_tasks(config) else request.task
        return admission.settle(request, resolve(inputs, config, task))

    def _on_success(self, request: Request) -> PassedInCi | Skip:
        """Nothing is run or paid for, so it matters neither who started CI nor whether there is a key."""
        heads = [f"refs/heads/{name}" for name in (self._default_branch, request.base)]
        self._remote.fetch([*heads, state_ref(request.base)])
        state = states.of_our_branch(self._remote, request.base)
        if not state or not last_judge.awaits_ci(state):
            return Skip("The run passed, and no verdict waits for it.")
        if request.commit != self._remote.branch_tip(request.base):
            return Skip(f"The commit that passed is not the tip of `{request.base}`.")
        inputs, config = self._inputs_and_config()
        settings = resolve(inputs, config, state.kind if state.kind in known_tasks(config) else "")
        if settings.publish == "none":
            return Skip("The run passed, and `publish: none` changes no pull request.")
        target = self._finder.find(request, settings, catch_up=False)
        plan = with_red_pull(Plan(self._job, request, settings, target, self._default_branch), self._api, self._remote)
        return last_judge.judge(plan, self._api, self._remote)

    def _inputs_and_config(self) -> tuple[dict[str, Any], Config]:
        trusted = self._remote.branch_tip(self._default_branch)
        if not trusted:
            raise Failure(f"The repository has no commits on `{self._default_branch}`. Push one first.")
        inputs = parse_inputs(without_secrets(self._inputs, self._job, self._api, self._remote))
        return inputs, admission.config_at(self._remote.store, trusted)

    def _with_base_that_ci_merged(self, plan: Plan) -> Plan:
        """CI tests our own pull request merged with its base too, and there the base can simply be taken in."""
        target = plan.target
        merged = {failure.merged_with for failure in plan.request.failures} - {"", target.state.origin}
        stays_behind = target.own or plan.request.is_command_on_issue
        if not (merged and target.pull and stays_behind):
            return plan
        log.debug("CI tested a merge with a base that has moved, so `%s` is taken in", target.state.base)
        caught_up = self._finder.find(plan.request, plan.settings, catch_up=True)
        return plan if caught_up.conflicted else replace(plan, target=caught_up)

    def _plan_for(self, request: Request, settings: Settings) -> Plan:
        if request.is_command_on_pull and not request.their_pull and settings.publish == "commit":
            log.debug("The pull request is ours, or has been merged, so the work goes to a pull request")
            settings = replace(settings, publish="pull-request")
        target = self._finder.find(request, settings)
        if target.own and target.mode == "pull-request":
            request = replace(request, their_pull=None)
        trusted = "" if request.source == "terminal" else self._remote.branch_tip(self._default_branch)
        by_itself = request.source == "step" and self._job.event != "workflow_dispatch"
        refused = target.state.declined if by_itself else ()
        log.debug("Task `%s` from %s, to `%s` as %s", settings.task, target.start, target.state.branch, target.mode)
        return Plan(self._job, request, settings, target, self._default_branch, trusted, refused_changes=refused)


def _position(target: Target) -> tuple[str, str, str, bool]:
    return target.tip, target.state.branch, target.state.base, bool(target.pull)
