# Logs the events of `go test -json`, with a bounded part of each test's output, and prints what `go test` would have.
function field(name) {
  if (!match($0, "\"" name "\":\"([^\"\\\\]|\\\\.)*\"")) return ""
  return substr($0, RSTART + length(name) + 4, RLENGTH - length(name) - 5)
}
function plain(text,    parts, count, at, result) {
  count = split(text, parts, /\\\\/)
  for (at = 1; at <= count; at++) {
    text = parts[at]
    gsub(/\\n/, "\n", text); gsub(/\\t/, "\t", text); gsub(/\\r/, "\r", text); gsub(/\\"/, "\"", text)
    gsub(/\\u003c/, "<", text); gsub(/\\u003e/, ">", text); gsub(/\\u0026/, "\\&", text); gsub(/\\u001b/, "\033", text)
    result = result (at > 1 ? "\\" : "") text
  }
  return result
}
function keep() {
  if ((size += length($0)) < 70000000) print >> ENVIRON["FIXWRIGHT_LOG"]
  fflush()
}
!/^\{"(Time|ImportPath)"/ {
  if (/^(ok|FAIL|\?)/) print; else print > "/dev/stderr"
  if (++lines[""] <= 300) keep()
  next
}
{
  action = field("Action"); test = field("Test"); key = field("Package") field("ImportPath") " " test
  text = plain(field("Output"))
  if (style == "json") print
  else if (action == "build-output") printf "%s", text > "/dev/stderr"
  else if (style == "verbose" || (test == "" && text != "PASS\n")) printf "%s", text
  else if (text ~ /^ *--- FAIL/) held[key] = text held[key]
  else if (text ~ /^panic: / || key in panicked) { printf "%s%s", held[key], text; held[key] = ""; panicked[key] }
  else if (test != "" && text !~ /^=== /) held[key] = held[key] text
  if (action == "fail" || length(held[key]) > 65536) { printf "%s", held[key]; held[key] = "" }
  if (text ~ /^panic: /) lines[key] = 0
  if (text == "" || ++lines[key] <= 200) keep()
  if (action ~ /^(pass|fail|skip)$/) { delete held[key]; delete lines[key] }
}
