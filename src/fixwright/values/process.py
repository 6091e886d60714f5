"""A script to run in the sandbox, and how it ended."""

from collections.abc import Mapping
from dataclasses import dataclass, field

AS_ON_A_RUNNER = {"PIP_BREAK_SYSTEM_PACKAGES": "1"}  # a job may install with the system's pip


@dataclass(frozen=True)
class Step:
    script: str
    name: str = ""
    shell: tuple[str, ...] = ("bash", "--noprofile", "--norc", "-eo", "pipefail", "{0}")  # {0} is the script's file
    directory: str = "."  # relative to the repository's root
    env: Mapping[str, str] = field(default_factory=dict)
    # A step from CI names its job. A check sees what the setup steps of its own job did, and nothing of another's.
    job: str = ""
    tools: str = ""  # the folder of the tool cache that this setup step puts on PATH, as a glob

    @property
    def identity(self) -> object:
        """A step is the same whatever commit or runner it failed on."""
        return (
            self.script,
            self.directory,
            *filter(None, [self.job]),
            *sorted(pair for pair in self.env.items() if not pair[0].startswith("GITHUB_")),
        )


@dataclass(frozen=True)
class Ran:
    code: int | None  # None when the time limit ended it
    output: str  # stdout and stderr together, bounded
    seconds: float
