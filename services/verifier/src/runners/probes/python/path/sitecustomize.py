"""Starts the probes in a Python that is not the host's, and so is reached only through PYTHONPATH."""
import os
import sys

FOLDER = os.path.dirname(__file__)
sys.path[:] = [entry for entry in sys.path if entry != FOLDER]

if sys.version_info >= (3, 8):
    with open(os.path.join(FOLDER, "..", "start.py"), "rb") as file:
        exec(compile(file.read(), "<countersign>", "exec"), {"__name__": "countersign_start"})

# This file has hidden any other of its name, which must still run.
this = sys.modules.pop("sitecustomize")
try:
    import sitecustomize
except ImportError as error:
    sys.modules["sitecustomize"] = this
    if getattr(error, "name", "sitecustomize") != "sitecustomize":
        raise
