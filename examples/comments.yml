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
