// Writes what a runner does, one line of JSON at a time.
const { openSync, readFileSync, writeSync } = require("fs");
const Module = require("module");

const { stringify } = JSON;
const { FIXWRIGHT_COMMAND: command, FIXWRIGHT_HOOKS: hooks, FIXWRIGHT_RESULTS: results } = process.env;
let opened = 0;

// Returns a function that adds an event. Unless `shared`, the processes that this one starts report nothing.
function openLog(runner, { shared = false, ...header } = {}) {
  const file = openSync(`${results}/${command}_${runner}_${process.pid}_${opened++}.log`, "a");
  if (!shared) delete process.env.FIXWRIGHT_COMMAND;
  const add = safely((event, fields) => writeSync(file, `${stringify({ event, ...fields })}\n`));
  add("run", { directory: process.cwd(), program: [process.argv[1]], ...header });
  return add;
}

// The tests to narrow the run to, or null for all. A test with no selector stands for its whole file.
function chosen(runner) {
  try {
    return JSON.parse(readFileSync(`${hooks}/only/${command.split(".")[0]}.${runner}`, "utf8"));
  } catch {
    return null;
  }
}

// A pattern for the ends of these tests' full names, or undefined if a whole file is wanted.
function namePattern(tests) {
  const names = tests.map((test) => test.selector.split(" > ").pop().replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return names.includes("") ? undefined : `(?:${names.join("|")})$`;
}

function bounded(text) {
  return text.length < 32000 ? text : `${text.slice(0, 16000)}\n[...]\n${text.slice(-16000)}`;
}

function failure(error) {
  const message = String(error?.message ?? error);
  const stack = String(error?.stack ?? "");
  return {
    outcome: "failed",
    types: [error?.name, error?.code].filter((word) => typeof word === "string"),
    message: message.slice(0, 2000),
    output: bounded(stack.includes(message) ? stack : `${message}\n${stack}`),
  };
}

function safely(listener) {
  return function (...given) {
    try {
      return listener.apply(this, given);
    } catch {}
  };
}

// Lets `change` see, and replace, what each `require` returns.
function onRequire(change) {
  const load = Module._load;
  Module._load = function (request, ...rest) {
    const exported = load.call(this, request, ...rest);
    return safely(change)(request, exported) || exported;
  };
}

module.exports = { chosen, failure, namePattern, onRequire, openLog, safely };
