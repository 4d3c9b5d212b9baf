"""The code of a script or a notebook, as a syntax tree."""

import ast
import json
import re
import warnings
from importlib.util import decode_source
from pathlib import Path

from perfectplay.support.errors import InputError, describe_exception

_MAGIC = re.compile(r"^([ \t]*)(?:%time(?:it)? +|(?:[%!]|pip install|\w+ *= *[%!]).*)", re.M)
_PYTHON_CELLS = ("%%time", "%%capture", "%%writefile", "%%file")
_PRINT_STATEMENT = re.compile(r"(^[ \t]*|[:;][ \t]*)print\b(?![ \t]*\(.*\)[ \t]*$)(.*)$", re.M)

_OLD_SYNTAX = (
    (_PRINT_STATEMENT, r"\1_printed = (), \2"),
    (r"(?m)^( *except [\w.]+|^ *except \(.*\)), *(\w+) *:", r"\1 as \2:"),
    (r"(?m)^( *raise \w+), *(.+)$", r"\1(\2)"),
    (r"\blambda *\(([\w, ]+)\) *:", r"lambda \1, **_unpacked:"),
    (r"\bimport cPickle\b(?! as)", "import pickle as cPickle"),
    (r"\bimport cPickle as\b", "import pickle as"),
    (r" <> ", " != "),
)
_OLD_METHODS = {"iteritems": "items", "itervalues": "values", "iterkeys": "keys"}
_OLD_METHODS |= {"has_key": "__contains__", "maxint": "maxsize"}

# What these names and `/` meant in Python 2.
_PYTHON_2 = """
import builtins as __new
from functools import reduce
raw_input, xrange, long, unicode = input, __new.range, int, str
range = lambda *limits: list(__new.range(*limits))
map = lambda *arguments: list(__new.map(*arguments))
filter = lambda *arguments: list(__new.filter(*arguments))
zip = lambda *arguments: list(__new.zip(*arguments))
input = lambda *prompt: __import__("ast").literal_eval(raw_input(*prompt))
_unpacking = lambda function: lambda parts: function(*parts)
_divide = lambda a, b: a // b if isinstance(a, int) and isinstance(b, int) else a / b
"""


def parse_program(path: Path) -> ast.Module:
    """A notebook's lines are numbered as if its code cells stood one after another."""
    try:
        data = path.read_bytes()
        if path.suffix.lower() == ".ipynb":
            return _parse("\n".join(_cells(data, path)), path)
        return _parse(decode_source(data), path)
    except OSError as error:
        raise InputError(f"{path.name} cannot be read: {error.strerror}.") from None
    except SyntaxError as error:
        raise InputError(f"Importing {path.name} raised {describe_exception(error)}.") from None
    except InputError:
        raise
    except (ValueError, RecursionError):
        raise InputError(f"{path.name} is not Python code in UTF-8.") from None


def folders_for(program: Path, module: str) -> list[Path]:
    """Where a program's own module may be: beside it, above it, or above the package so named."""
    package = module.partition(".")[0]
    return [*program.parents[:2], *(p.parent for p in program.parents[1:] if p.name == package)]


def files_for(program: Path, module: str) -> list[Path]:
    homes = [folder.joinpath(*module.split(".")) for folder in folders_for(program, module)]
    return [file for home in homes for file in (home / "__init__.py", Path(f"{home}.py"))]


def _cells(data: bytes, path: Path) -> list[str]:
    try:
        cells = json.loads(data)["cells"]
        texts = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path.name} is not a Jupyter notebook of version 4.") from None
    return [_python_of(text, path) for text in texts]


def _python_of(cell: str, path: Path) -> str:
    """A cell without its magics. One that cannot run, and defines nothing, is left blank."""
    if cell.lstrip().startswith("%%") and not cell.lstrip().startswith(_PYTHON_CELLS):
        return "\n" * cell.count("\n")
    plain = _MAGIC.sub(lambda found: found[1] + ("" if "%time" in found[0] else "pass"), cell)
    for text in (cell, plain):
        try:
            _parse(text, path)
        except SyntaxError:
            continue
        return text
    return plain if re.search(r"^(def|class) ", plain, re.M) else "\n" * cell.count("\n")


def _parse(text: str, path: Path) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(text, str(path))
        except SyntaxError as error:
            if not _PRINT_STATEMENT.search(text) or re.search(r"\bf[\"']", text):
                raise
            try:
                return _from_python_2(text)
            except SyntaxError:
                raise error from None


def _from_python_2(text: str) -> ast.Module:
    text = text.expandtabs()
    for pattern, replacement in _OLD_SYNTAX:
        text = re.sub(pattern, replacement, text)
    divides = bool(re.search(r"from __future__ import.*division", text))
    tree: ast.Module = _Python2(divides).visit(ast.parse(text))
    futures = sum(getattr(node, "module", "") == "__future__" for node in tree.body)
    start = futures + (futures and ast.get_docstring(tree) is not None)
    tree.body[start:start] = ast.parse(_PYTHON_2).body
    return ast.fix_missing_locations(tree)


class _Python2(ast.NodeTransformer):
    def __init__(self, divides_as_now: bool) -> None:
        self._divides_as_now = divides_as_now

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if self._divides_as_now or not isinstance(node.op, ast.Div):
            return node
        return _call("_divide", [node.left, node.right], node)

    def visit_Assign(self, node: ast.Assign) -> ast.stmt:
        self.generic_visit(node)
        if getattr(node.targets[0], "id", "") != "_printed":
            return node
        call = _call("print", getattr(node.value, "elts", [])[1:], node)
        return ast.copy_location(ast.Expr(call), node)

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        self.generic_visit(node)
        node.attr = _OLD_METHODS.get(node.attr, node.attr)
        return node

    def visit_Lambda(self, node: ast.Lambda) -> ast.expr:
        """`lambda (a, b): ...`, which has been marked with a last parameter."""
        self.generic_visit(node)
        if not node.args.kwarg or node.args.kwarg.arg != "_unpacked":
            return node
        return _call("_unpacking", [node], node)


def _call(name: str, arguments: list[ast.expr], at: ast.AST) -> ast.expr:
    made = ast.copy_location(ast.Call(ast.Name(name, ast.Load()), arguments, []), at)
    made.end_col_offset = (made.end_col_offset or 0) + 1  # no call of the program's ends there
    return made
