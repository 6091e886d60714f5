"""Compiling, on the spare cores, the modules that the program is about to import. Nothing waits for it."""

import os
import sys
from pathlib import Path

OURS = ("fixwright",)
LIBRARIES = ("anthropic/types", "anthropic/resources", "genai_prices/data.py")


def start(places: tuple[str, ...], root: Path) -> None:
    import subprocess

    workers = min((os.cpu_count() or 1) - 1, 3)
    for worker in range(workers):
        command = [sys.executable, "-I", "-S", __file__, str(worker), str(workers), *(str(root / p) for p in places)]
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        needed = {name: os.environ[name] for name in ("LD_LIBRARY_PATH", "SYSTEMROOT") if name in os.environ}
        subprocess.Popen(command, env=needed, **quiet)


def _work(worker: int, workers: int, places: list[str]) -> None:
    import compileall
    import gc

    gc.disable()
    for place in map(Path, places):
        for source in (sorted(place.rglob("*.py")) or [place])[worker::workers]:
            compileall.compile_file(source, quiet=2)


if __name__ == "__main__":
    _work(int(sys.argv[1]), int(sys.argv[2]), sys.argv[3:])
