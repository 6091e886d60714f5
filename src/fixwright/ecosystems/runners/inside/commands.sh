# Runs the commands of a script so that a failure ends only its own command.
#
# Each command runs in a subshell of the one before, so it has the folder, variables, options and traps that the
# earlier ones left. When a command ends its subshell, the shell around it goes on with the next.
# `fixwright_next` is generated: it holds the commands, and calls these.

fixwright_begin() {
  export FIXWRIGHT_COMMAND="$fixwright_prefix$fixwright_at"
  fixwright_hooks
  printf '%s begin %s;' "$FIXWRIGHT_MARK" "$FIXWRIGHT_COMMAND" >&7
  : >|"$FIXWRIGHT_RESULTS/$FIXWRIGHT_COMMAND.began"
}

fixwright_options() {
  case $fixwright_flags in *e*x* | *x*e*) set -ex ;; *e*) set -e ;; *x*) set -x ;; esac
}

# Notes the status of the command, and which one comes next.
fixwright_end() {
  echo "$1" >|"$FIXWRIGHT_RESULTS/$fixwright_prefix$fixwright_at.status"
  printf '%s end %s;' "$FIXWRIGHT_MARK" "$fixwright_prefix$fixwright_at" >&7
  [ "$fixwright_failed" != 0 ] || fixwright_failed=$1
  fixwright_at=$2
}

# The command left its shell alive. If it failed, it was a condition, which counts only at the script's end.
fixwright_survived() {
  if [ "$fixwright_status" = 0 ]; then
    fixwright_end 0 $((fixwright_at + 1))
  elif [ "$fixwright_if_false" = "$fixwright_count" ]; then
    fixwright_end "$fixwright_status" "$fixwright_count"
  else
    fixwright_end 0 "$fixwright_if_false"
  fi
}

# The subshell has ended: after all the later commands, by `exit 0`, or by a failure.
fixwright_exited() {
  if [ -e "$FIXWRIGHT_RESULTS/$fixwright_prefix$fixwright_at.status" ]; then
    exit "$1"
  elif [ "$1" = 0 ]; then
    fixwright_end 0 "$fixwright_count"
  else
    fixwright_end "$1" "$fixwright_if_failed"
  fi
}

fixwright_flags=$- fixwright_at=0 fixwright_failed=0
set +ex
exec 7>&1
