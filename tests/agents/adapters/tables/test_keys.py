"""The ways to write a board, alone or with a move or a player."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

import perfectplay as pp
from naive import GAMES, TICTACTOE
from saved_tables import (
    BOARD,
    DIGITS,
    DUE,
    ROW,
    SIGNS,
    TEXT,
    TWO,
    cells,
    played,
    save,
    worth,
)


@pytest.mark.parametrize(
    ("key", "marks"),
    [
        ("x../.o./..x", None), ("X   O   X", "X,O, "), ("X  | O |  X", "X,O, "),
        ("100020001", "1,2,0"), ("1000-10001", "1,-1,0"), ("1,0,0,0,-1,0,0,0,1", "1,-1,0"),
        ("[ 1.  0.  0.  0. -1. -0.  0.  0.  1.]", "1,-1,0"), ("X,,,,O,,,,X", "X,O,"),
        ("[[1 0 0]\n [0 2 0]\n [0 0 1]]", "1,2,0"), (str(tuple("X   O   X")), "X,O, "),
        (str([["X", None, None], [None, "O", None], [None, None, "X"]]), "X,O,None"),
        (str(tuple(np.array([1, 0, 0, 0, 2, 0, 0, 0, 1]))), "1,2,0"),
        (((1, 0, 0), (0, -1, 0), (0, 0, 1)), (1, -1, 0)),
    ],
)  # fmt: skip
def test_keys_as_programs_write_them(key, marks):
    assert played({key: 1}, marks=marks) == {1: 1}


@pytest.mark.parametrize(
    "key",
    [
        lambda m: f"{BOARD}{m}",
        lambda m: f"X---O---X-{m}",
        lambda m: f"{TEXT}_{m // 3},{m % 3}",
        lambda m: str((BOARD, np.int64(m))),
        lambda m: str((tuple(np.array(list(TEXT))), (m // 3, m % 3))),
        lambda m: f"O:{BOARD}:{m}",
        lambda m: (BOARD, "O", m),
        lambda m: ((tuple(TEXT), "o"), m),
        lambda m: (BOARD.encode(), m),
        lambda m: (tuple(mark.encode() for mark in TEXT), m),
        lambda m: (("X..", ".O.", "..X"), m),
    ],
)
def test_keys_of_a_board_and_a_move(key):
    assert played({key(move): score for move, score in TWO.items()}) == {1: 0.5, 3: 0.5}


@pytest.mark.parametrize("dtype", ["int8", "int32", "int64", "float32", "float64"])
def test_keys_that_numpy_made(dtype):
    board = np.array(cells(BOARD), dtype).reshape(3, 3)
    for key in (board.tobytes(), repr(board), str(board)):
        assert played({key: 1}, **SIGNS) == {1: 1}


def test_a_player_that_is_no_mark_drops_no_row():
    table = {(cells(BOARD), 1): ROW, (cells("X...O...."), 0): ROW}
    assert pp.audit(table, **SIGNS).missing == 4518


def test_keys_whose_leading_zeros_a_spreadsheet_dropped():
    table = save("t.csv", [["key", "move"], [10000, 0], [100020000, 8]])
    assert played(table, "....X....", **DIGITS) == {0: 1}


def test_a_floating_piece_is_not_taken_for_another_board():
    naive = GAMES["connect4:3x3:3"]
    boards = ("".join(cells) for cells in product("XO.", repeat=9))
    audit = pp.audit(dict.fromkeys(boards, 0), "connect4:3x3:3")
    assert audit.to_dict()["ignored_rows"] == 3**9 - len(naive.open_boards())


def best_moves():
    return {board: TICTACTOE.best_move(board) for board in TICTACTOE.open_boards()}


def test_keys_of_board_and_player_are_not_taken_for_board_and_move():
    table = {(board, 2 - board.count(".") % 2): move for board, move in best_moves().items()}
    with pytest.raises(pp.InputError, match=r"look like \(board, player\)"):
        pp.audit(table)


def test_board_and_move_keys_read_the_same_once_json_has_made_them_text():
    table = {(tuple(b), m): 2.0 * (m == best) for b, best in best_moves().items() for m in range(9)}
    assert pp.audit(table).optimal and pp.audit({str(key): q for key, q in table.items()}).optimal


def test_a_row_with_no_move_is_missing_in_every_format(tmp_path):
    moves = best_moves() | {".........": None}
    frame = pd.DataFrame({"game": 1, "board": list(moves), "move": list(moves.values())})
    frame.to_csv(tmp_path / "table.csv", index=False)
    audits = [pp.audit(table) for table in (moves, frame, tmp_path / "table.csv")]
    assert [(audit.missing, audit.optimal) for audit in audits] == [(1, True)] * 3
    assert pp.report(frame).summary.missing[0] == 1


def test_a_board_and_a_move_whose_digits_were_made_a_number():
    assert played({(10000, 0): 2.0, (10000, 1): 1.0}, "....X....", **DIGITS) == {0: 1}


@pytest.mark.parametrize("key", [lambda x, o: (x, o), "{},{}".format])
def test_bitboards_are_refused_and_no_marks_are_blamed(key):
    def bits(board, mark):
        return sum(1 << i for i, cell in enumerate(board) if cell == mark)

    table = {key(bits(b, "X"), bits(b, "O")): worth(b) for b in DUE}
    with pytest.raises(pp.InputError, match=r"row \d \(.+0.+\) is not a board .* for each cell"):
        pp.audit({"gamma": 0.9, "policy": table})
