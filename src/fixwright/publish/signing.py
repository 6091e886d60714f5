"""Making a commit through the REST git data API, so that GitHub signs it."""

import base64

from fixwright.kit import Kit
from fixwright.values.change import SUBMODULE
from fixwright.values.errors import Failure


def signed(tree: str, parents: list[str], message: str, kit: Kit) -> str:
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
