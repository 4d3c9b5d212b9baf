"""The perfect player and a single row, as tables that people save."""

import csv
import json
import pickle
from functools import cache
from pathlib import Path

import numpy as np

import perfectplay as pp
from naive import TICTACTOE

DUE = TICTACTOE.open_boards()
BOARD = "X...O...X"  # O is to move
SIGNS = {"marks": "1,-1,0"}

DIGITS = {"marks": "1,2,0"}
VALUES = {"returns": "value", "viewpoint": "X"}
TWO = {1: 2.0, 3: 2.0, 2: -1.0, 5: -1.0, 6: -1.0, 7: -1.0}
ROW = [TWO.get(move, 0.0) for move in range(9)]
TEXT = "X   O   X"


@cache
def worth(board):
    return TICTACTOE.solve(board)[0]


def for_x(board):
    return worth(board) * (1 if TICTACTOE.mover(board) == "X" else -1)


@cache
def q(board):
    return {move: -worth(child) for move, child in TICTACTOE.children(board).items()}


def scores(board):
    return [q(board).get(move, -9) for move in range(9)]


def best(board):
    return max(q(board), key=q(board).get)


def cells(board):
    return tuple({"X": 1, "O": -1, ".": 0}[cell] for cell in board)


def save(name, table):
    if name.endswith(".json"):
        Path(name).write_text(json.dumps(table))
    elif name.endswith(".npy"):
        np.save(name, table)
    elif name.endswith(".csv"):
        with Path(name).open("w", newline="") as file:
            csv.writer(file).writerows(table)
    elif name.endswith(".txt"):
        np.savetxt(name, table)
    else:
        Path(name).write_bytes(pickle.dumps(table))
    return name


def saved(text, name="table.csv"):
    Path(name).write_bytes(text.encode(errors="replace") if isinstance(text, str) else text)
    return name


def base_three(answer, *, first_lowest=True, shape=(9,)):
    table = np.zeros((3**9, *shape))
    for board in TICTACTOE.boards() if answer is for_x else DUE:
        digits = board.translate(str.maketrans(".XO", "012"))
        table[int(digits[::-1] if first_lowest else digits, 3)] = answer(board)
    return table


def played(table, board=BOARD, game=None, **conventions):
    chances = pp.agent(table, game, **conventions).move_probabilities(board)
    return {move: p for move, p in chances.items() if p}
