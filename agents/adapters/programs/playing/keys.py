"""Find which board a person's answers fill, and what to type or click for each move."""

from collections import defaultdict
from contextlib import suppress
from itertools import count
from types import FrameType
from typing import Any, NamedTuple

from perfectplay.agents.adapters.programs.layouts import Shape
from perfectplay.agents.adapters.programs.outline import outline_of
from perfectplay.agents.adapters.programs.playing import answers as offered
from perfectplay.agents.adapters.programs.playing.boards import Board
from perfectplay.agents.adapters.programs.playing.session import Pause, Session
from perfectplay.agents.adapters.programs.standins import OutOfTime
from perfectplay.agents.adapters.programs.trials import tracing

_LINES = 20_000  # within which a person's move is on the board


class Keys(NamedTuple):
    """How a person moves."""

    board: Board
    moves: list[Any]
    mark: Any
    kind: str  # of the pause


def keys_for(
    session: Session, pause: Pause, board: Board, shape: Shape, known: Keys | None
) -> Keys | None:
    """None unless every move can be made on this board. The `known` keys are tried first."""
    width, opening = shape.width if shape.gravity else shape.cells, board.opening
    floor, marks = range(shape.cells - width, shape.cells), set()
    if opening is not None and opening not in floor:
        return None

    def move_by(answer: Any) -> int | None:
        cell, mark = _first_mark(session, pause, answer, board) or (None, None)
        marks.update([mark] * (cell is not None))
        return (
            cell % width
            if cell is not None and (cell in floor or cell + width == opening)
            else None
        )

    pause.variables.restore()
    ways = [known.moves] if known and known.kind == pause.kind else []
    if pause.kind == "window":
        ways += offered.pressed_moves(session, shape)
    else:
        typed = offered.typed_moves(board, shape, outline_of(session.script))
        ways += typed if pause.kind == "text" else [next(typed)]
    surfaces = list(offered.pointed_moves(session, pause, shape))
    for way in ways + surfaces:
        marks.clear()
        found: dict[int | None, list[Any]] = defaultdict(list)
        if way in surfaces and all(move_by(answer) is None for answer in way[::4]):
            continue
        for answer in reversed(way):
            found[move_by(answer)].append(answer)
            if way not in surfaces and len(found[None]) > (opening is not None):
                break
        if opening is not None and len(found.keys() - {None, opening}) == shape.cells - 1:
            is_pointed = way in surfaces or getattr(way[0], "at", None)
            found[opening] = (
                _between(found, opening, shape) if is_pointed else found[opening] or found[None]
            )
        if all(found[move] for move in range(width)) and len(marks) == 1:
            return Keys(
                board, [_middle(found[move]) for move in range(width)], marks.pop(), pause.kind
            )
    return None


def _first_mark(session: Session, pause: Pause, answer: Any, board: Board) -> Any:
    """The cell that an answer fills, and its mark. Nothing further is run."""
    variables, lines = pause.variables, count()
    variables.restore()
    read = variables.reader(board.paths)
    cells = free = read()

    def trace(frame: FrameType, event: str, _: Any) -> Any:
        nonlocal cells
        if not session.is_own(frame):
            return None
        if (cells == free and (cells := read()) != free) or next(lines) > _LINES:
            raise OutOfTime
        return trace

    answers = answer if type(answer) is tuple else [answer]
    with suppress(Exception, OutOfTime), tracing(trace):
        session.run(pause, answers, keeps=False)
    changed = [(i, cell) for i, cell in enumerate(cells) if cell != free[i]]
    return changed[0] if len(changed) == 1 and not session.has_answers else None


def _middle(answers: list[Any]) -> Any:
    points = [each.at for each in answers if getattr(each, "at", None)]
    if not points:
        return answers[0]
    return answers[0]._replace(
        at=tuple(sorted(axis)[len(axis) // 2] for axis in zip(*points, strict=True))
    )


def _between(found: dict[int | None, list[Any]], cell: int, shape: Shape) -> list[Any]:
    """The click for a cell that is taken, from those for three others that make a rectangle."""
    row, column = divmod(cell, shape.width)
    other_row, other_column = (row + 1) % shape.height, (column + 1) % shape.width
    corners = [(row, other_column), (other_row, column), (other_row, other_column)]
    a, b, c = (_middle(found[r * shape.width + c]) for r, c in corners)
    return [a._replace(at=tuple(p + q - r for p, q, r in zip(a.at, b.at, c.at, strict=True)))]
