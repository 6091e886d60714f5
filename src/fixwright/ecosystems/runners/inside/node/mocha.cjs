// Listens to Mocha's runner, since Mocha takes only one reporter.
const { resolve } = require("path");
const { chosen, failure, onRequire, openLog, safely } = require("./events.cjs");

let patched = false;

function install() {
  onRequire((request, exported) => {
    if (patched || typeof exported !== "function" || exported.name !== "Mocha" || !exported.prototype.run) return;
    patched = true;
    patch(exported.prototype);
  });
}

function patch(prototype) {
  const { loadFilesAsync, run } = prototype;
  let first, add;
  let unloaded = 0;
  const isOurs = (mocha) => {
    if (!first && process.env.FIXWRIGHT_COMMAND) [first, add] = [mocha, safely(openLog)("mocha")];
    return add && mocha === first;
  };

  // Mocha stops at the first file that fails to load.
  prototype.loadFilesAsync = async function (...given) {
    if (!isOurs(this)) return loadFilesAsync.apply(this, given);
    const { files } = this;
    for (const file of files) {
      const whole = { file: resolve(file), whole: true };
      this.files = [file];
      add("start", whole);
      try {
        await loadFilesAsync.apply(this, given);
        add("drop", whole);
      } catch (error) {
        unloaded++;
        console.error(error);
        add("end", { ...whole, ...failure(error) });
      }
    }
    this.files = files;
  };

  prototype.run = function (done) {
    if (!isOurs(this)) return run.call(this, done);
    const stops = unloaded || this.suite.bail(); // its exit status counts failures
    this.options.bail = false;
    safely(prepare)(this.suite, chosen("mocha"));
    const runner = run.call(this, (failures) => done?.(stops ? Math.min(failures + unloaded, 1) : failures));
    safely(listen)(runner, add);
    return runner;
  };
}

const fileOf = (test) => (test.file ? resolve(test.file) : "");
const selectorOf = (test) => test.titlePath().join(" > ");

function prepare(suite, only) {
  suite.bail(false);
  const wanted = (test) => only.some((each) => each.file === fileOf(test) && ["", selectorOf(test)].includes(each.selector));
  if (only) suite.tests = suite.tests.filter(wanted);
  for (const child of suite.suites) prepare(child, only);
}

function listen(runner, add) {
  const ended = new Set();
  const identify = (test) => ({ file: fileOf(test), selector: selectorOf(test) });
  const on = (event, listener) => runner.on(event, safely(listener));
  const end = (test, result) => {
    ended.add(test);
    add("end", { ...identify(test), ...result });
  };
  on("test", (test) => add("start", identify(test)));
  on("retry", (test) => add("drop", identify(test)));
  on("pass", (test) => end(test, { outcome: "passed" }));
  on("pending", (test) => end(test, { outcome: "skipped" }));
  on("fail", (test, error) => {
    // A hook's failure keeps the rest of its suite from running.
    const blocked = [];
    if (test.type === "hook") test.parent.eachTest?.((each) => ended.has(each) || each.isPending() || blocked.push(each));
    for (const each of blocked.length ? blocked : [test]) end(each, failure(error));
  });
  on("end", () => add("done", { complete: true }));
}

module.exports = { install };
