"""Runs a script in Python's stead: to give it marks, or to tell when no runner runs it and another file ends it."""
import os
import sys

import countersign_run as run


def note_exit(script, frames):
    """The frames come innermost first."""
    callers = [(run.own(frame.f_code.co_filename), frame.f_code.co_name == "<module>") for frame in frames]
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
    """Never returns. Python itself keeps no trace of where a SystemExit began."""
    script, pid, real_exit = run.own(path), os.getpid(), os._exit

    def _exit(status):
        if status == 0 and os.getpid() == pid:
            note_exit(script, chain(sys._getframe(), "f_back"))
        real_exit(status)

    if is_plain:
        os._exit = _exit
    loader = sys.modules["_frozen_importlib_external"].SourceFileLoader("__main__", path)
    scope = vars(sys.modules["__main__"])
    scope.update(__file__=path, __loader__=loader, **({"__cached__": None} if sys.version_info < (3, 15) else {}))
    try:
        # The script is compiled as it is in any case, for the compiler's warnings.
        plain = compile(loader.get_data(path), path, "exec", dont_inherit=True)
        exec(marked or plain, scope)
    except SystemExit as ending:
        if is_plain and ending.code in (None, 0) and os.getpid() == pid:
            note_exit(script, reversed([entry.tb_frame for entry in chain(ending.__traceback__, "tb_next")]))
        raise
    except BaseException as error:
        error.__traceback__ = error.__traceback__.tb_next
        sys.excepthook(type(error), error, error.__traceback__)
        if type(error) is not KeyboardInterrupt:
            raise SystemExit(1)
        # Python ends itself by the signal only when this comes out of source code that it was given to run.
        sys.excepthook = lambda *_error: None
        exec("raise KeyboardInterrupt")
    raise SystemExit(0)
