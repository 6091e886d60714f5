# Reads pairs of a text and the operator that follows it, each ended by NUL, and prints the number of each operator
# that ends a command. Bash's own parser decides, and runs nothing. Fails if the script as a whole does not parse.
parses() {
  local complaint
  complaint=$("$BASH" -n -c -- "$1" 2>&1) && [ -z "$complaint" ]
}
# In a comment or a here-document, a stray bracket does no harm.
is_code() { ! "$BASH" -n -c -- "$1 )" 2>/dev/null; }

number=0 piece=
while IFS= read -r -d '' text && IFS= read -r -d '' operator; do
  piece+=$text
  if parses "$piece" && { [ "$operator" = $'\n' ] || is_code "$piece"; }; then
    echo $number
    piece=
  else
    piece+=$operator
  fi
  number=$((number + 1))
done <"$1"
[ -z "$piece" ]
