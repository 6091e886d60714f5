"""What the terminal commands share: the checkout, its repository on GitHub, and colour."""

import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TextIO
from urllib.parse import urlsplit

from fixwright.text.plain import printable
from fixwright.values.errors import Failure
from fixwright.values.task import Job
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
    origin = re.sub(r"^[^/@]+@([^/:]+):", r"ssh://\1/", checkout.origin_url)
    address = urlsplit(origin)
    server = environ.get("GITHUB_SERVER_URL") or f"https://{environ.get('GH_HOST', 'github.com')}"
    server, host = server.rstrip("/"), urlsplit(server).hostname
    repository = address.path.strip("/").removesuffix(".git") if address.hostname == host else ""
    if "GITHUB_SERVER_URL" in environ:  # another CI system may have cloned from a mirror
        repository = repository or environ.get("GITHUB_REPOSITORY", "")
    if not repository:
        raise Failure(f"`origin` is not on {host}. For GitHub Enterprise, set GITHUB_SERVER_URL to its address.")
    hosted = host == "github.com" or str(host).endswith(".ghe.com")
    names = ["GITHUB_TOKEN", "GH_TOKEN"] if hosted else ["GH_ENTERPRISE_TOKEN"]
    names += ["GH_ENTERPRISE_TOKEN"] * (hosted and host != "github.com") + ["GITHUB_TOKEN"] * (
        "GITHUB_SERVER_URL" in environ
    )
    if not (token := next((environ[name].strip() for name in names if name in environ), "")):
        raise Failure(f"There is no token for {host}. Set {names[0]}, for example to the output of `gh auth token`.")
    api = environ.get("GITHUB_API_URL") or (f"https://api.{host}" if hosted else f"{server}/api/v3")
    return Job(checkout.root, repository, server, api.rstrip("/")), token


def show(text: str, environ: Mapping[str, str], stream: TextIO | None = None) -> None:
    """Print a diff or progress lines, in colour on a terminal."""
    stream = stream or sys.stdout
    coloured = "NO_COLOR" not in environ and ("FORCE_COLOR" in environ or stream.isatty())
    for line in printable(text).removesuffix("\n").split("\n"):
        colour = next((colour for start, colour in _COLOURS.items() if line.startswith(start)), None)
        print(f"\x1b[{colour}m{line}\x1b[0m" if colour and coloured else line, file=stream, flush=True)
