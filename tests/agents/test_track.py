import numpy as np
import pytest

import perfectplay as pp
from perfectplay.agents.learners import mlp
from perfectplay.solver.graphs import ranked


@pytest.mark.parametrize("game", ["tictactoe", "misere:4x3:3", "connect4:4x4"])
@pytest.mark.parametrize(("against", "seat"), [("random", None), ("random", "O"), ("self", None)])
def test_mlp_learns_the_same_on_a_track_as_on_the_listed_graph(game, against, seat, monkeypatch):
    listed = pp.train("mlp", 500, game=game, against=against, seat=seat)
    monkeypatch.setattr(mlp, "FEW_BOARDS", 1)
    monkeypatch.setattr(mlp, "inputs_of", None)
    unlisted = pp.train("mlp", 500, game=game, against=against, seat=seat)
    assert unlisted.stages == listed.stages
    assert all(np.array_equal(unlisted.arrays[name], kept) for name, kept in listed.arrays.items())


def test_a_large_board_is_not_listed_to_train_save_and_resume_mlp(tmp_path, monkeypatch):
    monkeypatch.setattr(ranked, "Numbering", None)
    pp.train("mlp", 100, game="connect4:5x5", out=tmp_path / "a.npz")
    assert pp.train(tmp_path / "a.npz", 100).games == 200
