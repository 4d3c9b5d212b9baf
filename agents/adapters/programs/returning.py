"""Turn an adapter that reads the move from the board into one that returns the program's own."""

import ast

from perfectplay.agents.adapters.programs import words
from perfectplay.agents.adapters.programs.fitting import Fit, Fitter
from perfectplay.agents.adapters.programs.outline import Outline, Variable
from perfectplay.agents.adapters.programs.syntax import (
    last_name,
    rewritten,
    text_of,
    walk,
)
from perfectplay.agents.adapters.programs.trials import read_move, readings_of
from perfectplay.agents.adapters.programs.turns import (
    ComputerTurn,
)


def returning(fitter: Fitter, fit: Fit, turn: ComputerTurn) -> Fit | None:
    """The same turn without its last statement, if that only puts a named move on the board."""
    outline, (*choosing, placing) = fitter.values.outline, turn.statements
    given = _move_in(outline, placing, {v for each in choosing for v in outline.bound_by(each)})
    jumps = [n for s in choosing for n in walk(s) if isinstance(n, ast.Return | ast.Continue)]
    if given is None or jumps or fit.draft.kept is not None:
        return None
    answer = ast.Assign([ast.Name("answer", ast.Store())], given, lineno=0)
    body = [*fit.draft.body[:-1], _renamed_like(placing, fit.draft.body[-1], answer)]
    if len(body) > 1 and text_of(body[-2]).startswith(f"{text_of(body[-1].value)} = "):  # type: ignore[attr-defined]
        body[-2:] = [ast.Assign(answer.targets, body[-2].value, lineno=0)]  # type: ignore[attr-defined]
    draft = fit.draft._replace(body=body, stops=False)
    results = [r for seat, marks in fit.marks.items() for r in fitter.run(draft, seat, marks)]
    shape = draft.shape
    for reading in readings_of(
        [r.answer for r in results], draft.boards[0].layout, shape, may_swap=True
    ):
        moves = {
            r.probe: read_move(reading, r, fit.marks["XO".index(r.probe.mark)][0], shape)
            for r in results
        }
        if all(
            moves.get(probe) == move for probe, move in fit.moves.items() if move is not None
        ) and all(
            move not in probe.legal for probe, move in moves.items() if fit.moves.get(probe) is None
        ):
            return fit._replace(draft=draft._replace(answer=reading), moves=moves)
    return None


def _move_in(outline: Outline, placing: ast.stmt, chosen: set[Variable]) -> ast.expr | None:
    """The indices of `board[row][column] = mark`, or the like arguments of a call."""
    parts: list[ast.expr] = []
    if isinstance(placing, ast.Assign) and isinstance(target := placing.targets[0], ast.Subscript):
        while isinstance(target, ast.Subscript):
            parts, target = [target.slice, *parts], target.value
    elif isinstance(call := getattr(placing, "value", None), ast.Call):
        if any(
            last_name(c.func) in words.DRAWS
            for f in outline.callees(call)
            for c in outline.calls_made_by(f)
        ):
            return None
        given = [
            getattr(each, "value", each) if isinstance(each, ast.Starred) else each
            for each in call.args
        ]
        parts = [each for each in given if outline.reads(each) & chosen or outline.reached(each)]
    return None if not parts else parts[0] if len(parts) == 1 else ast.Tuple(parts, ast.Load())


def _renamed_like(original: ast.stmt, renamed: ast.stmt, node: ast.stmt) -> ast.stmt:
    """`node`, which holds parts of `original`, with the same parts of its renamed copy instead."""
    pairs: dict[ast.AST, ast.AST] = {}

    def match(old: ast.AST, new: ast.AST) -> None:
        pairs[old] = new
        if type(old) is type(new):
            for each, other in zip(
                ast.iter_child_nodes(old), ast.iter_child_nodes(new), strict=False
            ):
                match(each, other)

    match(original, renamed)
    return rewritten(node, pairs.get)
