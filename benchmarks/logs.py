"""Time and memory of a log excerpt, for logs of several kinds and two sizes.

    python benchmarks/logs.py [--megabytes 100] [--quick]

Each log is made on the fly and read in a process of its own. The time of making it is not counted. Extra memory is the
growth of the process's peak resident size. Exits 1 if a cause is lost or a limit is passed.
"""

import argparse
import random
import resource
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from fixwright.ecosystems.logs import excerpt

SECONDS_PER_100_MB, EXTRA_MB = 5, 50
STAMP = "2027-01-02T10:00:01.1234567Z "
CAUSE = b'\nFAIL: test_total\n  File "test_cart.py", line 8\nAssertionError: 3 != 5\n'
KINDS = {  # {n} is a number, and {w} a word that no other line has
    "ordinary": STAMP + "\x1b[32mtests/test_{w}.py::test_case[{n}] PASSED\x1b[0m [ 42%]\n",
    "one error, repeated": STAMP + "\x1b[31mERROR\x1b[0m: error {n} in the error handler\n",
    "the word error, never the same line": STAMP + "handled error in {w}, carrying on\n",
    "errors, never the same line": STAMP + "ERROR: {w} is down\n",
    "nothing but the word error": "error\n",
    "one endless line": "error {w} ",
    "progress bar": "\r{n}% downloaded",
    "not ASCII": STAMP + "  ✓ проверка {w} 通过 ({n} ms)\n",
}


def megabyte(template: str) -> bytes:
    chance, lines, size = random.Random(1), [], 0
    while size < 1_000_000:
        lines.append(template.format(n=chance.randrange(1000), w="".join(chance.choices("qxzjkvw", k=10))).encode())
        size += len(lines[-1])
    return b"".join(lines)


def measure(kind: str, megabytes: int) -> tuple[float, float, float, bool]:
    noise, making = megabyte(KINDS[kind]), 0.0

    def chunks() -> Iterator[bytes]:
        nonlocal making
        chance = random.Random(2)
        for index in range(megabytes):
            started = time.process_time()
            block = noise.translate(bytes.maketrans(b"qxzjkvw", bytes(chance.sample(b"bcfghjkpqvwxyz", 7))))
            making += time.process_time() - started
            if index == megabytes // 2:
                yield CAUSE
            yield from (block[start : start + 65536] for start in range(0, len(block), 65536))
        yield b"\n##[error]Process completed with exit code 1.\n"

    before, wall, cpu = peak(), time.perf_counter(), time.process_time()
    found = excerpt(chunks())
    wall, cpu = time.perf_counter() - wall - making, time.process_time() - cpu - making
    return wall, cpu, peak() - before, "3 != 5" in found and "line 8" in found


def peak() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--megabytes", type=int, default=100)
    parser.add_argument("--quick", action="store_true", help="leave out the logs of ten times the size")
    options = parser.parse_args()
    cases = [(kind, options.megabytes) for kind in KINDS]
    if not options.quick:
        cases += [(kind, options.megabytes * 10) for kind in ("ordinary", "errors, never the same line")]
    print("| Log | MB | Seconds | CPU seconds | Extra MB | Cause kept |\n|---|--:|--:|--:|--:|---|")
    good = True
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for kind, size in cases:
            wall, cpu, memory, kept = pool.submit(measure, kind, size).result()
            print(
                f"| {kind} | {size} | {wall:.1f} | {cpu:.1f} | {memory:.0f} | {'yes' if kept else 'no'} |", flush=True
            )
            good &= kept and memory < EXTRA_MB and cpu < SECONDS_PER_100_MB * max(size / 100, 1)
    return 0 if good else 1


if __name__ == "__main__":
    sys.exit(main())
