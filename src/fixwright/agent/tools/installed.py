"""Searching installed dependencies, which exist only in the sandbox's view of a tree."""

import posixpath
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from fixwright.sandbox import Sandbox
from fixwright.text.plain import printable
from fixwright.values.errors import Refusal
from fixwright.values.process import Step
from fixwright.workspace.tree import Tree

IsSetUp = Callable[[float | None], bool]  # waits that many seconds for setup, or with None until it ends
SECONDS = 60
_LINES = 'git -c core.quotePath=false grep --no-index -I -n "$SYNTAX" -e "$PATTERN" -- "$WHERE"'
_NAMES = 'find . -type f -ipath "./*$PATTERN*" \\( -path "./$WHERE" -o -path "./$WHERE/*" \\) | cut -b3-'


class Installed:
    """Each search runs in a fresh sandbox, on a tree that has the repository's folders and none of its files."""

    def __init__(self, tree: Tree, sandbox: Sandbox, is_set_up: IsSetUp, most: int, widest: int) -> None:
        self._tree, self._sandbox, self.is_set_up = tree, sandbox, is_set_up
        self._bounds = f"cut -b1-{widest} | head -n {most}"

    @cached_property
    def folders(self) -> list[str]:
        """Where the dependencies are. There are none without a sandbox."""
        if not self._sandbox.expected():
            return []
        self.is_set_up(None)
        self._sandbox.run(Step("true"), self._skeleton, SECONDS)
        return self._sandbox.added(self._skeleton)

    def lines(self, syntax: str, pattern: str, pathspec: str) -> list[str]:
        return self._run(_LINES, SYNTAX=syntax, PATTERN=pattern, WHERE=pathspec)

    def names(self, pattern: str, where: str) -> list[str]:
        return self._run(_NAMES, PATTERN=pattern.replace("**/", "*"), WHERE="*" if where == "." else where)

    def _run(self, command: str, **env: str) -> list[str]:
        step = Step(f"{{ {command} | {self._bounds}; }} 2>/dev/null || true", env=env)
        ran = self._sandbox.run(step, self._skeleton, SECONDS)
        if ran.code is None:
            raise Refusal("Searching the dependencies took too long. Give one package's folder as `path`.")
        if ran.code:
            raise Refusal(f"The dependencies could not be searched.\n{printable(ran.output)}")
        return printable(ran.output).splitlines()

    @cached_property
    def _skeleton(self) -> Path:
        root = self._tree.store.new_path("folders")
        for folder in {"", *map(posixpath.dirname, self._tree.paths)}:
            (root / folder).mkdir(parents=True, exist_ok=True)
        return root
