"""Knows for which test file code runs now, in the runner's process and in those that its tests start."""
import os
import sys
from os import putenv

import countersign_run as run

# The probes for Node and Go pass the unit on in this variable. A file also reaches a child that is given no variables.
VARIABLE = "COUNTERSIGN_UNIT"
# The unit as of this process's start or its last `enter`, and the files in which it, or an ancestor, says so.
unit, own_file, inherited_file = "", None, None
# Each is called when the unit changes.
listeners = []


def said_above():
    return run.contents(inherited_file).rpartition("\n")[2]


def is_inherited():
    return inherited_file is not None


def current():
    """A process that outlives the unit that started it may be serving any."""
    return unit if not is_inherited() or said_above() == unit else ""


def enter(name):
    global unit, own_file, inherited_file
    if name == unit and own_file:
        return
    own_file, inherited_file = own_file or run.look_up(run.getpid(), "unit")[0], None
    run.append(own_file, "\n" + name)
    putenv(VARIABLE, name)
    unit = name
    for listener in listeners:
        listener()


def leave():
    if own_file:
        enter("")


def after_fork():
    global own_file, inherited_file
    own_file, inherited_file = None, own_file or inherited_file


def attach(_sys):
    global unit, inherited_file
    inherited_file, _ = run.nearest("unit") or (None, 0)
    unit = said_above() if inherited_file else os.environ.get(VARIABLE, "")
    os.register_at_fork(after_in_child=after_fork)
    run.units = sys.modules[__name__]
