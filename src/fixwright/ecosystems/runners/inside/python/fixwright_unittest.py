# mypy: ignore-errors
"""Listens to the result of unittest's text runner, which Django's runner and most others build on."""

import os
import sys
import traceback
import unittest.loader

from fixwright_events import Log, bounded, chosen, describe


def patch(module):
    run, make_stand_in = module.TextTestRunner.run, unittest.loader._FailedTest.__init__

    def keep_cause(self, *arguments):
        make_stand_in(self, *arguments)
        self.fixwright_cause = sys.exc_info()[1] or self._exception

    def run_recorded(self, suite, *arguments, **options):
        try:
            recorder = ResultRecorder(self, suite)
        except Exception:  # a test started this runner, or it is one that we do not know
            return run(self, suite, *arguments, **options)
        try:
            result = run(self, suite, *arguments, **options)
            recorder.log.add("done", complete=not getattr(result, "shouldStop", False))
            return result
        finally:
            del self._makeResult
            recorder.log.close()

    unittest.loader._FailedTest.__init__ = keep_cause
    module.TextTestRunner.run = run_recorded


def file_of_module(name):
    """Also for one that failed to load."""
    loaded = getattr(sys.modules.get(name), "__file__", None)
    paths = [os.path.join(folder, *name.split(".")) + end for folder in sys.path for end in (".py", "/__init__.py")]
    return loaded or next(filter(os.path.isfile, paths), "")


def identify(test):
    if hasattr(test, "fixwright_cause") or type(test).__name__ == "ModuleSkipped":
        name = test._testMethodName
        frames = describe(getattr(test, "fixwright_cause", None))["frames"]
        named = [frame for frame in frames if frame.endswith(os.sep + name + ".py")]
        file = named[-1] if named else file_of_module(name)
        return {"file": file and os.path.abspath(file), "selector": "" if file else name, "whole": True}
    file = test._dt_test.filename if hasattr(test, "_dt_test") else file_of_module(type(test).__module__)
    return {"file": os.path.abspath(file) if file else "", "selector": test.id()}


def narrow(suite, wanted):
    """Leave out the tests that are not wanted, and list the others."""
    if hasattr(suite, "subsuites"):  # Django's parallel suite
        return [test for part in suite.subsuites for test in narrow(part, wanted)]
    if not isinstance(getattr(suite, "_tests", None), list):
        test = identify(suite) if hasattr(suite, "id") else None
        return [test] if test and (test.get("whole") or wanted(test["file"], test["selector"])) else []
    parts = [(part, narrow(part, wanted)) for part in suite._tests]
    suite._tests[:] = [part for part, tests in parts if tests or not hasattr(part, "id")]
    return [test for _, tests in parts for test in tests]


class ResultRecorder:
    def __init__(self, runner, suite):
        self.planned = narrow(suite, chosen(os.environ["FIXWRIGHT_COMMAND"], "unittest"))
        make_result = runner._makeResult
        django = "django.test.runner" in sys.modules and "test" in sys.argv
        self.log = Log("unittest", [sys.argv[0], "test"] if django else ["-m", "unittest"])
        self.log.add("run")
        runner._makeResult = lambda: self.listen_to(make_result())
        runner.failfast = False
        if hasattr(suite, "failfast"):
            suite.failfast = False

    def listen_to(self, result):
        listeners = {
            "startTest": lambda test: self.log.add("start", **identify(test)),
            "stopTest": lambda test: sys.exc_info()[0] is KeyboardInterrupt or self.end(test, "passed"),
            "addError": self.fail,
            "addFailure": self.fail,
            "addSubTest": lambda test, subtest, error: error and self.fail(test, error, f"{subtest}\n"),
            "addSkip": lambda test, reason: hasattr(test, "test_case") or self.end(test, "skipped"),
            "addExpectedFailure": lambda test, error: self.end(test, "skipped"),
            "addUnexpectedSuccess": lambda test: self.end(test, "failed", output="Unexpected success"),
        }
        for name, listener in listeners.items():
            if hasattr(result, name):
                setattr(result, name, self.after(getattr(result, name), listener))
        return result

    def after(self, method, listener):
        def both(*arguments, **options):
            try:  # noqa: SIM105
                listener(*arguments, *options.values())
            except Exception:
                pass
            return method(*arguments, **options)

        return both

    def fail(self, test, error, heading=""):
        trace = error[2]
        while trace and "__unittest" in trace.tb_frame.f_globals:
            trace = trace.tb_next
        output = heading + "".join(traceback.format_exception(error[0], error[1], trace))
        self.end(test, "failed", output=bounded(output), **describe(getattr(test, "fixwright_cause", error[1])))

    def end(self, test, outcome, **fields):
        for each in self.affected(test):
            self.log.add("end", outcome=outcome, **each, **fields)

    def affected(self, test):
        """What befalls the setup of a class or a module befalls each of its tests."""
        if type(test).__name__ != "_ErrorHolder":
            return [identify(test)]
        fixture, _, owner = test.id().rstrip(")").partition(" (")
        tests = [each for each in self.planned if each["selector"].startswith(owner + ".")]
        if tests and fixture.startswith("setUp"):
            return tests
        return [{"file": tests[0]["file"] if tests else "", "selector": f"{owner}.{fixture}"}]
