"""Times each feature through `fixwright action` and `fixwright run`, at a size and at ten times that size.

The model is scripted and both services are on loopback. "Transfer" is the time inside git's own fetch, checkout and
push, which includes the stand-in's side.

    PYTHONPATH=tests python benchmarks/width.py [CASE...]
"""

import contextlib
import io
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from rig.claude import KEY, bash, call, create, insert, replace, view
from rig.world import CHECK, CI, FAILURE, FIX, FIXED, FIXWRIGHT, SHOP, World


def commit_many(world, commits, branch="main"):
    """Each commit is its files' texts by path."""
    stream = [f"reset refs/heads/{branch}\nfrom {world.remote.branches['main']}\n"]
    for number, files in enumerate(commits):
        stream.append(f"commit refs/heads/{branch}\ncommitter A <a@example.com> {number} +0000\ndata 4\nMany\n")
        stream += [f"M 100644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in files.items()]
    world.remote.git("fast-import", "--quiet", stdin="".join(stream).encode())


def sources(world, count, text):
    commit_many(world, [{f"pkg/area{n % 300}/module{n}.py": text.format(n=n) for n in range(count)}])


def small(world, _):
    world.claude.script(FIX)
    return {}


def files(world, count):
    sources(world, count, "def value_{n}():\n    return {n}\n")
    world.issue["body"] = "`value_77` and `total` disagree."
    world.claude.script([view("."), call("search", pattern="value_77\\b"), FIX])
    return {"prompt": world.issue["body"]}


def big_file(world, megabytes):
    world.remote.commit("main", {"data.py": "".join(f"ROW_{n:08} = 1234\r\n" for n in range(megabytes * 48_000))})
    world.claude.script(
        [view("data.py"), replace("data.py", "ROW_00040000 = 1234", "ROW_00040000 = 1"), insert("data.py", 9, "A = 1")]
    )
    return {}


def changed_files(world, count):
    commit_many(world, [{f"rates/zone{n}.txt": "rate = 1\n" for n in range(count)}])
    world.claude.script([bash("sed -i s/1/2/ rates/*"), FIX])
    return {"verify": CHECK, "expect": "fixed"}


def comments(world, count):
    for number in range(count):
        world.github.add_comment(7, f"Remark {number}: " + "it is still wrong. " * 10, "reporter", age=9000 - number)
    return small(world, 0)


def commands(world, count):
    calls = [insert("README.md", 1, f"Line {n}.") if n % 2 else view("README.md", 1, 2 + n // 2) for n in range(count)]
    world.claude.script(*(calls[at : at + 20] for at in range(0, count, 20)))
    return {"max_cost_usd": 100}


def sandbox(world, count):
    world.claude.script([*(bash(f"echo {n}") for n in range(count)), FIX])
    return {"verify": CHECK}


def log(world, megabytes):
    noise = "2027-01-02T10:00:01.1234567Z \x1b[32mcompiling a module, 0 errors\x1b[0m\n" * (megabytes * 7500)
    world.claude.script(FIX)
    return {"event": world.failed_run(raw_log=(noise + FAILURE + noise).encode())}


def docs(world, count):
    sources(world, count, 'def value_{n}(a):\n    """Return it.\n\n    Args:\n        b: Old.\n    """\n    return a\n')
    world.claude.script(replace("README.md", "Shop", "The shop"))
    return {"task": "docs", "event": world.schedule()}


def tests(world, count, prices="[0, {n}]"):
    """A hundred to a file. With these prices the fault does not show."""
    head = "import unittest\nfrom cart import total\n\nclass Many(unittest.TestCase):\n"
    one = f"    def test_{{n}}(self):\n        self.assertEqual(total({prices}), {{n}})\n"
    starts = range(1, count, 100)
    suite = {f"test_{at}.py": head + "".join(one.format(n=n) for n in range(at, at + 100)) for at in starts}
    commit_many(world, [suite])
    world.claude.script(FIX)
    return {"verify": CHECK, "expect": "fixed"}


def red_tests(world, count):
    return tests(world, count, "[{n}, 0]")


def history(world, count, *calls):
    commit_many(world, ({f"notes/{n % 100}.txt": f"Note {n}\n"} for n in range(count)))
    world.claude.script(*calls, FIX)
    return {"verify": CHECK, "expect": "fixed"}


def blamed_history(world, count):
    return history(world, count, bash("git blame cart.py && git log -3"))


def jobs(world, count):
    """Each leg of a matrix has failed, with a log of 200 kB."""
    matrix = f"    strategy:\n      matrix:\n        part: {list(range(count))}\n    steps:"
    world.remote.commit("main", {CI: SHOP[CI].replace("    steps:", matrix)})
    event, github = world.failed_run(output="a line of progress, of no interest\n" * 3000 + FAILURE), world.github
    key, job = github.jobs.popitem()
    for part in range(count):
        leg = next(github.ids)
        github.jobs[leg] = job | {"id": leg, "name": f"test ({part})", "url": f"{github.url}/actions/jobs/{leg}"}
        github.logs[leg] = github.logs[key]
    world.claude.script(FIX)
    return {"event": event, "expect": "fixed"}


def conflicts(world, count):
    def rates(value):
        return {f"rates/zone{n}.py": f"BASE = {n}\nRATE = {value}\n" for n in range(count)}

    commit_many(world, [rates(1) | {"cart.py": FIXED.decode()}])
    commit_many(world, [rates(2)], "feature")
    commit_many(world, [rates(3)])
    calls = [create(path, text) for path, text in rates(5).items()]
    world.claude.script(*(calls[at : at + 20] for at in range(0, count, 20)))
    event = world.comment("/claude conflicts", on=world.github.add_pull("feature")["number"])
    return {"event": event, "verify": CHECK, "expect": "passing"}


# (how to set the world up, the larger size, its unit, whether a terminal has it)
CASES = {
    "small": (small, 1, "fix", True),
    "files": (files, 100_000, "files", True),
    "file": (big_file, 10, "MB file", True),
    "changed": (changed_files, 2000, "changed files and a check", True),
    "comments": (comments, 1000, "comments", False),
    "commands": (commands, 1000, "commands", True),
    "sandbox": (sandbox, 100, "shell commands and a check", True),
    "log": (log, 100, "MB log", False),
    "docs": (docs, 20_000, "files to document", True),
    "tests": (tests, 20_000, "tests", True),
    "red": (red_tests, 20_000, "tests, all red at the start", True),
    "history": (history, 100_000, "commits", True),
    "blame": (blamed_history, 100_000, "commits and `git blame`", False),
    "jobs": (jobs, 100, "failed jobs", False),
    "conflicts": (conflicts, 200, "conflicts", False),
}


def peak_megabytes(process):
    """Waits for the program, and returns its own peak memory: its children's is left out."""
    peak = 0
    while process.poll() is None:
        with contextlib.suppress(OSError, IndexError):
            peak = int(Path(f"/proc/{process.pid}/status").read_text().split("VmHWM:")[1].split()[0])
        time.sleep(0.01)
    return peak / 1024


def transfer_seconds(trace):
    events = [json.loads(line) for line in trace.read_text().splitlines()]
    starts = (event for event in events if event["event"] == "start" and "/" not in event["sid"])
    moving = {event["sid"] for event in starts if {"fetch", "push", "--reset"} & set(event["argv"])}
    return sum(event["t_abs"] for event in events if event["event"] == "exit" and event["sid"] in moving)


def measure(prepare, size, terminal):
    with tempfile.TemporaryDirectory() as folder, contextlib.closing(World(Path(folder))) as world:
        inputs, peak, trace = prepare(world, size), [], Path(folder, "trace")
        event, verdict = inputs.pop("event", None) or world.comment(), inputs.pop("expect", None)
        world.patience = 900
        (tools := Path(folder, "bin")).mkdir()  # the program drops git's trace settings, which could show a token
        (tools / "git").write_text(f'#!/bin/sh\nGIT_TRACE2_EVENT={trace} PATH=/usr/local/bin:/usr/bin exec git "$@"\n')
        (tools / "git").chmod(0o755)
        env = {"PATH": f"{tools}:/usr/bin:/bin"}
        if terminal:
            world.checkout(depth=0)
            prompt = inputs.pop("prompt", "Fix the total.")
            flags = [f"--{name.replace('_', '-')}={value}" for name, value in inputs.items()]
            env |= {"TMPDIR": folder, "ANTHROPIC_API_KEY": KEY, "ANTHROPIC_BASE_URL": world.claude.server.url}
            started, quiet = time.monotonic(), subprocess.DEVNULL
            process = subprocess.Popen(
                [FIXWRIGHT, "run", prompt, *flags], cwd=world.workspace, env=env, stdout=quiet, stderr=quiet
            )
            peak.append(peak_megabytes(process))
            seconds = time.monotonic() - started
            assert process.returncode == 0
        else:
            with contextlib.redirect_stdout(io.StringIO()):
                job = world.run(event, env, lambda process: peak.append(peak_megabytes(process)), **inputs)
            assert job["outcome"] in ("opened", "updated") and verdict in (None, job["verdict"]), job.log
            seconds = job.seconds
        return seconds, transfer_seconds(trace), peak[0]


def main():
    print(
        "| Input | Through | Seconds at a tenth | Seconds | Of which transfer | Peak MiB |\n|---|---|--:|--:|--:|--:|"
    )
    for name in sys.argv[1:] or CASES:
        prepare, size, unit, in_terminal = CASES[name]
        for terminal in (False, True) if in_terminal else (False,):
            tenth = f"{measure(prepare, size // 10, terminal)[0]:.1f}" if size > 1 else ""
            seconds, transfer, peak = measure(prepare, size, terminal)
            through = "`run`" if terminal else "`action`"
            print(
                f"| {size:,} {unit} | {through} | {tenth} | {seconds:.1f} | {transfer:.1f} | {peak:.0f} |", flush=True
            )


if __name__ == "__main__":
    main()
