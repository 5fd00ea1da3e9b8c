# The sandbox shows this at the end of encodings/utf_8.py, which every Python loads as it starts, whatever its
# environment, flags or virtual environment. That is too early to do anything but wait for `site` to finish.
def _wait_for_site():
    import sys

    class Waiting:
        @classmethod
        def find_spec(cls, name, path=None, target=None):
            if name != "sitecustomize":
                return None
            # The list is replaced and not changed, since the import system is in the middle of it.
            sys.meta_path = [finder for finder in sys.meta_path if finder is not cls]
            try:
                with open("/countersign/node_modules/probes/python/start.py", "rb") as file:
                    exec(compile(file.read(), "<countersign>", "exec"), {"__name__": "countersign_start"})
            except OSError:
                # A tool that bundles Python has copied this file, and the copy runs without the probes.
                pass
            return None

    if sys.version_info >= (3, 8) and "site" not in sys.modules and not sys.flags.no_site:
        sys.meta_path.insert(0, Waiting)


_wait_for_site()
del _wait_for_site
