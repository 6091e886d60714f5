"""Running git: no hooks, no prompts, and none of the user's settings unless asked for."""

import os
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from threading import Timer
from typing import Any

from fixwright.values.errors import Failure

_ALWAYS = {
    "core.hooksPath": os.devnull,
    "core.fsmonitor": "false",
    "core.splitIndex": "false",
    "core.quotePath": "false",
    "core.longpaths": "true",
    "checkout.workers": "0",
    "gc.auto": "0",
    "maintenance.auto": "false",
    "safe.directory": "*",
}


class GitError(Failure):
    def __init__(self, command: str, detail: str) -> None:
        super().__init__(f"`git {command}` failed: {' '.join(detail.split())[:600]}")
        self.detail = detail


@cache
def _library() -> Any:
    with suppress(ImportError):  # which is how GitPython says that there is no git
        import git

        if git.Git().version_info >= (2, 38):
            return git
    raise Failure("git is missing or too old. Install git 2.38 or later, and put it on the PATH.")


@dataclass(frozen=True)
class Git:
    folder: Path
    env: Mapping[str, str] = field(default_factory=dict)
    config: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    isolated: bool = True

    def using(self, **env: object) -> "Git":
        return replace(self, env={**self.env, **{name: str(value) for name, value in env.items()}})

    def __call__(
        self, *arguments: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,), seconds: float | None = None
    ) -> bytes:
        handle = self._start(arguments)
        try:
            output, errors = handle.proc.communicate(stdin, seconds)
        except subprocess.TimeoutExpired:
            raise GitError(arguments[0], f"no answer within {seconds:.0f} s") from None
        finally:
            handle.proc.kill()
        if handle.proc.returncode not in ok:
            killed = "it was killed" if handle.proc.returncode < 0 else ""
            raise GitError(arguments[0], (errors + output[-2000:]).decode(errors="replace") or killed)
        return bytes(output)

    def text(self, *arguments: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> str:
        return os.fsdecode(self(*arguments, stdin=stdin, ok=ok)).strip()

    def names(self, *arguments: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> list[str]:
        """The output of a command that was given `-z`."""
        return os.fsdecode(self(*arguments, stdin=stdin, ok=ok)).split("\0")[:-1]

    def head(self, *arguments: str, limit: int, seconds: float) -> bytes:
        """At most `limit` bytes of a search. Exit status 1 means that it found nothing."""
        handle = self._start(arguments)
        timer = Timer(seconds, handle.proc.kill)
        timer.daemon = True
        timer.start()
        try:
            output = bytes(handle.proc.stdout.read(limit))
            if len(output) < limit and handle.proc.wait() not in (0, 1):
                raise GitError(arguments[0], handle.proc.stderr.read().decode(errors="replace") or "it took too long")
            return output
        finally:
            timer.cancel()
            handle.proc.kill()

    def _start(self, arguments: tuple[str, ...]) -> Any:
        # Settings travel in the environment, so that a token shows in no command line and in no file.
        config = [*_ALWAYS.items(), *self.config]
        env = {"GIT_TERMINAL_PROMPT": "0", "GIT_ASKPASS": "", "GIT_OPTIONAL_LOCKS": "0", "GIT_LFS_SKIP_SMUDGE": "1"}
        env["GIT_CONFIG_COUNT"] = str(len(config))
        for number, (key, value) in enumerate(config):
            env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        if self.isolated:
            env |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "XDG_CONFIG_HOME": os.devnull}
        git = _library().Git(self.folder)
        return git.execute(["git", *arguments], istream=subprocess.PIPE, as_process=True, env={**env, **self.env})


def joined(names: list[str]) -> bytes:
    return b"".join(os.fsencode(name) + b"\0" for name in names)
