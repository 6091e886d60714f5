# mypy: ignore-errors
"""A pytest plugin that needs no option or variable, so no command line can displace it."""

import os

from fixwright_events import Log, bounded, chosen, describe
from pluggy import HookimplMarker

hook = HookimplMarker("pytest")


def patch(module):
    get_config = module.get_config

    def with_plugins(*arguments, **options):
        config = get_config(*arguments, **options)
        try:
            if "FIXWRIGHT_COMMAND" in os.environ:
                log = Log("pytest", ["-m", "pytest"])
                config.add_cleanup(log.close)
                config.pluginmanager.register(Recorder(config, log))
                config.pluginmanager.register(XdistWorker(log.command))
            elif "PYTEST_XDIST_WORKER" in os.environ:
                config.pluginmanager.register(XdistWorker(None))
        except Exception:
            pass
        return config

    module.get_config = with_plugins


def identify(config, nodeid):
    path, _, selector = nodeid.partition("::")
    root = getattr(config, "rootpath", None) or config.rootdir
    return {"file": os.path.normpath(os.path.join(str(root), path)), "selector": selector}


def cause_of(error):
    """pytest wraps what kept a file from loading."""
    if type(error).__name__ in ("CollectError", "ConftestImportFailure"):
        return error.__cause__ or error.__context__ or error
    return error


class XdistWorker:
    """The part that runs beside the tests, which under xdist is in other processes."""

    def __init__(self, command):
        self.command = command

    @hook(tryfirst=True)
    def pytest_configure(self, config):
        self.command = self.command or getattr(config, "workerinput", {}).get("fixwright")
        if self.command:
            option = config.option
            config.fixwright_would_abort = not (option.continue_on_collection_errors or getattr(option, "tx", None))
            option.continue_on_collection_errors = True
            option.maxfail = 0
            option.stepwise = option.stepwise_skip = False

    @hook(optionalhook=True)
    def pytest_configure_node(self, node):
        node.workerinput["fixwright"] = self.command

    @hook(trylast=True)
    def pytest_collection_modifyitems(self, config, items):
        if self.command:
            wanted = chosen(self.command, "pytest")
            items[:] = [item for item in items if wanted(**identify(config, item.nodeid))]

    @hook(hookwrapper=True)
    def pytest_runtest_makereport(self, call):
        outcome = yield
        if self.command and call.excinfo and not outcome.excinfo:
            outcome.get_result().fixwright = describe(call.excinfo.value)

    @hook(hookwrapper=True)
    def pytest_make_collect_report(self):
        outcome = yield
        call = None if outcome.excinfo else getattr(outcome.get_result(), "call", None)
        if self.command and call and call.excinfo:
            outcome.get_result().fixwright = describe(cause_of(call.excinfo.value))


class Recorder:
    def __init__(self, config, log):
        self.config, self.log = config, log
        self.unloaded, self.retried = set(), set()

    def add(self, event, nodeid, **fields):
        self.log.add(event, **identify(self.config, nodeid), **fields)

    def add_failure(self, report, **fields):
        output = [report.longreprtext, *(f"--- {title} ---\n{text}" for title, text in report.sections)]
        details = getattr(report, "fixwright", {})
        self.add("end", report.nodeid, outcome="failed", output=bounded("\n".join(output)), **details, **fields)

    @hook(hookwrapper=True)
    def pytest_load_initial_conftests(self):
        outcome = yield
        error = outcome.excinfo and outcome.excinfo[1]
        if type(error).__name__ == "ConftestImportFailure":
            cause = describe(cause_of(error))
            output = f"{cause['types'][0]}: {cause['message']}"
            self.log.add("end", file=str(error.path), outcome="failed", whole=True, output=output, **cause)

    def pytest_sessionstart(self):
        if not self.config.option.collectonly:
            self.log.add("run")

    def pytest_collectstart(self, collector):
        if collector.nodeid.endswith(".py"):
            self.add("start", collector.nodeid, whole=True)

    def pytest_collectreport(self, report):
        if report.failed and report.nodeid not in self.unloaded:
            self.unloaded.add(report.nodeid)
            self.add_failure(report, whole=True)
        elif report.skipped:
            self.add("end", report.nodeid, outcome="skipped", whole=True)

    @hook(hookwrapper=True)
    def pytest_make_collect_report(self, collector):
        yield
        if collector.nodeid.endswith(".py"):
            self.add("drop", collector.nodeid)

    def pytest_runtest_logstart(self, nodeid):
        self.add("start", nodeid)

    def pytest_runtest_logreport(self, report):
        if report.when == "setup":
            self.retried.discard(report.nodeid)
        if report.nodeid in self.retried:  # the rest of an attempt that does not count
            return
        if report.outcome == "rerun":
            self.retried.add(report.nodeid)
            self.add("drop", report.nodeid)
        elif report.failed:
            self.add_failure(report)
        elif (report.skipped or hasattr(report, "wasxfail")) and not hasattr(report, "context"):  # not a subtest
            self.add("end", report.nodeid, outcome="skipped")
        elif report.when == "teardown":
            self.add("end", report.nodeid, outcome="passed")

    def pytest_sessionfinish(self, session, exitstatus):
        if not self.config.option.collectonly:
            self.log.add("done", complete=exitstatus in (0, 1, 5) and not (session.shouldstop or session.shouldfail))
        if self.unloaded and self.config.fixwright_would_abort:
            session.exitstatus = 2  # as when pytest stops at a file that it cannot load
