# When CI fails on a branch of this repository, a pull request proposes the fix.
name: Fixwright failing checks

on: # zizmor: ignore[dangerous-triggers] a fork's run is skipped, and the repository's code runs in a sandbox
  workflow_run:
    workflows:
      - CI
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
    runs-on: ubuntu-latest
    timeout-minutes: 40 # keep this above `timeout_minutes`, so that a run ends by delivering its work
    steps:
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.13"
      - id: fixwright
        uses: fixwright/fixwright@v1 # zizmor: ignore[unpinned-uses] follows its releases; name a commit here to pin it
        with:
          anthropic_api_key: ${{ secrets.ANTHROPIC_API_KEY }}
      - name: Keep the record and the patch
        if: always() && steps.fixwright.outputs.record != ''
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        continue-on-error: true
        with:
          name: fixwright
          path: |
            ${{ steps.fixwright.outputs.record }}
            ${{ steps.fixwright.outputs.patch }}
