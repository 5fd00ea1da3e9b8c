"""Keeps tox 3 from installing the project again, as TOX_SKIP_PKG_INSTALL keeps later versions."""
import os
import sys

import countersign_run as run


def attach(tox):
    is_wanted = os.environ.get("TOX_SKIP_PKG_INSTALL") == "true" and not run.enclosing_runner()
    if is_wanted and tox.__version__.startswith("3.") and os.path.basename(sys.argv[0]) in ("tox", "-m"):
        sys.argv.insert(1, "--skip-pkg-install")
