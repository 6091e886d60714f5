"""Making the commits that get pushed: with git, or through the REST git data API so that GitHub signs them."""

import base64

from fixwright.kit import Kit
from fixwright.settings.declaration import Settings
from fixwright.text.writing import disarmed
from fixwright.values.change import SUBMODULE
from fixwright.values.errors import Failure
from fixwright.values.work import Place


def commit_for_github(tree: str, parents: list[str], message: str, settings: Settings, kit: Kit) -> str:
    """A cancelled job has no time to have it signed."""
    if settings.sign_commits and not kit.clock.cancelled:
        return _signed(tree, parents, message, kit)
    return kit.store.commit(tree, parents, message)


def merge_commit(place: Place, settings: Settings, kit: Kit) -> str:
    """The merge of the base that `place.start` stands for, fit to push."""
    message = f"Merge {place.state.base} into {place.state.branch}\n"
    return commit_for_github(
        kit.store.tree_of(place.start), [place.tip, place.state.origin], disarmed(message), settings, kit
    )


def _signed(tree: str, parents: list[str], message: str, kit: Kit) -> str:
    """The commit's id, once it is here too, so that the usual push moves the branch with the usual lease."""
    store, entries = kit.store, []
    for path, (before, after) in store.differences(parents[-1], tree).items():
        entry = after or before
        assert entry
        if after and after.mode != SUBMODULE:
            content = base64.b64encode(store.blobs([after.id])[0] or b"").decode()
            kit.api.send("POST", "/git/blobs", {"content": content, "encoding": "base64"})
        kind = "commit" if entry.mode == SUBMODULE else "blob"
        entries.append({"path": path, "mode": entry.mode, "type": kind, "sha": after and after.id})
    if entries:
        entries.sort(key=lambda entry: entry["sha"] is not None)  # a file may give way to a folder of its name
        made = kit.api.send("POST", "/git/trees", {"base_tree": store.tree_of(parents[-1]), "tree": entries})
        if made["sha"] != tree:
            raise Failure("GitHub built another tree than the one that was checked. Turn `sign_commits` off.")
    commit = str(kit.api.send("POST", "/git/commits", {"message": message, "tree": tree, "parents": parents})["sha"])
    if not kit.remote.obtain(commit, parents=True):
        raise Failure("GitHub did not give back the signed commit. Turn `sign_commits` off.")
    return commit
