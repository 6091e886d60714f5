"""GitHub's rules are met before anything is paid for, and what it refuses later costs no work."""

import pytest

from rig.claude import Turn, create, say
from rig.github import invalid
from rig.people import CI, play, propose
from rig.world import FIX, FIXED, SHOP

BRANCH = "fixwright/issue-7"


def rule(world, kind, branches="", **parameters):
    world.github.rules.append((branches, {"type": kind, "ruleset_id": 1, "parameters": parameters}))


def refuse_pushes(world, condition, words):
    hook = f'#!/bin/sh\nwhile read -r old new ref; do if {condition}; then echo "{words}" >&2; exit 1; fi; done\n'
    (world.remote.path / "hooks/pre-receive").write_text(hook)


@pytest.mark.parametrize(
    ("kind", "parameters", "remedy"),
    [
        ("creation", {}, "Exclude"),
        ("required_signatures", {}, "sign_commits"),
        ("branch_name_pattern", {"operator": "starts_with", "pattern": "feat/"}, "Set `branch`"),
        ("committer_email_pattern", {"operator": "ends_with", "pattern": "@acme.test"}, "Exclude"),
    ],
)
def test_a_rule_that_no_commit_can_meet_costs_nothing(world, kind, parameters, remedy):
    rule(world, kind, **parameters)
    job = play(world, world.comment(), FIX)
    assert job["outcome"] == "failed" and remedy in job["reason"] and not world.claude.requests


def test_a_message_that_a_rule_refuses_goes_back_to_the_model(world):
    rule(world, "commit_message_pattern", operator="starts_with", pattern="fix: ")
    words = "ount the first price\n\nThe slice left it out."
    play(world, world.comment(), FIX, say(f"C{words}"), say(f"fix: c{words}"))
    assert "`fix: `" in world.claude.first and world.github.commit(world.head)["message"].startswith("fix: count")


def test_a_file_that_a_rule_refuses_is_refused_as_it_is_written(world):
    rule(world, "file_path_restriction", restricted_file_paths=["vault/**"])
    rule(world, "file_extension_restriction", restricted_file_extensions=["*.pem"])
    rule(world, "max_file_path_length", max_file_path_length=20)
    refused = [create(path, "x\n") for path in ("vault/a/b.txt", "keys/a.pem", f"{'long' * 6}.txt")]
    play(world, world.comment(), *refused, FIX)
    assert all("ruleset" in text for _, text in world.claude.results[:3])
    assert world.remote.changed(world.head) == {"cart.py"}


def test_linear_history_gets_no_merge(world):
    rule(world, "required_linear_history")
    play(world, world.schedule(), FIX, prompt="Tidy up.")
    world.remote.commit("main", {"next.txt": "x\n"})
    assert play(world, world.schedule(), create("later.txt", "x\n"), prompt="Tidy up.")["outcome"] == "updated"
    assert not world.remote.git("rev-list", "--merges", world.head)


def test_a_branch_that_takes_only_pull_requests_gets_one(world):
    rule(world, "pull_request", "feature")
    play(world, world.comment("/claude fix --commit", on=propose(world, {"a.txt": "x\n"})), FIX)
    assert world.pull["base"]["ref"] == "feature" and not world.pull["draft"]


def test_a_workflow_that_changes_on_the_base_during_the_run_costs_no_push(world):
    stale = '[ "${ref#refs/heads/}" != "$ref" ] && ! git diff --quiet main "$new" -- .github'
    refuse_pushes(world, stale, "refusing to allow a GitHub App to create or update workflow")
    play(world, world.comment(), Turn([FIX], before=lambda: world.remote.commit("main", {CI: SHOP[CI] + "# new\n"})))
    assert world.remote.contains(world.head, world.remote.branches["main"])
    assert world.remote.changed(world.head) == {"cart.py"}


def test_a_branch_in_the_merge_queue_is_left_alone_and_the_work_is_kept(world):
    queued = play(world, world.comment(), create("first.txt", "x\n"))["commit"]
    refuse_pushes(world, f'[ "$ref" = refs/heads/{BRANCH} ]', "GH006: it has been added to a merge queue")
    job = play(world, world.comment(), FIX)
    assert world.head == queued and world.remote.read(job["branch"], "cart.py") == FIXED
    assert "merge queue" in world.replies[-1]


def test_the_merge_queues_own_branch_is_no_base_for_a_fix(world):
    world.remote.commit("gh-readonly-queue/main/pr-3-abc", {"a.txt": "x\n"})
    job = play(world, world.failed_run("gh-readonly-queue/main/pr-3-abc"), FIX)
    assert job["outcome"] == "skipped" and not world.claude.requests


def test_a_run_name_does_not_make_one_failure_two(world):
    outcomes = []
    for name in ("CI for one", "CI for another"):
        event = world.failed_run()
        event.payload["workflow_run"]["name"] = name
        outcomes.append(play(world, event, FIX)["outcome"])
    assert outcomes == ["opened", "skipped"]


def test_a_reviewer_who_cannot_be_asked_costs_no_other(world):
    asked, answer = [], world.github._route

    def route(request):
        if not request.path.endswith("/requested_reviewers"):
            return answer(request)
        if "team_reviewers" in request.json or "stranger" in request.json["reviewers"]:
            return invalid("Reviews may only be requested from collaborators.")
        asked.extend(request.json["reviewers"])
        return answer(request)

    world.github._route = route
    job = play(world, world.comment(), FIX, reviewers="owner, acme/core, stranger")
    assert asked == ["owner"] and "acme/core" in job.summary and "stranger" in job.summary
