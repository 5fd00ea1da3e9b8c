import { PYTHON_KIT } from './python-kit';
import type { Runner } from './runner';

const MODULE = String.raw`${PYTHON_KIT}
import sys

CHECKOUT = os.environ.pop("COUNTERSIGN_CHECKOUT")


def unit_of(test):
    name = test._testMethodName if type(test).__module__ == "unittest.loader" else type(test).__module__
    path = getattr(sys.modules.get(name), "__file__", None)
    # A module that did not import is known only by its name, which is relative to where discovery started.
    candidates = (os.path.join(folder, *name.split(".")) + ".py" for folder in sys.path)
    path = path or next(filter(os.path.exists, candidates), None)
    return os.path.relpath(path, CHECKOUT) if path and os.path.abspath(path).startswith(CHECKOUT) else ""


class Result(unittest.TextTestResult):
    def tally(self):
        return [self.failures, self.errors, self.skipped, self.expectedFailures]

    def startTest(self, test):
        super().startTest(test)
        self.counts = [len(outcomes) for outcomes in self.tally()]

    def stopTest(self, test):
        super().stopTest(test)
        counts, self.counts = getattr(self, "counts", None), None
        failures, errors, skips, expected = (outcomes[count:] for outcomes, count in zip(self.tally(), counts or [-1] * 4))
        status = "failed" if failures or errors else "skipped" if skips or expected else "passed"
        message = "".join(text for _, text in failures + errors)[-4000:]
        if isinstance(test, CanaryCase):
            observe(kind="canary", unit="unittest", status=status)
            self.failures[:] = [failure for failure in self.failures if failure[0] is not test]
            self.testsRun -= 1
        elif type(test).__module__ == "unittest.loader" and status == "failed":
            observe(kind="broken", unit=unit_of(test), message=message)
        else:
            name = test.id().replace(type(test).__module__ + ".", "", 1).replace(".", "::")
            observe(kind="test", unit=unit_of(test), name=name, status=status, message=message)

    def addError(self, test, error):
        super().addError(test, error)
        if not isinstance(test, unittest.TestCase):
            observe(kind="broken", unit="", message=self.errors[-1][1][-4000:])


class Runner(unittest.TextTestRunner):
    resultclass = Result

    def run(self, tests):
        self.failfast = False
        observe(kind="canary", unit="unittest", status="missing")
        result = super().run(unittest.TestSuite([tests, CanaryCase(CANARY)]))
        observe(kind="finished", runner="unittest")
        return result


observe(kind="started", runner="unittest")
sys.argv[0] = "python -m unittest"
try:
    unittest.main(module=None, testRunner=Runner)
except Exception as error:
    observe(kind="broken", unit="", message=repr(error))
    observe(kind="finished", runner="unittest")
    raise
`;

/** Stands in for the module in "python -m unittest". */
export const unittest: Runner = {
  name: 'unittest',
  startedBy: /unittest/,
  files: { 'observed_unittest.py': MODULE },
  shim: {
    programs: ['python', 'python3'],
    script: (folder) =>
      `[ "$COUNTERSIGN_CHECKOUT" ] && [ "$1 $2" = '-m unittest' ] && export PYTHONPATH="\${PYTHONPATH:+$PYTHONPATH:}${folder}" && set -- -m observed_unittest "\${@:3}"`,
  },
};
