"""Installing a lock, where the release has no bundle for it.

pip, which every runner has, fetches uv, which none has and which installs several times faster. Both check every hash.
pip's settings say where packages come from. If uv cannot be had, or cannot follow them, pip does it all.
"""

import ast
import os
import re
import subprocess
import sys
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from interpreter import has_pip, outside_checkout

from fixwright.values.errors import Failure

LOCKED = ("--quiet", "--no-deps", "--require-hashes", "--only-binary", ":all:", "--no-cache-dir", "--requirement")
# All that an installer sees of the job's environment: where packages come from, and how to get there.
PASSED = re.compile(
    r"(?i)HOME|LANG|LC_\w+|NETRC|XDG_CONFIG_\w+|LD_LIBRARY_PATH|SYSTEMROOT|USERPROFILE|APPDATA|PROGRAMDATA"
    r"|(?:HTTPS?|ALL|NO)_PROXY|SSL_CERT_(?:FILE|DIR)|(?:REQUESTS|CURL)_CA_BUNDLE"
    r"|PIP_(?:CONFIG_FILE|(?:EXTRA_)?INDEX_URL|NO_INDEX|FIND_LINKS|TRUSTED_HOST|(?:CLIENT_)?CERT|PROXY|KEYRING_PROVIDER"
    r"|(?:DEFAULT_)?TIMEOUT|RETRIES)"
)
# uv reads none of pip's settings. Each one's name for uv, and what separates its values there.
FOR_UV = {
    "index-url": ("UV_INDEX_URL", " "),
    "extra-index-url": ("UV_EXTRA_INDEX_URL", " "),
    "find-links": ("UV_FIND_LINKS", ","),
    "trusted-host": ("UV_INSECURE_HOST", " "),
    "cert": ("SSL_CERT_FILE", " "),
    "client-cert": ("SSL_CLIENT_CERT", " "),
    "proxy": ("ALL_PROXY", " "),
}
# `pip config list` and `pip download`, in one process with no garbage collection: a third less time than in two.
FETCH = """
import gc, os, runpy, sys
gc.disable()
for sys.argv[1:] in (["config", "list"], ["download", *sys.argv[1:]]):
    try:
        runpy.run_module("pip", run_name="__main__")
    except SystemExit as end:
        if end.code:
            raise
sys.stdout.flush()
os._exit(0)
"""
PATIENCE_SECONDS = 600


class Installer:
    def __init__(self, scratch: Path, environ: Mapping[str, str]) -> None:
        self._scratch = scratch
        self._env = {name: value for name, value in environ.items() if PASSED.fullmatch(name)} | {
            "PATH": os.pathsep.join(outside_checkout(os.get_exec_path(environ), environ)),
            **dict.fromkeys(("TMPDIR", "TEMP"), str(scratch)),
            **dict.fromkeys(("PIP_DISABLE_PIP_VERSION_CHECK", "PIP_NO_INPUT"), "1"),
            **dict.fromkeys(("PIP_REQUIRE_VIRTUALENV", "PIP_USER"), "0"),
        }

    def install(self, lock: Path) -> Path:
        python = os.path.realpath(sys.executable)  # not a virtual environment's, whose start-up files would run
        if not has_pip():
            self._run(python, "-I", "-m", "venv", self._scratch / "pip")
            python = str(self._scratch / "pip" / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))
        with suppress(Failure):
            return self._with_uv(python, lock)
        target = self._scratch / "by-pip"
        self._run(python, "-I", "-m", "pip", "install", *LOCKED, lock, "--target", target, "--no-compile")
        return target

    def _with_uv(self, python: str, lock: Path) -> Path:
        target = self._scratch / "by-uv"
        settings = _pip_settings(self._run(python, "-I", "-c", FETCH, *LOCKED, lock.with_name("installer.txt")))
        env = {name: gap.join(settings[key].split()) for key, (name, gap) in FOR_UV.items() if key in settings}
        offline = ["--no-index"] if settings.get("no-index", "").lower() in ("1", "true", "yes", "on") else []
        # The hashes decide what is installed, so any index may supply it, as with pip.
        choices = [
            "--no-config",
            "--index-strategy",
            "unsafe-first-match",
            "--system-certs",
            "--python",
            python,
            *offline,
        ]
        self._run(self._unpack_uv(), "pip", "install", *LOCKED, lock, "--target", target, *choices, env=env)
        return target

    def _unpack_uv(self) -> Path:
        with zipfile.ZipFile(next(self._scratch.glob("uv-*.whl"))) as wheel:
            name = next(name for name in wheel.namelist() if name.endswith(("/scripts/uv", "/scripts/uv.exe")))
            program = Path(wheel.extract(name, self._scratch))
        program.chmod(0o700)
        return program

    def _run(self, *command: object, env: Mapping[str, str] | None = None) -> str:
        try:
            done = subprocess.run(
                list(map(str, command)),
                cwd=self._scratch,
                env={**self._env, **(env or {})},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                errors="replace",
                timeout=PATIENCE_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise _failure(str(error)) from None
        if done.returncode:
            raise _failure(done.stderr or done.stdout)
        return done.stdout


def _pip_settings(listing: str) -> dict[str, str]:
    """From `pip config list`. The environment beats a command's section, which beats the global one."""
    return {
        key: ast.literal_eval(value)
        for section in ("global", "download", "install", ":env:")
        for key, value in re.findall(rf"(?m)^{section}\.([\w-]+)=(.*)$", listing)
    }


def _failure(output: str) -> Failure:
    lines = [line for line in output.splitlines() if line.strip()]
    said = next((line for line in lines if line.startswith("ERROR")), " ".join(lines[:3]))
    said = re.sub(r"//[^/\s]*@", "//", said)[:300].rstrip(".")
    return Failure(
        f"The libraries could not be installed ({said}). Check that the runner reaches a package index, "
        "or name a mirror in `PIP_INDEX_URL`, or a folder of wheels in `PIP_FIND_LINKS`."
    )
