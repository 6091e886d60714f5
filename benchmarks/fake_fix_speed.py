"""CPU time of the fake-fix guard on a large test file and on many small ones, each at two sizes."""

import time

from fixwright.values.change import FileChange
from fixwright.verify.weakening import weakenings

TEST = "def test_{0}():\n    result = total([{0}, 3])  # noqa: B001\n    assert result == {0} + 3\n\n\n"


def change(number: int, tests: int) -> FileChange:
    """A test file in which one test in ten is renamed and corrected."""
    before = [TEST.format(number * tests + index) for index in range(tests)]
    after = [test if index % 10 else test.replace("_", "_sum_").replace("+", "-") for index, test in enumerate(before)]
    return FileChange(f"test_{number}.py", "".join(before).encode(), "".join(after).encode())


def main() -> None:
    for files, tests in ((1, 11_000), (1, 110_000), (100, 20), (1000, 20)):
        changes = [change(number, tests) for number in range(files)]
        started = time.process_time()
        weakenings(changes)
        megabytes = sum(len(one.after or b"") for one in changes) / 1e6
        print(f"{files} files, {megabytes:.1f} MB: {time.process_time() - started:.1f} s")


if __name__ == "__main__":
    main()
