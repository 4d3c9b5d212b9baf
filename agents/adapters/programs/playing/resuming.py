"""Go on, as often as wanted, from the place at which a program was stopped.

Each function that was under way is compiled anew, to start at the call that it was making.
"""

import ast
import copy
import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, partial
from itertools import chain, islice
from types import CellType, CodeType, FrameType, FunctionType
from typing import Any, NamedTuple

from perfectplay.agents.adapters.programs.loading import compiled
from perfectplay.agents.adapters.programs.playing.variables import Cells, closure_of, content_of
from perfectplay.agents.adapters.programs.syntax import (
    Definition,
    Function,
    Loop,
    blocks_of,
    expression,
    rewritten,
    walk,
)

_SUFFIX = "__resumed"
_IS_RESUMING, _INNER, _FROM = "__resuming__", "__inner__", "__from__"
_LONGEST_LOOP = 100


class Place(NamedTuple):
    """Where one function, or a module, stands."""

    file: str
    nodes: tuple[ast.AST, ...]  # from the module down to the call


class Continuation(NamedTuple):
    places: tuple[Place, ...]
    scopes: dict[str, Cells]  # the local variables, by the names of their functions
    run: Callable[[], Any]


def continuation_of(
    frames: list[FrameType], trees: Mapping[str, ast.Module], callbacks: Iterable[Any]
) -> Continuation:
    """`frames` are the program's, the outermost first. `callbacks` may share their variables."""
    stack: list[tuple[FrameType, Place]] = []
    for frame in frames:
        code = frame.f_code
        is_expression = code.co_name.startswith("<") and code.co_name != "<module>"
        if is_expression or code.co_flags & (inspect.CO_GENERATOR | inspect.CO_COROUTINE):
            break  # the statement around it is run again
        _, line, _, column = next(islice(code.co_positions(), frame.f_lasti // 2, None))
        nodes = _way_to_call(trees[code.co_filename], line, column)
        stack = [*stack, (frame, Place(code.co_filename, nodes))] if nodes else []
    held = [each for frame, _ in stack for each in frame.f_locals.values()]
    shared, scopes = _shared_cells([*held, *callbacks]), dict[str, Cells]()
    run: Callable[[], Any] | None = None
    for frame, place in reversed(stack):
        code = frame.f_code
        if code.co_name == "<module>":
            run = partial(_run_module, _resumed(place, bool(run), None), frame.f_globals, run)
            continue
        names = {*code.co_varnames, *code.co_cellvars, *code.co_freevars}
        cells, values = {}, frame.f_locals
        for name in sorted(names - {_IS_RESUMING, _INNER, _FROM}):
            own = CellType(values[name]) if name in values else CellType()
            is_shared = name not in code.co_varnames or name in code.co_cellvars
            cells[name] = shared.get((name, id(content_of(own))), own) if is_shared else own
        scopes.setdefault(code.co_name.removesuffix(_SUFFIX), Cells(cells))
        resumed = _resumed(place, bool(run), tuple(cells))
        closure = tuple(cells[name] for name in resumed.co_freevars)
        function = FunctionType(resumed, frame.f_globals, closure=closure)
        run = partial(function, True, run, _from)
        if code.co_name.startswith("__init__") and "self" in values:
            run = partial(_made, run, values["self"])
    places = tuple(place for _, place in stack)
    return Continuation(places, dict(reversed(scopes.items())), run or bool)


def _run_module(code: CodeType, space: dict[str, Any], inner: Any) -> None:
    space |= {_IS_RESUMING: True, _INNER: inner, _FROM: _from}
    exec(code, space)


def _made(initialise: Callable[[], Any], instance: Any) -> Any:
    initialise()
    return instance


def _from(items: Iterable[Any], current: Any) -> Iterator[Any]:
    """What is left of a `for` loop, from its current item on."""
    rest = iter(items)
    early = list(islice(rest, _LONGEST_LOOP))
    return chain(early[early.index(current) :] if current in early else [current], rest)


def _shared_cells(values: list[Any]) -> dict[tuple[str, int], CellType]:
    """The variables that these functions enclose, by their names and what they hold."""
    found: dict[tuple[str, int], CellType] = {}
    for value in values:
        for name, cell in closure_of(value).items() if isinstance(value, FunctionType) else ():
            if (key := (name, id(content_of(cell)))) not in found:
                found[key] = cell
                values.append(content_of(cell))
    return found


@cache
def _way_to_call(node: ast.AST, line: int | None, column: int | None) -> tuple[ast.AST, ...]:
    """The nodes down to the call that ends here."""
    if isinstance(node, ast.Call) and (node.end_lineno, node.end_col_offset) == (line, column):
        return (node,)
    for child in ast.iter_child_nodes(node):
        is_before = (getattr(child, "end_lineno", None) or line or 0) < (line or 0)
        if not is_before and (way := _way_to_call.__wrapped__(child, line, column)):
            return node, *way
    return ()


@cache
def _resumed(place: Place, has_inner: bool, names: tuple[str, ...] | None) -> CodeType:
    """The rest of a module, or of a function whose local variables are these `names`."""
    *way, call = place.nodes
    home = next(node for node in reversed(way) if isinstance(node, Function | ast.Module))
    inner = ast.copy_location(expression(f"{_INNER}()"), call) if has_inner else call
    body = _entered(home.body, way, partial(_starting, call=call, inner=inner), in_loop=False)
    if names is None:
        return compiled(body, place.file)

    def in_closure(node: ast.AST) -> ast.AST | None:
        if isinstance(node, ast.AnnAssign) and node.value:
            return ast.copy_location(ast.Assign([node.target], node.value), node)
        if isinstance(node, ast.Global | ast.Nonlocal | ast.AnnAssign):
            return ast.Pass()
        return node if isinstance(node, Definition) else None

    owner = next((node.name for node in reversed(way) if isinstance(node, ast.ClassDef)), "")
    name = getattr(home, "name", "") + _SUFFIX
    tree: Any = ast.parse(
        f"class _{owner}:\n"  # for names that start with two underscores
        f" def enclosing({', '.join(names)}):\n"
        f"  def {name}({_IS_RESUMING}, {_INNER}, {_FROM}):\n"
        f"   {'nonlocal ' + ', '.join(names) if names else 'pass'}"
    )
    declared = [n for each in home.body for n in walk(each) if isinstance(n, ast.Global)]
    tree.body[0].body[0].body[0].body += declared + [rewritten(each, in_closure) for each in body]
    code = compiled(tree.body, place.file)
    for _ in range(3):
        code = next(each for each in code.co_consts if isinstance(each, CodeType))
    return code


def _starting(statement: ast.stmt, call: ast.AST, inner: ast.AST) -> list[ast.stmt]:
    """The statement that was under way. The first time, its call goes on where it stood."""
    either: Any = expression(f"({_IS_RESUMING} := False, ...)[1] if {_IS_RESUMING} else ...")
    either.body.value.elts[1], either.orelse = inner, call
    is_enclosed = any(
        call in ast.walk(node) for node in walk(statement) if hasattr(node, "generators")
    )
    if inner is call or is_enclosed:
        return [*ast.parse(f"{_IS_RESUMING} = False").body, statement]
    return [rewritten(statement, lambda node: either if node is call else None)]


def _entered(
    block: list[ast.stmt],
    way: list[ast.AST],
    start: Callable[[ast.stmt], list[ast.stmt]],
    in_loop: bool,
) -> list[ast.stmt]:
    """A block that is entered, the first time, at the statement that lies on the `way`."""
    index = next(i for i, statement in enumerate(block) if statement in way)
    statement, is_later = block[index], expression(f"not {_IS_RESUMING}")
    skipped: list[ast.stmt] = [ast.If(is_later, block[:index], [])] if index and in_loop else []
    inner = next((b for b in blocks_of(statement) if any(each in way for each in b)), None)
    if inner is None:
        return [*skipped, *start(statement), *block[index + 1 :]]
    entered = _entered(inner, way, start, in_loop or isinstance(statement, Loop))
    made: Any = copy.copy(statement)
    field = next((name for name in ("body", "orelse") if getattr(made, name, None) is inner), None)
    if field is None or isinstance(made, ast.With):  # such as a `case`, which is written out twice
        made = ast.If(expression(_IS_RESUMING), entered, [statement])
        return [*skipped, made, *block[index + 1 :]]
    setattr(made, field, entered)
    if isinstance(made, ast.If | ast.While):
        first = [ast.Or(), expression(_IS_RESUMING)] if field == "body" else [ast.And(), is_later]
        made.test = ast.BoolOp(first[0], [first[1], made.test])  # type: ignore[arg-type, list-item]
    elif isinstance(made, ast.For):
        rest = ast.Call(expression(_FROM), [made.iter, expression(ast.unparse(made.target))], [])
        made.iter = ast.IfExp(expression(_IS_RESUMING), rest, made.iter)
    return [*skipped, made, *block[index + 1 :]]
