"""What the marks in a watched file call on: it reports which spots ran, and the shapes of what functions gave."""
from itertools import islice

import countersign_run as run

SPOTS = run.SETTINGS["watch"]
MAX_DEPTH, MAX_WIDTH, MAX_SHAPES, MAX_LOOKS_PER_UNIT = 3, 20, 5, 50
# Types are told by identity, since hashing or comparing one may call a method of its metaclass.
NAMES = {type(None): "nothing", bool: "boolean", int: "number", float: "float", str: "string", bytes: "bytes"}
NAMES.update(dict.fromkeys([type(lambda: 0), type(len), type((lambda: 0).__get__(0))], "function"))
SCALARS = {id(kind): name for kind, name in NAMES.items()}
# This gives back its second argument, as a mark's function must, without running any Python.
PASS_ON = {}.get
reporters, reported, shapes = {}, set(), {}


class Plain:
    __slots__ = ("slot", "__dict__")


SLOT, OWN_DICT = vars(Plain)["slot"], vars(Plain)["__dict__"]


def of_class(kind, name):
    """Reads past the metaclass."""
    return vars(type)[name].__get__(kind)


def fields_of(value):
    """Reads only what Python itself stores, since any other descriptor may run the project's code."""
    for base in of_class(type(value), "__mro__"):
        for name, held in list(of_class(base, "__dict__").items()):
            if type(held) is type(OWN_DICT) and name == "__dict__" and held.__doc__ == OWN_DICT.__doc__:
                yield from list(islice(dict.items(held.__get__(value)), MAX_WIDTH))
            elif type(held) is type(SLOT):
                try:
                    yield name, held.__get__(value)
                except AttributeError:
                    pass


def shape_of(value, depth=1):
    kind = type(value)
    if id(kind) in SCALARS or depth > MAX_DEPTH:
        return SCALARS.get(id(kind), "other")
    if kind is list:
        return {"list": [shape_of(item, depth + 1) for item in value[:1]]}
    if kind is tuple and len(value) <= MAX_WIDTH:
        return {"tuple": [shape_of(item, depth + 1) for item in value]}
    if kind is set:
        return {"set": [shape_of(item, depth + 1) for item in islice(value, 1)]}
    if kind is dict:
        entries = list(islice(value.items(), MAX_WIDTH))
        return {"dict": {key if type(key) is str else "countersign": shape_of(item, depth + 1) for key, item in entries}}
    module = of_class(kind, "__module__")
    named = ((key, item) for key, item in fields_of(value) if type(key) is str and not key.startswith("__"))
    # An instance may lead to a whole program's objects, so less is seen of it.
    fields = {key: shape_of(item, depth + 2) for key, item in islice(named, MAX_WIDTH)}
    name = of_class(kind, "__qualname__")
    return {"instance": {"name": name, "module": module if type(module) is str else "", "fields": fields}}


def report(kind, path, index, **fields):
    spot = SPOTS[path][index]
    run.observe(kind=kind, path=path, line=spot["line"], column=spot["column"], **fields)


def report_ran(path, index):
    unit = run.units.current()
    if (path, index, unit) not in reported:
        report("ran", path, index, unit=unit)
        reported.add((path, index, unit))


def report_watched(path, indices):
    """One process says it for all, since a suite may start thousands."""
    said = "%s/out/watched-%d-%d" % (run.RUN, list(SPOTS).index(path), hash(tuple(indices)))
    if not run.access(said, 0):
        for index in indices:
            report("watched", path, index)
        run.append(said, "")


def report_shape(path, index, value):
    seen = shapes.setdefault((path, index), [])
    shape = len(seen) < MAX_SHAPES and shape_of(value)
    if shape and shape not in seen:
        seen.append(shape)
        report("gave", path, index, shape=shape)


class Reporter:
    """An attribute does its work when it is first read for a unit. From then on a mark costs only the reading."""

    __slots__ = ("path", "__dict__")

    def __getattr__(self, name):
        kind, _, index = name.partition("_")
        if kind not in ("ran", "gave"):
            raise AttributeError(name)
        try:
            if kind == "gave":
                return self.__dict__.setdefault(name, self.looking(name, int(index)))
            report_ran(self.path, int(index))
            self.__dict__[name] = None
        except Exception:
            # The stack may be full, or Python ending. The code goes on as it would.
            pass
        return PASS_ON

    def looking(self, name, index):
        looks = 0

        def look(_nothing, value):
            nonlocal looks
            looks += 1
            try:
                if looks >= MAX_LOOKS_PER_UNIT:
                    self.__dict__[name] = PASS_ON
                report_shape(self.path, index, value)
            except Exception:
                pass
            return value

        return look

    def __reduce__(self):
        """cloudpickle and dill send a function to another process along with its constants."""
        return run.watch.reporter_of, (self.path,)


def reporter_of(path):
    if path not in reporters:
        reporter = reporters[path] = Reporter()
        reporter.path = path
        run.units.listeners.append(reporter.__dict__.clear)
    return reporters[path]
