"""Finding a bubblewrap that works, and obtaining one on GitHub's own runners."""

import os
import shutil
import sys
import threading
from collections.abc import Mapping
from pathlib import Path

from fixwright.sandbox import tables
from fixwright.sandbox.bubblewrap import Bubblewrap, self_test
from fixwright.sandbox.environment import search_path
from fixwright.sandbox.process import Launch, Processes

_LIFT = "kernel.apparmor_restrict_unprivileged_userns=0"
_OR_OFF = "or set `sandbox: off` to run repository code unconfined (never a fork's)."


class Provision:
    def __init__(self, environ: Mapping[str, str], workspace: Path, scratch: Path, processes: Processes) -> None:
        self._scratch, self._processes = scratch, processes
        # These programs run outside the sandbox, so none may come from the checkout.
        entries = [Path(entry) for entry in search_path(environ) if os.path.isabs(entry)]
        self._path = os.pathsep.join(str(entry) for entry in entries if not entry.is_relative_to(workspace))
        self._env = {"PATH": self._path, **{name: environ[name] for name in tables.PROXIES if name in environ}}
        self._hosted = sys.platform == "linux" and environ.get("RUNNER_ENVIRONMENT") == "github-hosted"
        self._lock = threading.Lock()
        self._result: Bubblewrap | str | None = None
        if self._hosted:
            processes.in_background(self.result)

    def expected(self) -> bool:
        if self._hosted and self._result is None:
            return bool(self._which("bwrap") or (self._which("apt-get") and self._which("sudo")))
        return isinstance(self.result(), Bubblewrap)

    def result(self) -> Bubblewrap | str:
        """A tested bubblewrap, or one sentence on why there is none."""
        with self._lock:
            if self._result is None:
                try:
                    self._result = self._obtain()
                except OSError as error:
                    self._result = f"The sandbox could not be prepared ({error}): check the runner's temporary folder."
            return self._result

    def _obtain(self) -> Bubblewrap | str:
        if sys.platform != "linux":
            return f"The sandbox needs Linux: use a Linux runner, {_OR_OFF}"
        program = self._which("bwrap") or (self._download() if self._hosted else None)
        if not program:
            cause = "could not be downloaded" if self._hosted else "is not installed"
            return f"bubblewrap {cause}: install it on the runner (`sudo apt-get install bubblewrap`), {_OR_OFF}"
        found = self_test(program, self._path, self._scratch, self._processes)
        if isinstance(found, str) and self._hosted and self._run("sudo", "-n", "sysctl", "-w", _LIFT):
            found = self_test(program, self._path, self._scratch, self._processes)
        if isinstance(found, str):
            remedy = f"allow user namespaces (on Ubuntu, `sudo sysctl -w {_LIFT}`; in Docker, `--privileged`)"
            return f"bubblewrap cannot start a sandbox here ({found}): {remedy}, {_OR_OFF}"
        return found

    def _download(self) -> str | None:
        """Unpack the distribution's signed package privately: no root, no dpkg lock, and safe to abandon."""
        folder = self._scratch / "bubblewrap"
        (folder / "lists/partial").mkdir(parents=True, exist_ok=True)
        if not self._run("apt-get", "download", "bubblewrap", cwd=folder):  # the image's package lists may be stale
            private = ("-o", f"Dir::State::Lists={folder / 'lists'}", "-o", f"Dir::Cache={folder}")
            self._run("apt-get", *private, "-o", "Acquire::Languages=none", "update")
            self._run("apt-get", *private, "download", "bubblewrap", cwd=folder)
        for package in folder.glob("bubblewrap*.deb"):
            if self._run("dpkg-deb", "--extract", str(package), str(folder)):
                return shutil.which("bwrap", path=folder / "usr/bin")
        return None

    def _which(self, name: str) -> str | None:
        return shutil.which(name, path=self._path)

    def _run(self, name: str, *arguments: str, cwd: Path = Path("/")) -> bool:
        program = self._which(name)
        return bool(program and self._processes.run(Launch([program, *arguments], self._env, cwd), 90).code == 0)
