"""Runs pip online, under `python -I -S`, where it can start no program: neither a build backend nor git.

`unpack` takes the wheels that a dry run has reported. Any other arguments are pip's own.
"""

import json
import runpy
import sys
from pathlib import Path

OUT = Path(__file__).parent
STARTS = ("subprocess.Popen", "os.exec", "os.posix_spawn", "os.system", "os.fork")


def forbid_programs(event: str, _: object) -> None:
    if event in STARTS:
        raise PermissionError("only wheels from the registry are installed")


def reported() -> "list[str]":
    addresses = []
    for item in json.loads((OUT / "report.json").read_text("utf-8"))["install"]:
        download = item["download_info"]
        if item["is_direct"]:
            sys.exit(f"A package asks for {download['url']}, which is not in the registry.")
        addresses.append(f"{download['url']}#{download['archive_info'].get('hash', '')}")
    return addresses


def main() -> None:
    if sys.argv[1] == "unpack":
        addresses = reported()
        if not addresses:
            return
        sys.argv[1:] = ["install", "--no-deps", "--no-compile", "--target", str(OUT / "site"), *addresses]
    else:
        sys.path.append(str(OUT / "site"))  # it holds only the metadata of what is installed
    sys.argv += ["--quiet", "--disable-pip-version-check", "--no-input"]
    sys.path.insert(0, str(OUT / "tools"))
    sys.addaudithook(forbid_programs)
    runpy.run_module("pip", run_name="__main__")


if __name__ == "__main__":
    main()
