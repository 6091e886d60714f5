# Helpers for the lines with which each runner hooks itself in. The whole is sourced before every command.

# Puts our stand-in for a program first on PATH, if the program itself is there.
fixwright_shim() {
  case $(command -v "$1") in
    "" | "$FIXWRIGHT_HOOKS"/*) ;;
    *) PATH=$FIXWRIGHT_HOOKS/shims/$1:$PATH ;;
  esac
}
