# Pushing a tag such as v1.2.3 runs CI, publishes a release with the wheel, and moves v1 to it.
name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions:
  contents: read

concurrency: release

jobs:
  ci:
    uses: ./.github/workflows/ci.yml # zizmor: ignore[self-repository] actionlint rejects the newer syntax

  release:
    name: Publish
    needs: ci
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write # for the release and the major tag
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Build the wheel, whose version must be the tag's
        run: |
          python3 -m pip wheel --no-deps --wheel-dir dist .
          test -f "dist/fixwright-${GITHUB_REF_NAME#v}-py3-none-any.whl"
      - name: Publish the release and move the major tag
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh release create "$GITHUB_REF_NAME" dist/*.whl --verify-tag --generate-notes
          major="${GITHUB_REF_NAME%%.*}"
          commit="$(git rev-parse HEAD)"
          gh api --silent -X PATCH "repos/$GITHUB_REPOSITORY/git/refs/tags/$major" -f sha="$commit" -F force=true ||
            gh api --silent "repos/$GITHUB_REPOSITORY/git/refs" -f ref="refs/tags/$major" -f sha="$commit"
