#!/bin/sh
# Installs bubblewrap on Linux, where that needs no password. Without it, the sandbox's tests skip.

if [ "$(uname -s)" != Linux ] || command -v bwrap >/dev/null; then exit 0; fi

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo -n "$@"; fi
}

if command -v apt-get >/dev/null; then
  as_root apt-get install -qqy bubblewrap || { as_root apt-get update -qq && as_root apt-get install -qqy bubblewrap; }
elif command -v dnf >/dev/null; then
  as_root dnf install -qy bubblewrap
elif command -v apk >/dev/null; then
  as_root apk add -q bubblewrap
elif command -v pacman >/dev/null; then
  as_root pacman -S --noconfirm bubblewrap
fi >/dev/null 2>&1
command -v bwrap >/dev/null || echo "bubblewrap could not be installed, so the sandbox's tests will skip." >&2
