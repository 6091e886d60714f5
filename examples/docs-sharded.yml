# The docs refresh for a large repository: four jobs, each with its own files, budget and pull request.
name: Fixwright docs

on:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:

permissions: {}

jobs:
  fixwright:
    name: Shard ${{ matrix.shard }}
    strategy:
      fail-fast: false # or one shard's failure cancels work that is paid for
      matrix:
        shard: [1, 2, 3, 4]
    permissions:
      contents: write # push the branch
      pull-requests: write # open the pull request
    concurrency:
      group: fixwright-docs-${{ matrix.shard }}
      queue: max
    runs-on: ubuntu-latest
    timeout-minutes: 40
    steps:
      - uses: fixwright/fixwright@v1 # zizmor: ignore[unpinned-uses] follows its releases; name a commit here to pin it
        with:
          anthropic_api_key: ${{ secrets.ANTHROPIC_API_KEY }}
          task: docs
          shard: ${{ matrix.shard }}/${{ strategy.job-total }}
          max_cost_usd: 2
