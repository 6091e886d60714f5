# The action fixes a one-line bug with the real Messages API, for at most $1. Without the secret, nothing runs.
name: Live smoke test

on:
  schedule:
    - cron: "23 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  smoke:
    name: Fix a bug with Claude
    runs-on: ubuntu-latest
    timeout-minutes: 15
    env:
      HAS_KEY: ${{ secrets.ANTHROPIC_API_KEY != '' }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Plant the bug
        run: |
          printf 'def total(prices):\n    return sum(prices[1:])\n' >cart.py
      - id: fixwright
        if: env.HAS_KEY == 'true'
        uses: ./ # zizmor: ignore[self-repository] actionlint rejects the newer syntax
        with:
          anthropic_api_key: ${{ secrets.ANTHROPIC_API_KEY }}
          prompt: In cart.py, the total leaves out the first price.
          verify: python3 -B -c 'import cart; assert cart.total([2, 3]) == 5'
          include_changes: cart.py
          publish: none
          max_cost_usd: 1
      - name: Check the result
        if: env.HAS_KEY == 'true'
        env:
          RESULT: ${{ steps.fixwright.outputs.outcome }} ${{ steps.fixwright.outputs.verdict }}
        run: test "$RESULT" = "edited fixed"
