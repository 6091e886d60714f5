"""Making sure that the work can be delivered, before it is paid for."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from fixwright.github.api import Api
from fixwright.github.rulesets import binding_rules
from fixwright.plan.target import TargetFinder
from fixwright.tasks import task_of
from fixwright.values.clock import background
from fixwright.values.errors import Failure
from fixwright.values.plan import Plan, Target
from fixwright.values.push_rules import PushRules, TextRule
from fixwright.values.request import Json
from fixwright.workspace.branches import rivals
from fixwright.workspace.checkout import Checkout
from fixwright.workspace.remote import Remote
from fixwright.workspace.store import EMAIL

log = logging.getLogger(__name__)
FORBID_UPDATES = {
    *("update", "pull_request", "merge_queue", "required_status_checks"),
    *("required_deployments", "workflows", "code_scanning"),
}


def make_sure_of_delivery(
    plan: Plan, finder: TargetFinder, api: Api, remote: Remote, checkout: Checkout | None
) -> Plan:
    """The plan, bent to the rulesets where it can be. Fails if the push cannot work."""
    target = plan.target
    if target.mode == "fork" or not task_of(plan.settings).keeps_changes:
        return plan
    if target.mode == "none":
        if not checkout and any(plan.job.workspace.iterdir()):
            raise Failure("`publish: none` needs a checkout to edit. Add `actions/checkout` before this step.")
        return plan
    reading = background(partial(binding_rules, api, target.state.branch, plan.job.default_token))
    _rehearse_push(target, remote)
    rules = reading.result()
    kinds = {rule["type"] for rule in rules}
    if target.mode == "commit" and kinds & FORBID_UPDATES:
        log.debug("A ruleset forbids pushing to `%s`, so a pull request is opened into it", target.state.branch)
        settings = replace(plan.settings, publish="pull-request")
        plan = replace(plan, settings=settings, target=finder.find(plan.request, settings))
        return make_sure_of_delivery(plan, finder, api, remote, checkout)
    if target.catch_up == "merge" and "required_linear_history" in kinds:
        log.debug("A ruleset forbids merge commits, so the base is not merged in")
        plan = replace(plan, target=finder.find(plan.request, plan.settings, catch_up=False))
    for rule in rules:
        if problem := _breach(rule, plan):
            raise Failure(problem)
    return replace(plan, push_rules=_push_rules(rules), may_merge="required_linear_history" not in kinds)


def _rehearse_push(target: Target, remote: Remote) -> None:
    """This finds a token that cannot push. It meets no ruleset."""
    branch = target.state.branch
    if not target.tip:
        remote.fetch(rivals(branch))
        if taken := [ref.removeprefix("refs/heads/") for ref in rivals(branch) if remote.tip(ref)]:
            raise Failure(f"The branch `{branch}` cannot exist beside `{taken[0]}`. Rename that, or set `branch`.")
    remote.push({f"refs/heads/{branch}": (target.tip, target.start)}, rehearse=True)


def _breach(rule: Json, plan: Plan) -> str | None:
    """How this rule would refuse any commit of ours, with the remedy."""
    kind, target, branch = rule["type"], plan.target, plan.target.state.branch
    exclude = f"Exclude `{branch}` from that ruleset"
    if kind == "required_signatures":
        return _unsigned(plan)
    if kind == "branch_name_pattern" and not target.tip and not _text_rule(rule).allows(branch):
        return f"A ruleset says that a branch's name {_text_rule(rule)}. Set `branch` to such a name."
    if kind.endswith("_email_pattern") and not plan.settings.sign_commits and not _text_rule(rule).allows(EMAIL):
        return f"A ruleset says that a commit's address {_text_rule(rule)}, and ours is {EMAIL}. {exclude}."
    if _forbids_push(rule, target):
        return f"A ruleset's `{kind}` rule forbids pushing to `{branch}`. {exclude}, or set `branch`."
    return None


def _unsigned(plan: Plan) -> str | None:
    required = f"A ruleset requires signed commits on `{plan.target.state.branch}`."
    if not plan.job.app_token:
        return f"{required} GitHub signs none for a person's token: use the job's own, with `sign_commits: true`."
    return None if plan.settings.sign_commits else f"{required} Set `sign_commits: true`."


def _forbids_push(rule: Json, target: Target) -> bool:
    kind = rule["type"]
    if target.tip:
        rewrites = target.catch_up == "replay" or (not target.catch_up and target.start != target.tip)
        return kind in FORBID_UPDATES or (kind == "non_fast_forward" and rewrites)
    if kind == "required_status_checks":
        return not _parameters(rule).get("do_not_enforce_on_create")
    return bool(kind == "creation")


def _push_rules(rules: Sequence[Json]) -> PushRules:
    messages, paths, sizes, lengths = [], list[str](), [], []
    for rule in rules:
        given = _parameters(rule)
        if rule["type"] == "commit_message_pattern":
            messages.append(_text_rule(rule))
        paths += given.get("restricted_file_paths", ())
        paths += [f"*.{ending.lstrip('*.')}" for ending in given.get("restricted_file_extensions", ())]
        if "max_file_size" in given:
            sizes.append(given["max_file_size"] * 2**20)
        if "max_file_path_length" in given:
            lengths.append(given["max_file_path_length"])
    return PushRules(tuple(messages), tuple(paths), min(sizes, default=None), min(lengths, default=None))


def _text_rule(rule: Json) -> TextRule:
    given = _parameters(rule)
    return TextRule(given.get("operator", "contains"), given.get("pattern", ""), bool(given.get("negate")))


def _parameters(rule: Json) -> Json:
    return rule.get("parameters") or {}
