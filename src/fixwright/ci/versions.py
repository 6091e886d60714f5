"""The version of its language that a leg of a matrix runs on, by which one leg is chosen over another."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from fixwright.ecosystems import known
from fixwright.ecosystems.base import Toolchain
from fixwright.values.process import Step

_OLD = 4  # releases before the usual one. Today's tools often no longer install there
_NEWER = 2000  # than the usual one, which is often a preview, and so comes after every older one


class Version(NamedTuple):
    language: str = ""  # blank if the job takes the runner's own
    number: str = ""
    usual: str = ""

    @property
    def is_odd(self) -> bool:
        """Such as PyPy."""
        return not re.fullmatch(r"[\d.]*", self.number)

    @property
    def distance(self) -> int:
        """From the usual version."""
        if self.is_odd:
            return 0
        ours, theirs = ([int(number) for number in re.findall(r"\d+", each)] for each in (self.number, self.usual))
        pairs = zip(ours, theirs or [1, 999], strict=False)
        steps = next((wanted - given for given, wanted in pairs if given != wanted), 0)
        return steps if steps >= 0 else _NEWER - steps

    @property
    def is_old(self) -> bool:
        return bool(self.usual) and _OLD <= self.distance < _NEWER

    @property
    def strangeness(self) -> tuple[bool, int]:
        """The usual implementation comes first, and then the version nearest below the usual one."""
        return self.is_odd, self.distance

    def is_named_in(self, text: str) -> bool:
        """As in "Python 3.9", "Node.js version: v18.2.0", or a traceback's `lib/python3.9/`."""
        if not self.language:
            return False
        named = rf"(?i)\bc?{self.language}(?:\.?js)?(?: version)?[ :*`]{{0,6}}v?{re.escape(self.number)}(?!\d)"
        return bool(re.search(named, text))


def version_of(setup: Sequence[Step]) -> Version:
    """The last that is set up, which is the one on PATH."""
    for step in reversed(setup):
        for toolchain in known().toolchains:
            found = re.fullmatch(rf"Set up {toolchain.language} (\S+)", step.name)
            if found and step.tools:
                return Version(toolchain.language, found[1], toolchain.default_version)
    return Version()


def in_the_matrix(toolchain: Toolchain, job: dict[str, Any]) -> list[str]:
    """The expressions, such as `matrix.python-version`, by which a job reads its version of this language."""
    return re.findall(rf"(?i)\bmatrix\.{toolchain.language}(?:[-_]?version)?(?![\w.-])", repr(job))


def without_versions(script: str) -> str:
    return re.sub(r"[\d.]+", "", script)
