#!/bin/sh
# Installs bubblewrap on Linux, where that needs no password, and says what is left to do if it cannot make a sandbox.

if [ "$(uname -s)" != Linux ]; then exit 0; fi

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo -n "$@"; fi
}

has() {
  command -v "$1" >/dev/null
}

if ! has bwrap; then
  install=
  if has apt-get; then install="apt-get install -qqy bubblewrap"
  elif has dnf; then install="dnf install -qy bubblewrap"
  elif has zypper; then install="zypper -nq install bubblewrap"
  elif has apk; then install="apk add -q bubblewrap"
  elif has pacman; then install="pacman -S --noconfirm bubblewrap"
  fi
  if [ -n "$install" ]; then
    echo "Installing bubblewrap, the sandbox: $install" >&2
    # shellcheck disable=SC2086 # the command is meant to split into words
    { as_root $install || { has apt-get && as_root apt-get update -qq && as_root $install; }; } >/dev/null 2>&1
  fi
  if ! has bwrap; then
    echo "bubblewrap could not be installed, so the demo cannot check its fix and the sandbox's tests skip." >&2
    echo "Install it${install:+ with \`sudo $install\`}, and run this again." >&2
    exit 0
  fi
fi

if ! bwrap --unshare-all --ro-bind / / true 2>/dev/null; then
  echo "bubblewrap may not make a sandbox here, so the demo cannot check its fix and the sandbox's tests skip." >&2
  echo "Allow user namespaces: on Ubuntu, \`sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0\`;" \
    "in Docker, \`--privileged\`." >&2
fi
