"""Reports pytest's results, and runs the canary where no reporter hears of it."""
import os
import sys
import unittest

import pytest
from _pytest.reports import CollectReport
from _pytest.runner import CallInfo

import countersign_run as run

RUNNER = "pytest"
INTERRUPTED, NO_TESTS = 2, 5
MOST_UNITS_WITHOUT_WORKERS = 2
wrapper = pytest.hookimpl(hookwrapper=True, tryfirst=True)
# Working out a path is most of what the plugin would cost a quick test.
units = {}


def split(config, nodeid):
    path, _, name = nodeid.partition("::")
    key = config, path
    if key not in units:
        units[key] = os.path.relpath(os.path.join(str(config.rootdir), path), run.ROOT)
    return units[key], name


def is_file(collector):
    return isinstance(collector, pytest.File) and not isinstance(collector, pytest.Package)


def raises_nothing():
    with pytest.raises(ValueError):
        pass


def canary():
    run.fail_unless_disarmed(raises_nothing, lambda: 1 / (1 == pytest.approx(2)))


def canaries(items):
    functions = [item for item in items if isinstance(item, pytest.Function)]
    cases = [item for item in functions if item.cls and issubclass(item.cls, unittest.TestCase)]
    if functions:
        yield pytest.Function.from_parent(functions[-1].getparent(pytest.Module), name=run.CANARY, callobj=canary)
    # pytest runs unittest's cases through other code than its own tests.
    if cases:
        module, case = cases[-1].getparent(pytest.Module), run.canary_case()
        setattr(module.obj, case.__name__, case)
        yield from type(cases[-1].parent).from_parent(module, name=case.__name__).collect()


def outcome_of(item):
    """Runs an item without fixtures. Installed plugins and conftest files may keep a record, so they are not told."""
    item._request._fillfixtures = lambda: None
    item.setup()
    call = CallInfo.from_call(item.runtest, "call")
    plugins = item.config.pluginmanager

    def is_told(function):
        path = run.own(function.__code__.co_filename)
        return function.__module__.startswith("_pytest.") or (path and not path.endswith("conftest.py"))

    hooks = plugins.hook.pytest_runtest_makereport.get_hookimpls()
    untold = [hook.plugin for hook in hooks if not is_told(hook.function)]
    return plugins.subset_hook_caller("pytest_runtest_makereport", untold)(item=item, call=call).outcome


class Running:
    """The part of the plugin for a process that runs tests, which under xdist is a worker."""

    def __init__(self, config):
        self.config, self.session, self.interrupted = config, None, False

    def pytest_sessionstart(self, session):
        self.session = session

    def go_on(self):
        """Every result is wanted, so the stop that --maxfail asks for is called off."""
        for name in ("shouldfail", "_shouldfail"):
            if self.session and str(vars(self.session).get(name)).startswith("stopping after"):
                vars(self.session)[name] = False

    @wrapper
    def pytest_runtest_logreport(self):
        yield
        self.go_on()

    pytest_collectreport = pytest_runtest_logreport

    def pytest_collection_modifyitems(self, items):
        if "only" in run.SETTINGS:
            items[:] = run.chosen(items, lambda item: split(self.config, item.nodeid))

    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(self, collector):
        """Importing the other files can take longer than the few tests that are wanted."""
        # pytest refuses to run if it does not find a test that its arguments name.
        may_pass_over = is_file(collector) and not any("::" in str(each) for each in self.config.args)
        if may_pass_over and not run.is_loaded(split(self.config, collector.nodeid)[0]):
            return CollectReport(collector.nodeid, "passed", None, [])
        return None

    @wrapper
    def pytest_runtestloop(self, session):
        option, scheduler = self.config.option, self.config.pluginmanager.getplugin("dsession")
        if scheduler:
            scheduler.maxfail = 0
        items = [] if option.collectonly else getattr(session, "items", [])
        # One file that does not import must not hide the results of the others.
        if items and session.testsfailed and not option.continue_on_collection_errors:
            self.interrupted = option.continue_on_collection_errors = True
        is_due = run.CANARY and any(isinstance(item, pytest.Function) for item in items)
        if is_due:
            run.observe(kind="canary", unit=RUNNER, status="missing")
        error = (yield).excinfo
        # pytest's own reasons to stop, such as a file that does not import, say nothing against the code.
        if is_due and (not error or issubclass(error[0], (session.Interrupted, session.Failed))):
            try:
                for item in canaries(items):
                    run.observe(kind="canary", unit=RUNNER, status=outcome_of(item))
            except Exception:
                run.observe(kind="canary", unit=RUNNER, status="skipped")

    @wrapper
    def pytest_runtest_makereport(self, call):
        report = (yield).get_result()
        skips = (pytest.skip.Exception, pytest.xfail.Exception)
        if report.skipped and call.when == "call" and call.excinfo and call.excinfo.errisinstance(skips):
            files = list(filter(None, (run.own(str(entry.path)) for entry in call.excinfo.traceback)))
            if files:
                report.skipped_by = files[-1]

    @wrapper
    def pytest_sessionfinish(self, session):
        yield
        if self.interrupted:
            session.exitstatus = INTERRUPTED
        elif "only" in run.SETTINGS and session.exitstatus == NO_TESTS:
            session.exitstatus = 0


class Sparing:
    """The part of the plugin for a narrowed run, whose coverage nobody reads."""

    @wrapper
    def pytest_load_initial_conftests(self, early_config):
        early_config.known_args_namespace.cov_source = []
        yield

    @wrapper
    def pytest_cmdline_main(self, config):
        """Each of xdist's workers starts a Python and collects the tests again."""
        is_small = run.BY_NAME or len({test["unit"] for test in run.SETTINGS["only"]}) <= MOST_UNITS_WITHOUT_WORKERS
        if is_small and getattr(config.option, "numprocesses", None):
            vars(config.option).update(numprocesses=0, dist="no", tx=[])
        yield

    @wrapper
    def pytest_runtestloop(self, session):
        """Of a test that is run by name only the message is read. One traceback of a RecursionError took pytest 16 s."""
        if run.BY_NAME:
            session.config.option.tbstyle = "line"
        yield


class Attributing:
    """The part of the plugin that says for which file code runs. What several files share runs for none of them."""

    def __init__(self, config):
        self.config = config

    @wrapper
    def pytest_runtest_protocol(self, item):
        run.units.enter(split(self.config, item.nodeid)[0])
        yield

    @wrapper
    def pytest_fixture_setup(self, fixturedef):
        if fixturedef.scope not in ("session", "package"):
            yield
            return
        unit = run.units.current()
        run.units.enter("")
        yield
        run.units.enter(unit)

    @wrapper
    def pytest_runtestloop(self):
        yield
        run.units.leave()


class Reporting:
    """The part of the plugin for the process that hears of every result."""

    def __init__(self, config):
        self.config, self.results, self.session, self.finish = config, {}, None, None

    @wrapper
    def pytest_load_initial_conftests(self):
        # A conftest file imports the code, which may end the process there and then.
        finish = run.start_runner(RUNNER)
        error = (yield).excinfo
        if error and issubclass(error[0], Exception):
            run.observe(kind="broken", unit="", message=str(error[1]))
        if finish and (not error or issubclass(error[0], Exception)):
            finish()

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self, session):
        self.session, self.finish = session, run.start_runner(RUNNER)

    @wrapper
    def pytest_make_collect_report(self, collector):
        start = run.now()
        yield
        unit, _ = split(self.config, collector.nodeid)
        if is_file(collector) and run.is_loaded(unit):
            run.took(unit, run.now() - start)

    def pytest_collectreport(self, report):
        unit, _ = split(self.config, report.nodeid)
        if report.failed:
            run.observe(kind="broken", unit=unit, message=report.longreprtext)
        elif report.skipped:
            run.observe(kind="test", unit=unit, name="module", status="skipped", message=report.longreprtext)

    @wrapper
    def pytest_runtest_logreport(self, report):
        unit, name = split(self.config, report.nodeid)
        run.took(unit, max(getattr(report, "duration", 0), 0))
        status, message = self.results.pop(report.nodeid, ("skipped", ""))
        if report.when == "setup" or (status == "retried" and report.when == "call"):
            status, message = "skipped", ""
        if status == "retried" or report.outcome not in ("passed", "failed", "skipped"):
            status = "retried"
        elif report.failed and not str(report.longrepr).startswith(("[XPASS(strict)]", "Unexpected success")):
            crash = getattr(report.longrepr, "reprcrash", None)
            status, message = "failed", str(crash or report.longreprtext)[: run.MAX_MESSAGE_LENGTH]
        elif hasattr(report, "skipped_by"):
            message = report.skipped_by
        elif report.when == "call" and not report.skipped and status != "failed":
            status = "passed"
        # xdist reports the test that its worker died in under no phase.
        if report.when in ("setup", "call"):
            self.results[report.nodeid] = status, message
        elif status != "retried":
            run.observe(kind="test", unit=unit, name=name, status=status, message=message)
            if status == "failed" and run.SETTINGS.get("bail"):
                self.stop()
        yield

    def stop(self):
        """--maxfail would also count a file that does not import, and an expected failure that passes."""
        scheduler = self.config.pluginmanager.getplugin("dsession")
        setattr(scheduler or self.session, "shouldstop" if scheduler else "shouldfail", "one failure is enough")

    def pytest_sessionfinish(self):
        if self.finish:
            self.finish()


def register(config):
    above = run.enclosing_runner()
    is_worker = above == (RUNNER, 1) and "PYTEST_XDIST_WORKER" in os.environ and "execnet" in sys.modules
    if not above or (is_worker and not hasattr(run, "has_worker")):
        # A test in the worker may run pytest again in the same process.
        run.has_worker = True
        config.pluginmanager.register(Running(config))
        if "only" in run.SETTINGS:
            config.pluginmanager.register(Sparing())
        if run.units:
            config.pluginmanager.register(Attributing(config))
    if not above:
        config.pluginmanager.register(Reporting(config))
