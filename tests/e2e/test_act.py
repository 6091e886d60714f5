"""`action.yml` under nektos/act.

act hands a composite action's steps every INPUT_ variable and GitHub does not, so a missing mapping would pass here.
test_launcher.py runs the step with only what `action.yml` maps.
"""

import pytest

from e2e.act import run_workflow
from rig.world import CHECK, FIX, FIXED

pytestmark = pytest.mark.packaging

WORKFLOW = """\
on: issue_comment
jobs:
  fix:
    runs-on: ubuntu-latest
    steps:
{before}
      - id: bot
        uses: fixwright/fixwright@v1
        with:
          anthropic_api_key: ${{{{ secrets.ANTHROPIC_API_KEY }}}}
          {inputs}
      - env:
          SEEN: ${{{{ steps.bot.outputs.outcome }}}} ${{{{ steps.bot.outputs.verdict }}}}
        run: echo "seen=$SEEN" >>"$GITHUB_OUTPUT"
"""


def test_a_comment_gets_a_pull_request_with_a_measured_verdict(world):
    world.claude.script(FIX)
    run = run_workflow(world, WORKFLOW.format(before="", inputs=f"verify: {CHECK}"), world.comment())
    assert (run.code, run.outputs["seen"]) == (0, "opened fixed")
    assert world.remote.read(world.head, "cart.py") == FIXED
    assert run.outputs["pr_url"] == world.pull["html_url"] and not world.pull["draft"]


def test_after_a_checkout_the_config_file_holds_where_no_input_is_given(world):
    world.remote.commit("main", {".github/fixwright.yml": f"verify: {CHECK}\nmodel: claude-sonnet-5-5\n"})
    world.claude.script(FIX)
    workflow = WORKFLOW.format(before="      - uses: actions/checkout@v7", inputs="")
    run = run_workflow(world, workflow, world.comment())
    assert run.outputs["seen"] == "opened fixed"
    assert world.claude.requests[0]["model"] == "claude-sonnet-5-5"
