"""Runs first in every Python process that a step starts, and loads the other probes as they are needed."""
import sys

FOLDER = "/countersign/node_modules/probes/python"
# The probe for each runner, by the module whose import shows that the runner may be used.
PROBES = {"_pytest.config": "pytest_probe", "unittest": "unittest_probe", "tox": "tox_probe"}
# Tests replace built-in functions with mocks, so the probes keep the ones of now.
BUILTINS = dict(vars(sys.modules["builtins"]))


def load(name, open=open, compile=compile, exec=exec):
    """Coverage tools pass over code that has no file name, so the probes are not imported in the usual way."""
    module = sys.modules["countersign_" + name] = type(sys)("countersign_" + name)
    module.__builtins__ = BUILTINS
    with open("%s/%s.py" % (FOLDER, name), "rb") as file:
        exec(compile(file.read(), "<countersign>", "exec"), vars(module))
    return module


class AfterImport:
    waiting = dict(PROBES)

    @classmethod
    def find_spec(cls, name, path=None, target=None):
        probe = cls.waiting.pop(name, None)
        if probe is None:
            return None
        finders = (finder for finder in sys.meta_path if hasattr(finder, "find_spec"))
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in finders)), None)
        # A module may be looked up without being imported.
        cls.waiting[name] = probe
        if type(getattr(spec, "loader", None)).__name__ != "SourceFileLoader":
            return spec

        def exec_module(module):
            del spec.loader.exec_module
            cls.waiting.pop(name, None)
            spec.loader.exec_module(module)
            attach(probe, module)

        spec.loader.exec_module = exec_module
        return spec


def attach(probe, module):
    try:
        load(probe).attach(module)
    except Exception:
        # A version of a runner that its probe does not fit must still run. It is then judged by its exit code.
        pass


if "countersign_run" not in sys.modules:
    run = load("run")
    run.load = load
    if "watch" in run.SETTINGS:
        attach("units", sys)
        attach("watch", sys)
    attach("audit", sys)
    sys.meta_path = [AfterImport] + sys.meta_path
