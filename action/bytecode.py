"""Compiling the libraries on the spare cores, just ahead of the program's imports. Nothing waits for it."""

import gc
import glob
import os
import sys
from importlib.machinery import SourceFileLoader

# The large parts that every run imports, in that order. The program compiles PyGithub itself: it comes first.
AHEAD = (
    "git/**/*.py",
    "pydantic/_internal/*.py",
    "pydantic/*.py",
    "httpx2/**/*.py",
    "anthropic/types/*.py",
    "anthropic/types/[!b]*/**/*.py",
    "anthropic/types/b*/**/*.py",
    "anthropic/*.py",
    "anthropic/[!rt]*/**/*.py",
    "anthropic/resources/**/*.py",
    "httpcore2/**/*.py",
    "genai_prices/*.py",
)


def start(libraries: os.PathLike[str]) -> None:
    import subprocess

    workers = min((os.cpu_count() or 1) - 1, 3)
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    needed = {name: os.environ[name] for name in ("LD_LIBRARY_PATH", "SYSTEMROOT") if name in os.environ}
    for worker in range(workers):
        subprocess.Popen(
            [sys.executable, "-I", "-S", __file__, str(worker), str(workers)], cwd=libraries, env=needed, **quiet
        )


def _work(worker: int, workers: int) -> None:
    gc.disable()
    for pattern in AHEAD:
        for source in sorted(glob.glob(pattern, recursive=True))[worker::workers]:
            SourceFileLoader("", source).get_code("")


if __name__ == "__main__":
    _work(int(sys.argv[1]), int(sys.argv[2]))
