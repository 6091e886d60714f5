"""What people do to the repository, and the short way to run a job with a scripted model."""

from .world import SHOP

CI = ".github/workflows/ci.yml"


def play(world, event, *turns, **inputs):
    world.claude.script(*turns)
    return world.run(event, **inputs)


def propose(world, files, **about):
    """Open a person's pull request from `feature`, and return its number."""
    world.remote.commit("feature", files)
    return world.github.add_pull("feature", **about)["number"]


def force_push(world, branch, parent, files):
    world.remote.git("update-ref", f"refs/heads/{branch}", parent)
    return world.remote.commit(branch, files)


def close(world, number):
    world.github.issues[number]["state"] = "closed"


def set_ci(world, script, depth=None, **files):
    """Make this the one step of CI."""
    start = SHOP[CI].partition("      - name: Test")[0]
    options = "" if depth is None else f"        with:\n          fetch-depth: {depth}\n"
    world.remote.commit("main", {CI: f"{start}{options}      - name: Test\n        run: {script}\n", **files})


def failed_merge(world, branch="feature", base=None, **run):
    """A failed run whose log says, as checkout does, that it tested the branch merged with its base."""
    tip, base = world.remote.branches[branch], base or world.remote.branches["main"]
    event = world.failed_run(branch, **run)
    job = max(world.github.logs)
    said = f"2027-01-02T10:00:00.1234567Z HEAD is now at 1234abc Merge {tip} into {base}\n"
    world.github.logs[job] = said.encode() + world.github.logs[job]
    return event
