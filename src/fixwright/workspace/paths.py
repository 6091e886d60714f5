"""Which paths a run may change."""

import hashlib
import re
from collections.abc import Callable, Sequence

from fixwright.values.errors import Failure
from fixwright.values.settings import CONFIG_PATHS, Settings

PROTECTED = ("CODEOWNERS", "!CODEOWNERS/", "/.github/workflows", "/.github/actions", *CONFIG_PATHS, ".gitmodules")


def matcher(patterns: Sequence[str], setting: str) -> Callable[[str], bool]:
    from pathspec import GitIgnoreSpec

    try:
        # People write `./src`, which git would never match.
        return GitIgnoreSpec.from_lines([re.sub(r"^(!?)\./(.*)", _rooted, pattern) for pattern in patterns]).match_file
    except (ValueError, re.error) as error:
        raise Failure(f"`{setting}` has a bad pattern ({error}). Write it as in a .gitignore file.") from None


def _rooted(found: re.Match[str]) -> str:
    return f"{found[1]}/{found[2] or '**'}"


def shard_of(path: str, total: int) -> int:
    """From 1 to `total`. It depends on the path alone, so a file never moves to another shard."""
    return int.from_bytes(hashlib.sha256(path.encode(errors="replace")).digest()[:8]) % total + 1


class PathRules:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        allowed = ["/**" if pattern == "." else pattern for pattern in settings.paths]
        everything = ["*"] if all(pattern.startswith("!") for pattern in allowed) else []
        self._allowed = matcher([*everything, *allowed], "paths")
        # Without regard to case, since some file systems have none.
        self._protected = matcher([p.lower() for p in (*PROTECTED, *settings.protected_paths)], "protected_paths")

    def protects(self, path: str) -> bool:
        return self._protected(path.lower())

    def objection(self, path: str) -> str | None:
        instead = "Leave it, and say in your summary what a maintainer should change there."
        if self.protects(path):
            return f"{path} is protected. {instead}"
        if not self._allowed(path):
            return (
                f"{path} is outside the paths that this run may change ({', '.join(self._settings.paths)}). {instead}"
            )
        if self._settings.shard and shard_of(path, self._settings.shard[1]) != self._settings.shard[0]:
            return f"{path} belongs to another shard. Leave it to that job."
        return None
