"""From a command or a step to a pull request."""

import json
import re
from pathlib import Path

import pytest

from rig.claude import EDITOR, KEY, Turn, bash, call, create, replace, say, view
from rig.github import Fault
from rig.markdown import prose, shown
from rig.remote import git
from rig.server import Response, Server
from rig.world import FIX, FIXED

PNG = b"\x89PNG\r\n\x1a\n" + bytes(40)


def test_the_pull_request_the_commit_and_the_reply(world):
    world.claude.script([view("cart.py"), FIX], say("Count the first price\n\nThe slice began at 1."))
    job = world.run(world.comment(), labels="bot, fix", reviewers="@owner, acme/core")

    assert (job["outcome"], job["verdict"], world.pull["title"]) == ("opened", "unverified", "Count the first price")
    assert world.remote.git("log", "-1", "--format=%B", world.head) == "Count the first price\n\nThe slice began at 1."
    assert "Fixes #7" in prose(world.pull["body"]) and "Approve workflows" in world.pull["body"]
    assert re.search(r"(?s)view.*str_replace", shown(world.pull["body"]))
    assert [label["name"] for label in world.pull["labels"]] == ["bot", "fix"]
    sent = [
        (request.path.rpartition("/")[2], request.json) for request in world.github.calls if request.method == "POST"
    ]
    asked = [body for name, body in sent if name == "requested_reviewers"]
    assert asked == [{"reviewers": ["owner"]}, {"team_reviewers": ["core"]}] and "reactions" in dict(sent)
    (reply,) = world.replies
    assert world.pull["html_url"] in reply
    assert len(json.dumps(world.claude.requests[0])) <= 6000


def test_a_failure_to_label_loses_nothing(world):
    world.github.faults.append(Fault("POST", "/labels|/requested_reviewers", 422, "Validation Failed"))
    world.claude.script(FIX)
    assert world.run(world.comment(), labels="x", reviewers="nobody")["outcome"] == "opened"
    assert "Adding the labels failed" in world.replies[0]


@pytest.mark.parametrize(
    ("body", "told"), [("/claude help", "`/claude refactor …`"), ("/claude fxi", "Did you mean `fix`")]
)
def test_help_costs_nothing(world, body, told):
    assert world.run(world.comment(body))["outcome"] == "skipped"
    assert told in world.replies[0] and not world.claude.requests


def test_it_never_answers_itself_under_a_personal_token(world):
    world.claude.script(say("Try this:\n\n/claude fix again"))
    world.run(world.comment())
    world.claude.script(FIX)
    assert world.run(world.comment(world.replies[0]))["outcome"] == "skipped" and not world.claude.requests


@pytest.mark.parametrize(
    ("by", "outcome"), [("stranger", "skipped"), ("renovate[bot]", "skipped"), ("owner", "opened")]
)
def test_a_step_on_an_event_that_anyone_can_cause(world, by, outcome):
    world.claude.script(FIX)
    event = world.event("issues", by, action="opened", issue=world.issue)
    assert world.run(event, prompt="Fix it.")["outcome"] == outcome


def test_dependabots_event_has_no_key_and_is_skipped(world):
    event = world.push()
    event.actor = "dependabot[bot]"
    assert world.run(event, prompt="Fix it.", anthropic_api_key="")["outcome"] == "skipped"


@pytest.mark.parametrize(
    ("files", "inputs", "remedy"),
    [
        ({}, {"anthropic_api_key": ""}, "anthropic_api_key"),
        ({}, {"anthropic_api_key": "sk-ant-wrong-key"}, "key was rejected"),
        ({}, {"max_cost": "1"}, "max_cost_usd"),
        ({}, {"branch": "a..b"}, "branch name"),
        ({}, {"base_branch": "absent"}, "base_branch"),
        ({}, {"publish": "commit"}, "default branch"),
        ({".github/fixwright.yml": "verify: [\n"}, {}, "line 2"),
    ],
)
def test_bad_input_names_its_remedy(world, files, inputs, remedy):
    world.remote.commit("main", files)
    job = world.run(world.comment(), **inputs)
    assert job["outcome"] == "failed" and remedy in job["reason"] and "Traceback" not in job.log
    assert not world.claude.requests and list(world.remote.branches) == ["main"]


def test_an_empty_repository(world):
    event = world.comment()
    world.remote.git("update-ref", "refs/heads/other", "main")
    world.remote.git("update-ref", "-d", "refs/heads/main")
    event.branch = "other"
    assert "no commits" in world.run(event)["reason"]


def test_a_branch_in_the_way_is_found_before_paying(world):
    world.remote.commit("fixwright", {})
    assert "cannot exist beside `fixwright`" in world.run(world.comment())["reason"] and not world.claude.requests


@pytest.mark.parametrize(
    ("rule", "remedy"), [("creation", "Exclude `fixwright/issue-7`"), ("required_signatures", "sign_commits")]
)
def test_a_ruleset_in_the_way_is_found_before_paying(world, rule, remedy):
    answer = world.github._route
    world.github._route = lambda request: (
        Response(200, [{"type": rule}]) if "/rules/" in request.path else answer(request)
    )
    assert remedy in world.run(world.comment())["reason"] and not world.claude.requests


def test_instructions_come_from_the_default_branch_with_their_imports(world):
    files = {"AGENTS.md": "rule-one @docs/more.md `@docs/not.md` @../outside", "CLAUDE.md": ("120000", "AGENTS.md")}
    world.remote.commit("main", {**files, "docs/more.md": "rule-two @../AGENTS.md", "docs/not.md": "rule-no"})
    world.remote.commit("feature", {"AGENTS.md": "rule-planted"})
    world.run(world.comment(on=world.github.add_pull("feature")["number"]))
    assert re.findall(r"rule-\w+", world.claude.requests[0]["system"]) == ["rule-one", "rule-two"]


def test_a_long_discussion_keeps_its_newest_part_as_it_was_at_the_command(world):
    for number in range(450):
        world.github.add_comment(7, f"remark-{number} " + "words " * 40, "reporter", age=1000 - number)
    edited = world.github.add_comment(7, "edited-later", "stranger", age=5)
    event = world.comment()
    edited["updated_at"] = "2999-01-01T00:00:00Z"
    world.run(event)
    assert "remark-449 " in world.claude.first and not re.search("remark-0 |edited-later", world.claude.first)
    assert len(world.claude.first) < 30_000 and len(world.github.calls) <= 10


def test_only_images_that_github_hosts_are_read(world):
    elsewhere = Server(lambda request: pytest.fail("another host was contacted"))
    answer = world.github._route
    world.github._route = lambda request: (
        Response(200, PNG) if "/user-attachments/" in request.path else answer(request)
    )
    hosted = [f"{world.github.server.url}/user-attachments/assets/{number}" for number in range(6)]
    world.issue["body"] = "\n".join(f"![shot]({url})" for url in [f"{elsewhere.url}/x.png", *hosted])
    world.claude.script(FIX)
    world.run(world.comment())
    elsewhere.close()
    assert [block["type"] for block in world.claude.requests[0]["messages"][0]["content"]] == ["image"] * 5 + ["text"]
    assert all(url in shown(world.pull["body"]) for url in (f"{elsewhere.url}/x.png", hosted[5]))


def test_search_move_and_delete(world):
    world.remote.commit("main", {"old/run.sh": ("100755", "echo total(\n"), "old/deep/b.bin": b"\0\1", "gone.txt": "x"})
    world.claude.script(
        [
            call("files", command="move", path="old", to="new"),
            call("files", command="delete", path="gone.txt"),
            call("search", pattern="total(", path="new"),
            call("search", pattern="*.bin", names=True),
            call("search", pattern=r"def \w+", path="**/cart.py"),
            call("files", command="move", path="cart.py", to="README.md"),
            call("files", command="delete", path=".github"),
            call("search", pattern="x", path="../"),
        ]
    )
    world.run(world.comment())
    errors, texts = zip(*world.claude.results, strict=True)
    assert errors == (False,) * 5 + (True,) * 3
    assert texts[2:5] == ("new/run.sh:1:echo total(", "new/deep/b.bin", "cart.py:1:def total(prices):")
    assert world.remote.git("rev-parse", f"{world.head}:new") == world.remote.git("rev-parse", "main:old")
    assert world.remote.changed(world.head) == {
        "gone.txt",
        *(f"{d}/{f}" for d in ("old", "new") for f in ("run.sh", "deep/b.bin")),
    }


def test_what_cannot_be_committed_is_refused_at_once(world):
    pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n"
    world.remote.commit(
        "main", {".gitattributes": "*.psd filter=lfs\n* text=auto\n", "a.psd": pointer, "dos.txt": "a\r\n"}
    )
    tree = world.remote.tree("main", [("vendor/lib", "160000", "1" * 40)])
    world.remote.git("update-ref", "refs/heads/main", world.remote.git("commit-tree", tree, "-p", "main", "-m", "Link"))
    refused = [
        *(create(path, "x") for path in ("a.psd", "b.psd", "vendor/lib/x", ".env", "cart.py/x", ".github", "a\nb")),
        create(".GitHub/Workflows/x.yml", "x"),
        create("key.txt", KEY),
        call(EDITOR, command="undo_edit", path="cart.py"),
        call(EDITOR, command="create", path=["x"]),
        call(EDITOR, command="insert", path="cart.py", insert_line="1", insert_text="x"),
        call("teleport"),
    ]
    world.claude.script([*refused, replace("dos.txt", "a", "b")])
    world.run(world.comment())
    assert [error for error, _ in world.claude.results] == [True] * len(refused) + [False]
    assert world.remote.changed(world.head) == {"dos.txt"} and world.remote.read(world.head, "dos.txt") == b"b\r\n"


def test_a_call_that_is_not_json_is_an_error_result(world):
    world.claude.script(Turn([replace("README.md", "Shop", "Store")], cut="Sto"), FIX)
    world.run(world.comment())
    assert [error for error, _ in world.claude.results] == [True, False]
    assert world.remote.changed(world.head) == {"cart.py"}


def test_the_patch_applies_and_reverses(world):
    world.checkout()
    world.claude.script([FIX, create("é/new.txt", "no end"), bash(r"printf '\0\1' > README.md; chmod +x test_cart.py")])
    job = world.run(world.push(), prompt="Fix it.")
    git(job.workspace, "apply", "--index", job["patch"])
    assert git(job.workspace, "write-tree").decode().strip() == world.remote.git("rev-parse", f"{world.head}^{{tree}}")
    git(job.workspace, "apply", "--index", "-R", job["patch"])
    assert not git(job.workspace, "status", "--porcelain")


def test_publish_none_fills_an_empty_workspace(world):
    world.claude.script(FIX)
    job = world.run(world.push(), prompt="Fix it.", publish="none")
    assert (job.workspace / "cart.py").read_bytes() == FIXED
    assert git(job.workspace, "status", "--porcelain") == b" M cart.py\n" and Path(job["record"]).exists()


def test_a_list_too_long_for_the_body_goes_on_in_comments_that_later_runs_reuse(world):
    names = [f"missing/{'x' * 120}{number}" for number in range(450)]
    world.claude.script([*map(view, names), FIX])
    world.run(world.comment())
    pages = len(world.replies_on(8))
    world.claude.script(create("later.txt", "x\n"))
    world.run(world.comment())
    listed = shown(world.pull["body"], *world.replies_on(8))
    assert pages and len(world.replies_on(8)) == pages
    assert not [name for name in [*names, "later.txt"] if not re.search(rf"{name}\b", listed)]
