"""Listens to Python's audit events: which of the checkout's files opens which of its data or lists which folder, and which script is run."""
import os
import sys

import countersign_run as run

CODE = (".py", ".pyc", ".pyi", ".so", ".js", ".ts")
FINDS_MODULES = ("importlib._bootstrap", "_frozen_importlib", "importlib.metadata", "importlib_metadata")
INLINE = ("<string>", "<stdin>")
# One file that is opened over and over must not use up the looks at the stack that the others need.
MAX_LOOKS, MAX_LOOKS_PER_FILE = 50000, 5000
reported, listed = set(), set()
looks, looks_by_file = 0, {}


def on_open(target, _mode, flags):
    global looks
    if isinstance(target, int) or flags & (os.O_WRONLY | os.O_TRUNC) or looks >= MAX_LOOKS:
        return
    name = os.fsdecode(target)
    path = not name.endswith(CODE) and "__pycache__" not in name and run.own(name)
    if not path or looks_by_file.get(path, 0) >= MAX_LOOKS_PER_FILE:
        return
    looks, looks_by_file[path] = looks + 1, looks_by_file.get(path, 0) + 1
    frame, by = sys._getframe(), None
    while frame and not by:
        frame, by = frame.f_back, run.own(frame.f_code.co_filename)
    if by and (path, by) not in reported:
        reported.add((path, by))
        run.observe(kind="read", path=path, by=by)


def on_list(target):
    name = os.readlink("/proc/self/fd/%d" % target) if isinstance(target, int) else os.fsdecode(target or ".")
    path = "" if os.path.abspath(name) == run.ROOT else run.own(name)
    frame = sys._getframe(2)
    # Python lists folders to find modules and their metadata, and takes no notice of anything else in them.
    if path is None or path in listed or frame.f_globals.get("__name__", "").startswith(FINDS_MODULES):
        return
    while frame and not (run.own(frame.f_code.co_filename) or frame.f_code.co_filename in INLINE):
        frame = frame.f_back
    if frame:
        listed.add(path)
        run.observe(kind="listed", path=path)


HANDLERS = {"open": on_open, "os.listdir": on_list, "os.scandir": on_list}


def hook(event, args):
    if event in HANDLERS:
        try:
            HANDLERS[event](*args)
        except Exception:
            pass
    elif event == "exec" and run.watch:
        run.watch.on_exec(args[0])
    elif event.startswith("cpython.run_"):
        hook.__cantrace__ = False
        if event == "cpython.run_file":
            on_script(args[0])
        elif event == "cpython.run_command" and not run.enclosing_runner():
            run.load("script").run_inline(args[0], "<string>")
        elif event == "cpython.run_stdin" and not (run.enclosing_runner() or sys.flags.inspect or os.isatty(0)):
            run.load("script").run_inline(sys.stdin.buffer.read(), "<stdin>")


def on_script(path):
    is_plain = run.own(path) and os.path.isfile(path) and not path.endswith(".pyc") and not run.enclosing_runner()
    marked = run.watch and run.watch.marked_code(path)
    if is_plain or marked:
        run.load("script").run_script(path, is_plain, marked)


def attach(_sys):
    # A script runs inside the hook, where tracers such as coverage's are off unless the hook allows them.
    hook.__cantrace__ = True
    sys.addaudithook(hook)
