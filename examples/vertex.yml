# Claude on Google Vertex AI, with no stored key.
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
      - uses: google-github-actions/auth@7c6bc770dae815cd3e89ee6cdf493a5fab2cc093 # v3.0.0
        with:
          project_id: ${{ vars.GCP_PROJECT }}
          workload_identity_provider: ${{ vars.GCP_IDENTITY_PROVIDER }}
          service_account: ${{ vars.GCP_SERVICE_ACCOUNT }}
      - uses: fixwright/fixwright@v1 # zizmor: ignore[unpinned-uses] follows its releases; name a commit here to pin it
        env:
          CLOUD_ML_REGION: global
        with:
          provider: vertex
