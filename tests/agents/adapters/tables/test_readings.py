"""What a file cannot say: its marks, and what its numbers mean."""

import pandas as pd
import pytest

import perfectplay as pp
from naive import TICTACTOE
from perfectplay.agents.adapters.tables import plays
from saved_tables import (
    BOARD,
    DUE,
    best,
    for_x,
    played,
    q,
)


def test_the_marks_that_fit_are_named():
    def key(board):
        own = TICTACTOE.mover(board)
        return tuple(0 if cell == "." else 1 if cell == own else -1 for cell in board)

    table = {key(board): TICTACTOE.best_move(board) for board in TICTACTOE.open_boards()}
    with pytest.raises(pp.InputError, match="with --marks 1,-1,0 --relative"):
        pp.audit(table)
    (diagnosis,) = pp.audit(table, marks="1,-1,0").diagnoses
    assert diagnosis.kind == "convention" and "--relative" in diagnosis.message
    assert pp.audit(table, marks="1,-1,0", relative=True).optimal


def test_a_large_table_of_pairs_is_weighed_by_whole_boards(monkeypatch):
    monkeypatch.setattr(plays, "SAMPLE", 1000)
    table = {(b, m): for_x(c) for b in DUE for m, c in TICTACTOE.children(b).items()}
    with pytest.raises(pp.InputError, match=r"--viewpoint X .* in 100%"):
        pp.audit(table)


def test_what_a_move_left_out_is_must_be_said_only_if_it_matters():
    good = {b: dict.fromkeys(TICTACTOE.optimal_moves(b), -0.5) for b in DUE}
    tried = {b: {best(b): 1.0} for b in DUE} | {"....X....": dict.fromkeys((1, 3, 5, 7), -1.0)}
    for table in (good, tried):
        with pytest.raises(pp.InputError, match=r"--unlisted zero .* --unlisted never"):
            pp.audit(table)
    assert pp.audit(good, unlisted="never").optimal and pp.audit(tried, unlisted="zero").optimal
    assert pp.audit(good, unlisted="zero").optimality == pytest.approx(0.2940, abs=5e-5)
    assert pp.audit(tried, unlisted="never").seats["O"].worst_case_loss == 1
    assert played({BOARD: {1: 0.3, 2: -1}}) == {1: 1}


@pytest.mark.parametrize(("unlisted", "moves"), [("zero", [2, 5, 6, 7]), ("never", [1])])
def test_a_blank_and_nan_are_alike(unlisted, moves):
    row = [None, -1, None, -2, *[None] * 5]
    frame = pd.DataFrame([row, [None] * 9], index=[BOARD, "X........"], dtype=float)
    frame.to_csv("blank.csv")
    frame.to_csv("nan.csv", na_rep="NaN")
    frame.to_excel("t.xlsx")
    for table in (frame, frame.astype("Float64"), "blank.csv", "nan.csv", "t.xlsx", {BOARD: row}):
        assert list(played(table, unlisted=unlisted)) == moves
        assert pp.audit(table, unlisted=unlisted).missing == 2096


def test_whom_the_numbers_favour_is_asked_and_not_guessed():
    for_x_table = {b: {m: for_x(c) for m, c in TICTACTOE.children(b).items()} for b in DUE}
    values = {b: for_x(b) for b in TICTACTOE.boards()}
    for table, given in [(for_x_table, {}), (values, {"returns": "value"})]:
        with pytest.raises(pp.InputError, match=r"--viewpoint X .* in 100%"):
            pp.audit(table, **given)
        assert pp.audit(table, viewpoint="X", **given).optimal
        assert not pp.audit(table, viewpoint="mover", **given).unbeatable
    assert pp.audit({b: {m: -score for m, score in q(b).items()} for b in DUE}).optimality < 0.3


def test_a_table_that_plays_badly_is_not_taken_for_a_misread_one():
    worst = {b: min(q(b), key=q(b).get) for b in DUE}
    assert pp.match(worst, "perfect").o_wins == 1


def test_letters_are_not_taken_at_their_word_if_o_moves_first():
    swapped = str.maketrans("XO.", "OX ")
    table = {b.translate(swapped): best(b) for b in DUE if TICTACTOE.mover(b) == "X"}
    with pytest.raises(pp.InputError, match='with --marks "O,X, "'):
        pp.audit(table)


def test_a_table_of_values_is_not_taken_for_moves():
    values = {board: TICTACTOE.solve(board)[0] for board in TICTACTOE.open_boards()}
    for table in (values, pd.DataFrame({"state": ["........."], "Value": [0]})):
        with pytest.raises(pp.InputError, match="a value for each board"):
            pp.audit(table)


def test_a_table_of_one_board_for_each_class_is_pointed_out():
    table = {b: best(b) for b in DUE if pp.solve().canonical(b) == b}
    audit = pp.audit(table)
    assert audit.missing == 4520 - 627 and "turns a board" in audit.notes[-1]


def test_values_that_always_favour_o_are_not_taken_for_the_movers():
    values = {b: -for_x(b) for b in TICTACTOE.boards()}
    with pytest.raises(pp.InputError, match=r"--viewpoint O .* in 100%"):
        pp.audit(values, returns="value")
    audit = pp.audit(values, returns="value", viewpoint="O")
    assert audit.optimal and audit.value_accuracy == 1
