# A step with a prompt: an earlier step updates the dependencies, and Claude adapts the code to them.
name: Update dependencies

on:
  schedule:
    - cron: "23 5 * * 2"
  workflow_dispatch:

permissions: {}

jobs:
  update:
    name: Update
    permissions:
      contents: write # push the branch
      pull-requests: write # open the pull request
    concurrency:
      group: update-dependencies
      queue: max
    runs-on: ubuntu-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          node-version: "24"
          package-manager-cache: false
      - run: npm update --save --ignore-scripts
      - id: fixwright
        uses: fixwright/fixwright@v1 # zizmor: ignore[unpinned-uses] follows its releases; name a commit here to pin it
        with:
          anthropic_api_key: ${{ secrets.ANTHROPIC_API_KEY }}
          prompt: The dependencies have just been updated. Adapt the code to them, and replace deprecated calls.
          include_changes: package.json, package-lock.json
          verify: npm test
          labels: dependencies
      - if: steps.fixwright.outputs.pr_url != ''
        env:
          RESULT: ${{ steps.fixwright.outputs.pr_url }} is ${{ steps.fixwright.outputs.verdict }}
        run: echo "$RESULT"
