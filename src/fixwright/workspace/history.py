"""The past that sandboxed commands see: commits, branches, tags, and an `origin` with no credential.

The store holds only the tips that a run needs. Their history goes into a repository of its own, when it is asked for.
"""

import logging
import re
import threading
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from fixwright.workspace.checkout import Checkout
from fixwright.workspace.files import Files
from fixwright.workspace.remote import Remote
from fixwright.workspace.store import cut_offs_in, quoted

log = logging.getLogger(__name__)
EVERYTHING = 0
_BRANCHES_AND_TAGS = ("+refs/heads/*:refs/remotes/origin/*", "+refs/tags/*:refs/tags/*")
_LISTING = ("for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/remotes/origin", "refs/tags")


@dataclass(frozen=True)
class Past:
    """What to write into a tree's `.git`."""

    refs: bytes
    cut_offs: frozenset[str]
    origin: str

    def show_in(self, root: Path) -> None:
        """Commands may have run there already, so no link is followed."""
        files = Files(root)
        files.put(".git/packed-refs", self.refs)
        files.put(".git/shallow", "".join(f"{commit}\n" for commit in sorted(self.cut_offs)).encode() or None)
        if self.origin:
            config, _ = files.get(".git/config") or (b"", "")
            section = f'[remote "origin"]\n\turl = {self.origin}\n\tfetch = {_BRANCHES_AND_TAGS[0]}\n'.encode()
            files.put(".git/config", config.replace(section, b"") + section)


class History:
    def __init__(self, remote: Remote, checkout: Checkout | None) -> None:
        """It comes before the sandbox and the trees, which are given the store's list of object folders."""
        self._remote, self._store, self._checkout = remote, remote.store, checkout
        self._folder, self._git = self._store.bare_repository()
        self._store.objects.append(self._folder / "objects")
        self._fetched: dict[int, tuple[frozenset[str], Past]] = {}
        self._lock = threading.Lock()  # the shell and the checks may ask at once
        if checkout and self.checkout_is_whole:  # then only what it lacks is fetched
            self._git = self._git.using(GIT_ALTERNATE_OBJECT_DIRECTORIES=quoted(checkout.git_folder / "objects"))

    @property
    def checkout_is_whole(self) -> bool:
        checkout = self._checkout
        return checkout is not None and not (checkout.partial or cut_offs_in(checkout.git_folder))

    def at_hand(self) -> Past:
        """What costs no fetch. Without GitHub, that is all there is: the checkout's own branches and tags."""
        cut_offs = cut_offs_in(self._store.folder)
        if self._remote.reachable or not self._checkout:
            return Past(b"", cut_offs, _without_credential(self._remote.url))
        return Past(self._checkout.git(*_LISTING), cut_offs, _without_credential(self._checkout.origin_url))

    def of(self, commit: str, depth: int, seconds: float) -> Past:
        """The commit's past, this deep. Fails if it cannot be fetched in time."""
        if depth == 1 or not self._remote.reachable:
            return self.at_hand()
        needed = self._store.cut_offs_of(commit)
        with self._lock:
            had, past = self._fetched.get(depth, (frozenset[str](), None))
            if past is None or not needed <= had:
                past = self._fetch(needed | had, depth, seconds)
                self._fetched[depth] = needed | had, past
        return past

    def _fetch(self, commits: frozenset[str], depth: int, seconds: float) -> Past:
        log.debug("Fetching history, %s", f"{depth} commits deep" if depth else "with every branch and tag")
        if depth:
            what = [f"--depth={depth}"]
        else:
            what = ["--unshallow", *_BRANCHES_AND_TAGS] if cut_offs_in(self._folder) else [*_BRANCHES_AND_TAGS]
        if commits or not depth:
            self._remote.fetch_into(self._git, [*what, *sorted(commits)], seconds)
        refs = b"" if depth else self._git(*_LISTING)
        return Past(refs, cut_offs_in(self._folder), _without_credential(self._remote.url))


def _without_credential(url: str) -> str:
    """With nothing that means something in git's settings file, either."""
    return quote(re.sub(r"//[^/]*@", "//", url.partition("?")[0]), safe=":/@~%")
