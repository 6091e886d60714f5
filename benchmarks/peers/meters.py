"""Bytes downloaded and memory used, from Linux's own counters."""

import subprocess
import time
from contextlib import suppress
from pathlib import Path


def received() -> int:
    """Bytes that have reached this machine's network cards, so other traffic counts too."""
    cards = [card for card in Path("/sys/class/net").iterdir() if card.name != "lo"]
    real = [card for card in cards if (card / "device").exists()] or cards
    return sum(int(counter.read_text()) for card in real for counter in card.glob("statistics/rx_bytes"))


def peak_memory(process: subprocess.Popen) -> int:
    """The most resident bytes that the process and its descendants held at once, sampled until it ends."""
    peak = 0
    while process.poll() is None:
        peak = max(peak, _resident(process.pid, b""))
        time.sleep(0.005)
    return peak


def _resident(pid: int | str, parent: bytes) -> int:
    total, folder = 0, Path(f"/proc/{pid}")
    with suppress(OSError):
        command = (folder / "cmdline").read_bytes()
        if command != parent:  # else it is a fork that has not started its program, and shares its parent's pages
            total += int((folder / "status").read_text().partition("VmRSS:")[2].partition("kB")[0] or 0) * 1024
        for children in folder.glob("task/*/children"):
            total += sum(_resident(child, command) for child in children.read_text().split())
    return total
