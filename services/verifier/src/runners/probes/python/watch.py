"""Has Python run the watched files with marks. Their bytecode on disk stays that of the files as they are."""
import os
import sys
from _io import open_code

import countersign_run as run

SPOTS = {path: spots for path, spots in run.SETTINGS["watch"].items() if path.endswith(".py")}
NAMES = {path.rpartition("/")[2] for path in SPOTS}
# These translate a function's bytecode, and refuse what they do not know.
TRANSLATORS = (b"numba", b"torch.compile")
Loader = sys.modules["_frozen_importlib_external"].SourceFileLoader
# The code of each file, by its name and what it holds.
compiled = {}
probes = {}


def source_of(filename):
    with open_code(filename) as file:
        return file.read()


def import_path(filename):
    """The end of the file's path, from the outermost of the packages around it."""
    folder = filename.rpartition("/")[0]
    while folder and run.access(folder + "/__init__.py", os.F_OK):
        folder = folder.rpartition("/")[0]
    return filename[len(folder) :]


def watched_as(filename):
    """The watched file that this is, or of which it is a copy such as pip installs."""
    if filename.rpartition("/")[2] not in NAMES:
        return None
    filename = os.path.realpath(filename)
    path = run.own(filename)
    if path:
        return path if path in SPOTS else None
    originals = {path: "%s/%s" % (run.ROOT, path) for path in SPOTS}
    namesakes = [path for path, original in originals.items() if import_path(original) == import_path(filename)]
    copied = [path for path in namesakes if source_of(originals[path]) == source_of(filename)]
    return copied[0] if len(copied) == 1 else None


def probe(name):
    """Most processes load no watched file, and so have no need of these."""
    if name not in probes:
        probes.setdefault(name, run.load(name))
    return probes[name]


def reporter_of(path):
    return probe("reporting").reporter_of(path)


def marked_code(filename):
    """None unless the file is watched and can have marks. It is then loaded as usual."""
    try:
        path = watched_as(filename)
        source = path and source_of(filename)
        if not source or any(name in source for name in TRANSLATORS):
            return None
        if (filename, source) not in compiled:
            code, indices = probe("marks").compile_marked(source, filename, SPOTS[path], reporter_of(path))
            compiled[filename, source] = code
            probe("reporting").report_watched(path, indices)
        return compiled[filename, source]
    except Exception:
        return None


def on_exec(code):
    """Other loaders compile a file themselves, as pytest does a plugin. What runs of it there is not seen."""
    try:
        path = not any(code is each for each in compiled.values()) and watched_as(code.co_filename)
        if path:
            run.append(run.RUN + "/out/unseen", "\n%s\n" % path)
    except Exception:
        pass


class GetCode:
    """Stands for the loader's method. Unlike a function, it is on no stack while a file that is not watched loads."""

    def __get__(self, loader, owner):
        get_code = super(Loader, loader or owner).get_code
        code = type(loader) is Loader and marked_code(loader.path)
        # The file is loaded as it is in any case, for its bytecode on disk and the compiler's warnings.
        return (lambda fullname: get_code(fullname) and code) if code else get_code


def attach(_sys):
    if SPOTS:
        Loader.get_code = GetCode()
        run.watch = sys.modules[__name__]
