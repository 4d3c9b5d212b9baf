"""Tables that were filled in one seat."""

import pytest

import perfectplay as pp
from naive import TICTACTOE
from perfectplay.testing import assert_optimal, assert_unbeatable
from saved_tables import (
    BOARD,
    DUE,
    ROW,
    VALUES,
    for_x,
    scores,
)


def test_values_of_one_seats_boards_play_that_seat():
    values = {b: for_x(b) for b in TICTACTOE.boards() if TICTACTOE.mover(b) == "O"}
    audit = pp.audit(values, **VALUES)
    assert list(audit.seats) == ["X"] and audit.optimal


AS_X = {board: scores(board) for board in DUE if TICTACTOE.mover(board) == "X"}


@pytest.mark.parametrize("rest", [{}, {board: [0.5] * 9 for board in DUE}])
def test_a_seat_with_no_preference_is_not_judged(rest):
    table = rest | AS_X
    for audit in (pp.audit(table), pp.audit(pp.agent(table))):
        assert list(audit.seats) == ["X"] and audit.optimal
        assert "audited as X only" in audit.notes[0]
    assert pp.match(table, "perfect").draws == pytest.approx(1)


@pytest.mark.parametrize(
    "use",
    [
        lambda: pp.audit(AS_X, seat="O"),
        lambda: pp.match("perfect", AS_X),
        lambda: assert_optimal(AS_X),
        lambda: assert_unbeatable(AS_X),
    ],
)
def test_it_neither_passes_nor_fails_in_the_other_seat(use):
    with pytest.raises(pp.InputError, match=r"plays only as X|O, or cannot"):
        use()


def test_one_row_is_enough_for_a_seat_to_be_judged():
    assert pp.audit(AS_X | {BOARD: ROW}).seats["O"].missing == 2096
