# Helpers for the lines with which each runner hooks itself in. The whole is sourced before every command.

# Puts our stand-in for a program first on PATH, if the program itself is there.
fixwright_shim() {
  case $(command -v "$1") in
    "" | "$FIXWRIGHT_HOOKS"/*) ;;
    *) PATH=$FIXWRIGHT_HOOKS/shims/$1:$PATH ;;
  esac
}

# Has a Python load our hook even when a command replaces PYTHONPATH.
fixwright_plant() {
  for fixwright_site; do
    if [ -w "$fixwright_site" ] && [ ! -e "$fixwright_site/fixwright.pth" ]; then
      printf '%s\nimport fixwright_hook\n' "$FIXWRIGHT_HOOKS/python" >"$fixwright_site/fixwright.pth"
    fi
  done 2>/dev/null
}
