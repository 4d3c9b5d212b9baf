"""Tables and damaged files that Hypothesis makes."""

import csv
import io
import json
import pickle

import numpy as np
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import perfectplay as pp
from naive import TICTACTOE
from saved_tables import (
    saved,
)

HEADER = ["state", *(f"q{move}" for move in range(9))]
reusing_a_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


@settings(reusing_a_folder, max_examples=50)
@given(
    st.dictionaries(
        st.sampled_from(TICTACTOE.open_boards()),
        st.lists(st.sampled_from([-2.5, 0, 2, 3.25]), min_size=9, max_size=9),
        min_size=1,
    ),
    st.sampled_from(",;\t"),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["", "\ufeff"]),
    st.sampled_from([[], [HEADER], [["My table"], [], HEADER, [""] * 10]]),
    st.sampled_from([str, ",".join, str.lower]),
)
def test_a_table_plays_its_best_moves_however_it_was_saved(table, gap, end, mark, top, key):
    text = io.StringIO()
    rows = [[key(board), *scores] for board, scores in table.items()]
    csv.writer(text, delimiter=gap, lineterminator=end).writerows([*top, *rows])
    agent = pp.agent(saved(mark + text.getvalue()))
    for board, scores in table.items():
        legal = list(TICTACTOE.children(board))
        top_moves = [m for m in legal if scores[m] == max(scores[each] for each in legal)]
        expected = {m: (m in top_moves) / len(top_moves) for m in legal}
        assert agent.move_probabilities(board) == expected


WORDS = ["board", "move", "probability", "q", "X..", "...", "xo.", "0", "1", "-1", "0.5", "nan"]
WORDS += ["inf", "1e999", "(0, 1)", "", '"', "\0", "9" * 30]
SHEETS = st.lists(st.lists(st.sampled_from(WORDS), max_size=4).map(",".join)).map("\n".join)
JSON = st.recursive(
    st.none() | st.integers() | st.floats() | st.sampled_from(WORDS),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(WORDS), inner),
    max_leaves=6,
)
OBJECTS = st.dictionaries(st.sampled_from(["X..", "...", "xo.", "?"]), JSON) | JSON
HEADERS = st.sampled_from(["", "board,move\n...,0\n", "board,move,probability\n", "...,1,2,3\n"])


@settings(reusing_a_folder, max_examples=300)
@given(
    st.tuples(st.binary() | st.text(), st.sampled_from(["t.csv", "t.json", "t.parquet"]))
    | st.tuples(st.tuples(HEADERS, SHEETS).map("".join), st.just("t.csv"))
    | st.tuples(OBJECTS.map(json.dumps), st.just("t.json"))
)
def test_any_file_gives_a_policy_or_one_sentence(file):
    try:
        audit = pp.audit(saved(*file), "mnk:3x1:2")
    except pp.InputError as error:
        assert "\n" not in str(error)
    else:
        json.dumps(audit.to_dict(), allow_nan=False)
        for block in audit.policy.graph.blocks():
            probabilities, failure, _ = audit.policy.answers(block)
            assert np.allclose(probabilities.sum(axis=1) + failure, 1)


def binary_files():
    table = {tuple(b"X.."): np.arange(3.0), ("...", np.int64(1)): np.float32(1)}
    array, packed = io.BytesIO(), io.BytesIO()
    np.save(array, np.arange(81.0).reshape(27, 3))
    np.savez(packed, q=table)
    return [pickle.dumps(table, 0), pickle.dumps(table), array.getvalue(), packed.getvalue()]


@settings(reusing_a_folder, max_examples=150)
@given(st.sampled_from(binary_files()), st.integers(0, 500), st.binary(max_size=2))
def test_a_damaged_file_gives_a_policy_or_one_sentence(content, place, change):
    try:
        pp.agent(saved(content[:place] + change + content[place + 1 :], "t"), "mnk:3x1:2")
    except pp.InputError as error:
        assert "\n" not in str(error)
