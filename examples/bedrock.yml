# Claude on Amazon Bedrock, with no stored key.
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
      - uses: aws-actions/configure-aws-credentials@e6de054238d6b7531b4efff3b6587d9aade6a06c # v6.2.3
        with:
          role-to-assume: ${{ vars.AWS_ROLE }}
          aws-region: us-east-1
      - uses: fixwright/fixwright@v1 # zizmor: ignore[unpinned-uses] follows its releases; name a commit here to pin it
        with:
          provider: bedrock
          model: ${{ vars.BEDROCK_MODEL }} # an inference profile's ID, from the Bedrock console
