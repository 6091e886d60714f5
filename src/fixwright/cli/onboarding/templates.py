"""The files that `init` writes."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from textwrap import fill, indent
from typing import Any

_COMMENTS = """\
# A `/claude fix` comment or review, or the `claude` label on an issue, becomes a pull request.
name: Fixwright comments

on: # zizmor: ignore[dangerous-triggers] only people with write access start a run; a fork's code stays offline
  issue_comment:
    types: [created]
  pull_request_review_comment:
    types: [created]
  pull_request_review:
    types: [submitted]
  issues:
    types: [labeled]

permissions: {}

jobs:
  fixwright:
    name: Fixwright
    # This only spares a runner. The action itself checks the command and who gave it.
    if: >-
      contains(github.event.comment.body, '/claude') ||
      contains(github.event.review.body, '/claude') ||
      github.event.label.name == 'claude'
    permissions:
      contents: write # push the branch
      pull-requests: write # open the pull request
      issues: write # answer the comment
      actions: read # read the logs of a red pull request
      checks: read # and its checks
      statuses: read # and its statuses
    # On the job, so that an ordinary comment neither cancels nor displaces a request.
    concurrency:
      group: fixwright-${{ github.event.issue.number || github.event.pull_request.number }}
      queue: max
<RUN>"""

_FAILING_CHECKS = """\
# When CI fails on a branch of this repository, a pull request proposes the fix.
name: Fixwright failing checks

on: # zizmor: ignore[dangerous-triggers] a fork's run is skipped, and the repository's code runs in a sandbox
  workflow_run:
    workflows:
<WORKFLOWS>\
    types: [completed]

permissions: {}

jobs:
  fixwright:
    name: Fixwright
    # A green run matters only on Fixwright's own branches, where it can settle an unverified fix.
    if: >-
      github.event.workflow_run.head_repository.id ==
      github.event.repository.id &&
      (github.event.workflow_run.conclusion == 'failure' ||
      github.event.workflow_run.conclusion == 'timed_out' ||
      (github.event.workflow_run.conclusion == 'success' &&
      startsWith(github.event.workflow_run.head_branch, 'fixwright/')))
    permissions:
      contents: write # push the branch
      pull-requests: write # open the pull request, or explain a failure
      actions: write # read the failed jobs' logs, and run a flaky job again
    concurrency:
      group: fixwright-ci-${{ github.event.workflow_run.head_branch }}
      queue: max
<RUN>"""

_DOCS = """\
# Once a week, one pull request brings the documentation in line with the code.
name: Fixwright docs

on:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:

permissions: {}

jobs:
  fixwright:
    name: Fixwright
    permissions:
      contents: write # push the branch
      pull-requests: write # open the pull request
    concurrency:
      group: fixwright-docs
      queue: max
<RUN>"""

_RUN = """\
    runs-on: ubuntu-latest
    timeout-minutes: <MINUTES> # keep this above `timeout_minutes`, so that a run ends by delivering its work
<SERVICES>\
    steps:
<TOOLCHAINS>\
      - id: fixwright
        uses: <ACTION>
        with:
          anthropic_api_key: ${{ secrets.ANTHROPIC_API_KEY }}
<INPUTS>\
      - name: Keep the record and the patch
        if: always() && steps.fixwright.outputs.record != ''
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        continue-on-error: true
        with:
          name: fixwright
          path: |
            ${{ steps.fixwright.outputs.record }}
            ${{ steps.fixwright.outputs.patch }}
"""

_WORKFLOWS = {"comments": (_COMMENTS, ""), "failing-checks": (_FAILING_CHECKS, ""), "docs": (_DOCS, "task: docs\n")}
_UNPINNED = " # zizmor: ignore[unpinned-uses] follows its releases; name a commit here to pin it"

_CONFIG = """\
# Fixwright's settings. Workflows read this file from the default branch, and their inputs beat it.

# Installs the dependencies: once, in the sandbox, with the network, before any edit.
{setup}

# The check that gives each pull request its verdict: in the sandbox, without the network.
{verify}

# max_cost_usd: 5
# protected_paths: [migrations/]
"""
_FROM_CI = (
    "# With no `verify`, the check and its setup are the test and lint steps of your CI. `verify: none` turns that off."
)
_ONLINE = "sandbox: online # so that the check can reach the services\n"


@dataclass(frozen=True)
class WorkflowChoices:
    action: str
    toolchains: Sequence[str]  # steps, without their dashes
    ci: Sequence[str]  # the names of the workflows to watch
    minutes: int
    services: Mapping[str, Any]
    single_quotes: bool  # as Prettier is set to write them


def as_pattern(name: str) -> str:
    """GitHub takes a workflow's name for a pattern, and rejects `C++`."""
    return re.sub(r"[\\*?+\[\]!]", r"\\\g<0>", name)


def workflows(choices: WorkflowChoices) -> dict[str, str]:
    pinned = re.search(r"@[0-9a-f]{40}$|^\./", choices.action)
    blanks = {
        "WORKFLOWS": indent(_yaml([*map(as_pattern, choices.ci)]), " " * 6),
        "SERVICES": indent(_yaml({"services": choices.services}), " " * 4) if choices.services else "",
        "MINUTES": str(choices.minutes),
        "TOOLCHAINS": "".join(f"      - {indent(step, ' ' * 8).lstrip()}\n" for step in choices.toolchains),
        "ACTION": choices.action + ("" if pinned else _UNPINNED),
    }

    def filled(template: str, inputs: str) -> str:
        values = {**blanks, "INPUTS": indent(inputs + (_ONLINE if choices.services else ""), " " * 10)}
        text = re.sub(r"<([A-Z]+)>", lambda blank: values[blank[1]], template.replace("<RUN>", _RUN))
        return re.sub(r"""(?m)(?<=[:-] )"([^"'\\\n]*)"$""", r"'\1'", text) if choices.single_quotes else text

    return {f".github/workflows/fixwright-{name}.yml": filled(*parts) for name, parts in _WORKFLOWS.items()}


def _yaml(value: Mapping[str, Any] | list[Any]) -> str:
    """In block style, as Prettier would leave it."""
    entries = (
        [(f"{key}:", each) for key, each in value.items()]
        if isinstance(value, Mapping)
        else [("-", each) for each in value]
    )
    lines = []
    for lead, each in entries:
        if each and isinstance(each, Mapping | list):
            lines.append(f"{lead}\n{indent(_yaml(each), '  ')}")
        elif each:
            lines.append(f"{lead} {_scalar(str(each).strip())}\n")
    return "".join(lines)


def _scalar(text: str) -> str:
    is_word = re.fullmatch(r"(?i)true|false|null|yes|no|on|off|y|n|\.inf|\.nan|\.\d.*", text)
    if re.fullmatch(r"[A-Za-z.](?:[\w./@-]|:(?=\w))*+(?: \w++){0,3}|\$\{\{ [\w.]++ \}\}", text) and not is_word:
        return text
    if (len(text) > 40 and " " in text) or '"' in text:
        return ">-\n" + indent(fill(text, 60, break_long_words=False, break_on_hyphens=False), "  ")
    return json.dumps(text, ensure_ascii=False)


def config_for_ci() -> str:
    return config([], []).replace("\n\n", f"\n\n{_FROM_CI}\n\n", 1)


def config(setup: Sequence[str], verify: Sequence[str]) -> str:
    def block(key: str, lines: Sequence[str], example: str) -> str:
        return f"{key}: |\n" + indent("\n".join(lines), "  ") if lines else f"# {key}: {example}"

    return _CONFIG.format(setup=block("setup", setup, "make deps"), verify=block("verify", verify, "make test"))
