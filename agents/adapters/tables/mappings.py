"""Tables that are dicts: keyed by board, or by (board, move)."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from perfectplay.agents.adapters.tables.base_three import board_numbers, read_numbered
from perfectplay.agents.adapters.tables.keys import GridKeys
from perfectplay.agents.adapters.tables.numerals import unwrapped
from perfectplay.agents.adapters.tables.table import Table
from perfectplay.support.errors import InputError

_NUMBER_AND_MOVE = re.compile(r"\(?(-?[0-9.]+)[,_|:] ?([0-9]+|\([0-9]+, ?[0-9]+\))\)?")


def read_mapping(table: Table, mapping: Mapping[Any, Any]) -> None:
    rows = _by_number(table, mapping) or mapping
    if numbers := board_numbers(rows, table.game):
        read_numbered(table, numbers, list(rows.values()))
        return
    keys, of_values, split = table.keys, table.how.returns == "value", 0
    for number, (key, value) in enumerate(mapping.items(), 1):
        board = keys.read(key)
        pair = keys.split(key) if board is None else None
        if pair is None:
            if table.add_row(number, key, keys.padded(key) if board is None else board):
                table.add_answer(value)
        elif of_values or isinstance(value, Mapping | list | tuple | np.ndarray):
            # The key's second part is no move, then, but the player. In text it has lost its sign.
            board = pair[0]
            if isinstance(keys, GridKeys) and isinstance(key, tuple):
                board = f"{board}{keys.letter(pair[1])}"
            table.add_row(number, key, board)
            table.add_answer(value)
        else:
            table.add_row(number, key, pair[0])
            table.add_entries("numbers", [table.move(pair[1])], [value])
            split += 1
    if split:
        _check_not_players(table)


def _by_number(table: Table, mapping: Mapping[Any, Any]) -> dict[str, dict[str, Any]] | None:
    """The moves' numbers for each board, if every key is a board's number and a move."""
    rows: dict[str, dict[str, Any]] = {}
    for key, value in mapping.items():
        if not (found := _NUMBER_AND_MOVE.fullmatch(unwrapped(str(key)))):
            return None
        rows.setdefault(found[1], {})[found[2]] = value
    moves = {move for row in rows.values() for move in row}
    # Fewer would be the players, and more the second of two bitboards.
    return rows if 2 < len(moves) <= table.game.moves else None


def _check_not_players(table: Table) -> None:
    """Keys of (board, 1) and (board, 2) with one number each would pass for (board, move)."""
    one_entry_each = len(set(table.boards)) == len(table.rows) > 5
    if (
        table.holds == "numbers"
        and one_entry_each
        and len(set(table.moves)) <= 2 < table.game.moves
    ):
        raise InputError(
            f"The keys of {table.name} look like (board, player); add --returns value if the "
            "numbers are the boards' values, or else key it by the board alone."
        )
