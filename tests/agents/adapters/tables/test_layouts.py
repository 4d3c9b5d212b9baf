"""The layouts of rows, columns and dicts, and what is wrong with a bad one."""

import json
import secrets
from collections import defaultdict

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
    VALUES,
    base_three,
    best,
    cells,
    for_x,
    played,
    q,
    save,
    saved,
    scores,
    worth,
)

HEADER = ["state", *(f"q{move}" for move in range(9))]


def nested(values):
    return np.reshape(values, (3, 3)).tolist()


def by_pair(key):
    return {key(board, move): score for board in DUE for move, score in q(board).items()}


PERFECT = {
    "nested.csv": (lambda: [(nested(cells(b)), nested(scores(b))) for b in DUE], SIGNS),
    "cell-columns.txt": (lambda: [[*cells(b), best(b)] for b in DUE], SIGNS),
    "flat.json": (lambda: by_pair(lambda b, m: f"{b}|{TICTACTOE.mover(b)}-{m}"), {}),
    "pairs.pkl": (lambda: defaultdict(float, by_pair(lambda b, m: (cells(b), m))), SIGNS),
    "spaces": (lambda: {b.replace(".", " "): scores(b) for b in DUE}, {}),
    "values.json": (lambda: {b: 0.9 * for_x(b) for b in TICTACTOE.boards()}, VALUES),
    "mover.json": (lambda: {b: worth(b) for b in TICTACTOE.boards()}, {"returns": "value"}),
    "afterstates.csv": (
        lambda: [("state", "visits", "V"), *((b, 7, -worth(b)) for b in TICTACTOE.boards())],
        {"returns": "value", "viewpoint": "previous"},
    ),
    "base-3.npy": (lambda: base_three(scores), DIGITS),
    "axes.npy": (lambda: base_three(scores, first_lowest=False).reshape([3] * 11), DIGITS),
    "base-3.txt": (lambda: base_three(scores, first_lowest=False), DIGITS),
    "base-3-values.npy": (lambda: base_three(for_x, shape=()), DIGITS | VALUES),
    "numbered.json": (
        lambda: {i: row.tolist() for i, row in enumerate(base_three(scores)) if row.any()},
        DIGITS,
    ),
}


@pytest.mark.parametrize("name", PERFECT)
def test_the_perfect_player_is_optimal_in_any_layout(name):
    make, conventions = PERFECT[name]
    audit = pp.audit(save(name, make()), **conventions)
    assert (audit.optimal, audit.exact, audit.policy.misfit) == (True, True, None)
    assert audit.missing == (name == "numbered.json")


@pytest.mark.parametrize(
    "make",
    [
        lambda: {"epsilon": 0.1, "q_table": {BOARD: ROW}, "visits": {BOARD: [1] * 9}},
        lambda: {"x": {BOARD: ROW[::-1]}, "o": {BOARD: ROW}},
        lambda: {f"{BOARD}X": ROW[::-1], f"{BOARD}O": ROW},
        lambda: {(BOARD, 2): ROW},
        lambda: save("t.json", [[BOARD, ROW]]),
        lambda: save("t.json", [{"state": BOARD, "action": m, "q": s} for m, s in TWO.items()]),
        lambda: save("t.npy", {BOARD: np.array(ROW)}),
        lambda: save("t.p", ({BOARD: ROW}, 0.1)),
        lambda: save("t.csv", [[*"abcdefghi", "move", "q"], *([*TEXT, *e] for e in TWO.items())]),
        lambda: save("t.csv", [["", *range(18)], [0, *BOARD, *ROW]]),
        lambda: pd.DataFrame({BOARD: ROW, "X........": ROW, ".X.......": ROW}),
    ],
)
def test_a_table_among_other_things(make):
    assert played(make()) == {1: 0.5, 3: 0.5}


def test_titles_set_the_order_of_the_columns_of_cells():
    frame = pd.DataFrame([[*"XO......X", 2]], columns=[*(f"c{i}" for i in range(9)), "move"])
    assert played(frame.iloc[:, ::-1], "XO......X") == {2: 1}


def test_two_tables_in_one_file_are_not_chosen_between():
    with pytest.raises(pp.InputError, match=r"several tables, such as 'first' and 'second'"):
        pp.audit({"first": {BOARD: 1}, "second": {BOARD: 2}})


SCORES = [9, 0.5, 0, 0.5, 9, -1, 0, 0, 9]


@pytest.mark.parametrize(
    "make",
    [
        lambda: {BOARD: SCORES},
        lambda: {BOARD: np.reshape(SCORES, (3, 3))},
        lambda: {BOARD: {1: 2, (1, 0): 2, 5: -1}},
        lambda: {(BOARD, 1): 3, (BOARD, (1, 0)): 3},
        lambda: pd.DataFrame([SCORES], index=[BOARD]),
        lambda: pd.DataFrame([[BOARD, *SCORES]], columns=HEADER),
        lambda: pd.DataFrame({"board": BOARD, "move": [1, 3], "probability": 0.5}),
        lambda: saved(json.dumps({BOARD: {"1": 2, "(1, 0)": 2}}), "table.json"),
        lambda: saved(f"{BOARD},,1,,1,,,,,\n"),
        lambda: saved(f"b,q8,q7,q6,q5,q4,q3,q2,q1,q0\n{BOARD},0,0,0,0,0,2,0,2,0\n"),
        lambda: saved(f"1,2,3,4,5,6,7,8,9,key,visits\n0.1111111,2,0,2,0,0,0,0,0,{BOARD},7\n"),
        lambda: saved(f"Move,Note,Board,Q\n1,,{BOARD},7\n3,hm,{BOARD},7\n3,,{BOARD},7\n"),
        lambda: saved(f'board,row,col,p\n{BOARD},0,1,"0,5"\n{BOARD},1,0,.5\n'),
    ],
)
def test_every_layout(make):
    assert played(make()) == {1: 0.5, 3: 0.5}


def test_ties_one_based_and_relative():
    assert played({BOARD: SCORES}, ties="first") == {1: 1}
    assert played({BOARD: 2}, one_based=True) == played({BOARD: (1, 2)}, one_based=True) == {1: 1}
    assert played({"O...X...O": 1}, relative=True) == {1: 1}


def test_a_row_is_for_its_own_board_alone_and_the_rest_are_counted():
    table = {"X........": 4, "XXXOO....": 5, "OO.......": 2, "....X....": None}
    audit = pp.audit(table)
    assert (audit.missing, audit.to_dict()["ignored_rows"], audit.exact) == (2096, 3, True)
    assert len(played(table, "........X")) == 8


def test_an_illegal_move_is_a_failure():
    assert pp.audit({BOARD: 0, "X........": -1, ".X.......": 9}).failures == 3


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "No row"),
        ("board,move\n", "no rows"),
        ("board,move\nXXXOO....,5\n", "No row of table.csv gives a move"),
        ("board,move\n100020001,1\n", "row 2 .* is not a board .* --marks"),
        ("board,move\nX...,1\n", "not a board of tictactoe"),
        (f"board,move\n{BOARD},one\n", "Row 2 .* 'one'"),
        (f"board,move\n{BOARD},1,0.5\n", "Row 2 .* 3 columns"),
        (f"board,move\n{BOARD},1\n\n{BOARD},3\n", "Rows 2 and 4 .* disagree"),
        (f"board,move,probability\n{BOARD},1,0.5\n", "row 2 .* do not sum to 1"),
        (f"{BOARD},0,.5,0,.5,0,0,0,0,0\n", "sums to 1; add --returns"),
        (f"{BOARD},0,1,2\n", "3 columns after its boards"),
        (f"{BOARD},0,1,2,3,4,5,6,7,8\n.........,0,1\n", "Row 2 .* 3 columns"),
        (f'board,move\n"{BOARD},1\n', "not valid CSV"),
        (b"\0\1\2", "neither text nor"),
    ],
)
def test_bad_tables(text, cause):
    with pytest.raises(pp.InputError, match=cause):
        pp.audit(saved(text))


@pytest.mark.parametrize("game", ["tictactoe", "connect4:3x3:3", "mnk:2x3:2", "mnk:1x1:1"])
@pytest.mark.parametrize("out", [None, "table.csv", "table.parquet"])
def test_any_agent_reads_back_from_its_table(game, out):
    if out == "table.parquet":
        pytest.importorskip("pyarrow")
    naive = GAMES[game]
    clumsy = pp.agent(lambda b: {naive.best_move(b): 0.9, -1: 0.1}, game, returns="probabilities")
    for agent in (pp.agent("perfect:slip=0.01", game), clumsy, pp.agent({naive.start: 0}, game)):
        frame = pp.tabulate(agent, out=out)
        before, after = pp.audit(agent), pp.audit(out or frame, game)
        assert vars(after.figures) == pytest.approx(vars(before.figures), abs=1e-11)


def test_a_sampled_function_is_not_tabulated_into_a_proof():
    def shuffles(position):
        return secrets.choice(TICTACTOE.optimal_moves(position))

    with pytest.raises(pp.InputError, match="would pass for exact"):
        pp.tabulate(shuffles, positions="reachable", seat="O")
    assert not pp.audit(shuffles, samples=1).positions.exact.any()


@pytest.mark.parametrize("name", [int, lambda move: str(list(divmod(move, 3)))])
def test_a_table_for_each_move(name):
    table = {name(m): {b: q(b)[m] for b in DUE if m in q(b)} for m in range(9)}
    audit = pp.audit(table)
    assert (audit.optimal, audit.missing) == (True, 0)
