"""What a refresh may edit, and whose changes it follows. `paths` limits the first, not the second."""

import logging
import posixpath
import re
from collections.abc import Collection
from functools import cached_property

from fixwright.ecosystems.languages import is_test
from fixwright.tasks.docs.guard.names import documentable, is_prose, left_alone
from fixwright.tasks.docs.guard.surroundings import Surroundings
from fixwright.values.settings import Settings
from fixwright.workspace.branches import digest
from fixwright.workspace.paths import PathRules

log = logging.getLogger(__name__)

# Tools' settings, locks, data and media: no page describes what they hold.
_NOT_BEHAVIOUR = re.compile(
    r"(^|/)\.(?!env\.)|\.(lock\w?|sum|[ct]sv|jsonl|ipynb|pot?|mo|map|svg|png|jpe?g|gif|webp|ico|pdf|mp[34]|woff2?|[to]tf"
    r"|zip|gz|jar|whl|bin|wasm|parquet|db)\Z",
    re.I,
)
_DOCS_FOLDER = re.compile(r"(^|/)(docs?|documentation|website|site)/.*")
_MANIFESTS = ("package.json", "pyproject.toml", "setup.py", "Cargo.toml", "go.mod", "pom.xml", "build.gradle")


def scope_digest(settings: Settings) -> str:
    """It changes with any setting that says what a refresh looks at, or looks for."""
    return digest(settings.paths, settings.protected_paths, settings.shard, settings.brief, settings.prompt)


class RefreshScope:
    def __init__(
        self, settings: Settings, paths: Collection[str], surroundings: Surroundings, only: Collection[str] | None
    ) -> None:
        """`paths` are the tracked files. `only` narrows the work to some of them."""
        self._rules, self._surroundings = PathRules(settings), surroundings
        self._paths = frozenset(paths)
        self._only = None if only is None else frozenset(only)

    def may_edit(self, path: str) -> bool:
        if path not in self._paths or not self._is_asked_for(path):
            return False
        if not documentable(path) or self._rules.objection(path):
            return False
        why = self._surroundings.off_limits(path)
        if why:
            log.debug("The refresh leaves %s alone: it %s.", path, why)
        return not why

    def follows(self, path: str) -> bool:
        """Whether a change to this file, or its deletion, may outdate something that the run may edit."""
        if self.may_edit(path):
            return True
        if is_prose(path) or left_alone(path) or is_test(path) or _NOT_BEHAVIOUR.search(path):
            return False
        return self._is_asked_for(path) and path.startswith(self._documented_folders)

    @property
    def has_files(self) -> bool:
        return any(map(self.may_edit, self._paths))

    @property
    def pages_in_words(self) -> str:
        """The few pages nearest to the root."""
        pages = sorted(self._pages, key=lambda page: (page.count("/"), not page.lower().startswith("readme"), page))
        if not pages:
            return "the comments and docstrings that you may change"
        named = ", ".join(pages[:10])
        return f"{named} and the other pages that you may change" if pages[10:] else named

    def _is_asked_for(self, path: str) -> bool:
        return self._only is None or path in self._only

    @cached_property
    def _pages(self) -> list[str]:
        return [path for path in self._paths if is_prose(path) and self.may_edit(path)]

    @cached_property
    def _documented_folders(self) -> tuple[str, ...]:
        """A page is about the package that holds it, or else about the whole repository."""
        return tuple({self._package_of(page) for page in self._pages})

    def _package_of(self, page: str) -> str:
        folder = posixpath.dirname(_DOCS_FOLDER.sub(r"\1", page))
        while folder and not any(f"{folder}/{name}" in self._paths for name in _MANIFESTS):
            folder = posixpath.dirname(folder)
        return folder and f"{folder}/"
