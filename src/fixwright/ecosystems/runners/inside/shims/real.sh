# Sourced by a stand-in. Sets `real` to the program that it stands for, and runs that at once inside a test.
real=
rest=$PATH:
while [ -n "$rest" ] && [ -z "$real" ]; do
  folder=${rest%%:*}
  rest=${rest#*:}
  program=$folder/${0##*/}
  if [ -f "$program" ] && [ -x "$program" ] && [ ! "$program" -ef "$0" ]; then real=$program; fi
done
[ -n "$real" ] || { echo "sh: ${0##*/}: not found" >&2; exit 127; }
[ -n "${FIXWRIGHT_COMMAND-}" ] || exec "$real" "$@"

# Sets `log` to a new file for this runner's events, and `only` to the tests to narrow it to.
begin() {
  log=$FIXWRIGHT_RESULTS/${FIXWRIGHT_COMMAND}_$1_$$_0.log
  only=$(cat "$FIXWRIGHT_HOOKS/only/${FIXWRIGHT_COMMAND%%.*}.$1" 2>/dev/null)
  unset FIXWRIGHT_COMMAND
  pwd -P >"$log"
}

# Runs an awk program that appends to the log. mawk would wait for a full buffer.
record() {
  case $(awk -W version 2>&1 </dev/null) in mawk*) set -- -W interactive "$@" ;; esac
  FIXWRIGHT_LOG=$log awk "$@"
}
