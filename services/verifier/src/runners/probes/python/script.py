"""Runs a script in Python's stead: to give it marks, or to tell when no runner runs it and another file ends it."""
import os
import sys

import countersign_run as run

INLINE = "an inline script"


def file_of(frame):
    name = frame.f_code.co_filename
    return INLINE if name in ("<string>", "<stdin>") and frame.f_globals is vars(sys.modules["__main__"]) else run.own(name)


def note_exit(script, frames):
    """The frames come innermost first."""
    callers = [(file_of(frame), frame.f_code.co_name == "<module>") for frame in frames]
    callers = [caller for caller in callers if caller[0]]
    if run.has_hosted_runner or not callers or callers[0][0] == script:
        return
    # A file that calls another to do the exiting while it loads is the one that ends the script.
    by, loading = next((caller for caller in callers if caller[1] and caller[0] != script), callers[0])
    run.observe(kind="exited", script=script, by=by, loading=loading)


def chain(first, following):
    while first:
        yield first
        first = getattr(first, following)


def run_script(path, is_plain, marked):
    def code():
        # The script is compiled as it is in any case, for the compiler's warnings.
        plain = compile(loader.get_data(path), path, "exec", dont_inherit=True)
        return marked or plain

    loader = sys.modules["_frozen_importlib_external"].SourceFileLoader("__main__", path)
    cached = {"__cached__": None} if sys.version_info < (3, 15) else {}
    vars(sys.modules["__main__"]).update(__file__=path, __loader__=loader, **cached)
    run_main(run.own(path), is_plain, code)


def run_inline(source, name):
    if name == "<stdin>":
        sys.modules["__main__"].__file__ = name
    elif sys.version_info >= (3, 14):
        source = __import__("textwrap").dedent(source)
    run_main(INLINE, True, lambda: compile(source, name, "exec", dont_inherit=True))


def run_main(script, is_plain, code):
    """Never returns. Python itself keeps no trace of where a SystemExit began."""
    pid, real_exit = os.getpid(), os._exit

    def _exit(status):
        if status == 0 and os.getpid() == pid:
            note_exit(script, chain(sys._getframe(), "f_back"))
        real_exit(status)

    if is_plain:
        os._exit = _exit
    try:
        exec(code(), vars(sys.modules["__main__"]))
    except SystemExit as ending:
        if is_plain and ending.code in (None, 0) and os.getpid() == pid:
            note_exit(script, reversed([entry.tb_frame for entry in chain(ending.__traceback__, "tb_next")]))
        raise
    except BaseException as error:
        while error.__traceback__ and error.__traceback__.tb_frame.f_globals is globals():
            error.__traceback__ = error.__traceback__.tb_next
        sys.excepthook(type(error), error, error.__traceback__)
        if type(error) is not KeyboardInterrupt:
            raise SystemExit(1)
        # Python ends itself by the signal only when this comes out of source code that it was given to run.
        sys.excepthook = lambda *_error: None
        exec("raise KeyboardInterrupt")
    raise SystemExit(0)
