"""Tables and logs of games that are not played on a grid."""

import csv
import io
from pathlib import Path

import pandas as pd
import pytest

import perfectplay as pp
from saved_tables import (
    save,
)


class Subtraction:
    """Take one or two from a heap of five; the last wins. A state is (heap, player)."""

    def initial_state(self):
        return 5, 0

    def player(self, state):
        return state[1]

    def actions(self, state):
        return ["take one", "-2"][: state[0]]

    def result(self, state, action):
        return state[0] - (1 if action == "take one" else 2), 1 - state[1]

    def terminal(self, state):
        return state[0] == 0

    def utility(self, state):
        return 1 if state[1] else -1


HEAPS = [(5, 0), (4, 1), (3, 1), (3, 0), (2, 0), (2, 1), (1, 0), (1, 1)]
TAKES = {state: {"take one": state[0] % 3 == 1, "-2": state[0] % 3 == 2} for state in HEAPS}


def test_a_table_for_any_game_is_keyed_by_its_states():
    pairs = {(state, a): 2.0 * good for state, row in TAKES.items() for a, good in row.items()}
    moves = {state: max(row, key=row.get) for state, row in TAKES.items()}
    frame = pd.DataFrame([[str(s), *(2 * n for n in row.values())] for s, row in TAKES.items()])
    frame.columns = ["state", "take one", "-2"]
    as_text = save("t.json", {str(key): score for key, score in pairs.items()})
    for table in (pairs, moves, frame, as_text, save("t.pkl", pairs)):
        audit = pp.audit(table, Subtraction())
        assert (audit.optimal, audit.missing) == (True, 0)
    values = {(heap, seat): -1 if heap % 3 == 0 else 1 for heap in range(6) for seat in (0, 1)}
    values = {state: value for state, value in values.items() if state in HEAPS or not state[0]}
    assert pp.audit(values, Subtraction(), returns="value", viewpoint="mover").optimal
    assert pp.audit({(1, 0): "-2"}, Subtraction()).failures == 1
    with pytest.raises(pp.InputError, match=r"not a position of Subtraction, .* '\(5, 0\)'"):
        pp.audit({5: "-2"}, Subtraction())


@pytest.mark.parametrize("game", [Subtraction(), "nim:1,2,3", "hexapawn"])
@pytest.mark.parametrize("out", [None, "t.csv", "t.json"])
def test_an_agent_of_any_game_reads_back_from_its_table(game, out):
    agent = pp.agent("perfect:slip=0.25", game)
    frame = pp.tabulate(agent, out=out)
    before, after = pp.audit(agent), pp.audit(out or frame, game)
    assert vars(after.figures) == pytest.approx(vars(before.figures), abs=1e-11)


@pytest.mark.parametrize(
    ("game", "moves"),
    [
        (Subtraction(), "take one; take one; take one; -2"),
        (Subtraction(), "['take one', 'take one', 'take one', '-2']"),
        (Subtraction(), ["take one", "take one", "take one", "-2"]),
    ],
)
def test_a_log_of_any_game_names_its_actions(game, moves):
    review = pp.review(pd.DataFrame({"x": ["ada"], "o": "ben", "moves": [moves]}), game)
    assert (review.moves, review.mistakes, review.players["ben"]["wins"]) == (4, 1, 1)


def test_a_log_of_pairs_in_another_game():
    first = pp.solve("nim:1,2").game.actions[0]
    text = io.StringIO()
    csv.writer(text).writerows([("x", "o", "moves"), ("a", "b", f"{first} -1"), ("a", "b", first)])
    Path("log.csv").write_text(text.getvalue())
    review = pp.review("log.csv", "nim:1,2")
    assert (review.moves, review.players["b"]["failures"]) == (3, 1)
