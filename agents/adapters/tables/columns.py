"""Tables that are rows and columns: sheets, text and DataFrames."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, product
from typing import Any

import numpy as np

from perfectplay.agents.adapters.conventions import symbol
from perfectplay.agents.adapters.sheets import HEAD, Row, heading, is_blank, is_sequence
from perfectplay.agents.adapters.tables import base_three
from perfectplay.agents.adapters.tables.table import HoldsValues, Table, action_column
from perfectplay.solver.games.base import Game
from perfectplay.solver.games.lines import LineGame
from perfectplay.support.errors import InputError

_DECIMAL = re.compile(r"-?[0-9]+[.,][0-9]+")
_VALUES = ("value", "v", "score", "q", "qvalue", "utility", "reward")
_BOARD = ("board", "position", "state")
_MOVE = ("move", "action", "bestmove")
_WEIGHTS = {"probability": "probabilities", "prob": "probabilities", "p": "probabilities"}
_WEIGHTS |= dict.fromkeys(("score", "q", "qvalue"), "scores")
_NO_CELLS = {
    *_MOVE,
    *_VALUES,
    *_WEIGHTS,
    "",
    "index",
    "id",
    "player",
    "turn",
    "row",
    "col",
    "column",
}


def read_columns(table: Table, rows: Iterator[Row]) -> None:
    head = list(islice(rows, HEAD))
    titled = _titles(table, head)
    if not titled and _boards_head_the_columns(table, head):
        width = len(head[0][1])
        turned = zip(*([*cells, *[None] * width][:width] for _, cells in head), strict=True)
        head, rows = [], enumerate(turned, 1)
    elif not titled and not _first_board(table, head):
        if not (cells := _cell_columns(table.game, head)):
            _read_by_number(table, head, rows)
            return
        head, rows = [], _joined(chain(head, rows), *cells)
    elif titled and not _first_board(table, head):
        if _read_numbered(table, whole := [*head, *rows]):
            return
        head, rows = [], iter(whole)
    _read_boards(table, head or list(islice(rows, HEAD)), rows)


def _read_boards(table: Table, head: list[Row], rows: Iterable[Row]) -> None:
    """Rows in which one column holds the board."""
    if titles := _titles(table, head):
        _read_titled(table, titles[1], chain(head[titles[0] + 1 :], rows))
    else:
        _read_in_order(table, head, rows)


def has_table(table: Table, head: list[Row]) -> bool:
    """Whether a sheet that begins so looks like a table."""
    return bool(
        _titles(table, head) or _first_board(table, head) or _cell_columns(table.game, head)
    )


def _read_titled(table: Table, names: list[str], rows: Iterable[Row]) -> None:
    """Columns for the board and its value, or for the board, a move and perhaps a number."""
    board = _column(names, _BOARD)[0]
    if table.how.returns == "value":
        holds, move, weight = "values", [], _column(names, _VALUES)
    else:
        move = _column(names, _MOVE) or _column(names, ["row"]) + _column(names, ["col", "column"])
        weights = _WEIGHTS | ({"value": "numbers"} if len(list(filter(None, names))) == 3 else {})
        weight = _column(names, weights)
        holds = weights[names[weight[0]]] if weight else "moves"
    for cells in _begin_rows(table, rows, board, max(board, *move, *weight) + 1, len(names)):
        said = [cells[column] for column in move]
        named = table.move(said[0] if len(said) == 1 else "{},{}".format(*said)) if move else 0
        table.add_entries(holds, [named], [cells[weight[0]] if weight else 1.0])


def _read_in_order(table: Table, head: list[Row], rest: Iterable[Row]) -> None:
    """A board, and then one answer or a number for each move. A header is optional."""
    game = table.game
    if not (first := _first_board(table, head)):
        raise _no_boards(table)
    start, board = first
    titles = head[start - 1][1] if start else []
    body = [titles, *(cells for _, cells in head[start:])]
    end = max(i + 1 for cells in body for i, cell in enumerate(cells) if not is_blank(cell))
    if end < board + 1 + game.moves == len(head[start][1]):  # the last moves are left out
        end = len(head[start][1])
    titled = _move_titles(titles, board, game)
    columns = list(titled) or list(range(board + 1, end))
    if not titled and len(columns) != 1 and (len(columns) != game.moves or not game.numbered):
        raise InputError(
            f"{table.name} has {len(columns)} columns after its boards, not one for a move or "
            f"one for each of {game.moves}; otherwise name them board,move,probability."
        )
    one_answer = len(columns) == 1 and not titled
    if (
        one_answer
        and table.how.returns != "value"
        and _is_titled_value(titles, columns[0], head[start])
    ):
        raise HoldsValues
    moves = list(titled.values()) or range(game.moves)
    for cells in _begin_rows(table, chain(head[start:], rest), board, max(columns) + 1, end):
        if one_answer:
            table.add_answer(cells[columns[0]])
        else:
            table.add_entries("numbers", moves, [cells[column] for column in columns])


def _read_by_number(table: Table, head: list[Row], rest: Iterable[Row]) -> None:
    """Rows of numbers alone, in the order of the boards in base 3 or each behind its number."""
    width, count = len(head[-1][1]) if head else 0, base_three.board_count(table.game)
    rows = [*head, *rest]
    if len(rows) == 1 and width == count:  # the values are all on one line
        rows, width = [(1, [cell]) for cell in rows[0][1]], 1
    if width in (1, table.game.moves) and count and len(rows) - count in (0, 1):
        try:
            array = np.array([cells for _, cells in rows[-count:]], np.float64)
        except (TypeError, ValueError):
            raise _no_boards(table) from None
        base_three.read_array(table, array)
    elif width < 2 or not _read_numbered(table, rows):
        raise _no_boards(table)


def _read_numbered(table: Table, rows: list[Row]) -> bool:
    """Read the rows, if the column that is titled as the boards', or the first, numbers them."""
    titled = (_column(list(map(heading, cells)), _BOARD) for _, cells in rows[:HEAD])
    (column,) = next(filter(None, titled), [0])
    keys = {i: cells[column] for i, (_, cells) in enumerate(rows) if column < len(cells)}
    keys = {i: key for i, key in keys.items() if base_three.whole_number(key) is not None}
    if 2 * len(keys) < len(rows) or not (
        numbers := base_three.board_numbers(keys.values(), table.game)
    ):
        return False
    for i, board in zip(keys, base_three.as_boards(table, numbers), strict=True):
        number, cells = rows[i]
        rows[i] = number, [*cells[:column], board, *cells[column + 1 :]]
    _read_boards(table, rows[:HEAD], rows[HEAD:])
    base_three.settle_order(table)
    return True


def _begin_rows(
    table: Table, rows: Iterable[Row], board: int, least: int, most: int
) -> Iterator[Sequence[Any]]:
    """The cells of each row that has a board, and from `least` to `most` columns."""
    for number, cells in rows:
        key = cells[board] if board < len(cells) else ""
        read = table.keys.read(key)
        if table.add_row(number, key, table.keys.padded(key) if read is None else read):
            if len(cells) < least or (len(cells) > most and not all(map(is_blank, cells[most:]))):
                raise table.error(f"has {len(cells)} columns, where {most} are expected")
            yield cells


def _titles(table: Table, head: list[Row]) -> tuple[int, list[str]] | None:
    """The header's place and names, if it names a board, and a move or the value asked for."""
    for index, (_, cells) in enumerate(head):
        names = list(map(heading, cells))
        pair = _column(names, ["row"]) and _column(names, ["col", "column"])
        if table.how.returns == "value":
            said = _column(names, _VALUES)
        else:
            said = _column(names, _MOVE) or pair
        if said and _column(names, _BOARD):
            return index, names
    return None


def _column(names: list[str], known: Iterable[str]) -> list[int]:
    """The first column with one of these names, or nothing."""
    return [i for i, name in enumerate(names) if name in known][:1]


def _is_titled_value(titles: Sequence[Any], column: int, first: Row) -> bool:
    cell = first[1][column] if column < len(first[1]) else None
    is_list = is_sequence(cell) or str(cell).startswith(("[", "("))
    return column < len(titles) and heading(titles[column]) in _VALUES and not is_list


def _first_board(table: Table, head: list[Row]) -> tuple[int, int] | None:
    """Its row and its column. Off a grid any number may be a state, so that is the first column."""
    keys, on_grid = table.keys, isinstance(table.game, LineGame)
    for index, (number, cells) in enumerate(head):
        may_have_one = number and len(cells) > 1  # a DataFrame's titles are row 0
        for column, cell in enumerate(cells[: None if on_grid else 1] if may_have_one else []):
            if not _DECIMAL.fullmatch(str(cell)) and keys.read(cell) is not None:
                while index and any(map(keys.padded, head[index - 1][1][column : column + 1])):
                    index -= 1
                return index, column
    return None


def _boards_head_the_columns(table: Table, head: list[Row]) -> bool:
    """As in `DataFrame(q)` for a dict of boards: then the few rows are the moves."""
    if not isinstance(table.game, LineGame) or not 1 < len(head) <= table.game.moves + 1:
        return False
    titles = head[0][1][1:HEAD]
    return len(titles) > 1 and all(
        table.keys.read(t) and not _DECIMAL.match(str(t)) for t in titles
    )


def _move_titles(titles: Sequence[object], board: int, game: Game) -> dict[int, int]:
    """The move of each column, if titles such as q0, 1, (0, 2) or an action name each move once."""
    if not isinstance(game, LineGame):
        found = {i: action_column(game, t) for i, t in enumerate(titles) if i != board}
        moves = {i: move for i, move in found.items() if move is not None and move < game.moves}
        return moves if len(set(moves.values())) == len(found) else {}
    named = list(map(_numbers_in, titles))
    for start, first in product((board + 1, 0), (0, 1)):
        order = sorted((name, i) for i, name in enumerate(named) if name and start <= i != board)
        plain = [(move + first,) for move in range(game.moves)]
        pairs = list(product(range(first, game.height + first), range(first, game.width + first)))
        if [name for name, _ in order] in (plain, pairs) and game.moves > 1:
            return {column: move for move, (_, column) in enumerate(order[: game.moves])}
    return {}


def _cell_columns(game: Game, head: list[Row]) -> tuple[int, list[int]] | None:
    """For a board with a column for each cell: the number of the first row, and those columns."""
    if not isinstance(game, LineGame) or not head:
        return None
    width = max(len(cells) for _, cells in head[-3:])
    rows = [row for row in head if len(row[1]) >= width]
    for first in range(width - game.cells + 1):
        span = slice(first, first + game.cells)
        top = next((i for i in range(min(len(rows), 5)) if _are_marks(rows[i:], span)), None)
        if top is None:
            continue
        names = list(map(heading, rows[top - 1][1])) if top else []
        if not _NO_CELLS.isdisjoint(names[span]):
            continue
        in_order = width - span.stop in (1, game.moves) and _is_index(rows[top:], first)
        if in_order or _column(names, _MOVE + _VALUES):
            columns = list(range(width)[span])
            if top and all(_numbers_in(rows[top - 1][1][i]) for i in columns):
                columns.sort(key=lambda i: _numbers_in(rows[top - 1][1][i]))
            return rows[top][0], columns
    return None


def _numbers_in(title: object) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"[0-9]{1,9}", str(title))))


def _are_marks(rows: list[Row], span: slice) -> bool:
    """The last of many rows may be a note or a total."""
    some = rows[:-1] if len(rows) > 5 else rows
    return len({symbol(cell) for _, cells in some for cell in cells[span]}) <= 3


def _is_index(rows: list[Row], before: int) -> bool:
    """Whether the columns before the cells are none, or one that numbers the rows."""
    return not before or (before == 1 and len({str(cells[0]) for _, cells in rows}) == len(rows))


def _joined(rows: Iterable[Row], first: int, columns: list[int]) -> Iterator[Row]:
    """The rows with their cells in one column, which is titled board."""
    start, stop = min(columns), max(columns) + 1
    for number, cells in rows:
        board = tuple(cells[i] for i in columns if i < len(cells)) if number >= first else "board"
        yield number, [*cells[:start], board, *cells[stop:]]


def _no_boards(table: Table) -> InputError:
    game = table.game
    board = f"a board of {game.cells} cells" if isinstance(game, LineGame) else "a position"
    return InputError(
        f"No row of {table.name} has {board} and a move; if it is not for {game}, name its --game."
    )
