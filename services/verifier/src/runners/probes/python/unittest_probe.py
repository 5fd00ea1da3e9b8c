"""Attaches to unittest's loader and suites, which every way of running it goes through, Django's included."""
import functools
import io
import os
import sys
import traceback
import unittest

import countersign_run as run

RUNNER = "unittest"
OUTCOMES = {
    "addSuccess": "passed",
    "addUnexpectedSuccess": "passed",
    "addSkip": "skipped",
    "addExpectedFailure": "skipped",
    "addFailure": "failed",
    "addError": "failed",
    "addSubTest": "failed",
}
RUN_TEST = unittest.TestCase.run.__code__
busy = False
# The runner that reports is looking for its tests. A test may do the same with a folder of its own.
discovering = False


def is_unloaded(test):
    return type(test).__module__ == "unittest.loader"


def unit_of(test):
    name = test._testMethodName if is_unloaded(test) else type(test).__module__
    path = getattr(sys.modules.get(name), "__file__", None)
    # A module that did not import is known only by its name, which is relative to where discovery started.
    candidates = (os.path.join(folder, *name.split(".")) + ".py" for folder in sys.path)
    path = path or next(filter(os.path.exists, candidates), None)
    return path and run.own(path) or ""


def name_of(test):
    return test.id().replace(type(test).__module__ + ".", "", 1).replace(".", "::")


def describe(error):
    try:
        return "".join(traceback.format_exception(*error))
    except Exception:
        return repr(error)


class Listener:
    """Hears what a result is told, by standing before its methods for the length of a run."""

    def __init__(self, result):
        self.result, self.outcomes, self.since = result, {}, run.now()
        self.names = [name for name in [*OUTCOMES, "stopTest"] if hasattr(result, name) and name not in vars(result)]

    def __enter__(self):
        self.failfast, self.result.failfast = getattr(self.result, "failfast", False), False
        for name in self.names:
            setattr(self.result, name, functools.partial(self.hear, name, getattr(self.result, name)))

    def __exit__(self, *_error):
        self.result.failfast = self.failfast
        for name in self.names:
            vars(self.result).pop(name, None)

    def hear(self, name, method, test, *args, **options):
        if name == "stopTest":
            self.report(test, *self.outcomes.pop(id(test), ("passed", "")))
        elif OUTCOMES[name] != "failed":
            if self.outcomes.get(id(test), ("",))[0] != "failed":
                self.outcomes[id(test)] = OUTCOMES[name], ""
        elif not isinstance(test, unittest.TestCase):
            run.observe(kind="broken", unit="", message=describe(args[-1]))
        elif args and args[-1] is not None:
            self.outcomes[id(test)] = "failed", describe(args[-1])
        return method(test, *args, **options)

    def report(self, test, status, message):
        unit, since, self.since = unit_of(test), self.since, run.now()
        run.took(unit, self.since - since)
        if is_unloaded(test) and status == "failed":
            run.observe(kind="broken", unit=unit, message=message)
        else:
            run.observe(kind="test", unit=unit, name=name_of(test), status=status, message=message)
            if status == "failed" and run.SETTINGS.get("bail"):
                self.result.stop()


def is_suite(test):
    return isinstance(test, unittest.BaseTestSuite)


def suites_in(suite):
    yield suite
    for inner in filter(is_suite, suite._tests):
        yield from suites_in(inner)


def keep_chosen(whole):
    suites = list(suites_in(whole))
    tests = [test for suite in suites for test in suite._tests if not is_suite(test)]
    kept = set(map(id, run.chosen(tests, lambda test: (unit_of(test), hasattr(test, "id") and name_of(test)))))
    for suite in suites:
        suite._tests = [test for test in suite._tests if is_suite(test) or id(test) in kept]


def run_canary():
    """The canary goes through unittest's own classes, but into a result that nobody else sees."""
    result = unittest.TextTestResult(unittest.runner._WritelnDecorator(io.StringIO()), False, 0)
    unittest.TestSuite([run.canary_case()(run.CANARY)])(result)
    status = "failed" if not result.wasSuccessful() else "skipped" if result.skipped else "passed"
    run.observe(kind="canary", unit=RUNNER, status=status)


def run_suite(call, suite, result, *args, **options):
    if "only" in run.SETTINGS:
        keep_chosen(suite)
    with Listener(result):
        answer = call(suite, result, *args, **options)
    if run.units:
        run.units.leave()
    if run.CANARY and getattr(result, "shouldStop", False):
        run.observe(kind="canary", unit=RUNNER, status="missing")
    elif run.CANARY:
        run_canary()
    return answer


def as_runner(owner, name, perform=lambda call, *args, **options: call(*args, **options)):
    """Reports the outermost call of a method as a runner's start and end. An exit from inside it leaves no end."""
    call = getattr(owner, name)

    @functools.wraps(call)
    def method(*args, **options):
        global busy
        finish = not busy and run.start_runner(RUNNER)
        busy = busy or bool(finish)
        try:
            answer = perform(call, *args, **options) if finish else call(*args, **options)
        except Exception as error:
            while error.__traceback__ and error.__traceback__.tb_frame.f_globals is globals():
                error.__traceback__ = error.__traceback__.tb_next
            if finish:
                run.observe(kind="broken", unit="", message=repr(error))
                finish()
            raise
        finally:
            busy = busy and not finish
        if finish:
            finish()
        return answer

    setattr(owner, name, method)


def discover(call, *args, **options):
    global discovering
    discovering = True
    try:
        return call(*args, **options)
    finally:
        discovering = False


def follow_discovery():
    find = unittest.TestLoader._find_test_path

    @functools.wraps(find)
    def method(loader, path, *args, **options):
        unit, start = discovering and path.endswith(".py") and run.own(path), run.now()
        if unit and not run.is_loaded(unit):
            return None, False
        found = find(loader, path, *args, **options)
        if unit and found[0] is not None:
            run.took(unit, run.now() - start)
        return found

    unittest.TestLoader._find_test_path = method


def is_within_test():
    frame = sys._getframe()
    while frame and frame.f_code is not RUN_TEST:
        frame = frame.f_back
    return frame or run.units.is_inherited() or (run.enclosing_runner() or [RUNNER])[0] != RUNNER


def attribute_to_units():
    """A suite calls this method before each test, also in Django's workers, where no result is heard."""
    handle = unittest.TestSuite._handleModuleFixture

    @functools.wraps(handle)
    def method(suite, test, result):
        previous = getattr(result, "_previousTestClass", None)
        if getattr(previous, "__module__", None) == type(test).__module__ or is_within_test():
            return handle(suite, test, result)
        # This ends one module and begins the next.
        run.units.enter("")
        handle(suite, test, result)
        run.units.enter(unit_of(test))

    unittest.TestSuite._handleModuleFixture = method


def attach(_unittest):
    if run.units:
        attribute_to_units()
    as_runner(unittest.TestLoader, "discover", discover)
    as_runner(unittest.TestLoader, "loadTestsFromName")
    as_runner(unittest.BaseTestSuite, "__call__", run_suite)
    follow_discovery()
