"""Tell the statements that prepare or change something from those that only show it."""

import ast

from perfectplay.agents.adapters.programs.loading import NEEDLESS, keeps
from perfectplay.agents.adapters.programs.outline import ATTRIBUTE, Outline, Variable
from perfectplay.agents.adapters.programs.settings import ProgramSettings
from perfectplay.agents.adapters.programs.syntax import (
    Definition,
    dotted,
    last_name,
    rewritten,
    walk,
    without_passes,
)

_CHANGERS = {"shuffle", "sort", "seed", "set", "load_state_dict", "eval", "fit", "load_weights"}


def prepares(settings: ProgramSettings, statement: ast.stmt, variable: Variable) -> bool:
    """Whether it loads, trains or fills a variable that the turn needs."""
    outline, read = settings.outline, settings.outline.reads(*settings.roots)
    mentioned = {outline.variable(node) for node in walk(statement)}
    if (
        variable not in mentioned
        or variable in outline.bound_by(statement)
        or outline.asks(statement)
    ):
        return False
    if settings.in_turn(statement) or any(isinstance(n, ast.Return) for n in walk(statement)):
        return False
    writes = outline.written_by(statement)
    if not outline.reached(statement):
        is_direct = any(
            w.variable == variable or (w.variable in read and w.variable.home == ATTRIBUTE)
            for w in writes
        )
        is_opening = outline.places(statement) and not _is_fixed(statement)
        is_direct &= all(
            w.kind not in ("bind", "step") or settings.values.is_initial(w) for w in writes
        )
        return (is_direct and not is_opening) or bool(
            _CHANGERS & set(map(last_name, walk(statement)))
        )
    passed = set(settings.values.changes(variable))
    touched = [
        w for w in writes if w in passed or (w.variable in read and w.variable.home == ATTRIBUTE)
    ]
    learns = any(keeps(w) and not settings.in_turn(w.node) for w in touched)
    return learns or (bool(touched) and not outline.places(statement))


def without_output(outline: Outline, block: list[ast.stmt]) -> list[ast.stmt]:
    """A block without the statements that only print, draw or wait."""

    def replace(node: ast.AST) -> ast.AST | None:
        if is_output(outline, node):
            return ast.Pass()
        return node if isinstance(node, ast.expr | Definition) else None

    return without_passes([rewritten(statement, replace) for statement in block])


def is_output(outline: Outline, statement: ast.AST) -> bool:
    if not isinstance(statement, ast.Expr | ast.Global | ast.Nonlocal):
        return False
    call = getattr(statement, "value", None)
    if not isinstance(call, ast.Call) or NEEDLESS.fullmatch(dotted(call.func)):
        return True
    changes = [
        w
        for w in outline.written_by(statement)
        if isinstance(w.variable.home, str) or w.kind != "bind"
    ]
    is_foreign = not outline.reached(statement)
    return not (
        changes or outline.places(statement) or (is_foreign and last_name(call.func) in _CHANGERS)
    )


def _is_fixed(statement: ast.stmt) -> bool:
    """Whether it builds a board or marks a set cell, and so is no move of a game under way."""
    if isinstance(statement, ast.Assign):
        indices = (n.slice for n in walk(statement.targets[0]) if isinstance(n, ast.Subscript))
        return all(isinstance(index, ast.Constant) for index in indices)
    return isinstance(statement, ast.For)
