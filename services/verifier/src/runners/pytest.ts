import { PYTHON_KIT } from './python-kit';
import type { Runner } from './runner';

const PLUGIN = String.raw`${PYTHON_KIT}
import pytest


def raises_nothing():
    with pytest.raises(ValueError):
        pass


def canary():
    fail_every_assert(raises_nothing, lambda: 1 / (1 == pytest.approx(2)))


class Canary:
    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items):
        yield
        marks = ("skip", "skipif", "xfail")
        plain = [item for item in items if not any(map(item.parent.get_closest_marker, marks))]
        functions = [item for item in plain if isinstance(item, pytest.Function)]
        cases = [item for item in functions if item.cls and issubclass(item.cls, unittest.TestCase)]
        if functions:
            items.append(pytest.Function.from_parent(functions[-1].getparent(pytest.Module), name=CANARY, callobj=canary))
        # pytest runs unittest's cases through other code than its own tests.
        if cases:
            module = cases[-1].getparent(pytest.Module)
            setattr(module.obj, CanaryCase.__name__, CanaryCase)
            items.extend(type(cases[-1].parent).from_parent(module, name=CanaryCase.__name__).collect())

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item, call):
        report = (yield).get_result()
        if report.skipped and call.when == "call" and call.excinfo and call.excinfo.errisinstance(
            (pytest.skip.Exception, pytest.xfail.Exception)
        ):
            frames = [str(entry.path) for entry in call.excinfo.traceback]
            ours = [path for path in frames if path.startswith(SETTINGS["root"]) and "-packages" not in path]
            if ours:
                report.skipped_by = os.path.relpath(ours[-1], SETTINGS["root"])


class Observer:
    def __init__(self, config, checkout):
        self.root, self.checkout, self.results = str(config.rootdir), checkout, {}

    def pytest_sessionstart(self):
        observe(kind="started", runner="pytest")

    def split(self, nodeid):
        path, _, name = nodeid.partition("::")
        return os.path.relpath(os.path.join(self.root, path), self.checkout), name

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node):
        node.workerinput["countersign"] = True

    def pytest_collectreport(self, report):
        unit, _ = self.split(report.nodeid)
        if report.failed:
            observe(kind="broken", unit=unit, message=report.longreprtext[-4000:])
        elif report.skipped:
            observe(kind="test", unit=unit, name="module", status="skipped", message=report.longreprtext)

    def pytest_collection_finish(self, session):
        if any(item.name == CANARY for item in session.items):
            observe(kind="canary", unit="pytest", status="missing")

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_logreport(self, report):
        unit, name = self.split(report.nodeid)
        if name.endswith(CANARY):
            if report.when == "call":
                observe(kind="canary", unit="pytest", status=report.outcome.replace("rerun", "failed"))
            elif not report.passed:
                observe(kind="canary", unit="pytest", status="skipped")
            report.outcome, report.longrepr = "passed", None
        else:
            status, message = self.results.pop(report.nodeid, ("skipped", ""))
            if report.failed:
                crash = getattr(report.longrepr, "reprcrash", None)
                status, message = "failed", str(crash or report.longreprtext)[:4000]
            elif hasattr(report, "skipped_by"):
                message = report.skipped_by
            elif report.when == "call" and report.passed and status != "failed":
                status = "passed"
            if report.when == "teardown":
                observe(kind="test", unit=unit, name=name, status=status, message=message)
            else:
                self.results[report.nodeid] = status, message
        yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_terminal_summary(self, terminalreporter):
        passed = terminalreporter.stats.get("passed", [])
        passed[:] = [report for report in passed if not report.nodeid.endswith(CANARY)]
        yield

    def pytest_sessionfinish(self):
        observe(kind="finished", runner="pytest")


# Taken away, so that a test which starts pytest itself reports nothing.
CHECKOUT = [os.environ.pop("COUNTERSIGN_CHECKOUT", None)]


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(early_config):
    error = (yield).excinfo
    if error and CHECKOUT[0]:
        observe(kind="broken", unit="", message=str(error[1]))


def pytest_configure(config):
    checkout, CHECKOUT[0] = CHECKOUT[0], None
    if checkout or getattr(config, "workerinput", {}).get("countersign"):
        config.option.maxfail = 0
        config.option.continue_on_collection_errors = True
        config.pluginmanager.register(Canary())
    if checkout:
        config.pluginmanager.register(Observer(config, checkout))
`;

const extendPath = (folder: string): string =>
  `[[ $PYTHONPATH = *${folder}* ]] || export PYTHONPATH="\${PYTHONPATH:+$PYTHONPATH:}${folder}"`;

/**
 * The plugin is found as an installed package would be. Unlike `-p`, that breaks nothing where a tool such as tox
 * drops the search path. It adds the canary to the collected tests, after every filter, and touches no file.
 */
export const pytest: Runner = {
  name: 'pytest',
  startedBy: /pytest/,
  files: {
    'countersign_probe.py': PLUGIN,
    'countersign_probe-1.dist-info/METADATA': 'Metadata-Version: 2.1\nName: countersign-probe\nVersion: 1\n',
    'countersign_probe-1.dist-info/entry_points.txt': '[pytest11]\ncountersign = countersign_probe\n',
  },
  shim: {
    programs: ['pytest', 'python', 'python3', 'uv', 'poetry', 'coverage'],
    script: extendPath,
  },
  prelude: extendPath,
};
