case :${PYTHONPATH-}: in
  *:"$FIXWRIGHT_HOOKS/python":*) ;;
  *) export PYTHONPATH="$FIXWRIGHT_HOOKS/python${PYTHONPATH:+:$PYTHONPATH}" ;;
esac
for fixwright_env in "$FIXWRIGHT_ROOT"/.*env* "$FIXWRIGHT_ROOT"/.[tn]ox/* "$FIXWRIGHT_ROOT"/* "$FIXWRIGHT_ROOT"/*/.venv; do
  [ -e "$fixwright_env/pyvenv.cfg" ] && fixwright_plant "$fixwright_env"/lib/*/site-packages
done
if [ -n "$FIXWRIGHT_CONFINED" ]; then # writes outside the tree are thrown away
  fixwright_env=$(command -v python3)
  for fixwright_env in "${fixwright_env%/bin/*}" "${VIRTUAL_ENV-}" ~/.cache/pypoetry/virtualenvs/* \
    ~/.local/share/virtualenvs/* ~/.local/share/hatch/env/virtual/*/*/*; do
    [ -e "$fixwright_env/pyvenv.cfg" ] && fixwright_plant "$fixwright_env"/lib/*/site-packages
  done
  if [ ! -d ~/.local/lib/python3.7 ] && mkdir -p ~/.local/lib; then
    (cd ~/.local/lib && mkdir -p $(printf 'python3.%s/site-packages\n' 7 8 9 10 11 12 13 14 15 16))
  fi
  fixwright_plant ~/.local/lib/*/site-packages
fi 2>/dev/null
