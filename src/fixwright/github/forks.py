"""When a fork's branch last moved, by GitHub's own clock. A commit's dates are its author's to set."""

import logging
from datetime import datetime

from fixwright.github.api import Api, ApiError
from fixwright.values.plan import Pull

log = logging.getLogger(__name__)


def may_have_moved(api: Api, pull: Pull, since: str) -> bool:
    """Whether the pull request may have got its present head after this time."""
    if pull.pushed_at and not _is_later(pull.pushed_at, since):
        return False
    moved_at = _time_of_head(api, pull) or pull.pushed_at  # which counts pushes to the fork's other branches too
    log.debug("The fork's branch last moved at `%s`, and the command was given at `%s`", moved_at, since)
    return bool(moved_at) and _is_later(moved_at, since)


def _time_of_head(api: Api, pull: Pull) -> str:
    """Blank if the fork is gone, or does not say. An older entry will not do: a branch can go back to a commit."""
    if not pull.head_repository:
        return ""
    try:
        pushes = api.get(f"{api.url}/repos/{pull.head_repository}/activity", ref=f"refs/heads/{pull.head}")
    except ApiError as error:
        log.debug("The fork's pushes cannot be listed: %s", error)
        return ""
    return str(pushes[0]["timestamp"]) if pushes and pushes[0]["after"] == pull.sha else ""


def _is_later(time: str, other: str) -> bool:
    return not other or datetime.fromisoformat(time) > datetime.fromisoformat(other)
