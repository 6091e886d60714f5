// Adds this file to Jest's reporters once the configuration is read, so that the project's own stay.
const { existsSync } = require("fs");
const { chosen, failure, namePattern, onRequire, openLog, safely } = require("./events.cjs");

const state = (process[Symbol.for("fixwright.jest")] ??= {});

function install() {
  onRequire((request, exported) => {
    if (request !== "jest-config" || !exported.readConfigs) return;
    const readConfigs = async (...given) => {
      const read = await exported.readConfigs(...given);
      return { ...read, globalConfig: safely(adapt)(read.globalConfig) ?? read.globalConfig };
    };
    return Object.create(exported, { readConfigs: { value: readConfigs, enumerable: true } });
  });
}

function adapt(config) {
  if (!process.env.FIXWRIGHT_COMMAND || config.listTests || process.argv.includes("--showConfig")) return config;
  state.add = openLog("jest");
  const adapted = { ...config, bail: 0, reporters: [...(config.reporters ?? [["default", {}]]), [__filename, {}]] };
  const only = chosen("jest")?.filter((test) => existsSync(test.file));
  if (only?.length) {
    adapted.nonFlagArgs = [...new Set(only.map((test) => test.file))];
    adapted.testNamePattern = namePattern(only) ?? config.testNamePattern;
    adapted.runTestsByPath = adapted.passWithNoTests = true;
  }
  return Object.freeze(adapted);
}

// Projects that share a file run it once each, and at the same time.
function identify(file, test) {
  const project = file.context.config.displayName?.name;
  return { file: file.path, selector: test ? [...test.ancestorTitles, test.title].join(" > ") : "", project };
}

function resultOf(test) {
  if (test.status !== "failed") return { outcome: test.status === "passed" && !test.failing ? "passed" : "skipped" };
  const stack = test.failureMessages.join("\n");
  const name = test.failureDetails?.[0]?.matcherResult ? "AssertionError" : undefined;
  return failure({ name, message: stack.split(/\n +at /)[0], stack });
}

class Reporter {
  onTestFileStart = safely((file) => state.add("start", { ...identify(file), whole: true }));
  onTestCaseStart = safely((file, test) => state.add("start", identify(file, test)));
  onTestCaseResult = safely((file, test) => state.add("end", { ...identify(file, test), ...resultOf(test) }));

  // The file's own list is final: it has the skipped tests, and the last of a test's retries.
  onTestFileResult = safely((file, result) => {
    state.add("reset", identify(file));
    result.testResults.forEach((test, serial) => state.add("end", { ...identify(file, test), serial, ...resultOf(test) }));
    if (result.testExecError) {
      const { message, stack } = result.testExecError;
      const error = { message: message || result.failureMessage, stack: `${result.failureMessage}\n${stack ?? ""}` };
      state.add("end", { ...identify(file), whole: true, ...failure(error) });
    }
  });
  onRunComplete = safely((contexts, all) => state.add("done", { complete: !all.wasInterrupted }));
  getLastError() {}
}

module.exports = Object.assign(Reporter, { install });
