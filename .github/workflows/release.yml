# Run by hand on main, once the version is raised. It runs CI, builds what makes a job start quickly, and commits that
# on top of main. The version's tag and the major one name that commit, which is on no branch.
name: Release

on: workflow_dispatch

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
    timeout-minutes: 15
    permissions:
      contents: write # for the release and its tags
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          # Those of ubuntu-24.04 and ubuntu-26.04.
          python-version: |
            3.12
            3.14
      - name: Build the wheel, and the bundles of libraries
        run: |
          python3 -m pip install --no-deps --require-hashes -r action/locks/installer.txt
          python3 -m pip wheel --no-deps --wheel-dir dist .
          tag="v$(PYTHONPATH=src python3 -B -c 'import fixwright; print(fixwright.__version__)')"
          echo "TAG=$tag" >> "$GITHUB_ENV"
          for python in python3.12 python3.14; do
            "$python" -B scripts/build_release.py --assets "$GITHUB_REPOSITORY/releases/download/$tag" --out dist
          done
      - name: Commit the bundles' hashes and the bytecode
        run: |
          git add --force action src
          git -c user.name='github-actions[bot]' -c user.email=41898282+github-actions[bot]@users.noreply.github.com \
            commit --message "Release $TAG"
      - name: Publish the release and move the major tag
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh auth setup-git
          git push origin "HEAD:refs/tags/$TAG"
          gh release create "$TAG" dist/* --verify-tag --generate-notes
          git push --force origin "HEAD:refs/tags/${TAG%%.*}"
