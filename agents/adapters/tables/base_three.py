"""Tables in which a board is a number, in base 3 or 10, with a digit for each cell."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from perfectplay.agents.adapters.tables.keys import GridKeys
from perfectplay.agents.adapters.tables.numerals import unwrapped
from perfectplay.agents.adapters.tables.table import Table
from perfectplay.solver.games.base import Game
from perfectplay.solver.games.lines import LineGame
from perfectplay.support.arrays import Array, Ints
from perfectplay.support.errors import InputError

_CLEARLY = 1.25  # times the evidence for the other order of digits
_ENOUGH = 50  # boards, for that evidence to overrule the order in which digits are written
_FIRST_VALUES = 4  # that boards may start with: for a win, a loss, a draw and any other
_WHOLE = re.compile(r"(-?[0-9]{1,18})(?:\.0+|,0)?")


def board_count(game: Game) -> int:
    return 3**game.cells if isinstance(game, LineGame) else 0


def whole_number(key: object) -> int | None:
    """Also of 9841.0, which is what a sum over an array of floats gives."""
    found = _WHOLE.fullmatch(unwrapped(str(key)).strip())
    return int(found[1]) if found else None


def board_numbers(keys: Iterable[object], game: Game) -> list[int] | None:
    """The keys, if all are such numbers, and not their digits, as in 100020001."""
    numbers = []
    for key in keys:
        if (number := whole_number(key)) is None:
            return None
        numbers.append(number)
    if not any(set(str(number)) - set("-012") for number in numbers):
        return None
    offset = _offset(numbers, game)
    return (
        numbers
        if min(numbers) + offset >= 0 and max(numbers) + offset < board_count(game)
        else None
    )


def read_array(table: Table, array: Array) -> None:
    """An array with a row for each board, or with an axis for each cell."""
    count = board_count(table.game)
    by_board = count and (array.shape[:1] == (count,) or set(array.shape[:-1]) == {3})
    if not by_board or array.dtype.kind not in "fiub" or array.size % count:
        hint = f"; one for {table.game} has {count:,} rows, numbered in base 3" * bool(count)
        raise InputError(f"{table.name} is an array of shape {array.shape}, not a table{hint}.")
    rows = array.reshape(count, -1)
    read_numbered(table, list(range(count)), (rows if rows.shape[1] > 1 else rows[:, 0]).tolist())
    _, kinds, counts = np.unique(rows, axis=0, return_inverse=True, return_counts=True)
    table.unwritten = kinds.ravel() == counts.argmax()


def read_numbered(table: Table, numbers: list[int], answers: list[Any]) -> None:
    for number, board, answer in zip(numbers, as_boards(table, numbers), answers, strict=True):
        table.add_row(number, number, board)
        table.add_answer(answer)
    settle_order(table)


def as_boards(table: Table, numbers: list[int]) -> list[str]:
    """From the lowest digit on. The marks are 0, 1 and 2, or -1, 0 and 1 if some are negative."""
    game, keys = table.game, table.keys
    assert isinstance(game, LineGame) and isinstance(keys, GridKeys)
    offset = _offset(numbers, game)
    digits = (np.array(numbers)[:, None] + offset) // 3 ** np.arange(game.cells) % 3
    if len(set(numbers)) < board_count(game) / 2 and not _take_turns(digits):
        raise _not_boards(f"The keys of {table.name} are numbers, such as {numbers[-1]}, but")
    marks = np.array([ord(keys.letter(digit - bool(offset))) for digit in range(3)], np.uint32)
    return list(marks[digits].view(f"U{game.cells}")[:, 0].tolist())


def settle_order(table: Table) -> None:
    """Reverse the boards from `as_boards`, if the entries show that the first cell is highest."""
    _check_learned_rows(table)
    if (lowest := _is_in_order(table)) is None:
        raise InputError(
            f"{table.name} numbers its boards in base 3, but does not show which cell is the "
            "lowest digit; save it as a dict from boards, or audit a function that looks it up."
        )
    table.boards = table.boards if lowest else [board[::-1] for board in table.boards]
    table.notes.append(
        f"Boards are read as numbers in base 3, whose {'lowest' if lowest else 'highest'} digit is "
        "the first cell."
        + " If it is the last, turn each board shown by half a circle."
        * (table.holds == "values")
    )


def settle_decimal_order(table: Table) -> None:
    """A key such as 10002 is the board 000010002, unless it is a sum of marks times 10 ** cell."""
    padded = isinstance(table.keys, GridKeys) and table.keys.has_padded
    if padded and len(set(table.boards)) >= _ENOUGH and _is_in_order(table) is False:
        table.boards = [board[::-1] for board in table.boards]
        table.notes.append("Boards are read as numbers whose last digit is the first cell.")


def _check_learned_rows(table: Table) -> None:
    """With a row for every number, it is those that have changed that must be boards of play."""
    keys = table.keys
    assert isinstance(keys, GridKeys)
    said = np.array(table.moves if table.holds == "moves" else table.numbers)
    kinds, counts = np.unique(said, return_counts=True)
    usual = kinds[counts.argsort()[-_FIRST_VALUES if table.holds == "values" else -1 :]]
    boards = {table.boards[row] for row in np.array(table.rows)[~np.isin(said, usual)].tolist()}
    if _ENOUGH <= len(boards) < board_count(table.game) / 2:
        cells = keys.array(sorted(boards))[:, :-1]
        if not _take_turns(np.unique(cells).searchsorted(cells)):
            raise _not_boards(f"The rows that {table.name} has filled have numbers that are")


def _not_boards(subject: str) -> InputError:
    return InputError(
        f"{subject} not those of boards in base 3; save it as a dict from boards, or audit a "
        "function that looks it up."
    )


def _offset(numbers: list[int], game: Game) -> int:
    """What adds 1 to each digit, if they are -1, 0 and 1."""
    return board_count(game) // 2 if min(numbers) < 0 else 0


def _take_turns(digits: Ints) -> bool:
    """Whether two digits are about equally many in nearly every board, as two players' marks are.

    That is so in only half of any other numbers, such as the places of boards in a list.
    """
    counts = np.array([(digits == digit).sum(axis=1) for digit in range(3)])
    return bool((abs(counts - np.roll(counts, 1, axis=0)) <= 1).mean(axis=1).max() >= 0.9)


def _is_in_order(table: Table) -> bool | None:
    """False if its boards are written backwards, and None if that is in doubt.

    In the right order, a table's entries tell free cells from taken ones, however it plays.
    """
    game, keys = table.game, table.keys
    assert isinstance(game, LineGame) and isinstance(keys, GridKeys)
    if table.holds in ("values", None):
        return True
    # A board may have a row for each of its moves.
    boards, board_of_row = np.unique(keys.array(table.boards)[:, :-1], axis=0, return_inverse=True)
    rows, numbers = board_of_row.ravel()[np.array(table.rows, int)], np.array(table.numbers)
    columns = np.array([column for column, _ in table.named])[np.array(table.moves, int)]
    rows, numbers, columns = (part[columns < game.moves] for part in (rows, numbers, columns))
    given = np.full((len(boards), game.moves), -np.inf)
    given[rows, columns] = numbers
    varied = (given != given[:, :1]).any(axis=1)
    if not varied.any():
        return True
    _, ranks, counts = np.unique(given[varied].ravel(), return_inverse=True, return_counts=True)
    signs = [counts.cumsum()[ranks], ranks == counts.argmax()]  # how high, and whether the usual

    def evidence(cells: Ints) -> float:
        tops = cells[varied][:, game.stacks[:, -1]].ravel()
        with np.errstate(invalid="ignore", divide="ignore"):
            correlations = np.corrcoef([*signs, *(tops == digit for digit in np.unique(tops))])
        return float(np.nan_to_num(abs(correlations[:2, 2:])).max())

    forwards, backwards = evidence(boards), evidence(boards[:, ::-1])
    is_clear = max(forwards, backwards) >= max(_CLEARLY * min(forwards, backwards), 0.05)
    return forwards > backwards if is_clear else None
