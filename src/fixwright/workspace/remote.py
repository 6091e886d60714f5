"""The repository on GitHub, through git. The token is passed to each command and never stored."""

import logging
import re
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from fixwright.values.clock import Clock
from fixwright.values.errors import Failure
from fixwright.values.secrets import Secrets, basic_auth
from fixwright.workspace.command import Git, GitError
from fixwright.workspace.store import Store

log = logging.getLogger(__name__)
_FETCH = ("fetch", "-q", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules")
_MIRROR = "refs/mirror/"
_DENIED = re.compile(r"error: 40[134]|could not read Username|Authentication failed|not found|denied|not granted")
_DECLINED = re.compile(r"\[remote rejected\]|\[rejected\]|couldn't find remote ref|not our ref")
_PASSING = re.compile(r"due to timeout|Internal Server Error")
_RACE = re.compile(r"stale info|cannot lock ref|failed to update ref|reference already exists")


class Remote:
    def __init__(self, store: Store, url: str, token: str, secrets: Secrets, clock: Clock) -> None:
        self.store, self.secrets, self._url, self._clock = store, secrets, f"{url}.git", clock
        self.url, self.reachable = url, bool(token)  # a terminal has GitHub only when it publishes
        header = f"http.{self._url}.extraheader"
        config = (
            ("credential.helper", ""),
            (header, ""),  # drops any header from the machine's settings: GitHub refuses two
            (header, f"Authorization: Basic {basic_auth(token)}"),
            ("http.lowSpeedLimit", "1"),
            ("http.lowSpeedTime", "60"),
            ("push.gpgSign", "false"),
        )
        # The machine's own settings apply here, for its proxy and its certificates.
        self._git = replace(store.git, config=config, isolated=False)
        self._known: dict[str, str] = {}
        self._token = token

    def at(self, url: str) -> "Remote":
        """Another repository on the same server, such as a fork."""
        return Remote(self.store, url, self._token, self.secrets, self._clock)

    def fetch(self, refs: Iterable[str], again: bool = False) -> None:
        """Fetch the tips of those refs that exist, in one exchange. A name may end in `/*`."""
        wanted = [ref for ref in dict.fromkeys(refs) if again or ref not in self._known]
        if not wanted:
            return
        # Only a pattern may match nothing, so each name gets a `*` where it matches the empty string.
        patterns = [ref if "*" in ref else f"{ref[:6]}*{ref[6:]}" for ref in wanted]
        self._fetch("--depth=1", "--prune", *(f"+{pattern}:{_MIRROR}{pattern}" for pattern in patterns))
        rows = self.store.git.text("for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", _MIRROR).split("\n")
        found = dict(row.split(" ") for row in rows if row)
        for ref in wanted:
            below = (sha for name, sha in found.items() if ref.endswith("*") and name.startswith(ref[:-1]))
            self._known[ref] = found.get(ref) or next(below, "")

    def tip(self, ref: str) -> str:
        """Blank if there is no such ref."""
        self.fetch([ref])
        return self._known[ref]

    def tips(self, prefix: str) -> dict[str, tuple[str, str]]:
        """Each ref whose name begins so, with its commit and that commit's time."""
        self.fetch([f"{prefix}*"])
        shape = "--format=%(refname:lstrip=2) %(objectname) %(committerdate:unix)"
        rows = (row.split(" ") for row in self.store.git.text("for-each-ref", shape, _MIRROR + prefix).splitlines())
        return {ref: (sha, time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(int(at)))) for ref, sha, at in rows}

    def branch_tip(self, branch: str) -> str:
        return self.tip(f"refs/heads/{branch}")

    def obtain(self, commit: str, parents: bool = False) -> bool:
        """Make sure that a commit is here, joined to its `parents` if those are. False if GitHub does not have it."""
        if commit in self._known.values() or self.store.has(commit):
            return True
        try:
            if parents:
                self._fetch(commit)
            else:
                self._fetch("--depth=1", commit)
        except GitError as error:
            if not _DECLINED.search(error.detail):
                raise
            return False
        return True

    def deepen(self, commit: str) -> None:
        """Fetch all of this commit's history, so that it can be pushed to a repository that lacks some."""
        self._fetch(f"--depth={2**31 - 1}", commit)

    def fetch_into(self, git: Git, what: Sequence[str], seconds: float) -> None:
        """Fetch into another repository than the store."""
        self._run(*_FETCH, self._url, *what, git=replace(self._git, env=git.env), seconds=seconds)

    def recent_subjects(self, commit: str, count: int) -> list[str]:
        """Of people's latest commits up to this one, newest first, merges apart. Never fails: there may be fewer."""
        subjects = _subjects(self.store.git, [commit], count)
        cut_offs = sorted(self.store.cut_offs_of(commit)) if self.reachable and len(subjects) < count else []
        if cut_offs:
            _, git = self.store.bare_repository()
            fetching = replace(self._git, env=git.env)
            try:
                fetching(*_FETCH, f"--depth={3 * count}", "--filter=tree:0", self._url, *cut_offs, seconds=10)
                subjects |= _subjects(git, cut_offs, count)
            except GitError as error:
                log.debug("The subjects of earlier commits could not be fetched: %s", error)
        return list(subjects.values())[:count]

    def push(self, updates: Mapping[str, tuple[str, str]], rehearse: bool = False) -> bool:
        """Move each ref from the first commit (blank: absent) to the second, all or none. False if one has moved."""
        leases = [f"--force-with-lease={ref}:{old}" for ref, (old, _) in updates.items()]
        specs = [f"{new}:{ref}" for ref, (_, new) in updates.items()]
        options = ["--atomic", "--porcelain", *leases]
        if rehearse:
            options.append("--dry-run")
        try:
            # A push whose answer was lost is safe to repeat: git finds the refs up to date.
            self._run("push", *options, self._url, *specs)
        except GitError as error:
            if _RACE.search(error.detail):
                return False
            if _DENIED.search(error.detail) and not _DECLINED.search(error.detail):
                raise Failure(
                    "The token cannot push to this repository. Give the job `contents: write` under `permissions:`, "
                    "or pass a `github_token` that has it and has not expired."
                ) from None
            raise
        if not rehearse:
            self._known.update({ref: new for ref, (_, new) in updates.items()})
        return True

    def _fetch(self, *what: str) -> None:
        try:
            self._run(*_FETCH, self._url, *what)
        except GitError as error:
            if _DENIED.search(error.detail):
                raise Failure(
                    f"The token cannot read {self._url}. Give the job `contents: write` under `permissions:`, "
                    "or pass a `github_token` that has it and has not expired."
                ) from None
            raise

    def _run(self, *arguments: str, git: Git | None = None, seconds: float | None = None) -> None:
        """`seconds` is for all tries together."""
        end = None if seconds is None else time.monotonic() + seconds
        for pause in (0.5, 2, 5, None):
            try:
                (git or self._git)(*arguments, seconds=self._clock.patience(end - time.monotonic() if end else 900))
                return
            except GitError as error:
                if arguments[0] == "fetch" and not error.detail:  # how git says that no pattern matched
                    return
                if _is_final(error.detail) or pause is None or self._clock.patience(pause) < pause:
                    raise
                if end and time.monotonic() + pause >= end:
                    raise
                time.sleep(pause)


def _subjects(git: Git, commits: Sequence[str], count: int) -> dict[str, str]:
    """By commit. Where the history is cut off, a merge is known only by its subject."""
    listing = git(
        "log", "-z", "--no-merges", "--date-order", f"-{10 * count}", "--format=%H%n%an %ae%n%s", *commits, "--"
    )
    rows = (row.split("\n", 2) for row in listing.decode(errors="replace").split("\0")[:-1])
    return {sha: text for sha, author, text in rows if "[bot]" not in author and not text.startswith("Merge ")}


def _is_final(said: str) -> bool:
    return bool(_DENIED.search(said) or _DECLINED.search(said)) and not _PASSING.search(said)
