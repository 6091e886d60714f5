"""The samples are the real output of each tool on a small broken project."""

import random
import tracemalloc
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fixwright.ecosystems.logs import excerpt, fingerprint

SAMPLES = Path(__file__).parent / "log_samples"
CAUSES = {
    "pytest": ["assert 3 == 5", "test_cart.py:9", "IndexError: list index", "cart.py:6"],
    "pytest-crash": ["Segmentation fault", 'test_cart.py", line 5'],
    "unittest": ["AssertionError: 3 != 5", 'test_cart.py", line 8'],
    "jest": ["adds every item", "Expected: 5", "Received: 3", "cart.test.js:4:25"],
    "vitest": ["expected 3 to be 5", "cart.test.js:5:25"],
    "mocha": ["3 !== 5", "cart.test.js:5:10"],
    "node-test": ["3 !== 5", "cart.test.js:6:10"],
    "eslint": ["cart.js", "2:7  error  'spare'"],
    "go-test": ["cart_test.go:7: First() = 3, want 2", "FAIL: TestFirst"],
    "go-panic": ["index out of range", "cart.go:4"],
    "go-build": ["cart.go:4:9: undefined: count"],
    "cargo-test": ["src/lib.rs:7:5", "left: 3", "right: 5"],
    "cargo-build": ["mismatched types", "src/lib.rs:2:5", "expected `i32`, found `usize`"],
    "maven-test": ["CartTest.addsEveryItem:6 expected: <5> but was: <3>", "CartTest.java:6"],
    "maven-build": ["Cart.java:[3,12] cannot find symbol", "variable count"],
    "gcc": ["cart.c:5:22: error: ‘count’ undeclared"],
    "clang": ["cart.c:5:22: error: use of undeclared identifier 'count'"],
    "tsc": ["cart.ts(2,3): error TS2322"],
    "tsc-pretty": ["cart.ts:2:3 - error TS2322"],
    "ruff": ["F401", "cart.py:1:8"],
    "ruff-concise": ["cart.py:1:8: F401"],
    "mypy": ["cart.py:5: error: Incompatible return value"],
}
NOISE = (
    "\x1b[32mcompiled {word}, 0 errors\x1b[0m",
    "tests/test_{word}.py::test_error_handling PASSED",
    "warning: {word} is deprecated",
    "ERROR:app:could not reach {word}, retrying",
    "cc -Werror -c {word}.c",
    "wrote {word}",
    "request to {word} failed, as the test intends",
)
quick = settings(derandomize=True, deadline=None, database=None, max_examples=40)


def sample(name):
    return (SAMPLES / f"{name}.txt").read_text(encoding="utf-8")


def noise(count, seed=0):
    chance = random.Random(seed)
    return "".join(
        chance.choice(NOISE).format(word="".join(chance.choices("abcdefgh", k=8))) + "\n" for _ in range(count)
    )


def step(command, output, failed=False):
    header = f"##[group]Run {command}\n\x1b[36;1m{command}\x1b[0m\nshell: /usr/bin/bash -e {{0}}\nenv:\n  A: b\n"
    return f"{header}##[endgroup]\n{output}" + "##[error]Process completed with exit code 1.\n" * failed


def job(*steps):
    text = "Current runner version: '2.330.0'\n" + "".join(steps) + "Post job cleanup.\n" + noise(30)
    return ("\ufeff" + "".join(f"2027-01-02T10:00:01.1234567Z {line}\n" for line in text.splitlines())).encode()


def buried(output, seed=0):
    harmless = "ERROR: pip's resolver found conflicts\nsetup.c:3:1: error: probe failed\n"
    return job(step("install", harmless), step("check", noise(400, seed) + output + noise(400, seed + 1), failed=True))


@pytest.mark.parametrize("limit", [16_000, 2_000])
@pytest.mark.parametrize("tool", CAUSES)
def test_the_cause_and_its_place_survive_the_noise(tool, limit):
    found = excerpt([buried(sample(tool))], limit)
    assert [cause for cause in CAUSES[tool] if cause not in found] == []
    assert len(found.encode()) <= limit and " lines ...]" in found
    assert "\x1b" not in found and "10:00:01" not in found


@pytest.mark.parametrize("prefix", ["#12 3.456 ", "web-1  | ", "@shop/cart:test: ", "packages/cart test: ", "[1] "])
def test_a_task_runners_prefix_hides_nothing(prefix):
    output = "".join(prefix + line for line in sample("tsc").splitlines(keepends=True))
    assert "cart.ts(2,3)" in excerpt([buried(output)], 1_000)


def test_short_input_comes_back_whole_but_cleaned():
    raw = "\ufeffone\r\n\x1b[1;31mtwo\x1b[0m\n\n10%\r50%\r100%\r\n\ufeff2027-01-02T10:00:01.1234567Z  три\x00\n"
    assert excerpt([raw.encode()]) == "one\ntwo\n\n100%\n три"
    assert excerpt([]) == excerpt([b""]) == ""


def test_the_runners_own_lines_go():
    log = job(step("actions/checkout@v7", "Syncing\n"), step("make", "oops\n", failed=True))
    assert excerpt([log]) == "[CI step] Run make\noops\n[CI error] Process completed with exit code 1."


def test_a_scripts_own_group_is_output():
    log = job(step("make", "##[group]Run the tests\nValueError: kept\n##[endgroup]\n", failed=True))
    assert "ValueError: kept" in excerpt([log])


def test_the_step_that_failed_beats_an_earlier_one():
    log = job(step("probe", sample("gcc") * 50), step("check", noise(300) + sample("mypy"), failed=True))
    assert "cart.py:5" in excerpt([log], 2_000) and "cart.c" not in excerpt([log], 2_000)


def test_a_step_that_only_reports_brings_the_one_that_found_the_fault():
    log = job(step("pytest || true", noise(300) + sample("pytest") + noise(300)), step("exit 1", "", failed=True))
    assert "assert 3 == 5" in excerpt([log], 4_000)


def test_an_unknown_tool_gets_its_worrying_lines_and_its_last():
    steady = "".join(f"step {n} done\n" for n in range(2_000))
    found = excerpt([f"{steady}the widget cannot be frobbed\n{steady}giving up\n".encode()], 1_000)
    assert "cannot be frobbed" in found and found.endswith("giving up")


def test_a_flood_of_one_error_does_not_hide_another():
    flood = "".join(f"gen.c:{n}:1: error: stray token\n" for n in range(45_000)).encode()
    assert "cart.py:5" in excerpt([flood, sample("mypy").encode(), flood], 2_000)


def test_a_very_long_line_keeps_its_ends_and_its_error():
    found = excerpt([b"start " + b"x" * 100_000 + b" TypeError: inside " + b"y" * 100_000 + b" end"])
    assert all(part in found for part in ("start", "TypeError: inside", "end")) and len(found) < 2_000


def test_memory_does_not_grow_with_an_endless_line():
    tracemalloc.start()
    found = excerpt(b"x" * 1_000_000 if n != 20 else b"\nValueError: needle\n" for n in range(40))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "ValueError: needle" in found and peak < 25_000_000


@pytest.mark.parametrize("unit", ["a", " ", "a:", "1:", "a.", "_", "\x1b[", "\r", "a/", "##[group]Run a\n", "[ERROR] "])
def test_repetitive_input_ends(unit):
    found = excerpt([(unit * (300_000 // len(unit))).encode()])
    assert len(found.encode()) <= 16_000 and len(fingerprint(found)) == 12


@pytest.mark.parametrize("size", [7, 4_096, 262_144])
def test_chunk_boundaries_make_no_difference(size):
    log = job(*[step(f"part {n}", "✓ é\r\n" * 20) for n in range(250)], step("check", sample("jest"), failed=True))
    assert excerpt(log[at : at + size] for at in range(0, len(log), size)) == excerpt([log])


FRAGMENTS = [
    b"\n",
    b"\r",
    b"\x1b[",
    b"\xff",
    "é".encode(),
    b"##[error]",
    b"##[group]Run a\n",
    b"##[endgroup]",
    b"E   x",
]


@quick
@given(st.lists(st.sampled_from(FRAGMENTS) | st.binary(), max_size=60), st.integers(0, 300))
def test_any_bytes_fit_any_limit(chunks, limit):
    found = excerpt(chunks, limit)
    assert len(found.encode()) <= limit and "\x1b" not in found and fingerprint(found)


@pytest.mark.parametrize("tool", CAUSES)
def test_noise_does_not_change_the_fingerprint(tool):
    assert fingerprint(excerpt([buried(sample(tool), 1)])) == fingerprint(excerpt([buried(sample(tool), 7)]))


def test_each_failure_has_its_own_fingerprint():
    assert len({fingerprint(sample(tool)) for tool in CAUSES}) == len(CAUSES)


@pytest.mark.parametrize(
    ("tool", "old", "new", "same"),
    [
        ("pytest", "3.11.7", "3.14.0", True),
        ("pytest", "1 passed in", "14 passed in", True),
        ("pytest", "- IndexError: list index out of range", "- IndexErr...", True),
        ("pytest", "test_total", "test_sum", False),
        ("pytest", "3 == 5", "4 == 5", False),
        ("unittest", "line 8", "line 31", True),
        ("unittest", "(test_cart.Total.test_total)", "(test_cart.Total)", True),
        ("unittest", "3 != 5", "None != 5", False),
        ("jest", "Received: 3", "Received: undefined", False),
        ("go-test", "(0.00s)", "(1.25s)", True),
        ("go-test", "go:7", "go:17", True),
        ("go-test", "= 3, want", "= 9, want", False),
        ("cargo-test", "lib.rs:7:5", "lib.rs:70:9", True),
        ("cargo-test", "src/lib.rs", "src\\lib.rs", True),
        ("maven-build", "/home/runner/work", "/Users/runner/work", True),
        ("maven-build", "[3,12]", "[9,2]", True),
        ("maven-build", "variable count", "variable price", False),
        ("ruff", "`os`", "`sys`", False),
        ("tsc", "(2,3)", "(20,3)", True),
        ("mypy", "cart.py", "till.py", False),
        ("eslint", "cart.js", "till.js", False),
        ("mocha", "3 !== 5", "4 !== 5", False),
    ],
)
def test_what_makes_a_failure_the_same(tool, old, new, same):
    assert old in sample(tool)
    assert (fingerprint(sample(tool)) == fingerprint(sample(tool).replace(old, new))) is same


def test_addresses_and_temporary_names_are_incidental():
    line = "OSError: <Cart at {}> cannot open /tmp/{}/a.db on 127.0.0.1:{} after {}s"
    first, second = line.format("0x7f01", "tmpab", 4012, 0.2), line.format("0x55aa", "tmp9z", 51000, 3)
    assert fingerprint(first) == fingerprint(second) != fingerprint("OSError: the disk is full")


def test_failures_with_no_known_shape_still_differ():
    first, second = (excerpt([job(step("sh lint.sh", out, failed=True))]) for out in ("a.py:3:x\n", "b.py:3:y\n"))
    assert fingerprint(first) != fingerprint(second)
