#!/usr/bin/env bash
# Installs into .tools/runners the real test runners and package managers that the tests drive. Needs npm and micromamba.
# What is there already is kept, so delete the folder after changing a version.
set -euo pipefail
cd "$(dirname "$0")/.."
mkdir -p .tools/runners
tools="$(cd .tools/runners && pwd -P)"

# Runs the function of this name, unless it has succeeded before.
once() {
  [ -e "$tools/.$1" ] && return
  "$1"
  touch "$tools/.$1"
}

javascript() {
  npm install --prefix "$tools/node" --silent --no-audit --no-fund --ignore-scripts --save-exact \
    jest@30.5.2 vitest@4.1.12 mocha@12.0.3 c8@10.1.3 yarn@1.22.22 pnpm@10.34.11
  mkdir -p "$tools/node/managers"
  ln -sf ../node_modules/.bin/{yarn,pnpm} "$tools/node/managers"
}

python() {
  "${PYTHON:-python3}" -m venv "$tools/python"
  "$tools/python/bin/pip" install --quiet --disable-pip-version-check \
    pytest==9.2.0 pytest-xdist==3.9.0 pytest-rerunfailures==16.7 \
    tox==4.71.1 nox==2026.12.24 hatch==1.18.2 uv==0.14.0 django==5.2.20 coverage==7.18.1
}

# Each in a folder of its own, so that a test has no other tool on PATH.
lockers() {
  mkdir -p "$tools/uv"
  cp "$tools/python/bin/uv" "$tools/uv"
  "${PYTHON:-python3}" -m venv --without-pip "$tools/poetry"
  "$tools/uv/uv" pip install --quiet --python "$tools/poetry" poetry==2.5.4
  npm install --prefix "$tools/berry" --silent --no-audit --no-fund --ignore-scripts --save-exact @yarnpkg/cli-dist@4.19.0
}

conda_forge() {
  "$(command -v micromamba || command -v conda)" create --quiet --yes --prefix "$tools/conda" \
    --override-channels --channel conda-forge go-nocgo=1.26.3 gradle=9.3.1
}

# Each check's cache is thrown away, so Go would compile and vet its standard library for every one.
go_cache() {
  mkdir -p "$tools/go-warm"
  cd "$tools/go-warm"
  echo 'module warm' >go.mod
  printf 'package warm\nimport "testing"\nfunc TestWarm(t *testing.T) {}\n' >warm_test.go
  GOCACHE="$tools/go-cache" CGO_ENABLED=0 "$tools/conda/bin/go" test >/dev/null
}

# PHPUnit, and Maven's plugins and JUnit for use offline. Where Debian's packages cannot be had, those tests skip.
debian() {
  local install=(apt-get install -qqy --no-install-recommends phpunit maven junit4 libsurefire-java
    libmaven-compiler-plugin-java libmaven-resources-plugin-java)
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  [ "$(id -u)" = 0 ] || as_root=(sudo -n "${as_root[@]}")
  "${as_root[@]}" "${install[@]}" || { "${as_root[@]}" apt-get update -qq && "${as_root[@]}" "${install[@]}"; }
}

once javascript
once python
once lockers
once conda_forge
(once go_cache)
if [ ! -d /usr/share/maven-repo/org/apache/maven/plugins/maven-surefire-plugin ] || ! command -v phpunit >/dev/null; then
  debian >/dev/null 2>&1 || echo "Debian's packages could not be installed: the Java and PHP tests will skip." >&2
fi
