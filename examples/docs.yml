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
          task: docs
      - name: Keep the record and the patch
        if: always() && steps.fixwright.outputs.record != ''
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        continue-on-error: true
        with:
          name: fixwright
          path: |
            ${{ steps.fixwright.outputs.record }}
            ${{ steps.fixwright.outputs.patch }}
