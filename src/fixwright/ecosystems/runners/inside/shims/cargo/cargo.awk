# Logs the output of `cargo test`, with a bounded part of each test's, and sends Cargo's own lines back to stderr.
/^running [0-9]+ tests?$/ { testing = 1 }
/^error: (doc)?test failed/ { testing = 0 }
{
  if (testing || /^(\{|$)/) print; else print > "/dev/stderr"
  if (/^(test |running |---- |error|failures:|thread ')/ || /^(\033\[[0-9;]*m)* +(Running|Doc-tests)/) lines = 0
  if (++lines <= 200 && (size += length($0)) < 70000000) print >> ENVIRON["FIXWRIGHT_LOG"]
  fflush()
}
/^test result: / { testing = 0 }
