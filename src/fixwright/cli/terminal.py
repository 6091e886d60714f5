"""What the terminal commands share: the checkout, its repository on GitHub, and colour."""

import logging
import re
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TextIO
from urllib.parse import urlsplit

from fixwright.text.plain import printable
from fixwright.values.errors import Failure
from fixwright.values.request import Job
from fixwright.workspace.checkout import Checkout

_COLOURS = {"diff ": 1, "+++ ": 1, "--- ": 1, "@@": 36, "+": 32, "-": 31, "✓": 32, "✗": 31, "?": 33}


def current_checkout() -> Checkout:
    checkout = Checkout.find(Path.cwd())
    if not checkout:
        raise Failure("This folder is not in a git repository. Go to one, or run `git init` and commit your files.")
    if not checkout.head:
        raise Failure("This repository has no commits yet. Commit your files first.")
    if checkout.partial and checkout.git.text("config", "--bool", "core.sparseCheckout", ok=(0, 1)) == "true":
        raise Failure("This sparse clone lacks some of its files. Get them with `git sparse-checkout disable`.")
    return checkout


def on_github(checkout: Checkout, environ: Mapping[str, str]) -> tuple[Job, str]:
    """The checkout's repository and the token for it. A token goes only to the host that it was given for."""
    server = (environ.get("GITHUB_SERVER_URL") or f"https://{environ.get('GH_HOST', 'github.com')}").rstrip("/")
    host = urlsplit(server).hostname or ""
    repository = _repository_on(host, checkout, environ)
    if "GITHUB_SERVER_URL" in environ:  # another CI system may have cloned from a mirror
        repository = repository or environ.get("GITHUB_REPOSITORY", "")
    if not repository:
        raise Failure(f"`origin` is not on {host}. For GitHub Enterprise, set GITHUB_SERVER_URL to its address.")
    hosted = host == "github.com" or host.endswith(".ghe.com")
    api = environ.get("GITHUB_API_URL") or (f"https://api.{host}" if hosted else f"{server}/api/v3")
    return Job(checkout.root, repository, server, api.rstrip("/")), _token_for(host, hosted, environ)


def _token_for(host: str, hosted: bool, environ: Mapping[str, str]) -> str:
    names = ["GITHUB_TOKEN", "GH_TOKEN"] if hosted else []
    if host != "github.com":
        names.append("GH_ENTERPRISE_TOKEN")
    if "GITHUB_SERVER_URL" in environ:
        names.append("GITHUB_TOKEN")
    token = next((environ[name].strip() for name in names if name in environ), "")
    if not token:
        raise Failure(f"There is no token for {host}. Set {names[0]}, for example to the output of `gh auth token`.")
    return token


def _repository_on(host: str, checkout: Checkout, environ: Mapping[str, str]) -> str:
    """`owner/name`, if `origin` leads to this host: as written, through `url.*.insteadOf`, or by an SSH alias."""
    rewritten = checkout.git.text("ls-remote", "--get-url", "origin", ok=(0, 128))
    pushed_to = checkout.git.text("remote", "get-url", "--push", "origin", ok=(0, 2, 128))
    ours = (host, f"ssh.{host}", f"www.{host}")
    for url in dict.fromkeys([checkout.origin_url, rewritten, pushed_to]):
        try:
            address = urlsplit(re.sub(r"^([^/:]+):(?!//)/?", r"ssh://\1/", url))  # scp's form: `[user@]host:path`
        except ValueError:
            continue
        name = address.hostname
        if name and name not in ours and "ssh" in address.scheme:
            name = _ssh_host(address.netloc, environ)
        if name in ours:
            return address.path.strip("/").removesuffix(".git")
    return ""


def _ssh_host(destination: str, environ: Mapping[str, str]) -> str:
    """The host that the user's SSH settings give for `[user@]name[:port]`. Nothing is contacted."""
    command = ["ssh", "-G", "--", re.sub(r":\d*$", "", destination)]
    try:
        done = subprocess.run(command, env=environ, stdin=subprocess.DEVNULL, capture_output=True, timeout=10)
    except (OSError, subprocess.TimeoutExpired) as error:
        logging.getLogger(__name__).debug("ssh could not say which host `origin` is on: %s", error)
        return ""
    found = re.search(r"(?m)^hostname (\S+)", done.stdout.decode(errors="replace"))
    return found[1].lower() if found else ""


def show(text: str, environ: Mapping[str, str], stream: TextIO | None = None) -> None:
    """Print a diff or progress lines, in colour on a terminal."""
    stream = stream or sys.stdout
    coloured = "NO_COLOR" not in environ and ("FORCE_COLOR" in environ or stream.isatty())
    for line in printable(text).removesuffix("\n").split("\n"):
        colour = next((colour for start, colour in _COLOURS.items() if line.startswith(start)), None)
        print(f"\x1b[{colour}m{line}\x1b[0m" if colour and coloured else line, file=stream, flush=True)
