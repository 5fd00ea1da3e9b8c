"""Compiles a module with a mark before each watched statement. Every line and column stays where it was."""
import _ast as ast
import sys
from _warnings import filters as first_filters

import countersign_run as run

# A mark reads an attribute of this constant. It is swapped for an object after compiling, so the module gains no name.
PLACEHOLDER = "\0countersign"
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
SCOPES = FUNCTIONS + (ast.Lambda, ast.ClassDef)


def children(node):
    for field in node._fields:
        value = getattr(node, field, None)
        yield from (each for each in (value if isinstance(value, list) else [value]) if isinstance(each, ast.AST))


def own_nodes(function):
    waiting = list(function.body)
    while waiting:
        node = waiting.pop()
        yield node
        if not isinstance(node, SCOPES):
            waiting.extend(children(node))


def first_line(statement):
    return min([statement.lineno] + [each.lineno for each in getattr(statement, "decorator_list", [])])


def first_run_line(statement):
    """Before Python 3.10 the line of a `while True` has no code."""
    is_bare = sys.version_info < (3, 10) and getattr(getattr(statement, "test", None), "value", None) == 1
    return first_run_line(statement.body[0]) if is_bare and hasattr(statement, "body") else first_line(statement)


def is_idle(statement):
    """Such a statement may have no code, or be a docstring. Giving its line some would change a report of coverage."""
    if isinstance(statement, ast.Expr):
        return isinstance(statement.value, ast.Constant)
    if isinstance(statement, ast.AnnAssign):
        return statement.value is None and statement.simple
    return isinstance(statement, (ast.Global, ast.Nonlocal)) or getattr(statement, "module", "") == "__future__"


def node_at(line, kind, **fields):
    return kind(lineno=line, end_lineno=line, col_offset=0, end_col_offset=0, **fields)


def attribute(line, name):
    return node_at(line, ast.Attribute, value=node_at(line, ast.Constant, value=PLACEHOLDER), attr=name, ctx=ast.Load())


def giving(line, index, value):
    nothing = node_at(line, ast.Constant, value=None)
    arguments = [nothing, value or nothing]
    return node_at(line, ast.Call, func=attribute(line, "gave_%d" % index), args=arguments, keywords=[])


class Marker:
    def __init__(self, source, spots):
        self.lines = source[3 if source.startswith(b"\xef\xbb\xbf") else 0 :].splitlines()
        self.spots, self.marked = spots, []
        self.indices = {(spot["line"], spot["column"]): index for index, spot in enumerate(spots)}

    def position(self, line, offset):
        """Python counts columns in bytes of UTF-8, and a spot in units of UTF-16."""
        before = self.lines[line - 1][:offset].decode()
        return line, len(before) + sum(character > "\uffff" for character in before)

    def index_of(self, statement):
        index = self.indices.get(self.position(first_line(statement), statement.col_offset))
        if index is None or hasattr(statement, "body") or hasattr(statement, "cases"):
            return index
        # A step may have rewritten the file since its spots were found. Parsers agree on where a simple statement ends.
        end = self.spots[index]["endLine"], self.spots[index]["endColumn"]
        return index if self.position(statement.end_lineno, statement.end_col_offset) == end else None

    def mark_within(self, node, function=None):
        function = node if isinstance(node, FUNCTIONS) else function
        for inner in [*getattr(node, "handlers", []), *getattr(node, "cases", [])]:
            self.mark_within(inner, function)
        for field in ("orelse", "finalbody", "body"):
            if getattr(node, field, None):
                self.mark_block(getattr(node, field), function)

    def mark_block(self, block, function):
        statements, waiting, givers = [], [], []
        for statement in block:
            self.mark_within(statement, function)
            index = self.index_of(statement)
            waiting += [] if index is None else [index]
            if not is_idle(statement):
                line = first_run_line(statement)
                statements += [node_at(line, ast.Expr, value=attribute(line, "ran_%d" % each)) for each in waiting]
                givers += [each for each in waiting if function and self.spots[each].get("gives")]
                self.marked += waiting
                waiting = []
            statements.append(statement)
        block[:] = statements
        for index in givers:
            self.mark_returns(function, index)

    def mark_returns(self, function, index):
        """Falling off the end is not seen. Python 3.11 would count a mark there as a run of the last line."""
        nodes = list(own_nodes(function))
        # What a generator returns is not what its caller gets.
        if any(isinstance(node, (ast.Yield, ast.YieldFrom)) for node in nodes):
            return
        for node in nodes:
            if isinstance(node, ast.Return):
                node.value = giving(node.lineno, index, node.value)


def rebuilt(code, filename, marks):
    def swapped(value):
        if type(value) is type(code):
            return rebuilt(value, filename, marks)
        return marks if type(value) is str and value == PLACEHOLDER else value

    return code.replace(co_filename=filename, co_consts=tuple(map(swapped, code.co_consts)))


def compile_marked(source, filename, spots, marks):
    """Returns the code, and the indices of the spots that have a mark. `marks` is asked for `ran_N` and `gave_N`."""
    marker = Marker(source, spots)
    # The compiler's warnings are given when the file is compiled without marks. catch_warnings would reset the others.
    filters = getattr(sys.modules.get("warnings"), "filters", first_filters)
    quiet = ("ignore", None, Warning, run.HIDDEN, 0)
    filters.insert(0, quiet)
    try:
        tree = compile(source, run.HIDDEN, "exec", ast.PyCF_ONLY_AST, dont_inherit=True)
        marker.mark_within(tree)
        return rebuilt(compile(tree, run.HIDDEN, "exec", dont_inherit=True), filename, marks), marker.marked
    finally:
        filters.remove(quiet)
