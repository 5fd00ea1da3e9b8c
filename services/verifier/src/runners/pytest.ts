import type { Runner } from './runner';

const PLUGIN = String.raw`
import json, os, unittest
import pytest

FOLDER = os.path.dirname(__file__)
with open(os.path.join(FOLDER, "settings.json")) as file:
    CANARY = "test_" + json.load(file)["canary"]


def fail_every_assert():
    case = unittest.TestCase()
    def raises_nothing():
        with pytest.raises(ValueError):
            pass
    for falsehood in (
        lambda: case.assertEqual(1, 2), lambda: case.assertTrue(False), lambda: case.assertFalse(True),
        lambda: case.assertIn(1, []), lambda: case.assertListEqual([1], [2]), lambda: case.assertIs(1, None),
        lambda: case.assertRaises(ValueError, int), lambda: case.assertAlmostEqual(1, 2), raises_nothing,
    ):
        try:
            falsehood()
            return
        except BaseException:
            pass
    if 1 != pytest.approx(2):
        raise AssertionError(CANARY)


class Canary:
    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items):
        yield
        module = next(filter(None, (item.getparent(pytest.Module) for item in reversed(items))), None)
        if module:
            items.append(pytest.Function.from_parent(module, name=CANARY, callobj=fail_every_assert))

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item, call):
        report = (yield).get_result()
        if report.skipped and call.when == "call" and call.excinfo and call.excinfo.errisinstance(
            (pytest.skip.Exception, pytest.xfail.Exception)
        ):
            frames = [str(entry.path) for entry in call.excinfo.traceback]
            ours = [os.path.relpath(path, item.config.rootdir) for path in frames if "-packages" not in path]
            ours = [path for path in ours if not path.startswith("..")]
            if ours and "test" not in ours[-1].lower() and ours[-1] != item.location[0]:
                report.skipped_by = ours[-1]


class Observer:
    def __init__(self, config, checkout):
        self.root, self.checkout, self.results = str(config.rootdir), checkout, {}
        self.observe(kind="started", runner="pytest")

    def observe(self, **observation):
        line = "\n" + json.dumps(observation) + "\n"
        os.write(OBSERVATIONS, line.encode())

    def split(self, nodeid):
        path, _, name = nodeid.partition("::")
        return os.path.relpath(os.path.join(self.root, path), self.checkout), name

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node):
        node.workerinput["countersign"] = True

    def pytest_collectreport(self, report):
        unit, _ = self.split(report.nodeid)
        if report.failed:
            self.observe(kind="broken", unit=unit, message=report.longreprtext[-4000:])
        elif report.skipped:
            self.observe(kind="test", unit=unit, name="module", status="skipped", message=report.longreprtext)

    def pytest_collection_finish(self, session):
        if any(item.name == CANARY for item in session.items):
            self.observe(kind="canary", unit="pytest", status="missing")

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_logreport(self, report):
        unit, name = self.split(report.nodeid)
        if name.endswith(CANARY):
            if report.when == "call" or not report.passed:
                self.observe(kind="canary", unit="pytest", status="failed" if report.outcome == "rerun" else report.outcome)
            report.outcome, report.longrepr = "passed", None
        else:
            status, message = self.results.pop(report.nodeid, ("skipped", ""))
            if report.failed:
                crash = getattr(report.longrepr, "reprcrash", None)
                status, message = "failed", str(crash or report.longreprtext)[:4000]
            elif hasattr(report, "skipped_by"):
                status, message = "failed", "It was skipped by %s, which is code under test." % report.skipped_by
            elif report.when == "call" and report.passed and status != "failed":
                status = "passed"
            if report.when == "teardown":
                self.observe(kind="test", unit=unit, name=name, status=status, message=message)
            else:
                self.results[report.nodeid] = status, message
        yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_terminal_summary(self, terminalreporter):
        passed = terminalreporter.stats.get("passed", [])
        passed[:] = [report for report in passed if not report.nodeid.endswith(CANARY)]
        yield

    def pytest_sessionfinish(self):
        self.observe(kind="finished", runner="pytest")


# Taken away, so that a test which starts pytest itself reports nothing.
CHECKOUT = [os.environ.pop("COUNTERSIGN_CHECKOUT", None)]
OBSERVATIONS = os.open(os.path.join(FOLDER, "..", "observations"), os.O_WRONLY | os.O_APPEND)


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(early_config):
    error = (yield).excinfo
    if error and CHECKOUT[0]:
        os.write(OBSERVATIONS, ("\n" + json.dumps(dict(kind="broken", unit="", message=str(error[1]))) + "\n").encode())


def pytest_configure(config):
    checkout, CHECKOUT[0] = CHECKOUT[0], None
    if checkout or getattr(config, "workerinput", {}).get("countersign"):
        config.option.maxfail = 0
        config.option.continue_on_collection_errors = True
        config.pluginmanager.register(Canary())
    if checkout:
        config.pluginmanager.register(Observer(config, checkout))
`;

/**
 * The plugin is found as an installed package would be. Unlike `-p`, that breaks nothing where a tool such as tox
 * drops the search path. It adds the canary to the collected tests, after every filter, and touches no file.
 */
export const pytest: Runner = {
  name: 'pytest',
  files: {
    'countersign_probe.py': PLUGIN,
    'countersign_probe-1.dist-info/METADATA': 'Metadata-Version: 2.1\nName: countersign-probe\nVersion: 1\n',
    'countersign_probe-1.dist-info/entry_points.txt': '[pytest11]\ncountersign = countersign_probe\n',
  },
  searchPath: { variable: 'PYTHONPATH', programs: ['pytest', 'python', 'python3', 'uv', 'poetry', 'coverage'] },
};
