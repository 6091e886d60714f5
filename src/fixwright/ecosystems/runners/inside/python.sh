fixwright_pth="import sys; fixwright = r'''$FIXWRIGHT_HOOKS/python'''; hook = open(fixwright + '/fixwright_hook.py', 'rb')"
fixwright_pth="$fixwright_pth; code = compile(hook.read(), '<fixwright>', 'exec'); hook.close()"
fixwright_pth="$fixwright_pth; exec(code, {'HERE': fixwright})"


# Has a Python load our hook even when a command replaces PYTHONPATH.
fixwright_plant() {
  for fixwright_site; do
    if [ -w "$fixwright_site" ] && [ ! -e "$fixwright_site/fixwright.pth" ]; then
      printf '%s\n' "$fixwright_pth" >"$fixwright_site/fixwright.pth"
    fi
  done 2>/dev/null
}

case :${PYTHONPATH-}: in
  *:"$FIXWRIGHT_HOOKS/python":*) ;;
  *) export PYTHONPATH="$FIXWRIGHT_HOOKS/python${PYTHONPATH:+:$PYTHONPATH}" ;;
esac
for fixwright_env in "$FIXWRIGHT_ROOT"/.*env* "$FIXWRIGHT_ROOT"/.[tn]ox/* "$FIXWRIGHT_ROOT"/* "$FIXWRIGHT_ROOT"/*/.venv; do
  [ -e "$fixwright_env/pyvenv.cfg" ] && fixwright_plant "$fixwright_env"/lib/*3*/site-packages
done
if [ -n "$FIXWRIGHT_CONFINED" ]; then # writes outside the tree are thrown away
  fixwright_env=$(command -v python3)
  for fixwright_env in "${fixwright_env%/bin/*}" "${VIRTUAL_ENV-}" ~/.cache/pypoetry/virtualenvs/* \
    ~/.local/share/virtualenvs/* ~/.local/share/hatch/env/virtual/*/*/*; do
    [ -e "$fixwright_env/pyvenv.cfg" ] && fixwright_plant "$fixwright_env"/lib/*3*/site-packages
  done
  if [ ! -d ~/.local/lib/python3.7 ] && mkdir -p ~/.local/lib; then
    (cd ~/.local/lib && mkdir -p $(printf 'python3.%s/site-packages\n' 7 8 9 10 11 12 13 14 15 16))
  fi
  fixwright_plant ~/.local/lib/*3*/site-packages
fi 2>/dev/null
