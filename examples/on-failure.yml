# A step in CI itself: when the tests fail, a pull request into the failing branch proposes the fix.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions: {}

jobs:
  test:
    name: Test
    permissions:
      contents: write # push the branch
      pull-requests: write # open the pull request
    concurrency:
      group: ci-${{ github.ref }}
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
      - run: npm ci
      - id: tests
        run: npm test
      # With `verify` and no `prompt`, the task is to make the check pass. The job stays red.
      - if: failure() && steps.tests.outcome == 'failure'
        uses: fixwright/fixwright@v1 # zizmor: ignore[unpinned-uses] follows its releases; name a commit here to pin it
        with:
          anthropic_api_key: ${{ secrets.ANTHROPIC_API_KEY }}
          verify: npm test
