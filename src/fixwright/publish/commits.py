"""Making the commits that get pushed: with git, or through the REST git data API so that GitHub signs them."""

import base64

from fixwright.github.api import Api
from fixwright.text.writing import disarmed
from fixwright.values.change import SUBMODULE
from fixwright.values.clock import Clock
from fixwright.values.errors import Failure
from fixwright.values.plan import AskedMerge, Target
from fixwright.values.request import Json
from fixwright.values.result import Result
from fixwright.values.settings import Settings
from fixwright.values.state import Run
from fixwright.workspace.remote import Remote
from fixwright.workspace.store import EMAIL, NAME

AUTHOR = f"{NAME} <{EMAIL}>"


class Committer:
    def __init__(self, settings: Settings, api: Api, remote: Remote, clock: Clock) -> None:
        self._settings, self._api, self._remote, self._clock = settings, api, remote, clock

    def head_for(self, result: Result) -> str:
        """The branch's next tip."""
        parent = self.caught_up(result.target)
        return self._commit(result.tree, [parent], _message(result.run)) if result.changed else parent

    def merged(self, merge: AskedMerge, result: Result) -> str:
        """One commit, with both parents and the resolution."""
        return self._commit(result.tree, [merge.head, merge.commit], _message(result.run))

    def caught_up(self, target: Target) -> str:
        """The commit that `target.start` stands for, fit to push."""
        if not target.catch_up:
            return target.start
        state, tree = target.state, self._remote.store.tree_of(target.start)
        if target.catch_up == "merge":
            return self._commit(tree, [target.tip, state.origin], f"Merge {state.base} into {state.branch}")
        return self._commit(tree, [state.origin], "\n\n".join(map(_message, state.runs)))

    def _commit(self, tree: str, parents: list[str], message: str) -> str:
        if self._settings.sign_commits and not self._clock.cancelled:  # a cancelled job has no time for it
            return self._signed(tree, parents, message)
        return self._remote.store.commit(tree, parents, self._whole(message, AUTHOR))

    def _whole(self, message: str, author: str) -> str:
        """Any trailer of the model's is disarmed, so only ours counts."""
        text = disarmed(message) + "\n"
        return f"{text}\nSigned-off-by: {author}\n" if self._settings.sign_off else text

    def _signed(self, tree: str, parents: list[str], message: str) -> str:
        """The commit's id, once it is here too, so that the usual push moves the branch with the usual lease."""

        def create(author: str) -> Json:
            fields = {"message": self._whole(message, author), "tree": tree, "parents": parents}
            made: Json = self._api.send("POST", "/git/commits", fields)
            return made

        self._upload(tree, parents[-1])
        made = create(AUTHOR)
        if self._settings.sign_off:  # GitHub makes the token's owner the author, and only a commit tells who that is
            author = "{name} <{email}>".format_map(made["author"])
            made = made if author == AUTHOR else create(author)
        if not self._remote.obtain(made["sha"], parents=True):
            raise Failure("GitHub did not give back the signed commit. Turn `sign_commits` off.")
        return str(made["sha"])

    def _upload(self, tree: str, parent: str) -> None:
        store, entries = self._remote.store, []
        for path, (before, after) in store.differences(parent, tree).items():
            entry = after or before
            assert entry
            if after and after.mode != SUBMODULE:
                content = base64.b64encode(store.blobs([after.id])[0] or b"").decode()
                self._api.send("POST", "/git/blobs", {"content": content, "encoding": "base64"})
            kind = "commit" if entry.mode == SUBMODULE else "blob"
            entries.append({"path": path, "mode": entry.mode, "type": kind, "sha": after and after.id})
        if not entries:
            return
        entries.sort(key=lambda entry: entry["sha"] is not None)  # a file may give way to a folder of its name
        if self._api.send("POST", "/git/trees", {"base_tree": store.tree_of(parent), "tree": entries})["sha"] != tree:
            raise Failure("GitHub built another tree than the one that was checked. Turn `sign_commits` off.")


def _message(run: Run) -> str:
    return f"{run.subject}\n\n{run.summary}".strip()
