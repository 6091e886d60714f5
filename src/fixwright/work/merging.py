"""The work of a run whose task is a merge: which conflicts are left to a person, and what the result is."""

import logging
import re
from collections.abc import Collection
from dataclasses import replace

from fixwright.ecosystems.lockers.projects import is_lock
from fixwright.values.change import EXECUTABLE, LFS_POINTER, REGULAR
from fixwright.values.plan import AskedMerge, Plan, Skip
from fixwright.values.result import Result
from fixwright.workspace.attributes import Attributes
from fixwright.workspace.merging import BASE, BRANCH
from fixwright.workspace.paths import PathRules
from fixwright.workspace.store import Store

log = logging.getLogger(__name__)
MOST_NAMED = 20
_LOCK = re.compile(
    r"(?:[.-]lock(?:file|b|\.json|\.ya?ml|\.hcl)?|\bpylock.*\.toml|shrinkwrap\.json|\bgo(?:\.work)?\.sum|Package\.resolved)$"
)
CLEAN = "Git's merge has no conflict, so no model was called."
RELOCKED = "Only lock files were in conflict. Their tools have made them again, so no model was called."


def handed_back(plan: Plan, store: Store) -> Skip | None:
    """Before anything is paid for: the conflicts that are not the model's to resolve, by name."""
    merge = plan.asked_merge
    if not merge:
        return None
    paths, rules = [conflict.path for conflict in merge.conflicts], PathRules(plan.settings)
    encrypted = Attributes.at(store, merge.head).encrypted(paths) | Attributes.at(store, merge.commit).encrypted(paths)
    locks = locks_to_remake(plan)
    reasons = {
        path: "encrypted" if path in encrypted else _obstacle(path, merge, rules, store, locks) for path in paths
    }
    named = [f"`{path}` ({reason})" for path, reason in reasons.items() if reason]
    if not named:
        return None
    return Skip(
        f"These conflicts with `{merge.base}` need a person: {_listed(named)}. "
        f"Merge `{merge.base}` by hand. Nothing was changed, and no model was called."
    )


def _obstacle(path: str, merge: AskedMerge, rules: PathRules, store: Store, to_remake: Collection[str]) -> str | None:
    sides = (merge.head, merge.commit, merge.start)
    if rules.objection(path):
        return "protected" if rules.protects(path) else "outside `paths`"
    if path.endswith((f"~{BRANCH}", f"~{BASE}")):
        return "another kind of thing on each side"
    entries = [store.entries(side)[path] for side in sides if path in store.entries(side)]
    if any(entry.mode not in (REGULAR, EXECUTABLE) for entry in entries):
        return "a link or a submodule"
    contents = [content or b"" for content in store.blobs([entry.id for entry in entries])]
    if any(b"\0" in content or content.startswith(LFS_POINTER) for content in contents):
        return "binary"
    if _LOCK.search(path) and not (path in to_remake and len(entries) == len(sides)):
        return "a lock file, to be made again with its tool"
    return None


def locks_to_remake(plan: Plan) -> dict[str, str]:
    """The locks in conflict that the program makes again, each with the commit whose lock it starts from."""
    merge = plan.asked_merge
    if not merge or plan.settings.sandbox == "off":
        return {}
    return {conflict.path: merge.commit for conflict in merge.conflicts if is_lock(conflict.path)}


def as_merge(plan: Plan, merge: AskedMerge, result: Result, store: Store) -> Result:
    """A merge is a change even if no file differs. One that is unfit, and has none of the model's work, is not."""
    run = result.run
    if result.draft and result.tree == store.tree_of(merge.start):
        log.debug("Git's merge cannot be delivered as it is, and nothing was done to it")
        faults = [f"`{each.name}`" for each in (*result.proof.broken.some, *result.proof.already_failing.some)]
        why = f"What stands in the way: {_listed(faults)}." if faults else result.proof.reason
        run = replace(run, summary=f"{run.summary}\n\n`{merge.base}` was not merged. {why}".strip())
        return replace(result, tree=store.tree_of(plan.target.start), changed=False, run=run)
    subject = f"Merge {merge.base} into {plan.request.fork.branch if plan.request.fork else plan.request.base}"
    if all(rule.allows(subject) for rule in plan.push_rules.messages):
        run = replace(run, subject=subject)
    return replace(result, changed=True, on_merge=True, run=run)


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else ""
    return ", ".join(names[:MOST_NAMED]) + more
