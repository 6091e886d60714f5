"""`fixwright stats`, on what runs really leave, and on what the first release left."""

import json
import subprocess
from pathlib import Path

import pytest

from rig.claude import create, say
from rig.github import BOT, TOKEN, stamp
from rig.world import CHECK, FIX, FIXWRIGHT

RELEASED_STATE = Path(__file__).parents[1] / "formats/state-1.json"
RELEASED_BODY = (
    "### {verdict}: the check\n\n<sub>Fixwright · `claude-opus-5-5` · {runs}2 turns · 9 tokens in (0 cached), 1 out · "
    "${usd} · 2.4 s · [run](<{url}>)</sub>\n\n<!-- fixwright:end -->"
)


def stats(world, *arguments, **env):
    if not (world.workspace / ".git").exists():
        world.checkout()
    env |= {"PATH": "/usr/bin:/bin", "GITHUB_SERVER_URL": world.github.server.url, "GITHUB_TOKEN": TOKEN}
    return subprocess.run(
        [FIXWRIGHT, "stats", *arguments], cwd=world.workspace, env=env, capture_output=True, text=True
    )


def add_pull(world, branch, body, state="open", age=0, by=BOT):
    world.remote.git("update-ref", f"refs/heads/{branch}", "main")
    number = world.github.add_pull(branch, body=body, by=by)["number"]
    world.github.issues[number].update(state=state, created_at=stamp(-age), updated_at=stamp(-age))
    return number


def test_every_run_counts_though_its_pull_request_has_ended_or_it_changed_nothing(world):
    def run(event, *turns, **inputs):
        world.claude.script(*turns)
        return float(world.run(event, **inputs)["cost_usd"])

    spent = run(world.comment("/claude ask why?"), say("The slice."))
    spent += run(world.comment(), FIX, verify=CHECK)
    world.github.merge(8)
    spent += run(world.comment(), create("more.txt", "x\n"), verify=CHECK)
    spent += run(world.schedule(), create("tidy.txt", "x\n"), prompt="Tidy up.", verify="none")
    world.github.issues[10]["state"] = "closed"

    found = json.loads(stats(world, "--json").stdout)
    assert found["runs"] == {"command": {"no change": 1, "fixed": 1, "passing": 1}, "schedule": {"unverified": 1}}
    assert (found["merged"], found["closed"], found["open"]) == (1, 1, 1)
    assert found["usd"] == found["usd_per_merged"] == pytest.approx(spent, abs=0.001)

    table = stats(world, GITHUB_STEP_SUMMARY=str(summary := world.temp / "summary.md")).stdout
    assert table.split("\n")[3].split()[:6] == ["command", "3", "1", "1", "0", "1"] and "for each merged one" in table
    assert "| All | 4 | 1 | 1 | 1 | 1 |" in summary.read_text()


def test_released_states_and_reports_count_once_over_several_pages(world):
    state = json.loads(RELEASED_STATE.read_text())
    tree = world.remote.tree(None, [("state.json", "100644", world.remote.blob(json.dumps(state)))])
    world.remote.git("update-ref", "refs/fixwright/state/ci-main", world.remote.git("commit-tree", tree, "-m", "State"))
    (run,) = state["runs"]
    add_pull(
        world,
        "fixwright/issue-1",
        RELEASED_BODY.format(verdict="✅ Fixed", runs="", usd="9.00", url="http://x/1"),
        age=40 * 86400,
    )
    overwritten = RELEASED_BODY.format(verdict="❌ Failing", runs="2 runs · ", usd="1.50", url="http://x/2")
    add_pull(world, "fixwright/issue-2", overwritten, "closed")
    add_pull(world, state["branch"], RELEASED_BODY.format(verdict="✅ Fixed", runs="", usd="0.007", url=run["url"]))
    for _ in range(101):
        world.github.add_pull("fixwright/issue-1", body="A person's.")

    found = json.loads(stats(world, "--json").stdout)
    assert found["runs"] == {"command": {"unknown": 1, "failing": 1}, "failure": {"fixed": 1}}
    assert (found["usd"], found["closed"], found["open"], found["usd_per_merged"]) == (1.5073, 1, 1, None)
    assert json.loads(stats(world, "--json", "--days", "60").stdout)["usd"] == 10.5073


@pytest.mark.parametrize(
    ("arguments", "remedy"), [(["--since", "last week"], "invalid day"), (["--since", "2999-01-01"], "earlier day")]
)
def test_a_bad_period_is_refused(world, arguments, remedy):
    done = stats(world, *arguments)
    assert done.returncode and remedy in done.stderr
