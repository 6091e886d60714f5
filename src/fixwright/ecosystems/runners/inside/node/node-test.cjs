// Watches node:test in the process of each test file. A reporter would change the command line and see events late.
const { createHook } = require("async_hooks");
const { readFileSync } = require("fs");
const { chosen, failure, openLog, safely } = require("./events.cjs");

const file = process.argv[1];

function install() {
  const isChild = process.env.NODE_TEST_CONTEXT || process.env.FIXWRIGHT_NODE_TEST === String(process.ppid);
  if (process.execArgv.includes("--test") && !isChild) {
    if (/test-isolation[= ]none/.test(process.execArgv.join(" "))) return; // no file has a process of its own
    process.env.FIXWRIGHT_NODE_TEST = process.pid; // Node 16 does not mark its children
    openLog("node", { shared: true })("done", { complete: true });
  } else if (isChild || importsRunner()) {
    const only = chosen("node");
    if (only && isChild && !only.some((test) => test.file === file)) process.exit(0);
    watch(only?.filter((test) => test.file === file).map((test) => test.selector));
  }
}

const importsRunner = safely(() => /(?:require\(|from )["']node:test["']/.test(readFileSync(require.resolve(file))));

function selectorOf(test) {
  return test.parent.parent ? `${selectorOf(test.parent)} > ${test.name}` : test.name;
}

// A wanted test needs the tests around it and inside it.
function isWanted(test, selectors) {
  const own = `${selectorOf(test)} > `;
  return selectors.some((selector) => !selector || own.startsWith(`${selector} > `) || `${selector} > `.startsWith(own));
}

function watch(selectors) {
  const loading = /(?:^| )(--(?:import|require|loader|conditions)[= ]\S+|-r \S+|--experimental-\S+-(?:types|modules|mocks)\b)/g;
  const found = [...process.execArgv.join(" ").matchAll(loading)].map((match) => match[1]);
  const options = found.filter((option) => !option.includes(__dirname)).flatMap((option) => option.split(" "));
  const limited = process.execArgv.some((word) => /^--test-timeout(?!=0$)/.test(word));
  const add = openLog("node", { program: ["node", ...options], limited });
  const state = { selectors, any: false, failed: false, errors: new Set(), uncaught: undefined };
  add("start", { file, whole: true });

  const hook = createHook({
    init: safely((id, type, trigger, resource) => {
      if (type !== "Test") return;
      hook.disable();
      let prototype = Object.getPrototypeOf(resource);
      while (!Object.hasOwn(prototype, "addPendingSubtest")) prototype = Object.getPrototypeOf(prototype);
      listen(prototype, add, state);
    }),
  }).enable();

  process.on("uncaughtExceptionMonitor", (error) => (state.uncaught ??= error));
  process.on("exit", () => finish(add, state));
}

function finish(add, state) {
  const unexplained = state.uncaught && !state.errors.has(state.uncaught);
  if (unexplained || (process.exitCode && !state.failed)) {
    add("end", { file, whole: true, ...failure(state.uncaught ?? `The file exited with status ${process.exitCode}`) });
  } else if (state.any) {
    add("drop", { file });
  } else {
    add("end", { file, outcome: "passed" }); // Node counts a plain script as one test
  }
  add("done", { complete: true });
}

function listen(prototype, add, state) {
  const isTest = (test) => test.parent && !test.filtered && test.constructor.name !== "TestHook";
  const isSuite = (test) => test.constructor.name === "Suite";
  const serials = new Map();
  const identify = (test) => {
    if (!serials.has(test)) serials.set(test, serials.size);
    return { file, selector: selectorOf(test), serial: serials.get(test) };
  };
  const before = (method, listener) => {
    const original = prototype[method];
    prototype[method] = function (...given) {
      if (safely(isTest)(this)) safely(listener)(this);
      return original.apply(this, given);
    };
  };
  const ended = new Set();
  before("run", (test) => {
    if (state.selectors && !isWanted(test, state.selectors)) Object.assign(test, { skipped: true, fn() {} });
    if (!ended.has(test)) add("start", identify(test));
  });
  before("postRun", (test) => {
    if (ended.has(test)) return;
    ended.add(test);
    const result = resultOf(test, state);
    if (!isSuite(test) || result.outcome === "failed") add("end", { ...identify(test), ...result });
    state.any = true;
  });
}

function resultOf(test, state) {
  if (test.skipped || test.isTodo || test.expectFailure) return { outcome: "skipped" };
  if (test.passed || (!test.error && test.subtests.length)) return { outcome: "passed" };
  state.failed = true;
  let { error } = test;
  if (error?.failureType === "subtestsFailed") return { outcome: "passed" };
  if (error?.failureType === "testTimeoutFailure") return { ...failure(error), outcome: "hung" };
  if (!error || error.failureType === "cancelledByParent") error = test.parent.error ?? error;
  const cause = error?.cause ?? error ?? "The test did not finish";
  state.errors.add(cause);
  return failure(cause);
}

module.exports = { install };
