"""The workflows and actions that a `uses:` names, in this repository or in another."""

import base64
import logging
import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from fixwright.ci.document import load
from fixwright.ecosystems.folder import ProjectFolder
from fixwright.github.api import Api, ApiError
from fixwright.workspace.store import Store

log = logging.getLogger(__name__)

_ELSEWHERE = re.compile(r"(\w[\w.-]*+/\w[\w.-]*+)((?:/[\w.-]++)*+)/?@(\S++)")


@dataclass(frozen=True)
class UsedFile:
    body: dict[str, Any]
    repository: str = ""  # blank for this one
    ref: str = ""


class WorkflowFiles:
    def __init__(
        self, project: ProjectFolder, api: Api | None = None, commits: Mapping[str, str] | None = None
    ) -> None:
        """`commits` holds, by their `uses:`, the commits that a run took other repositories' workflows from."""
        self.project = ProjectFolder(cache(project.read), project.files)
        self._api, self._commits = api, commits or {}
        self._document = cache(self._load)

    @classmethod
    def at(cls, store: Store, commit: str, api: Api, commits: Mapping[str, str] | None = None) -> "WorkflowFiles":
        return cls(ProjectFolder(partial(store.read, commit), store.entries(commit)), api, commits)

    def workflow(self, uses: str, caller: UsedFile | None = None) -> UsedFile | None:
        return self._find(uses, caller or UsedFile({}), [""])

    def action(self, uses: str, caller: UsedFile) -> UsedFile | None:
        """A step's `./` is in the checkout, whichever repository holds the step."""
        return self._find(uses, UsedFile({}) if uses.startswith("./") else caller, ["action.yml", "action.yaml"])

    def _find(self, uses: str, caller: UsedFile, names: list[str]) -> UsedFile | None:
        elsewhere = _ELSEWHERE.fullmatch(uses)
        if elsewhere:
            repository, folder, ref = elsewhere[1], elsewhere[2][1:], self._commits.get(uses, elsewhere[3])
        elif uses.startswith(("./", "$/")):
            repository, folder, ref = caller.repository, uses[2:], caller.ref
        else:
            return None
        for name in names:
            path = posixpath.normpath(posixpath.join(folder, name))
            body = None if path.startswith(("/", "..")) else self._document(repository, path, ref)
            if body is not None:
                return UsedFile(body, repository, ref)
        return None

    def _load(self, repository: str, path: str, ref: str) -> dict[str, Any] | None:
        source = self._download(repository, path, ref) if repository else self.project.read(path)
        return None if source is None else load(source)

    def _download(self, repository: str, path: str, ref: str) -> bytes | None:
        if not (self._api and self._api.url and self._api.token):
            return None
        try:
            answer = self._api.get(f"{self._api.url}/repos/{repository}/contents/{path}", ref=ref)
            return base64.b64decode(answer["content"])
        except (ApiError, KeyError, TypeError, ValueError) as error:
            log.debug("`%s` of %s cannot be read: %s", path, repository, error)
            return None
