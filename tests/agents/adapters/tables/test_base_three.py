"""Boards that are numbers in base 3."""

import numpy as np
import pytest

import perfectplay as pp
from naive import TICTACTOE
from saved_tables import (
    DIGITS,
    DUE,
    VALUES,
    base_three,
    best,
    for_x,
    q,
    save,
    saved,
    scores,
)


def test_an_array_that_shows_no_order_of_digits_is_refused():
    noise = np.random.default_rng(0).random((3**9, 9))
    with pytest.raises(pp.InputError, match="which cell is the lowest digit"):
        pp.audit(save("t.npy", noise), **DIGITS)


def number(board, digits):
    """The first cell is the highest digit. `digits` are those of X, O and empty."""
    return sum(digits["XO.".index(cell)] * 3 ** (8 - i) for i, cell in enumerate(board))


@pytest.mark.parametrize("digits", [(2, 0, 1), (1, -1, 0)])
@pytest.mark.parametrize("name", ["t.pkl", "t.json", "t.csv"])
def test_values_by_numbers_that_are_floats(name, digits):
    values = {np.float64(number(b, digits)): for_x(b) for b in TICTACTOE.boards()}
    table = values.items() if name == "t.csv" else {"epsilon": 0.1, "estimations": values}
    audit = pp.audit(save(name, table), marks=digits, **VALUES)
    assert (audit.optimal, audit.missing) == (True, 0)


@pytest.mark.parametrize(
    "key", [lambda n, m: (n, m), lambda n, m: (np.int64(n), divmod(m, 3)), "{}_{}".format]
)
def test_keys_of_a_number_and_a_move(key):
    table = {key(number(b, (1, 2, 0)), m): score for b in DUE for m, score in q(b).items()}
    audit = pp.audit(table, **DIGITS)
    assert (audit.optimal, audit.missing) == (True, 0)


def test_values_on_one_line():
    assert pp.audit(save("t.txt", [base_three(for_x, shape=())]), **DIGITS, **VALUES).optimal


@pytest.mark.parametrize("row", [abs, int], ids=["without its sign", "from the end"])
def test_rows_by_signed_numbers_are_not_taken_for_boards(row):
    table = np.zeros((3**9, 9))
    for board in DUE:
        for move, score in q(board).items():
            table[row(number(board, (1, -1, 0))), move] = score
    with pytest.raises(pp.InputError, match="not those of boards in base 3"):
        pp.audit(table, **DIGITS)


def test_places_in_a_list_are_not_taken_for_boards():
    with pytest.raises(pp.InputError, match="not those of boards in base 3"):
        pp.audit(dict(enumerate(map(for_x, TICTACTOE.boards()))), **DIGITS, **VALUES)


@pytest.mark.parametrize(
    ("top", "line"),
    [
        ("", "{n},{v},"),
        ("My values\n\nhash;estimate\n", "{n},0;{v}"),
        (",value,visits,state\n", "{i},{v},7,{n}"),
    ],
)
def test_a_column_of_numbers_is_laid_out_like_any_other_of_boards(top, line):
    boards = enumerate(TICTACTOE.boards())
    lines = (line.format(i=i, n=number(b, (1, 2, 0)), v=for_x(b)) for i, b in boards)
    audit = pp.audit(saved(top + "\n".join(lines)), **DIGITS, **VALUES)
    assert (audit.optimal, audit.missing) == (True, 0)


def test_a_row_for_each_number_and_move():
    rows = [(number(b, (1, 2, 0)), m, score) for b in DUE for m, score in q(b).items()]
    assert pp.audit(save("t.csv", [("state", "action", "q"), *rows]), **DIGITS).optimal


@pytest.mark.parametrize("step", [1, -1])
def test_decimal_digits_in_either_order(step):
    keys = {board: int(board.translate(str.maketrans(".XO", "012"))[::step]) for board in DUE}
    pairs = {(keys[board], move): score for board in DUE for move, score in q(board).items()}
    for table in (pairs, {keys[b]: scores(b) for b in DUE}, {keys[b]: best(b) for b in DUE}):
        audit = pp.audit(table, **DIGITS)
        assert audit.optimal and any("last digit" in note for note in audit.notes) == (step < 0)
