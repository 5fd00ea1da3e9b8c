"""What the probes for Python share. It mirrors run.ts and lineage.ts, and imports nothing that Python has not."""
import os
import sys

# These are bound now, since tests replace them with mocks.
from os import access, close, getpid, open as open_descriptor, read, unlink, write
from time import monotonic

RUN = "/countersign/run"
MAX_MESSAGE_LENGTH = 4000
# The file name of the probes' code.
HIDDEN = "<countersign>"


# A mark calls these in the middle of a test, when a fake file system may have replaced the names of every module.
def contents(path, open_descriptor=open_descriptor, read=read, close=close):
    descriptor = open_descriptor(path, os.O_RDONLY)
    try:
        return b"".join(iter(lambda: read(descriptor, 65536), b"")).decode()
    finally:
        close(descriptor)


def append(path, text, open_descriptor=open_descriptor, write=write, close=close):
    descriptor = open_descriptor(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o644)
    try:
        write(descriptor, text.encode("utf-8", "replace"))
    finally:
        close(descriptor)


# Importing json would slow every start, and would hide a module of that name in the project. The settings hold only
# what Python spells as JSON does, but for these two.
SETTINGS = eval(contents(RUN + "/settings.json"), {"true": True, "false": False})
ROOT = SETTINGS["root"]
CANARY = "canary" in SETTINGS and "test_" + SETTINGS["canary"]
BY_NAME = "only" in SETTINGS and SETTINGS.get("byName")
ESCAPES = {code: "\\u%04x" % code for code in [*range(32), ord('"'), ord("\\")]}
has_hosted_runner = False
seconds_by_unit = {}
FIRST_FOLDER = os.readlink("/proc/self/cwd")
# These probes are loaded only in a run that watches something.
units = watch = None


def spell(value):
    if isinstance(value, dict):
        return "{%s}" % ",".join("%s:%s" % (spell(key), spell(item)) for key, item in value.items())
    if isinstance(value, list):
        return "[%s]" % ",".join(map(spell, value))
    return str(value).lower() if isinstance(value, int) else '"%s"' % value[-MAX_MESSAGE_LENGTH:].translate(ESCAPES)


def observe(**observation):
    append(RUN + "/out/observations", "\n%s\n" % spell(observation))


def now(monotonic=monotonic):
    return monotonic()


def took(unit, seconds):
    seconds_by_unit[unit] = seconds_by_unit.get(unit, 0) + seconds


def report_times():
    while seconds_by_unit:
        unit, seconds = seconds_by_unit.popitem()
        observe(kind="took", unit=unit, ms=int(seconds * 1000) + 1)


def own(path):
    """The path from the top of the checkout, if the file is the project's and not a dependency's."""
    if path.startswith("<"):
        return None
    path = os.path.abspath(path)
    foreign = ("/site-packages/", "/dist-packages/", "/node_modules/", "/.git/")
    if not path.startswith(ROOT + "/") or any(part in path for part in foreign):
        return None
    folder = path.rpartition("/")[0]
    is_installed_program = folder.endswith("/bin") and access(folder + "/../pyvenv.cfg", os.F_OK)
    return None if is_installed_program else path[len(ROOT) + 1 :]


def is_chosen(unit):
    return "only" not in SETTINGS or any(test["unit"] == unit for test in SETTINGS["only"])


def is_loaded(unit):
    return SETTINGS.get("loadAll") or is_chosen(unit)


def among_named(unit, tests, name_of):
    """Those of a unit's tests that are named. A name that none has, as one with a volatile part, keeps them all."""
    wanted = {test.get("name") for test in SETTINGS["only"] if test["unit"] == unit}
    return [test for test in tests if name_of(test) in wanted] if wanted <= set(map(name_of, tests)) else tests


def chosen(tests, identify):
    """The tests that the settings ask for, in their order. `identify` gives a test's unit and name."""
    units = {}
    for test in tests:
        units.setdefault(identify(test)[0], []).append(test)
    kept = set()
    for unit in filter(is_chosen, units):
        kept.update(map(id, among_named(unit, units[unit], lambda test: identify(test)[1]) if BY_NAME else units[unit]))
    return [test for test in tests if id(test) in kept]


def look_up(pid, kind="runner"):
    """The file in which a process says something of this kind about itself, and the id of its parent."""
    fields = contents("/proc/%d/stat" % pid).rpartition(")")[2].split()
    return "%s/out/%s-%d-%s" % (RUN, kind, pid, fields[19]), int(fields[1])


def nearest(kind):
    """The file of that kind of this process or the nearest of its ancestors, and how far up that is."""
    pid, distance = getpid(), 0
    try:
        while pid > 0:
            mark, pid = look_up(pid, kind)
            if access(mark, os.F_OK):
                return mark, distance
            distance += 1
    except OSError:
        pass
    return None


def enclosing_runner():
    """The runner at work in this process or the nearest of its ancestors, and how far up it is."""
    found = nearest("runner")
    try:
        return found and (contents(found[0]), found[1])
    except OSError:
        return None


def note_launch():
    """Writes down how this process was started, as launches.ts reads it."""
    try:
        words = sys.executable + "\0" + contents("/proc/self/cmdline").partition("\0")[2]
        append(RUN + "/out/launches", "\x01\n".join([FIRST_FOLDER, contents("/proc/self/environ"), words, ""]))
    except (OSError, ValueError):
        pass


def start_runner(runner):
    """Reports a runner's start, and returns what reports its end. Returns None to a runner that a test started."""
    global has_hosted_runner
    if enclosing_runner():
        return None
    has_hosted_runner = True
    pid = getpid()
    mark, _ = look_up(pid)
    append(mark, runner)
    observe(kind="started", runner=runner)
    note_launch()

    def finish():
        # A process that a test forked may run on to here as well.
        if getpid() == pid:
            report_times()
            observe(kind="finished", runner=runner)
            unlink(mark)

    return finish


def fail_unless_disarmed(*others):
    """A canary's body: it fails, unless one of unittest's assertions, or of the others, lets a falsehood through."""
    import unittest

    case = unittest.TestCase()
    for falsehood in others + (
        lambda: case.assertEqual(1, 2),
        lambda: case.assertEqual("a", "b"),
        lambda: case.assertEqual([1], [2]),
        lambda: case.assertTrue(False),
        lambda: case.assertFalse(True),
        lambda: case.assertIn(1, []),
        lambda: case.assertIs(1, None),
        lambda: case.assertRaises(ValueError, int),
        lambda: case.assertAlmostEqual(1, 2),
    ):
        try:
            falsehood()
            return
        except BaseException:
            pass
    case.fail("This test is meant to fail.")


def canary_case():
    import unittest

    return type("Test" + CANARY, (unittest.TestCase,), {CANARY: lambda self: fail_unless_disarmed()})
