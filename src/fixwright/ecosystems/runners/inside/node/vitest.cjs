// Listens to what Vitest tells its reporters, since --reporter would replace those of the configuration.
const { readdirSync, readFileSync, realpathSync } = require("fs");
const Module = require("module");
const { pathToFileURL } = require("url");
const { chosen, failure, namePattern, openLog, safely } = require("./events.cjs");

function install() {
  const entry = safely(realpathSync)(process.argv[1]);
  const folder = /^(.*\/vitest)\/(vitest\.mjs|dist\/cli\.js)$/.exec(entry ?? "")?.[1];
  if (!folder) return;
  const { runMain } = Module;
  Module.runMain = (...given) => {
    const run = () => runMain(...given);
    findClass(folder).then(patch).then(run, run);
  };
}

// The package does not export the class, and the name of its file holds a hash.
async function findClass(folder) {
  const files = readdirSync(`${folder}/dist`, { recursive: true }).filter((name) => /\/(cli-api|node)[.-].*js$/.test(name));
  const file = files.find((name) => readFileSync(`${folder}/dist/${name}`, "utf8").includes("\nclass Vitest {"));
  const exported = await import(pathToFileURL(`${folder}/dist/${file}`));
  const named = (name) => Object.values(exported).find((value) => value?.name === name);
  return named("Vitest") ?? classMadeBy(named("VitestPlugin"));
}

// Before version 3 not even its own file exports it. Catch an instance at its first assignment, and go no further.
function classMadeBy(plugin) {
  let found;
  function set() {
    found = this.constructor;
    throw new Error("found");
  }
  Object.defineProperty(Object.prototype, "mode", { configurable: true, set });
  try {
    plugin().catch(() => {});
  } finally {
    delete Object.prototype.mode;
  }
  return found;
}

function patch({ prototype }) {
  const { start, report } = prototype;
  let add;
  prototype.start = function (filters, ...rest) {
    add = safely(openLog)("vitest");
    return start.call(this, safely(adapt)(this) ?? filters, ...rest);
  };
  prototype.report = function (event, ...given) {
    if (add) safely(record)(this, add, event, given);
    return report.call(this, event, ...given);
  };
}

// Returns the files to run, if not all are wanted.
function adapt(vitest) {
  const only = chosen("vitest");
  const pattern = only && namePattern(only);
  for (const config of [vitest.config, vitest.configOverride, ...vitest.projects.map((project) => project.config)]) {
    config.bail = 0;
    if (pattern) config.testNamePattern = new RegExp(pattern);
  }
  return only?.map((test) => test.file);
}

// Workers send their updates late, so a test's start is no evidence of a hang. That of a file is.
function record(vitest, add, event, given) {
  if (event === "onTestModuleQueued") {
    add("start", { ...identify(given[0].task), whole: true });
  } else if (event === "onTestModuleEnd") {
    addFile(add, given[0].task);
  } else if (event === "onFinished" || event === "onTestRunEnd") {
    for (const file of vitest.state.getFiles()) addFile(add, file);
    add("done", { complete: !vitest.isCancelling });
  }
}

function identify(file, titles = []) {
  return { file: file.filepath, selector: titles.join(" > "), project: file.projectName };
}

const added = new WeakSet();

function addFile(add, file) {
  if (added.has(file)) return;
  added.add(file);
  let serial = 0;
  const visit = (task, titles, inherited) => {
    const error = task.result?.state === "fail" ? task.result.errors?.[0] : undefined;
    if (!task.tasks) return add("end", { ...identify(file, titles), serial: serial++, ...resultOf(task, error, inherited) });
    if (error && task !== file) add("end", { ...identify(file, titles), serial: serial++, ...failure(error) });
    for (const child of task.tasks) visit(child, [...titles, child.name], error ?? inherited);
  };
  add("reset", identify(file));
  visit(file, []);
  if (file.result?.errors?.length) add("end", { ...identify(file), whole: true, ...failure(file.result.errors[0]) });
}

function resultOf(test, error, inherited) {
  if (error) return failure(error);
  if (test.result?.state === "pass") return { outcome: test.fails ? "skipped" : "passed" };
  return inherited && test.mode === "run" ? failure(inherited) : { outcome: "skipped" };
}

module.exports = { install };
