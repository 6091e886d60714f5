"""Compiling the libraries on the spare cores, just ahead of the program's imports. Nothing waits for it."""

import os
import sys
from pathlib import Path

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


def start(libraries: Path) -> None:
    import subprocess

    workers = min((os.cpu_count() or 1) - 1, 3)
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    needed = {name: os.environ[name] for name in ("LD_LIBRARY_PATH", "SYSTEMROOT") if name in os.environ}
    for worker in range(workers):
        subprocess.Popen(
            [sys.executable, "-I", "-S", __file__, libraries, str(worker), str(workers)], env=needed, **quiet
        )


def _work(libraries: Path, worker: int, workers: int) -> None:
    import compileall

    for pattern in AHEAD:
        for source in sorted(libraries.glob(pattern))[worker::workers]:
            compileall.compile_file(source, quiet=2)


if __name__ == "__main__":
    _work(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
