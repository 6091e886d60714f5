"""The one decision on whether a change to a file is accepted, whoever made it."""

import posixpath
import re

from fixwright.tasks import task_of
from fixwright.tasks.base import StartingFiles
from fixwright.values.change import LFS_POINTER, SYMLINK, FileChange
from fixwright.values.plan import Plan
from fixwright.values.secrets import Secrets
from fixwright.workspace.branches import fingerprint
from fixwright.workspace.checkout import Checkout
from fixwright.workspace.paths import PathRules, matcher
from fixwright.workspace.store import Store


class Guard:
    def __init__(self, plan: Plan, store: Store, secrets: Secrets, checkout: Checkout | None) -> None:
        self._plan, self._secrets = plan, secrets
        self._checkout = checkout if plan.target.mode == "none" else None
        self._paths = PathRules(plan.settings)
        self._restricted = matcher(plan.push_rules.restricted_paths, "A ruleset")
        self._task, self._files = task_of(plan.settings), StartingFiles(store, plan.start)

    def objection(self, change: FileChange) -> str | None:
        """Why the model, or a command of its, may not make this change."""
        if self._holds_secret(change):
            return f"{change.path} would hold one of this run's credentials. Read it from the environment instead."
        if (change.before or b"").startswith(LFS_POINTER):
            return f"{change.path} is stored in Git LFS, so its content is not here. Leave it as it is."
        if change.new_mode == SYMLINK and change.after and _leaves(change.path, change.after.decode(errors="replace")):
            return f"{change.path} would link to something outside the repository. Use a relative link inside it."
        if reason := self._unwanted(change):
            return f"{change.path} cannot be changed like this: {reason}. Leave it, and say so in your summary."
        if reason := self._paths.objection(change.path) or self._task.objection(change, self._files):
            return reason
        return self._checkout.objection(change) if self._checkout else None

    def objection_to_carrying(self, change: FileChange, to_publish: bool) -> str | None:
        """Why the run does not start from this change in the user's checkout."""
        if self._holds_secret(change):
            return "it holds a credential"
        if not to_publish:
            return None
        return "it is protected" if self._paths.protects(change.path) else self._unwanted(change)

    def _holds_secret(self, change: FileChange) -> bool:
        """Either side counts, because a diff shows both."""
        parts = (change.before, change.after, change.path.encode(errors="replace"))
        return any(self._secrets.found_in(part) for part in parts if part)

    def _unwanted(self, change: FileChange) -> str | None:
        """What GitHub would refuse, or a person has."""
        rules = self._plan.push_rules
        if self._restricted(change.path):
            return "a ruleset forbids pushing that path"
        if rules.largest_file and len(change.after or b"") > rules.largest_file:
            return f"a ruleset forbids files of more than {rules.largest_file:,} bytes"
        if rules.longest_path and change.after is not None and len(change.path) > rules.longest_path:
            return f"a ruleset forbids paths of more than {rules.longest_path} characters"
        if self._plan.refused_changes and fingerprint(change) in self._plan.refused_changes:
            return "a person closed a pull request with this same change"
        return None


def _leaves(path: str, target: str) -> bool:
    parts = posixpath.normpath(posixpath.join(posixpath.dirname(path), target)).lower().split("/")
    detour = re.search(r"(?:^|/)(?!\.\.?/)[^/]+/+(?:\./+)*\.\.(?:/|$)", target)  # back out of what may be a link itself
    return parts[0] in ("", "..") or ".git" in parts or bool(detour)
