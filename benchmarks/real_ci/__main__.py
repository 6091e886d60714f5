"""Seeds a one-line fault in a real repository, really runs its CI job, and has a scripted model take the fault out.

    python -m benchmarks.real_ci CASES.json --image IMAGE.json --out FOLDER [--trigger failure comment init]

CASES.json is a list. Read each job's steps first: they are run, with the network, up to the one that fails.

    {"name": "shop tests", "repository": "PATH OF A CLONE", "branch": "main",
     "fault": {"path": "shop/cart.py", "right": "sum(prices)", "wrong": "sum(prices[1:])"},
     "leg": {"workflow": "ci.yml", "job": "test", "matrix": {"python": "3.13"}}, "step": "Run pytest",
     "comment": true, "origin": "OWNER/NAME", "elsewhere": {"OWNER/REPOSITORY/PATH": "PATH OF A COPY"}}

`leg` is a `Leg` of tests/rig/hosted.py. With `comment`, the case also serves for `/claude fix`, with no settings and
after `init`. Where the workflows compare with `origin`, they get the stand-in's name for it. IMAGE.json holds the
runner's `variables` (PATH, RUNNER_TOOL_CACHE, the package clients' settings) and the `folders` that these name. FOLDER
keeps each job's log, which later runs reuse, and each result. The trigger `logs` runs only CI.

A case shows nothing, for any trigger, if the job does not fail at that step, or if that step or an earlier one fails
without the fault. Both are settled before Fixwright runs.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, redirect_stdout
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2] / "tests"))

from rig import hosted
from rig.claude import replace
from rig.github import NAME
from rig.remote import Remote, git
from rig.world import FIXWRIGHT, World


def renamed_workflows(remote: Remote, origin: str) -> dict[str, str]:
    """So that `if: github.repository_owner == 'npm'` holds, as it does on GitHub."""
    files = {}
    for path in remote.git("ls-tree", "--name-only", "main", ".github/workflows/").splitlines():
        if path.endswith((".yml", ".yaml")):
            text = remote.read("main", path).decode().replace(f"== '{origin}'", f"== '{NAME}'")
            files[path] = text.replace(f"_owner == '{origin.split('/')[0]}'", f"_owner == '{NAME.split('/')[0]}'")
    return files


def seed(world: World, case: dict, with_fault: bool = True) -> None:
    """The repository with its fault, on its own default branch."""
    remote, fault, branch = world.remote, case["fault"], case.get("branch", "main")
    remote.git("fetch", "-q", "--update-shallow", "--tags", case["repository"], "+HEAD:refs/heads/main")
    source = remote.read("main", fault["path"]).decode()
    assert source.count(fault["right"]) == 1, f"{case['name']}: `right` must stand once in the file"
    faulty = source.replace(fault["right"], fault["wrong"])
    assert faulty.count(fault["wrong"]) == 1, f"{case['name']}: `wrong` must stand once in the file"
    faulty = faulty if with_fault else source
    mode = remote.git("ls-tree", "main", fault["path"])[:6]
    files = renamed_workflows(remote, case.get("origin", NAME)) | {fault["path"]: (mode, faulty)}
    remote.git("update-ref", f"refs/heads/{branch}", remote.commit("main", files))
    usual = world.github.repository
    world.github.repository = lambda fork=False: usual(fork) | {"default_branch": branch}
    world.github.elsewhere = {name: Path(copy).read_text() for name, copy in case.get("elsewhere", {}).items()}


@contextmanager
def seeded_world(case: dict, out: Path, with_fault: bool = True) -> Iterator[World]:
    with (
        tempfile.TemporaryDirectory(dir=out, ignore_cleanup_errors=True) as folder,
        closing(World(Path(folder))) as world,
    ):
        world.patience = 900
        seed(world, case, with_fault)
        yield world


def ci_job(world: World, case: dict, image: dict, kept: Path) -> tuple[dict, str, str]:
    """The job, its log, and the name of the step that failed."""
    if not kept.exists():
        machine = hosted.Machine(world, world.folder / "ci", image["variables"], tuple(image["folders"]))
        kept.write_text(json.dumps(machine.run(hosted.Leg(**case["leg"]), case.get("branch", "main"))))
    job, log = json.loads(kept.read_text())
    return job, log, next((step["name"] for step in job["steps"] if step["conclusion"] == "failure"), "")


def fails_without_the_fault(case: dict, image: dict, out: Path, name: str) -> str:
    """The step that does, unless it comes after the case's own."""
    with seeded_world(case, out, with_fault=False) as world:
        job, _, failed = ci_job(world, case, image, out / f"{name}.control.json")
    passed = [step["name"] for step in job["steps"] if step["conclusion"] == "success"]
    return "" if any(case["step"] in each for each in passed) else failed


def initialise(world: World, branch: str) -> None:
    world.checkout(branch)
    env = {"PATH": "/usr/bin:/bin", "HOME": str(world.home), "LANG": "C.UTF-8"}
    subprocess.run(
        [FIXWRIGHT, "init"], cwd=world.workspace, env=env, stdin=subprocess.DEVNULL, capture_output=True, check=True
    )
    written = git(world.workspace, "ls-files", "--others").decode().split()
    world.remote.commit(branch, {path: (world.workspace / path).read_text() for path in written})
    world.next_runner()


def measure(case: dict, trigger: str, image: dict, out: Path) -> dict:
    name, fault, branch = re.sub(r"\W+", "-", case["name"]), case["fault"], case.get("branch", "main")
    if failed := fails_without_the_fault(case, image, out, name):
        return {"verdict": "void", "reason": f"CI fails at {failed} without the fault"}
    with seeded_world(case, out) as world:
        ci, log, failed = ci_job(world, case, image, out / f"{name}.ci.json")
        if not failed or case["step"] not in failed:
            return {"verdict": "void", "reason": f"CI itself failed at {failed or 'no step'}"}
        if trigger == "logs":
            return {"verdict": "recorded"}
        if trigger == "init":
            initialise(world, branch)
        leg = hosted.Leg(**case["leg"])
        event = hosted.failed_run(world, leg, ci, log, branch) if trigger == "failure" else world.comment()
        world.claude.script(replace(fault["path"], fault["wrong"], fault["right"]))
        with (out / f"{name}.{trigger}.txt").open("w") as story, redirect_stdout(story):
            job = world.run(event, env=image["variables"] | {"RUNNER_DEBUG": "1"})
            print(job.log, *(pull["body"] for pull in world.pulls), Path(job["record"]).read_text(), sep="\n")
    return {"verdict": job["verdict"] or job["outcome"], "reason": job["reason"], "seconds": round(job.seconds)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--image", type=Path, required=True)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--trigger", nargs="+", choices=("logs", "failure", "comment", "init"), default=["failure"])
    parser.add_argument("--only", default="", help="a pattern for the cases' names")
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    cases = [case for case in json.loads(arguments.cases.read_text()) if re.search(arguments.only, case["name"])]
    for trigger in arguments.trigger:
        verdicts = []
        for case in cases:
            if trigger in ("failure", "logs") or case.get("comment"):
                result = measure(case, trigger, json.loads(arguments.image.read_text()), arguments.out.resolve())
                verdicts.append(result["verdict"])
                print(json.dumps({"case": case["name"], "trigger": trigger, **result}), flush=True)
        void = verdicts.count("void")
        print(f"{trigger}: {verdicts.count('fixed')} of {len(verdicts) - void} fixed; {void} more showed nothing")


if __name__ == "__main__":
    main()
