"""Tells when a script that no runner runs is ended, with exit code 0, by another of the checkout's files."""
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


def run_script(path):
    """Runs the script in Python's stead, and never returns. Python itself keeps no trace of where a SystemExit began."""
    script, pid, real_exit = run.own(path), os.getpid(), os._exit

    def _exit(status):
        if status == 0 and os.getpid() == pid:
            note_exit(script, chain(sys._getframe(), "f_back"))
        real_exit(status)

    os._exit = _exit
    loader = sys.modules["_frozen_importlib_external"].SourceFileLoader("__main__", path)
    scope = vars(sys.modules["__main__"])
    scope.update(__file__=path, __loader__=loader, **({"__cached__": None} if sys.version_info < (3, 15) else {}))
    try:
        exec(compile(loader.get_data(path), path, "exec", dont_inherit=True), scope)
    except SystemExit as ending:
        if ending.code in (None, 0) and os.getpid() == pid:
            note_exit(script, reversed([entry.tb_frame for entry in chain(ending.__traceback__, "tb_next")]))
        raise
    except Exception as error:
        error.__traceback__ = error.__traceback__.tb_next
        sys.excepthook(type(error), error, error.__traceback__)
        raise SystemExit(1)
    raise SystemExit(0)
