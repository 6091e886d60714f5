// Loaded as Node starts. If anything here fails, the command runs as it would and is judged by its exit status.
try {
  if (process.env.FIXWRIGHT_COMMAND && require("worker_threads").isMainThread) {
    for (const runner of ["node-test", "jest", "vitest", "mocha"]) require(`./${runner}.cjs`).install();
  }
} catch {}
