"""Delivering to a fork's pull request: one review, or with `--commit` a push. No ref of ours gets its commits."""

import logging
from contextlib import suppress

from fixwright.github import comments, pulls, reviews
from fixwright.github.api import Api, ApiError
from fixwright.publish import meanwhile
from fixwright.publish.commits import Committer
from fixwright.publish.report import PAGE, Report
from fixwright.publish.suggestions import as_text, suggestions
from fixwright.text.writing import code, collapsed, sentence, verbatim
from fixwright.values.clock import Clock
from fixwright.values.errors import Failure
from fixwright.values.plan import Plan
from fixwright.values.request import Fork, Json
from fixwright.values.result import Result
from fixwright.workspace.remote import Remote

log = logging.getLogger(__name__)
LONGEST_PATCH = 45_000
BATCH = "To take the change, add every suggestion to one batch under “Files changed”, and commit it."
TOO_LARGE = "The patch is too large to show. A maintainer can pass on the run's `patch` output as `fixwright.patch`."


class ForkPull:
    def __init__(self, plan: Plan, fork: Fork, result: Result, api: Api, remote: Remote) -> None:
        self._plan, self._fork, self._result, self._api, self._remote = plan, fork, result, api, remote
        self._remarks: list[str] = []
        self._is_as_it_was = self._look_again()

    def push(self, clock: Clock) -> str:
        """The commit that is now the tip of the fork's branch. Blank if that was not asked for, or cannot be."""
        if not self._plan.request.directly:
            return ""
        reason = self._reason_not_to_push()
        if not reason:
            try:
                return self._push(clock)
            except Failure as error:
                log.debug("The push to the fork failed: %s", error)
                reason = "GitHub refused the push to the fork"
        self._remarks.append(f"The change was not committed: {reason}.")
        return ""

    def review(self, report: Report) -> str:
        """Post it, and return its address. GitHub refuses a whole review for one comment or a commit that is gone."""
        found, commit = self._suggestions(), self._fork.commit
        tries = [(commit, found)] if found else []
        for at, inline in [*tries, (commit, [])]:
            try:
                return self._post(report, at, inline)
            except ApiError as error:
                if error.status != 422:
                    raise
                log.debug("GitHub refused the review, so a plainer one is tried: %s", error)
        return self._post(report, "", [])

    def _look_again(self) -> bool:
        try:
            pull = pulls.get(self._api, self._fork.number)
        except ApiError:
            return False
        if pull.sha != self._fork.commit:
            self._remarks.append("The branch has moved since the command, and its new commits were not looked at.")
        return pull.open and pull.sha == self._fork.commit

    def _reason_not_to_push(self) -> str | None:
        if self._result.draft:
            return "work that would be a draft does not go onto a person's branch"
        if not self._fork.takes_edits:
            return "the pull request does not allow edits by maintainers"
        return None if self._is_as_it_was else "the pull request may have changed during the run"

    def _push(self, clock: Clock) -> str:
        fork, merge, remote = self._fork, self._plan.asked_merge, self._remote
        committer = Committer(self._plan.settings, self._api, remote, clock)
        if merge:
            if meanwhile.lost_merged_commit(merge, self._api, remote):
                raise Failure(f"`{merge.base}` was rewritten.")
            remote.deepen(merge.commit)  # the fork may lack the base's latest commits
        commit = committer.merged(merge, self._result) if merge else committer.head_for(self._result)
        theirs = remote.at(f"{self._plan.job.server_url}/{fork.repository}")
        if not theirs.push({f"refs/heads/{fork.branch}": (fork.commit, commit)}):
            raise Failure("The fork's branch has moved.")
        return commit

    def _suggestions(self) -> list[Json]:
        store, commit, tree = self._remote.store, self._fork.commit, self._result.tree
        if self._plan.asked_merge or not self._is_as_it_was:
            return []
        try:
            return suggestions(store.changes(commit, tree), reviews.hunks(self._api, self._fork.number))
        except ApiError as error:
            log.debug("The pull request's diff cannot be read, so only the patch is given: %s", error)
            return []

    def _post(self, report: Report, commit: str, inline: list[Json]) -> str:
        opening, patch = " ".join(map(sentence, self._remarks)), self._patch()
        if inline:
            opening, patch = f"{opening} {BATCH}", collapsed("The same change, as a patch", patch)
        first, *rest = report.pages(PAGE - len(opening) - len(patch))
        body = f"{opening}\n\n{first}\n\n{patch}".strip()
        address = reviews.post(self._api, self._fork.number, body, commit, inline)
        with suppress(Failure):
            for page in rest:
                comments.post(self._api, self._fork.number, page)
        return address

    def _patch(self) -> str:
        """With the one command that applies it. Bytes that Markdown would alter go in git's encoded form."""
        store, commit, tree = self._remote.store, self._fork.commit, self._result.tree
        text = as_text(store.patch(commit, tree))
        if text is None:
            text = as_text(store.encoded_patch(commit, tree))
        command = "git apply --index fixwright.patch"
        if merge := self._plan.asked_merge:
            merging = f"git fetch {self._plan.job.url} {merge.commit} && git merge -s ours --no-commit --no-ff"
            command = f"{merging} {merge.commit} && {command} --allow-empty && git commit --no-edit"
        how = f"On your branch at {code(commit[:12])}, run:\n\n{verbatim(command, 'sh')}"
        shown = verbatim(text or "", "diff")
        if text is None or len(shown) > LONGEST_PATCH:
            return f"{TOO_LARGE} {how}"
        return f"Save the patch below as `fixwright.patch`. {how}\n\n{shown}"
