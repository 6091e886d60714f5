case ${NODE_OPTIONS-} in
  *"$FIXWRIGHT_HOOKS"*) ;;
  *) export NODE_OPTIONS="--require \"$FIXWRIGHT_HOOKS/node/hook.cjs\"${NODE_OPTIONS:+ $NODE_OPTIONS}" ;;
esac
