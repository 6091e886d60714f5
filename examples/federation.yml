# Anthropic's API with no stored key: the job's OIDC token is exchanged for a short-lived one.
name: Fixwright comments

on: # zizmor: ignore[dangerous-triggers] only people with write access start a run; a fork's code stays offline
  issue_comment:
    types: [created]

permissions: {}

jobs:
  fixwright:
    name: Fixwright
    if: contains(github.event.comment.body, '/claude')
    permissions:
      contents: write # push the branch
      pull-requests: write # open the pull request
      issues: write # answer the comment
      actions: read # read the logs of a red pull request
      checks: read # and its checks
      statuses: read # and its statuses
      id-token: write # sign in with the job's OIDC token
    concurrency:
      group: fixwright-${{ github.event.issue.number }}
      queue: max
    runs-on: ubuntu-latest
    timeout-minutes: 40
    steps:
      - uses: fixwright/fixwright@v1 # zizmor: ignore[unpinned-uses] follows its releases; name a commit here to pin it
        env:
          ANTHROPIC_FEDERATION_RULE_ID: ${{ vars.ANTHROPIC_FEDERATION_RULE_ID }}
          ANTHROPIC_ORGANIZATION_ID: ${{ vars.ANTHROPIC_ORGANIZATION_ID }}
          ANTHROPIC_SERVICE_ACCOUNT_ID: ${{ vars.ANTHROPIC_SERVICE_ACCOUNT_ID }}
