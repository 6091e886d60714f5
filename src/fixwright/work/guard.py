"""The one decision on whether a change to a file is accepted, whoever made it."""

import posixpath
import re

from fixwright.settings.declaration import Settings
from fixwright.values.change import LFS_POINTER, SYMLINK, FileChange
from fixwright.values.secrets import Secrets
from fixwright.workspace.paths import PathRules


def kind_objection(guard: str, change: FileChange) -> str | None:
    """What the task kind's guard has against this change."""
    if guard == "docs":
        from fixwright.tasks.docs.guard import beyond_docs

        return beyond_docs(change)
    if guard:
        from fixwright.verify.testfiles import outside_tests, touched_assertions

        return outside_tests(change) if guard == "tests" else touched_assertions(change)
    return None


class Guard:
    def __init__(self, settings: Settings, secrets: Secrets) -> None:
        self.paths = PathRules(settings)
        self._kind, self._secrets = settings.guard, secrets

    def holds_secret(self, change: FileChange) -> bool:
        """Either side counts, because a diff shows both."""
        parts = (change.before, change.after, change.path.encode(errors="replace"))
        return any(self._secrets.found_in(part) for part in parts if part)

    def objection(self, change: FileChange) -> str | None:
        if self.holds_secret(change):
            return f"{change.path} would hold one of this run's credentials. Read it from the environment instead."
        if (change.before or b"").startswith(LFS_POINTER):
            return f"{change.path} is stored in Git LFS, so its content is not here. Leave it as it is."
        if change.new_mode == SYMLINK and change.after and _leaves(change.path, change.after.decode(errors="replace")):
            return f"{change.path} would link to something outside the repository. Use a relative link inside it."
        return self.paths.objection(change.path) or kind_objection(self._kind, change)


def _leaves(path: str, target: str) -> bool:
    parts = posixpath.normpath(posixpath.join(posixpath.dirname(path), target)).lower().split("/")
    detour = re.search(r"(?:^|/)(?!\.\.?/)[^/]+/+(?:\./+)*\.\.(?:/|$)", target)  # back out of what may be a link itself
    return parts[0] in ("", "..") or ".git" in parts or bool(detour)
